// The server's tables of stickers and moves. A cube here is only an array of colours.

import { call } from "./server.js";

export const model = await call("page/model");

/** The tables for the size of cube that has this many stickers. */
export const shapeOf = ({ length }) =>
  Object.values(model.shapes).find(({ stickers }) => stickers.length === length);

export const unknownCube = (size) => model.shapes[size].stickers.map(() => null);

/** Whatever is written on the stickers, after a move such as "R'". */
export const moved = (stickers, move) =>
  shapeOf(stickers).moves[move].sources.map((from) => stickers[from]);

export const isSame = (one, other) =>
  one.length === other.length && one.every((colour, n) => colour?.name === other[n]?.name);
