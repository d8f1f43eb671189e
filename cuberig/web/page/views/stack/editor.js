// Each cube unfolded, and the colours to paint it with.

import { byId, make } from "../../common/dom.js";
import { model } from "../../common/model.js";
import { useArrowKeys } from "../../widgets/arrow-keys.js";
import { Palette } from "../../widgets/palette.js";
import { paint } from "../../widgets/sticker.js";

const FACES = model.stack_faces;
const list = byId("stack-cubes");
const palette = new Palette(byId("stack-palette"));

function faceButton(face) {
  const { size, stickers } = Object.values(model.shapes)[0];
  const [row, column] = stickers.find((sticker) => sticker.face === face).cell;
  const element = make("button", { title: model.faces[face] });
  element.style.gridArea = `${row / size + 1} / ${column / size + 1}`;
  return element;
}

const unfoldedCube = () => make("div.unfolded", {}, make("small"), ...FACES.map(faceButton));

/** `onPaint` gets a face's number and a colour's name. A scan may have faces to point out. */
export function showCubes({ cubes, names: labels, palette: colours, scan }, colourOf, onPaint) {
  const { wanted, doubtful = [] } = scan ?? {};
  palette.offer(colours);
  if (list.children.length !== cubes.length) list.replaceChildren(...cubes.map(unfoldedCube));
  cubes.forEach((names, cube) => {
    const [label, ...buttons] = list.children[cube].children;
    label.textContent = labels[cube];
    buttons.forEach((button, face) => {
      const number = cube * FACES.length + face;
      const inDoubt = doubtful.includes(number);
      const state = `${names[face] ?? "not painted"}${inDoubt ? ", in doubt" : ""}`;
      paint(button, colourOf(names[face])).classList.toggle("doubtful", inDoubt);
      button.ariaCurrent = number === wanted ? "step" : null;
      button.ariaLabel = `${label.textContent}, ${button.title}: ${state}`;
      button.onclick = () => onPaint(number, palette.chosen);
    });
  });
  useArrowKeys(list);
}
