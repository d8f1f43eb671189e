// A stage that feeds a scan with photos, videos, the browser's camera, or the host's or a stream.

import { byId, setText } from "../../common/dom.js";
import { attempt, onSubmit, showError } from "../../common/messages.js";
import { call, sendFile } from "../../common/server.js";
import { inTurn, onStop, refresh } from "../../common/state.js";
import { model } from "../../common/model.js";
import { Progress } from "../progress.js";
import { browserFrames } from "./browser-camera.js";
import { decodePicture, drawSight } from "./viewfinder.js";

const newFeed = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const isVideo = ({ name, type }) =>
  type.startsWith("video/") || model.video_suffixes.some((end) => name.toLowerCase().endsWith(end));

export class Sources {
  #stage;
  #part;
  #oneByOne;
  #controls;
  #progress;
  #camera = null;
  // Files wait their turn. Once reading is cancelled, those that were waiting are left too.
  #reading = new AbortController();

  /** A scan of the stack takes faces `oneByOne`: a photo's place in the batch says which it is. */
  constructor(stage, part, { oneByOne = false } = {}) {
    stage.append(byId("sources").content.cloneNode(true));
    stage.querySelector(".invitation p").textContent = stage.dataset.invitation;
    const form = stage.querySelector("form");
    this.#stage = stage;
    this.#part = part;
    this.#oneByOne = oneByOne;
    this.#controls = form.elements;
    this.#progress = new Progress(stage.querySelector(".progress"));

    const { photos, choose, camera, source } = this.#controls;
    if (!oneByOne) photos.accept += `,video/*,${model.video_suffixes}`;
    choose.onclick = () => photos.click();
    photos.onchange = attempt(() => this.#addFiles([...photos.files]));
    camera.onchange = () => (source.hidden = camera.value === "browser");
    onSubmit(form, () => (this.#camera ? this.#camera.abort() : this.#runCamera()));
    stage.closest(".view").addEventListener("leave", () => this.#camera?.abort());
    onStop(() => this.#camera?.abort());
    this.#acceptDrops();
  }

  clear() {
    this.#camera?.abort();
    this.#progress.cancel();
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
        if (type === "drop") attempt(() => this.#addFiles([...event.dataTransfer.files]))();
      });
    }
  }

  async #addFiles(files) {
    files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    this.#controls.photos.value = "";
    this.#camera?.abort();
    if (this.#reading.signal.aborted) this.#reading = new AbortController();
    const reading = this.#reading;
    await inTurn(this.#stage, async () => {
      reading.signal.throwIfAborted();
      await this.#progress.during("Reading", (signal) => {
        signal.onabort = () => reading.abort();
        return this.#read(files, reading).finally(() => (signal.onabort = null));
      });
    });
  }

  async #read(files, reading) {
    const [feed, failures, { signal }] = [newFeed(), new Set(), reading];
    for (const [done, file] of files.entries()) {
      this.#progress.show({ task: "Reading pictures", done, total: files.length });
      try {
        await this.#readOne(file, feed, signal);
      } catch (error) {
        signal.throwIfAborted();
        failures.add(error.message);
        if (this.#oneByOne) {
          if (done + 1 < files.length)
            failures.add(
              "The photos after it were not used, since each would go on the wrong face.",
            );
          reading.abort();
          break;
        }
      } finally {
        await refresh();
      }
    }
    if (failures.size > 0) showError(new Error([...failures].join("\n")));
  }

  async #readOne(file, feed, signal) {
    const about = { name: file.name, feed };
    if (!isVideo(file))
      return this.#show(await sendFile(`${this.#part}/photo`, about, file, { signal }));
    if (this.#oneByOne)
      throw new Error(`${file.name} is a video. Give a photo of each face, or use a camera.`);
    const onNews = (sight) => (this.#progress.show(sight.progress), this.#show(sight));
    return sendFile(`${this.#part}/video`, about, file, { onNews, signal });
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
      await refresh();
    }
  }

  async #sendFrames(signal) {
    const about = { feed: newFeed(), first: true };
    for await (const { canvas, jpeg } of browserFrames(signal)) {
      const sight = await sendFile(`${this.#part}/frame`, about, jpeg, { signal });
      about.first = false;
      await this.#show(sight, canvas);
      if (sight.finished) return;
    }
  }

  async #watchHost(source, signal) {
    const onNews = (sight) => this.#show(sight);
    await this.#show(
      await call(`${this.#part}/camera`, { source, feed: newFeed() }, { onNews, signal }),
    );
  }

  async #show(sight, ownPicture) {
    const canvas = this.#stage.querySelector("canvas");
    const picture = ownPicture ?? (await decodePicture(sight.picture));
    drawSight(canvas, picture, sight);
    canvas.hidden = false;
    if (this.#camera) this.#say(sight.advice);
  }

  #say(text) {
    const caption = this.#stage.querySelector(".caption");
    setText(caption, text);
    caption.hidden = !text;
  }
}
