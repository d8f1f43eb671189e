// The Robot view: plan a run, start it, and follow the cube in the rig.

import { byId, setText } from "../../common/dom.js";
import { attempt, onSubmit, requireSent } from "../../common/messages.js";
import { model, unknownCube } from "../../common/model.js";
import { act, follow, state } from "../../common/state.js";
import { Progress } from "../../widgets/progress.js";
import { sendTyped } from "./choices.js";
import { asksIfTurned } from "./doubts.js";
import { Follower } from "./follower.js";
import "./log.js";
import { showPlan } from "./plan.js";

const view = byId("robot-view");
const follower = new Follower(byId("robot-scene"));
const progress = new Progress(byId("plan-progress"));

let lastMotion = { job: null, number: -1 };
// While one is being made, the plan that is shown is about to lapse.
let plansInHand = 0;

/** Those of a job's motions that have not been drawn yet. */
function newMotions({ id, motions = [] }) {
  const fresh = motions.filter(({ number }) => id !== lastMotion.job || number > lastMotion.number);
  lastMotion = { job: id, number: motions.at(-1)?.number ?? -1 };
  return view.hidden || document.hidden ? [] : fresh;
}

function captionOf({ offline, job, robot, cube, choices }) {
  if (offline) return "No connection, so this may be out of date";
  if (job.now)
    return `${job.now.question ? "Waiting for you" : job.now.activity} · ${job.now.where}`;
  if (robot.offer?.plan)
    return robot.simulates
      ? "Planned. Press Start"
      : "Check that this is your cube, then press Start";
  if (robot.offer)
    return robot.task === "stack"
      ? "The rig will ask for each cube. Press Start"
      : `The rig will scan a ${model.shapes[choices.size].name}, then plan. Press Start`;
  if (robot.task === "stack") return "The rig will turn the cubes that are in Stack";
  if (robot.unfinished || !robot.stickers[0] || asksIfTurned()) return "The cube is not known";
  return robot.is_copy
    ? "The simulator's cube"
    : cube.source === "screen"
      ? "The cube on the screen"
      : "Your cube";
}

function show({ job: { now }, robot, choices, offline }) {
  const { offer } = robot;
  const unknown = unknownCube(choices.size);
  const hasNoCube = robot.task === "stack" || (offer && !offer.plan);
  setText(byId("robot-caption"), captionOf(state));
  if (now) follower.follow(now.stickers ?? unknown, newMotions(now));
  else if (hasNoCube) follower.follow(unknown);
  else follower.follow(asksIfTurned() ? robot.stickers.map(() => null) : robot.stickers);
  showPlan((now ?? offer)?.plan ?? null, now?.done);
  byId("start").disabled = Boolean(now || offline || plansInHand) || !offer;
  byId("make-plan").classList.toggle("primary", !offer);
  byId("simulated").hidden = !robot.is_copy;
}

/** A plan must rest on all that the page shows, and not on what was there before it was typed. */
async function settleTyped() {
  await sendTyped();
  requireSent(byId(state.robot.task === "stack" ? "stack-form" : "typed-form"));
}

async function start() {
  const { id } = state.robot.offer;
  await settleTyped();
  await act("robot/start", { offer: id });
}

async function plan() {
  plansInHand += 1;
  show(state);
  try {
    await settleTyped();
    await progress.call("Planning", "robot/plan");
  } finally {
    plansInHand -= 1;
    show(state);
  }
  scrollTo(0, 0);
  byId("start").focus({ preventScroll: true });
}

byId("start").onclick = attempt(start);
byId("reload-simulator").onclick = attempt(() => act("robot/reload-simulator"));
onSubmit(byId("rig-form"), plan);
follow(["robot", "cube", "job", "choices", "offline"], show);
