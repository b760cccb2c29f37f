// A live camera that marks symptoms, tells how to get a good photo, and takes it.

import { ask } from "../examine.js";
import { model, recall, remember, site } from "../settings.js";
import { t } from "../text.js";
import { render } from "../vendor/lit-html.js";
import { nearest } from "../worker/resize.js";
import { FIRST_AIM, nextAim } from "./aim.js";
import { closeCamera, fileOf, openCamera, setTorch, stillOf } from "./camera.js";
import { screen } from "./screen.js";

const LEAST_FRAME_MS = 100; // A faster phone saves its battery.

/** @typedef {{onPhoto: (file: File) => unknown, usePicker: () => unknown}} Handlers */

/**
 * Call this from a tap, since a browser opens the picker only soon after one.
 * @param {Handlers} handlers `usePicker` opens the phone's own camera, where there can be no viewfinder
 */
export function openViewfinder(handlers) {
  // Only HTTPS and localhost have a camera. With a server's model, all that it sees would have to be sent there.
  if (!navigator.mediaDevices || site.mode !== "device") handlers.usePicker();
  else if (!document.querySelector(".viewfinder")) new Viewfinder(handlers).start();
}

class Viewfinder {
  dialog = Object.assign(document.createElement("dialog"), { className: "viewfinder" });
  video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, autoplay: true });
  listening = new AbortController();
  /** From each start of the camera until it stops. */
  running = new AbortController();
  /** @type {Finder} */
  finder = {
    stream: null,
    failed: false,
    size: null,
    aim: FIRST_AIM,
    conditions: [],
    automatic: recall("autoShutter") !== "off",
    torch: false,
  };

  /** @type {FinderActions} */
  actions = {
    close: () => this.close(),
    shoot: () => this.finder.size && this.keep(stillOf(this.video)),
    usePicker: () => {
      this.close();
      this.handlers.usePicker();
    },
    toggleAutomatic: () => {
      this.show({ automatic: !this.finder.automatic, aim: FIRST_AIM });
      remember("autoShutter", this.finder.automatic ? "on" : "off");
    },
    toggleTorch: async () => {
      const { stream, torch } = this.finder;
      if (stream) await setTorch(stream, !torch);
      this.show({ torch: !torch });
    },
  };

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    const { signal } = this.listening;
    document.addEventListener("visibilitychange", () => (document.hidden ? this.stop() : this.start()), { signal });
    addEventListener("hashchange", () => this.close(), { signal });
    this.dialog.onclose = () => this.close();
    this.video.onresize = () => this.showPicture();
    this.dialog.setAttribute("aria-label", t("camera"));
    document.body.append(this.dialog);
    this.show({});
    this.dialog.showModal();
  }

  /** @param {Partial<Finder>} changes */
  show(changes) {
    render(screen(Object.assign(this.finder, changes), this.video, this.actions), this.dialog);
  }

  /** Its size changes when the phone is turned. */
  showPicture() {
    const { videoWidth: width, videoHeight: height, readyState, HAVE_CURRENT_DATA } = this.video;
    if (readyState >= HAVE_CURRENT_DATA) this.show({ size: { width, height } });
  }

  async start() {
    this.stop();
    this.running = new AbortController();
    const { signal } = this.running;
    try {
      const stream = await openCamera();
      if (signal.aborted) return closeCamera(stream);
      stream.getVideoTracks()[0].onended = () => this.fail(); // Another app took the camera, or it was forbidden.
      this.show({ stream, failed: false });
      this.video.srcObject = stream;
      await this.video.play();
    } catch {
      if (signal.aborted) return;
      return navigator.userActivation?.isActive ? this.actions.usePicker() : this.fail();
    }
    this.showPicture();
    // If the model cannot run, the shutter still works, and the photo's own check then says what is wrong.
    this.guide(signal).catch(() => signal.aborted || this.show({ aim: FIRST_AIM, conditions: [] }));
  }

  stop() {
    this.running.abort();
    closeCamera(this.finder.stream);
    this.video.srcObject = null;
    this.show({ stream: null, size: null, aim: FIRST_AIM, conditions: [], torch: false });
  }

  fail() {
    this.stop();
    this.show({ failed: true });
  }

  close() {
    this.stop();
    this.listening.abort();
    this.dialog.close();
    this.dialog.remove();
  }

  /** @param {AbortSignal} signal */
  async guide(signal) {
    while (!signal.aborted) {
      const pause = new Promise((resolve) => setTimeout(resolve, LEAST_FRAME_MS));
      // The last frame of a hold is judged from its still, so the photo is the very frame that was found good.
      const still = this.finder.automatic && this.finder.aim.progress === 1 ? stillOf(this.video) : null;
      const glance = await glanceAt(still ?? this.video, this.finder.size);
      if (signal.aborted) return;
      if (glance) {
        this.show({ aim: nextAim(this.finder.aim, glance, performance.now()), conditions: glance.conditions });
        this.dialog.dispatchEvent(new Event("frame"));
        if (still && this.finder.aim.progress === 1) return this.keep(still);
      }
      await pause;
    }
  }

  /** @param {OffscreenCanvas} still */
  async keep(still) {
    this.stop();
    navigator.vibrate?.(40);
    const file = await fileOf(still);
    this.close();
    this.handlers.onPhoto(file);
  }
}

/**
 * @param {HTMLVideoElement | OffscreenCanvas} source
 * @param {Size | null} size
 * @returns {Promise<Glance | null>} null while the camera has no picture to give
 */
async function glanceAt(source, size) {
  const { width, height } = nearest(model.sizes, size ?? source);
  const options = /** @type {const} */ ({ resizeWidth: width, resizeHeight: height, resizeQuality: "medium" });
  const frame = await createImageBitmap(source, options).catch(() => null);
  return frame && ask({ frame }, [frame]);
}
