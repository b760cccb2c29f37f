// One finding for a plant from its photos: the twin of diagnosis/plant.py, which explains the rule.
// Both pass tests/reference/plant_cases.json.

const DOUBT_TO_SHARE = 0.1;

/**
 * @param {Diagnosis[]} photos
 * @param {LabelInfo} info
 * @returns {PlantFinding}
 */
export function combinePhotos(photos, info) {
  const diagnosed = photos.filter((photo) => photo.status === "diagnosed");
  const found = diagnosed.flatMap((photo) => photo.conditions);
  const photosNeeded = diagnosed.length === 1 ? 1 : Math.max(2, Math.ceil(diagnosed.length / 3));

  const confirmed = info.labels
    .map((label) => {
      const scores = found.filter((condition) => condition.label === label).map(({ score }) => score);
      const timesMain = diagnosed.filter((photo) => photo.label === label).length;
      return { label, count: scores.length, timesMain, best: Math.max(...scores) };
    })
    .filter(({ count, best }) => count && ((1 - best) * diagnosed.length <= DOUBT_TO_SHARE || count >= photosNeeded))
    .sort((a, b) => b.count - a.count || b.timesMain - a.timesMain || b.best - a.best);
  const conditions = confirmed.map(({ label }) => label);
  const seen = [...found.map(({ label }) => label), ...photos.map((photo) => leaning(photo, info))];
  const suspected = info.labels.filter((label) => seen.includes(label) && !conditions.includes(label));

  if (confirmed.length) {
    return { status: "diagnosed", label: conditions[0], confidence: confirmed[0].best, conditions, suspected };
  }
  if (diagnosed.length && !suspected.length) {
    const confidence = Math.max(...diagnosed.map((photo) => photo.confidence ?? 0));
    return { status: "diagnosed", label: info.healthy_label, confidence, conditions, suspected };
  }
  const statuses = photos.map((photo) => photo.status);
  const otherwise = statuses.includes("not_maize") ? "not_maize" : "error";
  const status = suspected.length || statuses.includes("unsure") ? "unsure" : otherwise;
  return { status, label: null, confidence: null, conditions, suspected };
}

/**
 * @param {string} label
 * @param {Omit<LabelInfo, "labels">} info
 */
export function isSick(label, info) {
  return label !== info.healthy_label && label !== info.not_maize_label;
}

/**
 * @param {Diagnosis} photo
 * @param {LabelInfo} info
 */
function leaning(photo, info) {
  const sick = info.labels.filter((label) => isSick(label, info));
  const chances = sick.map((label) => photo.probabilities[label] ?? 0);
  const likelySick = photo.reason_code === "low_confidence" && chances.reduce((sum, chance) => sum + chance, 0) > 0.5;
  return likelySick ? sick[chances.indexOf(Math.max(...chances))] : null;
}
