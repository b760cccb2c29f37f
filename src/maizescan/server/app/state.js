// What is on the screen but not in storage.

import { Problem } from "./problem.js";

export const state = {
  /**
   * Work that holds up every button.
   * @type {Progress | null}
   */
  busy: null,
  /**
   * The queue's work, which holds up none.
   * @type {Progress | null}
   */
  checking: null,
  /** @type {Notice[]} */
  notices: [],
  /** @type {string | null} */
  shownPhoto: null,
  showsMarks: true,
  /** @type {"unavailable" | "downloading" | "failed" | "ready"} */
  offline: "unavailable",
  /** @type {(() => void) | null} */
  update: null,
  /** @type {(() => void) | null} */
  install: null,
  /** Where the next redraw puts the focus, as a selector. */
  focus: "",
};

/**
 * Change the state, if at all, and ask for a redraw.
 * @param {Partial<typeof state>} changes
 */
export function show(changes = {}) {
  Object.assign(state, changes);
  dispatchEvent(new Event("redraw"));
}

/** @param {Notice} notice */
export function notify(notice, { interrupt = true } = {}) {
  if (state.notices.some(({ key, subject }) => key === notice.key && subject === notice.subject)) return;
  show({ notices: [...state.notices, notice], focus: interrupt ? ".notices" : state.focus });
}

/**
 * @param {unknown} error
 * @param {Partial<Notice>} more
 */
export function report(error, more = {}) {
  const { key, values } = Problem.from(error);
  notify({ kind: "warning", key, values, ...more });
}

/**
 * @param {TextKey} key what to say meanwhile
 * @param {() => Promise<unknown>} work
 */
export async function whileBusy(key, work) {
  show({ busy: { key }, notices: [] });
  try {
    await work();
  } catch (error) {
    report(error);
  } finally {
    show({ busy: null });
  }
}
