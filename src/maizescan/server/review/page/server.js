/** Ask `maizescan review`. Changes go one at a time, so that they are saved in the order in which they were made. */

export class Refusal extends Error {
  /** Whether a label was refused only for being new. */
  isUnknown = false;
}

/**
 * @param {string} route
 * @param {object} [body]
 */
export async function ask(route, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, post).catch(() => {
    throw new Refusal("maizescan review has stopped. Start it again in the terminal.");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const message = typeof answer.detail === "string" ? answer.detail : "Something went wrong. See the terminal.";
  throw Object.assign(new Refusal(message), { isUnknown: Boolean(answer.isUnknown) });
}

/** @type {Promise<unknown>} */
let last = Promise.resolve();
let waiting = 0;

/**
 * @template T
 * @param {() => Promise<T>} work
 */
export function inTurn(work) {
  waiting += 1;
  const turn = last.then(work).finally(() => {
    waiting -= 1;
  });
  last = turn.catch(() => {});
  return turn;
}

addEventListener("beforeunload", (event) => {
  if (waiting) event.preventDefault();
});
