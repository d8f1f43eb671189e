// The Cube view: turn the cube by hand, solve it, and follow the solution.

import { byId, capitalised, make } from "../../common/dom.js";
import { attempt, onSubmit, requireSent } from "../../common/messages.js";
import { isSame, model, moved, shapeOf } from "../../common/model.js";
import { act, follow, state } from "../../common/state.js";
import { GoalField } from "../../widgets/goal.js";
import { Progress } from "../../widgets/progress.js";
import { sizesIn } from "../../widgets/sizes.js";
import { BothSides } from "./both-sides.js";
import { Player } from "./player.js";
import { SolutionPanel } from "./solution.js";

const HAND_TURN_MS = 180;
// How a clockwise turn of each face looks from the front, and then the other.
const ARROWS = { U: "←→", R: "↑↓", F: "↻↺", D: "→←", L: "↓↑", B: "↺↻" };

const view = byId("cube-view");
const form = byId("solve-form");
const cube = new BothSides(byId("cube-scene"), byId("far-side"));
const goal = new GoalField(byId("cube-goal"));
const progress = new Progress(byId("solve-progress"));
const player = new Player(() => drawing);
const panel = new SolutionPanel((position) => player.seek(position));
const showSize = sizesIn(
  byId("cube-size"),
  attempt((size) => act("cube/resize", { size })),
);

let shown = state.cube;
let drawing;

const knownMoves = () => shapeOf(shown.stickers).moves;
const inverse = (move) => knownMoves()[move].inverse;

/** The moves that lead from one view to the next, and how to draw them. None if it is a jump. */
function motionBetween(before, after) {
  const { frames = [], position } = before.solution ?? {};
  const ways = [
    {
      moves: frames[position]?.moves.split(" "),
      ms: player.turnMs,
      marked: frames[position]?.marked,
    },
    { moves: frames[position - 1]?.moves.split(" ").map(inverse).reverse(), ms: player.turnMs },
    ...Object.keys(knownMoves()).map((move) => ({ moves: [move], ms: HAND_TURN_MS })),
  ];
  if (view.hidden || isSame(before.stickers, after.stickers)) return null;
  return ways.find(
    ({ moves }) => moves && isSame(moves.reduce(moved, before.stickers), after.stickers),
  );
}

/** The words move on only once the turn that they name has been drawn. */
async function draw(before, after) {
  let { stickers } = before;
  let { moves = [], ms, marked = [] } = motionBetween(before, after) ?? {};
  for (const move of moves) {
    if (!(await cube.turn(stickers, move, ms, marked))) return;
    stickers = moved(stickers, move);
    marked = marked.map((number) => shapeOf(stickers).moves[move].sources.indexOf(number));
  }
  panel.show(after);
  const { frames = [], position } = after.solution ?? {};
  cube.show(after.stickers, after.strayed ? [] : frames[position]?.marked);
}

function show({ cube: now }) {
  const shape = shapeOf(now.stickers);
  showSize(shape.size);
  goal.show(now.goal, shape);
  form.elements.method.value = now.method;
  view.classList.toggle("following", Boolean(now.solution?.frames.length));
  player.show(now.strayed ? null : now.solution);
  drawing = draw(shown, now);
  shown = now;
}

const turn = attempt((moves) => {
  player.pause();
  return act("cube/turn", { moves });
});

const choose = (method) => act("cube/choose", { method, goal: goal.value });

async function solve() {
  requireSent(byId("typed-form"));
  await choose();
  await progress.call("Solving", "cube/solve");
  scrollTo(0, 0);
  byId("step-forward").focus({ preventScroll: true });
}

async function readTyped({ submitter }) {
  await act(submitter.value, { text: byId("typed").value });
  byId("typed").value = "";
}

function actionOfKey({ key, shiftKey, ctrlKey, metaKey, altKey, target }) {
  if (view.hidden || altKey || ctrlKey || metaKey) return null;
  if (target.matches("textarea, select, [type=text]")) return null;
  const move = [key.toUpperCase(), key.toLowerCase()].find((name) => name in knownMoves());
  if (move) return () => turn(shiftKey ? inverse(move) : move);
  if (byId("player").hidden) return null;
  if (key === " " && !target.matches("button, input, summary")) return () => player.toggle();
  return { ",": () => player.step(-1), ".": () => player.step(1) }[key];
}

function turnButton(move, arrow) {
  const words = capitalised(knownMoves()[move].words);
  const properties = { ariaLabel: words, title: words, onclick: () => turn(move) };
  return make("button", properties, arrow, make("small", {}, move));
}

addEventListener("keydown", (event) => {
  const action = actionOfKey(event);
  if (action) event.preventDefault();
  action?.();
});

for (const [face, [one, other]] of Object.entries(ARROWS)) {
  const name = make("span.hint", {}, capitalised(model.faces[face]));
  byId("turn-pad").append(name, turnButton(face, one), turnButton(inverse(face), other));
}
byId("scramble").onclick = attempt(() => act("cube/scramble"));
byId("reset").onclick = attempt(() => act("cube/reset"));
byId("rejoin").onclick = () => player.seek(state.cube.solution.position);
// Only a method that was just chosen is sent: the answer to an earlier call may put the old one back.
form.onchange = attempt(({ target }) => choose(target.name === "method" ? target.value : null));
onSubmit(form, solve);
onSubmit(byId("typed-form"), readTyped);
view.addEventListener("leave", () => player.pause());
follow(["cube"], show);
