// What format 1 stored or exported, in today's shape.

/**
 * @param {Omit<Visit, "renamed" | "finished">} visit
 * @returns {Visit}
 */
export function visitFromFormat1(visit) {
  return { ...visit, renamed: null, finished: null };
}

/**
 * Format 1 knew a plant by its number alone. It gets the id of its first photo, as a new plant does, so that two phones
 * that hold the same plant give it the same id.
 * @param {Omit<PhotoRecord, "plantId" | "added">[]} photos
 * @returns {PhotoRecord[]} in the same order
 */
export function photosFromFormat1(photos) {
  const newestFirst = [...photos].sort((a, b) => Date.parse(a.date) - Date.parse(b.date)).reverse();
  const plantIds = new Map(newestFirst.map(({ visit, plant, id }) => [`${visit}/${plant}`, id]));
  return photos.map((photo) => ({
    ...photo,
    plantId: plantIds.get(`${photo.visit}/${photo.plant}`) ?? photo.id,
    added: photo.date,
  }));
}
