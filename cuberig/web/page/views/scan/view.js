// The Scan view: gather the six faces, put any sticker right, and hand the cube on.

import { currentCube } from "../../common/current-cube.js";
import { button, byId, capitalised, make, onChange, setText } from "../../common/dom.js";
import { attempt } from "../../common/messages.js";
import { model } from "../../common/model.js";
import { openView } from "../../common/tabs.js";
import { candidateButtons } from "../../widgets/net.js";
import { Palette } from "../../widgets/palette.js";
import { RemoteScan } from "../../widgets/scanning/remote-scan.js";
import { Sources } from "../../widgets/scanning/sources.js";
import { showNet } from "./net-editor.js";

const scan = new RemoteScan("scan");
const palette = new Palette(byId("scan-palette"));
const change = attempt(async (name, values) => showReport(await scan.call(name, values)));

function use(stickers) {
  currentCube.set(stickers);
  openView("cube");
}

function titleOf({ faces, refusal, candidates }) {
  if (refusal === "missing-faces") return `${faces.length} of 6 faces`;
  if (refusal) return "Check the scan";
  return candidates.length > 1 ? "Which is your cube?" : "Your cube";
}

function faceItem({ name, centre }, face) {
  const label = make("span", {}, `${capitalised(centre)} centre `, make("small.hint", {}, name));
  return make("li.heading", {}, label, button("Forget", () => change("forget", { face }), ".quiet"));
}

const showReport = onChange((report) => {
  const { faces, candidates } = report;
  const choices = candidates.length > 1 && !report.may_be_mirrored ? candidates : [];
  setText(byId("scan-title"), titleOf(report));
  setText(byId("scan-advice"), report.advice);
  showNet(report, (origin) => change("repaint", { ...origin, colour: palette.chosen }));
  byId("scan-candidates").replaceChildren(...candidateButtons(choices, use));
  byId("scan-telling").hidden = choices.length === 0;
  byId("scan-faces").replaceChildren(...faces.map(faceItem));
  byId("mirror-question").hidden = !report.may_be_mirrored;
  byId("use-scan").hidden = candidates.length !== 1 || report.may_be_mirrored;
  byId("use-scan").onclick = () => use(candidates[0]);
  for (const id of ["scan-again", "scan-repair", "scan-faces-card"]) byId(id).hidden = !faces.length;
});

const sources = new Sources(byId("scan-stage"), scan, showReport, { cells: 3 });
palette.offer(model.palette);
byId("is-mirrored").onclick = () => change("mirroring", { mirrored: true });
byId("not-mirrored").onclick = () => change("mirroring", { mirrored: false });
byId("scan-again").onclick = () => {
  sources.clear();
  scan.startAgain();
  change("report");
};
showReport(await scan.call("report"));
