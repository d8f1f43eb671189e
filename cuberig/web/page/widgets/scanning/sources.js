// A stage that feeds a scan with photos, the browser's camera, or the host's camera or a stream.

import { byId, setText } from "../../common/dom.js";
import { attempt, onSubmit, showError } from "../../common/messages.js";
import { Progress } from "../progress.js";
import { browserFrames } from "./browser-camera.js";
import { decodePicture, drawSight } from "./viewfinder.js";

export class Sources {
  #stage;
  #scan;
  #cells;
  #inOrder;
  #onReport;
  #controls;
  #progress;
  #camera = null;

  /**
   * `onReport` hears how the scan stands. Faces are drawn as `cells` by `cells`. With `inOrder`,
   * a photo's place in the batch says which face it is.
   */
  constructor(stage, scan, onReport, { cells, inOrder = false }) {
    stage.append(byId("sources").content.cloneNode(true));
    stage.querySelector(".invitation p").textContent = stage.dataset.invitation;
    const form = stage.querySelector("form");
    this.#stage = stage;
    this.#scan = scan;
    this.#cells = cells;
    this.#inOrder = inOrder;
    this.#onReport = onReport;
    this.#controls = form.elements;
    this.#progress = new Progress(stage.querySelector(".progress"));

    const { photos, choose, camera, source } = this.#controls;
    choose.onclick = () => photos.click();
    photos.onchange = attempt(() => this.#addPhotos([...photos.files]));
    camera.onchange = () => (source.hidden = camera.value === "browser");
    onSubmit(form, () => (this.#camera ? this.stop() : this.#runCamera()));
    stage.closest(".view").addEventListener("leave", () => this.#camera?.abort());
    this.#acceptDrops();
  }

  stop() {
    this.#camera?.abort();
    this.#progress.cancel();
  }

  clear() {
    this.stop();
    this.#stage.querySelector("canvas").hidden = true;
  }

  #acceptDrops() {
    for (const type of ["dragover", "dragleave", "drop"]) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        // In any view, since the browser would otherwise leave the page to show the file.
        event.preventDefault();
        if (this.#stage.offsetParent === null) return;
        this.#stage.classList.toggle("awaiting-drop", type === "dragover");
        if (type === "drop") attempt(() => this.#addPhotos([...event.dataTransfer.files]))();
      });
    }
  }

  async #addPhotos(files) {
    const task = "Reading photos";
    files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    this.#controls.photos.value = "";
    this.stop();
    const failures = new Set();
    await this.#progress.during(task, async (signal) => {
      for (const [done, file] of files.entries()) {
        this.#progress.show({ task, done, total: files.length });
        try {
          const about = { name: file.name, first: done === 0 };
          await this.#show(await this.#scan.send("photo", about, file, { signal }));
        } catch (error) {
          signal.throwIfAborted();
          failures.add(error.message);
          if (this.#inOrder && done + 1 < files.length) {
            failures.add("The photos after it were not used, since each would go on the wrong face.");
            break;
          }
        }
      }
    });
    if (failures.size > 0) showError(new Error([...failures].join("\n")));
  }

  async #runCamera() {
    const { camera, source, toggle } = this.#controls;
    const { signal } = (this.#camera = new AbortController());
    setText(toggle, "Stop camera");
    this.#say("Opening the camera…");
    try {
      if (camera.value === "browser") await this.#sendFrames(signal);
      else await this.#watchHost(source.value, signal);
    } finally {
      this.#camera = null;
      setText(toggle, "Start camera");
      this.#say("");
    }
  }

  async #sendFrames(signal) {
    for await (const { canvas, jpeg } of browserFrames(signal)) {
      const sight = await this.#scan.send("frame", {}, jpeg, { signal });
      await this.#show(sight, canvas);
      if (sight.finished) return;
    }
  }

  async #watchHost(source, signal) {
    const onNews = (sight) => this.#show(sight);
    await this.#show(await this.#scan.call("camera", { source }, { onNews, signal }));
  }

  async #show(sight, ownPicture) {
    const canvas = this.#stage.querySelector("canvas");
    drawSight(canvas, ownPicture ?? (await decodePicture(sight.picture)), sight, this.#cells);
    canvas.hidden = false;
    // A cube is read as it rolls. The stack's cubes are read one face at a time.
    const holding = this.#inOrder && sight.outlines.length > 0 && sight.steadiness < 1;
    if (this.#camera) this.#say(holding ? "Hold it still…" : sight.advice);
    this.#onReport(sight.report);
  }

  #say(text) {
    const caption = this.#stage.querySelector(".caption");
    setText(caption, text);
    caption.hidden = !text;
  }
}
