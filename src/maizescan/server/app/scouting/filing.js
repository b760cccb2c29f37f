// Under which plant and visit a new photo is filed. Where the one on the screen may be an old one, the scout is asked.

import { currentRoute, routes } from "../routes.js";
import { remember } from "../settings.js";
import { localTime, newId } from "../stamps.js";
import { show } from "../state.js";
import { allVisits, changePhotos, deletePhotos, everyPhotoOf, getVisit, putVisit, QUICK_CHECK } from "../store.js";
import { day, t } from "../text.js";
import { choose } from "../views/dialog.js";
import { beforeAndNow } from "../views/pictures.js";
import { isSameField, newVisit } from "./fields.js";

const ONE_PLANT_MS = 10 * 60_000;
const ONE_WALK_MS = 3 * 3_600_000;

/**
 * The address of a new plant has only its number.
 * @param {PlantAddress} address
 * @param {AnyPhoto[]} inVisit
 */
export function photosAt({ plant, plantId }, inVisit) {
  const id = plantId || inVisit.find((photo) => photo.plant === plant)?.plantId;
  return inVisit.filter((photo) => photo.plantId === id);
}

/** @param {AnyPhoto[]} inVisit */
export function nextNumber(inVisit) {
  return inVisit.reduce((highest, { plant }) => Math.max(highest, plant), 0) + 1;
}

/**
 * Whether a photo taken at `time` is plainly part of a visit: on one of its days, or just past midnight.
 * @param {string} time
 * @param {Visit} visit
 * @param {AnyPhoto[]} inVisit
 */
function isDuring(time, visit, inVisit) {
  const times = [visit.started, ...filed(inVisit).map(({ date }) => date)];
  return times.some((other) => isSameDay(time, other) || Math.abs(Date.parse(time) - Date.parse(other)) < ONE_WALK_MS);
}

/**
 * Whether a photo taken now would more likely be of another visit.
 * @param {Visit} visit
 * @param {AnyPhoto[]} inVisit
 */
export function isOver(visit, inVisit) {
  const now = localTime();
  // Last week's photos may be being added from the gallery.
  const isInUse = filed(inVisit).some(({ added }) => Date.parse(now) - Date.parse(added) < ONE_WALK_MS);
  return visit.finished !== null || (inVisit.length > 0 && !isInUse && !isDuring(now, visit, inVisit));
}

/**
 * A visit with no photos yet takes the date of its first.
 * @param {AnyPhoto} photo
 * @param {AnyPhoto[]} inVisit
 */
export async function belongsWhereItIs(photo, inVisit) {
  const visit = await getVisit(photo.visit);
  if (!visit) {
    const last = lastOfPlant(photo, inVisit);
    return !last || Date.parse(photo.added) - Date.parse(last.added) < ONE_PLANT_MS;
  }
  if (visit.finished) return false;
  if (isDuring(photo.date, visit, inVisit)) return true;
  if (!inVisit.length) await putVisit({ ...visit, started: photo.date });
  return !inVisit.length;
}

/**
 * With no answer, the photos go on waiting.
 * @param {AnyPhoto} photo
 * @returns {Promise<AnyPhoto[]>} all that the question was about
 */
export async function askWhereItBelongs(photo) {
  const [visit, inVisit] = await Promise.all([getVisit(photo.visit), everyPhotoOf(photo.visit)]);
  const alike = inVisit.filter(
    ({ waiting, plantId, date }) =>
      waiting === "answer" && plantId === photo.plantId && (!visit || isSameDay(date, photo.date)),
  );
  // If the question is dismissed, the last plant's finding must not pass for this photo's. The queue is at the top.
  show({ focus: "h1" });
  const answer = visit
    ? await choose(
        t("whichVisit"),
        t(visit.finished ? "visitIsFinished" : "otherDay", { visit: day(visit.started), photo: day(photo.date) }),
        { another: t("toOtherVisit", { date: day(photo.date) }), same: t("toThisVisit", { date: day(visit.started) }) },
      )
    : await askWhichPlant(photo, inVisit);

  if (answer === "same") {
    if (visit?.finished) await putVisit({ ...visit, finished: null });
    await changePhotos(alike, { waiting: "check" });
  } else if (answer === "another") {
    const target = visit ? await visitOn(photo.date, visit) : QUICK_CHECK;
    const plant = nextNumber(await everyPhotoOf(target));
    await changePhotos(alike, { visit: target, plant, plantId: newId(), waiting: "check" });
    if (visit) location.assign(routes.plant(target, plant));
    else await leaveQuickCheck(photo.plant, plant);
  }
  return [photo, ...alike];
}

/**
 * @param {AnyPhoto} photo
 * @param {AnyPhoto[]} inVisit
 */
async function askWhichPlant(photo, inVisit) {
  const last = lastOfPlant(photo, inVisit);
  const answers = { another: t("anotherPlant"), same: t("samePlant") };
  return choose(t("whichPlant"), t("lastPlantIsOld"), answers, last ? await beforeAndNow(last, photo) : "");
}

/**
 * Forget a plant of the quick check, unless one of its photos has yet to get a finding.
 * @param {number} plant
 * @param {number} [next] the plant to show from now on
 */
export async function leaveQuickCheck(plant, next) {
  const all = await everyPhotoOf(QUICK_CHECK);
  const photos = all.filter((photo) => photo.plant === plant);
  if (!photos.some(({ waiting }) => waiting)) await deletePhotos(photos);
  const isAnEarlierOne = currentRoute().page === "plant";
  if (next || !isAnEarlierOne) remember("quickCheckPlant", String(next ?? nextNumber(all)));
  location.assign(routes.check);
  show({ notices: [], focus: "h1" });
}

/**
 * The id of the open visit of that day to the same field, which is started if there is none.
 * @param {string} time
 * @param {Visit} like
 */
async function visitOn(time, like) {
  const visits = await allVisits();
  const open = visits.find((other) => !other.finished && isSameField(other, like) && isSameDay(other.started, time));
  return open?.id ?? putVisit(newVisit(like, time));
}

/**
 * @param {AnyPhoto} photo
 * @param {AnyPhoto[]} inVisit
 */
function lastOfPlant({ plantId }, inVisit) {
  return filed(inVisit)
    .filter((other) => other.plantId === plantId)
    .at(-1);
}

/** @param {AnyPhoto[]} photos */
function filed(photos) {
  return photos.filter(({ waiting }) => waiting !== "answer");
}

/** @type {(a: string, b: string) => boolean} */
const isSameDay = (a, b) => a.slice(0, 10) === b.slice(0, 10);
