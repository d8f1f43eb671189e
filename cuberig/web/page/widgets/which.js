// Tell several cubes apart, by asking about one sticker at a time.

import { button, capitalised, make } from "../common/dom.js";
import { drawNet } from "./net.js";
import { paint } from "./sticker.js";

const NONE =
  "None of the cubes that were possible has those colours. " +
  "Press Undo to answer again, or scan the cube afresh.";

/** `onAnswer` gets the number of questions that came before, and a colour's name. */
export function showWhich(element, which, onAnswer) {
  element.hidden = !which;
  if (!which) return element.replaceChildren();
  const { asked, cube, hold, question, sticker, known, colours } = which;
  if (cube) return element.replaceChildren(make("p", {}, hold), drawNet(cube));
  if (!question) return element.replaceChildren(make("p", { role: "alert" }, NONE));
  const answers = colours.map((colour) => {
    const answer = button(capitalised(colour.name), () => onAnswer({ asked, colour: colour.name }));
    answer.prepend(paint(make("span.swatch", { ariaHidden: true }), colour));
    return answer;
  });
  const hadFocus = element.contains(document.activeElement);
  element.replaceChildren(
    make("p", { role: "status" }, `${hold} `, make("b", {}, question)),
    make(
      "div.choices",
      {},
      ...answers,
      button("Another colour", () => onAnswer({ asked, colour: "" })),
    ),
    drawNet(known, sticker),
  );
  if (hadFocus) answers[0].focus();
}
