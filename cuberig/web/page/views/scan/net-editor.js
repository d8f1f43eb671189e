// The net of a scan so far, on which a click paints a sticker.

import { byId, onChange } from "../../common/dom.js";
import { model, shapeOf } from "../../common/model.js";
import { useArrowKeys } from "../../widgets/arrow-keys.js";
import { emptyNet } from "../../widgets/net.js";
import { paint } from "../../widgets/sticker.js";

const holder = byId("scan-net");
const layOut = onChange((size) => holder.replaceChildren(emptyNet("button", model.shapes[size])));

function describe({ size, stickers }, number, colour, doubtful) {
  const [row, column] = stickers[number].cell.map((cell) => (cell % size) + 1);
  const place = `${model.faces[stickers[number].face]} face, row ${row}, column ${column}`;
  return `${place}: ${colour?.name ?? "not seen"}${doubtful ? ", in doubt" : ""}`;
}

export function showNet({ net: colours, marked, painted, faces }, onPaint) {
  const shape = shapeOf(colours);
  layOut(shape.size);
  const net = holder.firstChild;
  [...net.children].forEach((sticker, number) => {
    const doubtful = marked.includes(number);
    paint(sticker, colours[number]).classList.toggle("doubtful", doubtful);
    sticker.classList.toggle("painted", faces.length > 0 && painted.includes(number));
    sticker.ariaLabel = describe(shape, number, colours[number], doubtful);
    sticker.onclick = () => onPaint(number);
  });
  useArrowKeys(net);
}
