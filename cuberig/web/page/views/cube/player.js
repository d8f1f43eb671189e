// Play, pause, step and scrub through the solution. The place in it is the server's.

import { byId, setText } from "../../common/dom.js";
import { attempt } from "../../common/messages.js";
import { act, state } from "../../common/state.js";

const TURN_MS = 450;

export class Player {
  #settled;
  #playing = null;
  #seeking = 0;

  /** `settled` resolves once the cube has finished turning. */
  constructor(settled) {
    this.#settled = settled;
    byId("play").onclick = () => this.toggle();
    byId("step-back").onclick = () => this.step(-1);
    byId("step-forward").onclick = () => this.step(1);
    byId("scrub").oninput = () => this.#scrub();
  }

  get turnMs() {
    return TURN_MS / byId("speed").value;
  }

  show(solution) {
    byId("player").hidden = !solution?.frames.length;
    if (solution?.id !== this.#playing?.id) this.pause();
    if (!solution) return;
    byId("scrub").max = solution.frames.length;
    if (this.#seeking === 0) byId("scrub").value = solution.position;
    setText(byId("position"), `${solution.position} / ${solution.frames.length}`);
  }

  seek = attempt((position) => {
    this.pause();
    return this.#go(() => position);
  });

  step = attempt((direction) => {
    this.pause();
    return this.#go((position) => position + direction);
  });

  pause() {
    this.#setPlaying(null);
  }

  toggle = attempt(async () => {
    if (this.#playing) return this.pause();
    const own = { id: state.cube.solution.id };
    const isOver = () => state.cube.solution.position === state.cube.solution.frames.length;
    this.#setPlaying(own);
    try {
      if (isOver()) await this.#go(() => 0);
      while (this.#playing === own && !isOver()) {
        await this.#go((position) => position + 1);
        await this.#settled();
      }
    } catch (error) {
      // The next step was on its way when the cube was replaced, which only ends the playing.
      if (error.code !== "outdated") throw error;
    } finally {
      if (this.#playing === own) this.pause();
    }
  });

  /** A drag gives more places than can be sent, so each call takes the latest. */
  #scrub = attempt(async () => {
    this.pause();
    if (this.#seeking > 1) return;
    this.#seeking += 1;
    await this.#go(() => byId("scrub").valueAsNumber).finally(() => (this.#seeking -= 1));
  });

  #go(to) {
    const { id } = state.cube.solution;
    const position = () => Math.max(0, to(state.cube.solution?.position ?? 0));
    return act("cube/seek", () => ({ solution: id, position: position() }));
  }

  #setPlaying(playing) {
    this.#playing = playing;
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    byId("play")
      .querySelector("use")
      .setAttribute("href", `icons.svg#${playing ? "pause" : "play"}`);
  }
}
