// The photos that are stored but have no finding yet.

import { tryAgain } from "../queue.js";
import { routes } from "../routes.js";
import { show, state } from "../state.js";
import { deletePhotos, getVisit, waitingPhotos } from "../store.js";
import { placeOf, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { confirmDeleting } from "./dialog.js";
import { button } from "./parts.js";
import { thumbnail } from "./pictures.js";

/** While they are being checked, the bar at the bottom counts them. */
export async function queueCard() {
  const waiting = state.checking ? [] : await waitingPhotos();
  if (!waiting.length) return "";
  return html`
    <section id="queue" class="card info">
      <div><h2>${t("waiting", { count: waiting.length })}</h2><p class="small">${t("waitingIsSafe")}</p></div>
      ${button("again", t("tryAgain"), tryAgain, "primary")}
      <ul class="rows">${await Promise.all(waiting.map(row))}</ul>
    </section>`;
}

/** @param {AnyPhoto} photo */
async function row(photo) {
  const visit = await getVisit(photo.visit);
  return html`
    <li class="spread">
      <a href=${routes.plant(photo.visit, photo.plant, photo.plantId)}>
        ${await thumbnail(photo)}
        <span><b>${t("plant", { number: photo.plant })}</b><small>${visit ? placeOf(visit) : photo.fileName}</small></span>
      </a>
      ${button("remove", t("deletePhoto"), () => deleteIfConfirmed(photo), "square")}
    </li>`;
}

/** @param {AnyPhoto} photo */
export async function deleteIfConfirmed(photo) {
  if (!(await confirmDeleting(t("deletePhotoQuestion"), t("cannotUndo")))) return;
  await deletePhotos([photo]);
  show({ focus: "h1" });
}
