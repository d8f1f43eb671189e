// Draw a picture, and over it the faces that were found.

import { fromBase64 } from "../../common/dom.js";

const STEADY = "#3ddc84";
const MOVING = "#ffd23f";

const between = (from, to, share) => from.map((start, axis) => start + share * (to[axis] - start));

/** The lines that cut a four-sided outline into `cells` by `cells`. */
function* gridLines([a, b, c, d], cells) {
  for (let line = 0; line <= cells; line += 1) {
    yield [between(a, b, line / cells), between(d, c, line / cells)];
    yield [between(a, d, line / cells), between(b, c, line / cells)];
  }
}

export function drawSight(canvas, picture, { outlines, size, steadiness = 1 }) {
  const width = (canvas.width = picture.width);
  const height = (canvas.height = picture.height);
  const pen = canvas.getContext("2d");
  pen.drawImage(picture, 0, 0);
  for (const [from, to] of outlines.flatMap((outline) => [...gridLines(outline, size)])) {
    pen.moveTo(from[0] * width, from[1] * height);
    pen.lineTo(to[0] * width, to[1] * height);
  }
  pen.lineCap = "round";
  for (const [colour, share] of [
    ["#000000aa", 110],
    [steadiness < 1 ? MOVING : STEADY, 220],
  ]) {
    pen.strokeStyle = colour;
    pen.lineWidth = Math.max(width, height) / share;
    pen.stroke();
  }
}

/** A picture from the server, which sends them as JPEG in base 64. */
export function decodePicture(text) {
  return createImageBitmap(new Blob([fromBase64(text)]));
}
