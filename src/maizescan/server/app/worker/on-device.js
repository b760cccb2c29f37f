// Run the two model files, and read their outputs as docs/model-file.md describes.

import { isSick } from "../plant.js";
import { env, InferenceSession, Tensor } from "../runtime/ort.js";
import { squeezed } from "./resize.js";

/** @type {Status[]} */
const STATUSES = ["diagnosed", "unsure", "not_maize"];
const NOTHING_TO_MEASURE = ["too_dark", "no_detail", "not_maize"];

/** @type {((image: ImageData) => Promise<Answer>) | undefined} */
let loaded;

/** @param {ModelInfo} model */
export async function load(model) {
  if (loaded) return loaded;
  env.wasm.numThreads = 1; // More would need cross-origin isolation, which static hosts do not give.
  const packed = await fetchFile("runtime/ort.wasm.bin");
  env.wasm.wasmBinary = await new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const classify = await open(model);
  const measure = await open(model.severity);
  env.wasm.wasmBinary = undefined;

  loaded = async (image) => {
    const diagnosis = diagnosisFrom(await classify(image), model);
    const unmeasured = diagnosis.conditions.some(({ label }) => model.severity.unmeasured_labels.includes(label));
    if (unmeasured || NOTHING_TO_MEASURE.includes(diagnosis.reason_code ?? "")) return { diagnosis, mask: null };
    const { mask, severity_percent, leaf_found } = await measure(image);
    if (numbers(leaf_found)[0]) [diagnosis.severity_percent] = numbers(severity_percent, 4);
    return { diagnosis, mask: /** @type {Uint8Array} */ (mask.data) };
  };
  return loaded;
}

/** @param {string} name */
async function fetchFile(name) {
  const response = await fetch(new URL(`../${name}`, import.meta.url));
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response;
}

/** @param {{file: string, input_side: number}} graph */
async function open({ file, input_side: side }) {
  const session = await InferenceSession.create(await (await fetchFile(file)).arrayBuffer(), { logSeverityLevel: 3 });
  /** @param {ImageData} image */
  const run = (image) => session.run({ photos: new Tensor("uint8", squeezed(image, side), [1, side, side, 3]) });
  await run(new ImageData(side, side)); // The first run is the slowest; let it not be a photo's.
  return run;
}

/**
 * @param {InferenceSession.ReturnType} outputs
 * @param {ModelInfo} model
 * @returns {Diagnosis}
 */
function diagnosisFrom(outputs, model) {
  const chances = numbers(outputs.probabilities);
  const confidence = Math.max(...chances);
  const status = STATUSES[numbers(outputs.status)[0]];
  const label = status === "diagnosed" ? model.labels[chances.indexOf(confidence)] : null;
  const mainOnly = label !== null && isSick(label, model) ? [{ label, score: confidence, box: null }] : [];
  const hasConditions = outputs.conditions && outputs.condition_scores && outputs.boxes;
  return {
    status,
    label,
    confidence,
    probabilities: Object.fromEntries(model.labels.map((name, index) => [name, chances[index]])),
    reason_code: model.reason_codes[numbers(outputs.reason_code)[0]],
    conditions: hasConditions ? conditionsFrom(outputs, model.labels, label) : mainOnly,
    severity_percent: null,
    model: `${model.name} ${model.version}`,
  };
}

/**
 * @param {InferenceSession.ReturnType} outputs
 * @param {string[]} labels
 * @param {string | null} main
 */
function conditionsFrom(outputs, labels, main) {
  const reported = numbers(outputs.conditions);
  const scores = numbers(outputs.condition_scores);
  const corners = numbers(outputs.boxes, 4);
  return labels
    .map((label, index) => ({ label, score: scores[index], box: corners.slice(4 * index, 4 * index + 4) }))
    .filter((_, index) => reported[index])
    .sort((a, b) => Number(b.label === main) - Number(a.label === main) || b.score - a.score);
}

/** @param {Tensor} tensor */
function numbers(tensor, decimals = 6) {
  return Array.from(
    /** @type {ArrayLike<number | bigint>} */ (tensor.data),
    (value) => +Number(value).toFixed(decimals),
  );
}
