/**
 * The view's `controls`: a few of them kept above the panels. They show where the cards and the
 * panels' buttons do not, which is how a lesson or an embed offers just the ones that it is about.
 */

import { hasData } from "../state/run.js";
import { h, setText } from "../ui/dom.js";
import { live, rebuilt, toggleField } from "../ui/fields.js";
import { current } from "./optimizer.js";
import { rateControl } from "./rate.js";
import { batchControl, mainSetting, settingControl } from "./sliders.js";
import { limitFields, startFields } from "./start-and-limits.js";

/** @param {Lab} lab */
const pinned = (lab) => lab.state.scene.view.controls ?? [];

/**
 * @param {Lab} lab
 * @param {string[]} names
 */
const pin = (lab, names) => lab.changeView({ controls: names.length ? names : undefined });

/**
 * @param {Lab} lab
 * @param {[name: string, label: string, when?: () => boolean][]} choices
 */
export function pinFields(lab, choices) {
  const fields = choices.map(([name, label, when]) =>
    toggleField({
      label,
      when,
      get: () => pinned(lab).includes(name),
      set: (on) =>
        pin(lab, on ? [...pinned(lab), name] : pinned(lab).filter((other) => other !== name)),
    }),
  );
  const about = "It shows in a lesson, in an embed and on a projector too.";
  return [h("h3", { title: about }, "Keep above the figures"), h("div", { class: "pins" }, fields)];
}

/**
 * @param {Lab} lab
 * @param {string} name Such as "start" or "batch_size:1". One that the scene lacks gives nothing.
 */
function control(lab, name) {
  if (name === "start") return h("div", { class: "pinned typed" }, startFields(lab));
  if (name === "limits") return h("div", { class: "pinned typed" }, limitFields(lab));
  const [kind, i] = [name.split(":")[0], Number(name.split(":")[1])];
  if (lab.state.run?.paths[i]?.budget.given ?? true) return null;
  const setting = mainSetting(lab, i);
  const slider =
    (kind === "rate" && rateControl(lab, i)) ||
    (kind === "batch_size" && hasData(lab) && batchControl(lab, i)) ||
    (kind === "setting" && setting && settingControl(lab, i, "rule", setting));
  const owner = live(h("b", { class: "swatched" }), (b) => setText(b, current(lab, i).label));
  return (
    slider && h("div", { class: "pinned", style: `--accent: var(--path-${i})` }, owner, slider)
  );
}

/** @param {Lab} lab */
export function mountPinned(lab) {
  const rules = () => lab.state.run?.paths.map((_, i) => current(lab, i).rule?.kind);
  const bar = rebuilt(
    () => [pinned(lab), rules(), hasData(lab)],
    () => pinned(lab).map((name) => control(lab, name)),
  );
  bar.id = "pinned";
  lab.byId("banner").append(bar);
}
