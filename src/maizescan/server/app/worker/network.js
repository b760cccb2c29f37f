// A worker that runs one model file. Each file has its own, so that the two can work on a photo side by side.

import { env, InferenceSession, Tensor } from "../runtime/ort.js";
import { replyWith } from "./reply.js";

/** @type {InferenceSession | undefined} */
let session;

replyWith(async (/** @type {{file: string, rgb: Pixels}} */ { file, rgb }) => {
  session ??= await open(file);
  const outputs = await session.run({ photos: new Tensor("uint8", rgb.data, [1, rgb.height, rgb.width, 3]) });
  return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, { data }]));
});

/** @param {string} file */
async function open(file) {
  env.wasm.numThreads = 1; // More would need cross-origin isolation, which static hosts do not give.
  const packed = await fetchFile("runtime/ort.wasm.bin");
  env.wasm.wasmBinary = await new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const opened = await InferenceSession.create(await (await fetchFile(file)).arrayBuffer(), { logSeverityLevel: 3 });
  env.wasm.wasmBinary = undefined;
  return opened;
}

/** @param {string} name */
async function fetchFile(name) {
  const response = await fetch(new URL(`../${name}`, import.meta.url));
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response;
}
