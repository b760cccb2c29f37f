import { Problem } from "../../problem.js";
import { currentPosition } from "../../scouting/position.js";
import { report } from "../../state.js";
import { t } from "../../text.js";
import { html } from "../../vendor/lit-html.js";

/**
 * The scout's consent. Switching it on makes the browser ask for its own at once, not in the middle of the field.
 * @param {boolean} isOn
 * @param {(isOn: boolean) => unknown} onChange
 */
export function positionSwitch(isOn, onChange) {
  /** @param {{target: HTMLInputElement}} event */
  const change = async ({ target }) => {
    await onChange(target.checked);
    const position = target.checked && (await currentPosition().catch(Problem.from));
    if (position instanceof Problem && position.key === "positionDenied") {
      target.checked = false;
      await onChange(false);
      report(position);
    }
  };
  return html`
    <label class="switch">
      <input type="checkbox" name="position" .checked=${isOn} ?disabled=${!isSecureContext} @change=${change}>
      <span>${t("recordPosition")}<small>${t(isSecureContext ? "positionPrivacy" : "positionNeedsHttps")}</small></span>
    </label>`;
}
