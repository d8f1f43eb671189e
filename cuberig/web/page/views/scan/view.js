// The Scan view: gather or paint the six faces, put any sticker right, and hand the cube on.

import { button, byId, capitalised, make, onChange, setText } from "../../common/dom.js";
import { attempt } from "../../common/messages.js";
import { model, shapeOf } from "../../common/model.js";
import { act, follow, state } from "../../common/state.js";
import { openView } from "../../common/tabs.js";
import { Palette } from "../../widgets/palette.js";
import { Sources } from "../../widgets/scanning/sources.js";
import { sizesIn } from "../../widgets/sizes.js";
import { showWhich } from "../../widgets/which.js";
import { showNet } from "./net-editor.js";

const paintAll = ({ has_centres: hasCentres }) =>
  "To paint it, hold " +
  (hasCentres ? "the white centre on top and the green one facing you" : "any face towards you") +
  ". Pick a colour, then click its stickers. Tip the cube to see its top and bottom, and spin it " +
  "to see its sides.";
const PAINT_SOME =
  "To correct a sticker, pick a colour and click it, or show that face again. ? is in doubt. " +
  "Until the cube is read, each face lies as it did in its picture.";

const sources = new Sources(byId("scan-stage"), "scan");
const palette = new Palette(byId("scan-palette"));
const change = attempt((name, values) => act(`scan/${name}`, values));
const showSize = sizesIn(byId("scan-size"), (size) => {
  sources.clear();
  change("start-again", { size });
});

function titleOf({ faces, painted, refusal, which, cube }) {
  if (cube) return "Your cube";
  if (which) return "Which is your cube?";
  if (refusal !== "missing-faces") return "Check the colours";
  return faces.length === 0 && painted.length > 0 ? "Painting" : `${faces.length} of 6 faces`;
}

function faceItem({ name, look }) {
  const label = make("span", {}, `${capitalised(look)} `, make("small.hint", {}, name));
  return make(
    "li.heading",
    {},
    label,
    button("Forget", () => change("forget", { face: name }), ".quiet"),
  );
}

const showFaces = onChange((faces) => byId("scan-faces").replaceChildren(...faces.map(faceItem)));
const ask = onChange((which) =>
  showWhich(byId("scan-which"), which, (answer) => change("answer", answer)),
);

function show({ scan }) {
  const { faces, which, cube, mirrored, painted } = scan;
  const isBlank = faces.length === 0 && painted.length === 0;
  const shape = shapeOf(scan.net);
  showSize(shape.size);
  setText(byId("scan-title"), titleOf(scan));
  setText(byId("scan-advice"), scan.advice);
  setText(byId("scan-hint"), faces.length > 0 ? PAINT_SOME : paintAll(shape));
  showNet(scan, (sticker) => change("paint", { sticker, colour: palette.chosen }));
  showFaces(faces);
  ask(which);
  byId("scan-editor").hidden = byId("scan-hint").hidden = Boolean(which);
  byId("scan-size").hidden = faces.length > 0;
  byId("scan-advice").hidden = isBlank;
  byId("mirror-question").hidden = !scan.asks_if_mirrored && mirrored === null;
  byId("is-mirrored").ariaPressed = mirrored === true;
  byId("not-mirrored").ariaPressed = mirrored === false;
  byId("use-scan").hidden = !cube;
  byId("scan-again").hidden = isBlank;
  byId("scan-faces-card").hidden = faces.length === 0;
}

palette.offer(model.palette);
byId("is-mirrored").onclick = () => change("say-mirrored", { mirrored: true });
byId("not-mirrored").onclick = () => change("say-mirrored", { mirrored: false });
byId("scan-again").onclick = () => {
  sources.clear();
  change("start-again");
};
byId("use-scan").onclick = attempt(async () => {
  sources.clear();
  await act("scan/use", { stickers: state.scan.cube });
  openView("cube");
});
follow(["scan"], show);
