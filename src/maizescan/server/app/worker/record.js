// From the files' outputs to a record: the twin of `decide` and `measure` in diagnosis/pipeline.py.
// Both pass tests/reference/record_cases.json.

import { isSick } from "../plant.js";

/** @type {Status[]} */
const STATUSES = ["diagnosed", "unsure", "not_maize"];
const [DECIMALS, FEWER_DECIMALS] = [6, 4];

/**
 * @param {Outputs} outputs of the classifier's last look
 * @param {ModelInfo} model
 * @returns {Diagnosis}
 */
export function decide(outputs, model) {
  const exact = numbers(outputs.probabilities);
  const chances = exact.map((chance) => rounded(chance, DECIMALS));
  const confidence = Math.max(...chances);
  const status = STATUSES[numbers(outputs.status)[0]];
  const label = status === "diagnosed" ? model.labels[exact.indexOf(Math.max(...exact))] : null;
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
 * Add the severity, or else the first reason why a number would mislead.
 * @param {Diagnosis} diagnosis
 * @param {Outputs} outputs of the severity file
 * @param {SeverityInfo} info
 * @returns {Diagnosis}
 */
export function measure(diagnosis, outputs, info) {
  const { label, reason_code, conditions, probabilities, confidence } = diagnosis;
  /** @param {string | null} code */
  const unmeasured = (code) => ({ ...diagnosis, severity_reason_code: code });
  if (info.unmeasured_reasons.includes(reason_code ?? "")) return unmeasured(reason_code);
  const likeliest = Object.keys(probabilities).find((name) => probabilities[name] === confidence) ?? "";
  const labels = conditions.length ? conditions.map((found) => found.label) : [likeliest];
  if (labels.some((name) => info.unmeasured_labels.includes(name))) return unmeasured("not_validated");
  const [percent] = numbers(outputs.severity_percent);
  if (!numbers(outputs.leaf_found)[0]) return unmeasured("no_leaf");
  if (conditions.length && percent < info.least_sick_percent) return unmeasured("lesions_not_found");
  if (label && !conditions.length && percent > info.most_healthy_percent) return unmeasured("not_healthy");
  return { ...diagnosis, severity_percent: rounded(percent, FEWER_DECIMALS), severity_reason_code: null };
}

/**
 * @param {Outputs} outputs
 * @param {string[]} labels
 * @param {string | null} main
 */
function conditionsFrom(outputs, labels, main) {
  const reported = numbers(outputs.conditions);
  const scores = numbers(outputs.condition_scores).map((score) => rounded(score, DECIMALS));
  const corners = numbers(outputs.boxes).map((corner) => rounded(corner, FEWER_DECIMALS));
  return labels
    .map((label, index) => ({ label, score: scores[index], box: corners.slice(4 * index, 4 * index + 4) }))
    .filter((_, index) => reported[index])
    .sort((a, b) => Number(b.label === main) - Number(a.label === main) || b.score - a.score);
}

/** @param {Outputs[string]} tensor */
function numbers({ data }) {
  return Array.from(/** @type {ArrayLike<number | bigint>} */ (data), Number);
}

/** @type {(value: number, decimals: number) => number} */
const rounded = (value, decimals) => Number(value.toFixed(decimals));
