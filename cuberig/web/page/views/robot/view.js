// The Robot view: plan a run, start it, and follow whichever job holds the rig.

import { currentCube } from "../../common/current-cube.js";
import { byId, setText } from "../../common/dom.js";
import { attempt, onSubmit, showError } from "../../common/messages.js";
import { UNKNOWN } from "../../common/model.js";
import { call } from "../../common/server.js";
import { Progress } from "../../widgets/progress.js";
import { hurry, isUnderWay, watchRig } from "./feed.js";
import { Follower } from "./follower.js";
import { extendLog } from "./log.js";
import { showPlan } from "./plan.js";
import { showQuestion } from "./question.js";
import * as setup from "./setup.js";
import { activityOf, showLost, showNews, showStatus } from "./status.js";
import { hideUnfinished, offerUnfinished } from "./unfinished.js";

const view = byId("robot-view");
const follower = new Follower(byId("robot-scene"));
const progress = new Progress(byId("plan-progress"));

// The server's latest job, and a plan that has not been started yet.
let job = await call("robot/watch");
let offer = null;

function showControls() {
  const underWay = isUnderWay(job);
  byId("rig-form").hidden = byId("calibrate-card").hidden = underWay;
  view.classList.toggle("calibrating", underWay && job.kind === "calibration");
  byId("make-plan").classList.toggle("primary", !offer);
  byId("start").disabled = underWay || !offer;
  const running = underWay && job.kind === "run";
  if (running !== byId("start").hidden) {
    byId("start").hidden = running;
    byId("pause").hidden = !running;
    // Start has taken the focus away with it.
    if (running && document.activeElement.matches("body, #start")) byId("pause").focus();
  }
  setText(byId("pause"), job?.pausing ? "Resume" : "Pause");
}

/** Leave any finished job, and show a cube that waits for a plan or for Start. */
function showReady(stickers, newOffer = null) {
  offer = newOffer;
  if (isUnderWay(job)) return;
  follower.follow(stickers ?? UNKNOWN);
  const ready = stickers ? "Planned. Press Start" : "The rig will scan, then plan. Press Start";
  setText(byId("robot-caption"), offer ? ready : "Choose a rig, then plan the run");
  showPlan(offer?.plan ?? null);
  showNews(null);
  showControls();
}

const cubeToSolve = () => (setup.rigScansTheCube() ? null : currentCube.stickers);

function dropPlan() {
  progress.cancel();
  showReady(cubeToSolve());
}

async function plan(stickers, resume = false) {
  showReady(stickers);
  const values = { ...setup.runSettings(), stickers, resume };
  showReady(stickers, await progress.call("Planning", "robot/plan", values));
  hideUnfinished();
  byId("start").focus();
}

async function lookForUnfinished() {
  if (!isUnderWay(job)) await offerUnfinished(attempt((stickers) => plan(stickers, true)));
}

async function begin(name, values) {
  offer = null;
  showControls();
  await call(name, values);
  scrollTo(0, 0);
  hurry();
}

function onReport(report) {
  const justEnded = report?.outcome && (isUnderWay(job) || report.id !== job?.id);
  job = report;
  if (isUnderWay(job)) {
    offer = null;
    hideUnfinished();
  }
  showStatus(job);
  showControls();
  if (job) extendLog(job);
  if (justEnded) onEnd().catch(showError);
  if (justEnded || isUnderWay(job)) showJob();
}

function showJob() {
  const where = `${job.rig} on ${job.simulated ? "the simulator" : job.port}`;
  setText(byId("robot-caption"), `${activityOf(job)} · ${where}`);
  follower.follow(job.stickers ?? UNKNOWN, view.hidden || document.hidden ? [] : job.motions);
  showPlan(job.plan ?? null, job.done);
  showQuestion(job);
  showNews(job);
}

async function onEnd() {
  // Only a real run has changed the user's cube.
  if (!job.simulated && job.stickers?.[0]) currentCube.set(job.stickers);
  await setup.refreshChoices(job);
  await lookForUnfinished();
}

async function stop() {
  progress.cancel();
  if (offer) dropPlan();
  await call("robot/stop").catch((error) => {
    throw new Error(`The stop did not get through: if the rig moves, cut its power. ${error.message}`);
  });
  hurry();
}

async function refresh() {
  await setup.refreshChoices();
  await lookForUnfinished();
}

byId("stop").onclick = attempt(stop);
addEventListener("keydown", ({ key }) => key === "Escape" && byId("stop").click());
// A key that is held down must not press Start as it takes the focus, or jog a motor over and over.
view.addEventListener("keydown", (event) => {
  const presses = event.target.matches("button") && ["Enter", " "].includes(event.key);
  if (presses && event.repeat) event.preventDefault();
});
byId("start").onclick = attempt(() => begin("robot/start", { offer: offer.id }));
byId("pause").onclick = attempt(() => call("robot/pause", { job: job.id, paused: !job.pausing }));
onSubmit(byId("rig-form"), () => plan(cubeToSolve()));
onSubmit(byId("calibrate-form"), () => begin("robot/calibrate", setup.calibrationSettings()));
byId("rig-form").addEventListener("input", dropPlan);
for (const id of ["rig", "port"]) byId(id).onchange = attempt(lookForUnfinished);
view.addEventListener("open", () => refresh().catch(showError));
currentCube.onChange(dropPlan);

await setup.refreshChoices(job);
dropPlan();
watchRig(onReport, showLost);
