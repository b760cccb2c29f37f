// A visit's counts: as signs, as bars, as text to share, and beside those of other visits.

import { day, nameOf, percent, placeOf, t } from "../../text.js";
import { html, svg } from "../../vendor/lit-html.js";
import { icon } from "../icons.js";

const MOST_VISITS_IN_A_TREND = 5;

/** Each kind of plant, its name and its tone. */
const KINDS = /** @type {const} */ ([
  ["sick", "sickPlants", "warning"],
  ["unsure", "unsure", "unsure"],
  ["healthy", "healthyPlants", "good"],
]);

/** @param {Tally} counts */
export function countSigns(counts) {
  const signs = KINDS.map(
    ([kind, name, tone]) =>
      html`<span class="${tone} ${counts[kind] ? "" : "none"}">${icon(tone)}<span class="unseen">${t(name)}</span> ${counts[kind]} </span>`,
  );
  return html`<span class="signs">${signs}</span>`;
}

/**
 * Every share is of all the plants, so that no unsure plant drops out of sight.
 * @param {Tally} counts
 * @param {number} waiting photos
 */
function figures(counts, waiting) {
  const { total, notMaize } = counts;
  /** @param {number} count */
  const amount = (count) => t("countOf", { count, total, share: percent(count / total) });
  const kinds = KINDS.map(([kind, name, tone]) => ({ name: t(name), amount: amount(counts[kind]), tone }));
  const conditions = counts.conditions.map(({ label, have, mayHave }) => ({
    name: nameOf(label),
    amount: amount(have),
    doubt: mayHave ? t("mayHave", { count: mayHave }) : "",
  }));
  const remarks = [
    notMaize && t("leftOut", { count: notMaize }),
    waiting && t("waiting", { count: waiting }),
    t(total ? "countCaveat" : "noPlants"),
  ];
  return { kinds: total ? kinds : [], conditions, remarks: remarks.flatMap((remark) => remark || []) };
}

/**
 * @param {Visit} visit
 * @param {Tally} counts
 */
function headingOf(visit, { total }) {
  return `${day(visit.started)} · ${t("plantCount", { count: total })}`;
}

/**
 * @param {Visit} visit
 * @param {Tally} counts
 * @param {number} waiting
 */
export function summaryOf(visit, counts, waiting) {
  const { kinds, conditions, remarks } = figures(counts, waiting);
  return [
    [placeOf(visit), headingOf(visit, counts), ...kinds.map(({ name, amount }) => `${name}: ${amount}`)],
    conditions.map(({ name, amount, doubt }) => `${name}: ${amount}${doubt && `. ${doubt}`}`),
    remarks,
  ]
    .flatMap((lines) => lines.join("\n") || [])
    .join("\n\n");
}

/**
 * @param {Visit} visit
 * @param {Tally} counts
 * @param {number} waiting
 */
export function countsCard(visit, counts, waiting) {
  const { kinds, conditions, remarks } = figures(counts, waiting);
  const ofKinds = kinds.map(
    ({ name, amount, tone }) =>
      html`<p class="figure ${tone}"><span class="signed">${icon(tone)}${name}</span> <b>${amount}</b></p>`,
  );
  const ofConditions = conditions.map(
    ({ name, amount, doubt }) =>
      html`<p class="figure"><span>${name}</span> <b>${amount}</b> <small>${doubt}</small></p>`,
  );
  return html`
    <section class="card" id="incidence">
      <h2>${headingOf(visit, counts)}</h2>
      ${counts.total ? html`${bar(counts)}<div class="figures">${ofKinds}</div>` : ""}
      ${conditions.length ? html`<div class="figures conditions">${ofConditions}</div>` : ""}
      ${remarks.map((remark) => html`<p class="small">${remark}</p>`)}
    </section>`;
}

/** @param {Tally} counts with at least one plant */
function bar(counts) {
  let start = 0;
  const parts = KINDS.map(([kind, , tone]) => {
    const [x, width] = [start, (100 * counts[kind]) / counts.total];
    start += width;
    return svg`<rect class=${tone} x="${x}%" width="${width}%" height="100%" />`;
  });
  return html`<svg class="bar" aria-hidden="true">${parts}</svg>`;
}

/**
 * The share of sick plants at a field's last visits. With unsure plants it is a range: none of them sick, to all.
 * @param {{visit: Visit, counts: Tally}[]} visits newest first
 */
export function trend(visits) {
  const counted = visits.filter(({ counts }) => counts.total).slice(0, MOST_VISITS_IN_A_TREND);
  if (counted.length < 2) return "";
  const columns = counted.reverse().map(({ visit, counts: { sick, unsure, total } }) => {
    const [least, most] = [sick / total, (sick + unsure) / total];
    /** @type {(tone: string, share: number) => Html} */
    const block = (tone, share) =>
      svg`<rect class=${tone} y="${100 - 100 * share}%" width="100%" height="${100 * share}%" />`;
    return html`
      <li>
        <b>${unsure ? `${Math.round(100 * least)}–${percent(most)}` : percent(least)}</b>
        <svg aria-hidden="true">${block("unsure", most)}${block("warning", least)}</svg>
        <small>${day(visit.started, { day: "numeric", month: "short" })}</small>
      </li>`;
  });
  return html`<div class="trend"><h3>${t("trend")}</h3><ol>${columns}</ol></div>`;
}
