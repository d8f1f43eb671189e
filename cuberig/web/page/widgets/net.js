// The cube unfolded: U over L F R B over D.

import { make } from "../common/dom.js";
import { model, shapeOf } from "../common/model.js";
import { paint } from "./sticker.js";

function placed(element, [row, column], size) {
  // A track between two faces is their gap.
  const track = (cell) => cell + Math.floor(cell / size) + 1;
  element.style.gridArea = `${track(row)} / ${track(column)}`;
  return element;
}

/** A net with one `tag` element for each sticker, in the model's order. */
export function emptyNet(tag, shape) {
  const stickers = shape.stickers.map(({ cell, face, labelled }) => {
    const sticker = placed(make(tag), cell, shape.size);
    if (labelled) sticker.dataset.side = model.faces[face];
    return sticker;
  });
  const net = make("div.net", {}, ...stickers);
  net.style.setProperty("--size", shape.size);
  return net;
}

/** A picture of a cube, with a question mark on any sticker that is `asked` about. */
export function drawNet(colours, asked) {
  const net = emptyNet("span", shapeOf(colours));
  net.role = "img";
  net.ariaLabel = colours.map((colour) => colour?.letter ?? "?").join(" ");
  [...net.children].forEach((sticker, number) => {
    paint(sticker, colours[number]).classList.toggle("doubtful", number === asked);
  });
  return net;
}
