// How both kinds of worker take their jobs: one at a time, each answered on the port that came with it.

import { Problem } from "../problem.js";

/** @param {(job: any) => Promise<unknown>} work */
export function replyWith(work) {
  let lastJob = Promise.resolve();
  self.onmessage = ({ data, ports: [port] }) => {
    lastJob = lastJob.then(async () => {
      try {
        port.postMessage({ examined: await work(data) });
      } catch (error) {
        const { key, values } = Problem.from(error);
        port.postMessage({ key, values });
      }
    });
  };
}
