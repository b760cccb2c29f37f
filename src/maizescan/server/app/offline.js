// The page's side of the service worker: the first download, and updates.

import { show } from "./state.js";

let download = Promise.resolve();

/** Resolves once the first download has ended, well or badly. */
export function downloaded() {
  return download;
}

export function prepareOffline() {
  if (!("serviceWorker" in navigator)) return; // Only HTTPS and localhost have it.
  let controlled = Boolean(navigator.serviceWorker.controller);
  navigator.serviceWorker.oncontrollerchange = () => {
    if (controlled) location.reload(); // Every open tab moves to the new version together.
    controlled = true;
  };
  addEventListener("online", register);
  // An installed app may stay open for weeks, and browsers look for updates only when a page loads.
  document.addEventListener("visibilitychange", async () => {
    if (!document.hidden) (await navigator.serviceWorker.getRegistration())?.update().catch(() => null);
  });
  register();
}

export function register() {
  if (navigator.serviceWorker.controller) {
    // Nothing may wait for this: on a weak signal it queues behind the browser's own look for an update.
    install().catch(() => null);
    return show({ offline: "ready" });
  }
  show({ offline: "downloading" });
  download = install().then(
    () => show({ offline: "ready" }),
    () => show({ offline: "failed" }),
  );
}

async function install() {
  const registration = await navigator.serviceWorker.register("service-worker.js");
  const offerUpdate = () => {
    const { active, waiting } = registration;
    show({ update: active && waiting ? () => waiting.postMessage("take over") : null });
  };
  registration.onupdatefound = () => registration.installing?.addEventListener("statechange", offerUpdate);
  registration.installing?.addEventListener("statechange", offerUpdate);
  offerUpdate();

  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker && worker.state !== "activated" && worker.state !== "redundant") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  if (!registration.active) throw new Error("The download failed.");
}
