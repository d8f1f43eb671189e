// The choice of a cube's size.

import { make } from "../common/dom.js";
import { model } from "../common/model.js";

/** Fill the `element` with a button for each. Returns a function that shows which one holds. */
export function sizesIn(element, onChoose) {
  for (const { size, name } of Object.values(model.shapes)) {
    const input = make("input", { type: "radio", name: element.id, value: size });
    element.append(make("label", {}, input, name));
  }
  element.onchange = (event) => {
    // It is no part of any form that it stands in.
    event.stopPropagation();
    onChoose(Number(event.target.value));
  };
  return (size) => (element.querySelector(`[value="${size}"]`).checked = true);
}
