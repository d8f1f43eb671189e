// A cube of boxes whose layers turn. After each turn the boxes go back and are repainted.

import { make } from "../common/dom.js";
import { model, moved, shapeOf } from "../common/model.js";
import { Orbit } from "./orbit.js";
import { paint } from "./sticker.js";

const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

// The model's y points up, and the screen's down.
const onScreen = ([x, y, z]) => [x, -y, z];

const placement = (piece) =>
  `translate3d(${onScreen(piece).map((steps) => `calc(${steps} * var(--edge))`)})`;

/** A box with a side for each of the model's faces. */
export function makeBox() {
  return make("div.box", {}, ...Object.keys(model.faces).map((face) => make(`div.side.${face}`)));
}

/** It starts with the top, front and right in sight. */
export const orbitForCube = (scene, onLook) => new Orbit(scene, -34, -26, onLook);

export class Cube3D {
  #world;
  #shape;
  #boxes;
  #stickers;
  #turning = [];

  constructor(world) {
    this.#world = world;
  }

  /** Show these colours at once, with the `marked` stickers standing out. */
  show(colours, marked = []) {
    for (const animation of this.#turning.splice(0)) animation.cancel();
    if (shapeOf(colours) !== this.#shape) this.#build(shapeOf(colours));
    this.#stickers.forEach((sticker, number) => {
      paint(sticker, colours[number]).classList.toggle("marked", marked.includes(number));
    });
  }

  /** Make a move from these colours. Resolves to false if something else is shown meanwhile. */
  async turn(colours, move, duration, marked = []) {
    this.show(colours, marked);
    const { axis, degrees, pieces } = this.#shape.moves[move];
    const easing = prefersStillness.matches ? "step-end" : "ease-in-out";
    this.#turning = pieces.map((number) => {
      const box = this.#boxes[number];
      const at = (angle) => `rotate3d(${onScreen(axis)}, ${angle}deg) ${box.style.transform}`;
      const timing = { duration, easing, fill: "forwards" };
      return box.animate({ transform: [at(0), at(degrees)] }, timing);
    });
    const [{ status }] = await Promise.allSettled(this.#turning.map((each) => each.finished));
    if (status === "rejected") return false;
    this.show(moved(colours, move));
    return true;
  }

  #build(shape) {
    this.#shape = shape;
    this.#boxes = shape.pieces.map(makeBox);
    this.#boxes.forEach((box, number) => (box.style.transform = placement(shape.pieces[number])));
    this.#stickers = shape.stickers.map(({ piece, face }, number) => {
      const sticker = make("div");
      sticker.dataset.number = number;
      return this.#boxes[piece].querySelector(`.${face}`).appendChild(sticker);
    });
    this.#world.style.setProperty("--size", shape.size);
    this.#world.replaceChildren(...this.#boxes);
  }
}
