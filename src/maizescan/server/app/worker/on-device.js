// Run the two model files, at the sizes that they ask for. The twin of `Pipeline` in diagnosis/pipeline.py.

import { Problem } from "../problem.js";
import { frameOf } from "./decode.js";
import { decide, measure } from "./record.js";
import { hasMoreToShow, nearest } from "./resize.js";

/** @type {Promise<Network[]> | undefined} */
let loading;

/**
 * @param {ModelInfo} model
 * @returns {Promise<Networks>}
 */
export async function load(model) {
  loading ??= Promise.all([open(model), open(model.severity)]);
  const [classify, segment] = await loading.catch(() => Promise.reject(new Problem("cannotStart")));
  return { classify, segment };
}

/**
 * @param {OffscreenCanvasRenderingContext2D} decoded
 * @param {Photo} photo
 * @param {ModelInfo} model
 * @param {Networks} networks
 * @returns {Promise<Answer>}
 */
export async function diagnoseOnDevice(decoded, photo, model, { classify, segment }) {
  const [first, maskSize] = [nearest(model.sizes, photo), nearest(model.severity.sizes, photo)];
  const frame = frameOf(decoded, photo, first);
  const look = async () => {
    const outputs = await classify(frame(first));
    const again = outputs.look_again?.data[0] && model.second_look_sizes.length && hasMoreToShow(photo, first);
    return again ? classify(frame(nearest(model.second_look_sizes, photo))) : outputs;
  };
  const [outputs, measured] = await Promise.all([look(), segment(frame(maskSize))]);
  return {
    diagnosis: measure(decide(outputs, model), measured, model.severity),
    mask: { ...maskSize, data: /** @type {Uint8Array} */ (measured.mask.data) },
  };
}

/**
 * @param {FileInfo} info
 * @returns {Promise<Network>}
 */
async function open({ file, sizes }) {
  const worker = new Worker(new URL("network.js", import.meta.url), { type: "module" });
  /** @type {(error: Problem) => void} */
  let fail;
  worker.onerror = (event) => {
    event.preventDefault();
    fail(new Problem("cannotStart"));
  };
  /** @type {Network} */
  const run = (rgb) =>
    new Promise((resolve, reject) => {
      fail = reject;
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data: { examined, key, values } }) => {
        port1.close();
        key ? reject(new Problem(key, values)) : resolve(examined);
      };
      worker.postMessage({ file, rgb }, [port2, rgb.data.buffer]);
    });
  // The first runs are the slowest, as the browser compiles what it sees used. Let them not be a photo's.
  const { width, height } = nearest(sizes, { width: 3, height: 4 });
  for (let count = 0; count < 2; count++) await run({ width, height, data: new Uint8Array(width * height * 3) });
  return run;
}
