// Run the two model files, at the sizes that they ask for. The twin of `Pipeline` in diagnosis/pipeline.py.

import { env, InferenceSession, Tensor } from "../runtime/ort.js";
import { frameOf } from "./decode.js";
import { decide, measure } from "./record.js";
import { hasMoreToShow, nearest } from "./resize.js";

/** @type {((decoded: OffscreenCanvasRenderingContext2D, photo: Photo) => Promise<Answer>) | undefined} */
let loaded;

/** @param {ModelInfo} model */
export async function load(model) {
  if (loaded) return loaded;
  env.wasm.numThreads = 1; // More would need cross-origin isolation, which static hosts do not give.
  const packed = await fetchFile("runtime/ort.wasm.bin");
  env.wasm.wasmBinary = await new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const classify = await open(model);
  const segment = await open(model.severity);
  env.wasm.wasmBinary = undefined;

  loaded = async (decoded, photo) => {
    const first = nearest(model.sizes, photo);
    const frame = frameOf(decoded, photo, first);
    let outputs = await classify(frame(first));
    if (outputs.look_again?.data[0] && model.second_look_sizes.length && hasMoreToShow(photo, first)) {
      outputs = await classify(frame(nearest(model.second_look_sizes, photo)));
    }
    /** @type {Pixels | null} */
    let mask = null;
    const outline = async () => {
      const size = nearest(model.severity.sizes, photo);
      const measured = await segment(frame(size));
      mask = { ...size, data: /** @type {Uint8Array} */ (measured.mask.data) };
      return measured;
    };
    const diagnosis = await measure(decide(outputs, model), outline, model.severity);
    return { diagnosis, mask };
  };
  return loaded;
}

/** @param {string} name */
async function fetchFile(name) {
  const response = await fetch(new URL(`../${name}`, import.meta.url));
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response;
}

/** @param {FileInfo} info */
async function open({ file, sizes: [[width, height]] }) {
  const session = await InferenceSession.create(await (await fetchFile(file)).arrayBuffer(), { logSeverityLevel: 3 });
  /** @param {Pixels} rgb */
  const run = (rgb) => session.run({ photos: new Tensor("uint8", rgb.data, [1, rgb.height, rgb.width, 3]) });
  // The first run is the slowest; let it not be a photo's.
  await run({ width, height, data: new Uint8Array(width * height * 3) });
  return run;
}
