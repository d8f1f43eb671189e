// The state to reach: solved, a pattern, or one that is typed.

import { byId, capitalised, onChange, setOptions } from "../common/dom.js";
import { model } from "../common/model.js";

export class GoalField {
  #select;
  #text;

  constructor(element) {
    element.append(byId("goal").content.cloneNode(true));
    this.#select = element.querySelector("select");
    this.#text = element.querySelector("input");
    const patterns = model.patterns.map((value) => ({
      value,
      label: capitalised(value.replaceAll("-", " ")),
    }));
    setOptions(this.#select, [...patterns, { value: "", label: "One that I type" }]);
    this.#select.addEventListener("change", (event) => {
      this.#text.parentElement.hidden = Boolean(this.#select.value);
      // There is no new goal until one has been typed.
      if (!this.value) event.stopPropagation();
    });
  }

  get value() {
    return this.#select.value || this.#text.value.trim();
  }

  /** A pattern that does not show on this shape of cube is not offered, and gives way to solved. */
  show(goal, { blank_patterns: blank }) {
    for (const option of this.#select.options) option.disabled = blank.includes(option.value);
    this.#fill(blank.includes(goal) ? "solved" : goal);
  }

  #fill = onChange((goal) => {
    const isPattern = model.patterns.includes(goal);
    this.#select.value = isPattern ? goal : "";
    this.#text.value = isPattern ? "" : goal;
    this.#text.parentElement.hidden = isPattern;
  });
}
