import { model, site } from "../settings.js";
import { state } from "../state.js";
import { nameOf, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { button, list } from "./parts.js";

/** @type {Record<typeof state.offline, TextKey>} */
const OFFLINE_TEXTS = {
  unavailable: "offlineNeedsHttps",
  downloading: "downloading",
  failed: "downloadFailed",
  ready: "readyOffline",
};

/** @returns {Page} */
export function aboutPage() {
  const onDevice = site.mode === "device";
  const findings = model.labels.filter((label) => label !== model.not_maize_label).map(nameOf);
  const canBeInstalled = state.offline === "ready" && !matchMedia("(display-mode: standalone)").matches;
  const installing = state.install
    ? button("save", t("install"), state.install, "primary")
    : html`<p>${t("howToInstall")}</p>`;
  const content = html`
    <div class="columns">
      <section class="card">
        <h2>${t("whatItKnows")}</h2>
        <ul>${list(findings)}</ul>
        <p>${t("limits")}</p>
      </section>
      <div>
        <section class="card">
          <h2>${t("withNoSignal")}</h2>
          <p>${t(onDevice ? OFFLINE_TEXTS[state.offline] : "needsServer")}</p>
          ${canBeInstalled ? installing : ""}
        </section>
        <section class="card">
          <h2>${t("yourPhotos")}</h2>
          <p>${t(onDevice ? "privacyOnDevice" : "privacyOnServer")}</p>
        </section>
        <p class="small">maizescan ${site.version} · ${t("model", { name: `${model.name} ${model.version}` })}</p>
      </div>
    </div>`;
  return { title: t("about"), tab: "about", content };
}
