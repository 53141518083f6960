/** An optimizer's settings. Rules and schedules, with their formulas, come from the catalog. */

import { catalogEntry } from "../state/catalog.js";
import { hasData } from "../state/run.js";
import { h } from "../ui/dom.js";
import { numberField, rebuilt, selectField, textField } from "../ui/fields.js";
import { stated } from "../util/stated.js";
import { moreSettings, noiseField } from "./more-settings.js";
import { asked, current, editOptimizer, renamed } from "./optimizer.js";
import { pinFields } from "./pinned.js";
import { batchControl, mainSetting, settingControl } from "./sliders.js";
import { asFormulas, moveDraftsUp, typedRuleField } from "./typed-rule.js";

/**
 * The keys of a view that name optimizers by index, once one is removed. What named that one goes
 * with it, and the later ones move up.
 * @param {View} view
 * @param {number} removed
 * @returns {View}
 */
function viewWithout({ controls = [], shade, overlays }, removed) {
  /** @param {unknown} i */
  const moved = (i) =>
    typeof i !== "number" || i === removed ? undefined : i - Number(i > removed);
  const pins = controls
    .filter((name) => !name.endsWith(`:${removed}`))
    .map((name) => name.replace(/\d+$/, (i) => String(moved(Number(i)))));
  const choices = stated({ ...overlays, path: moved(overlays?.path) });
  return {
    controls: pins.length ? pins : undefined,
    shade: moved(shade),
    overlays: Object.keys(choices).length ? choices : undefined,
  };
}

/**
 * @param {Lab} lab
 * @param {number} i
 * @param {() => void} close
 */
export function optimizerSettings(lab, i, close) {
  const remove = async () => {
    close();
    const { ok } = await lab.changeExperiment((draft) => draft.optimizers.splice(i, 1), {
      playback: "keep",
    });
    if (ok) {
      moveDraftsUp(lab, i);
      lab.changeView(viewWithout(lab.state.scene.view, i));
    }
    lab.byId("add-optimizer").focus(); // The card that had the focus is gone.
  };
  const only = lab.state.run?.paths.length === 1;
  /** @param {string} text */
  const remover = (text) =>
    h("button", { class: "danger last", disabled: only, onclick: remove }, text);
  const name = textField({
    label: "Name",
    get: () => current(lab, i).label ?? "",
    set: (label) => editOptimizer(lab, i, { label: label || undefined }, { playback: "keep" }),
  });
  if (lab.state.run?.paths[i].budget.given)
    return h(
      "div",
      { class: "group narrow" },
      name,
      givenBatchField(lab, i),
      remover("Remove this path"),
    );
  return h(
    "div",
    { class: "columns" },
    h(
      "div",
      { class: "group" },
      name,
      batchFields(lab, i),
      h("h3", {}, "Stop at the first of"),
      stopFields(lab, i),
      moreSettings(lab, i),
    ),
    h(
      "div",
      { class: "group" },
      choice(lab, i, "rule"),
      choice(lab, i, "schedule"),
      pinFields(lab, [
        [`rate:${i}`, "Rate"],
        [`batch_size:${i}`, "Batch size", () => hasData(lab)],
        [`setting:${i}`, "Rule’s setting", () => Boolean(mainSetting(lab, i))],
      ]),
      remover("Remove this optimizer"),
    ),
  );
}

/**
 * @param {Lab} lab
 * @param {number} i
 */
function givenBatchField(lab, i) {
  return numberField({
    label: "Examples per step",
    about: "Until this is known, the clock counts only steps.",
    placeholder: "unknown",
    get() {
      const size = asked(lab, i).batch_size;
      return typeof size === "string" ? lab.state.run?.rows : (size ?? undefined);
    },
    set: (batch_size) => editOptimizer(lab, i, { batch_size }),
    when: () => hasData(lab),
  });
}

/**
 * @param {Lab} lab
 * @param {number} i
 */
function batchFields(lab, i) {
  const size = () => current(lab, i).batch_size;
  return [
    batchControl(lab, i),
    noiseField(lab, i, () => !hasData(lab)), // On a surface it does what small batches do on data.
    selectField({
      label: "Order",
      options: lab.state.catalog.orders.map(({ name, title }) => [name, title]),
      get: () => current(lab, i).order,
      set: (order) => editOptimizer(lab, i, { order }),
      when: () => hasData(lab) && size() !== "all",
    }),
  ];
}

/**
 * @param {Lab} lab
 * @param {number} i
 */
function stopFields(lab, i) {
  const labels = { steps: "Steps", epochs: "Passes (epochs)", tolerance: "Steps shorter than" };
  return Object.entries(labels).map(([field, label]) =>
    numberField({
      label,
      placeholder: "–",
      get: () => current(lab, i)[/** @type {keyof typeof labels} */ (field)] ?? undefined,
      set: (value) => editOptimizer(lab, i, { [field]: value }),
      when: () => field !== "epochs" || hasData(lab),
    }),
  );
}

/**
 * The fields that change with the rule.
 * @param {Lab} lab
 * @param {number} i
 * @param {string} kind
 * @returns {Optimizer}
 */
function withRule(lab, i, kind) {
  const before = current(lab, i);
  const update = kind === "formula" && asFormulas(lab, before.rule);
  if (update) return { rule: { kind, update }, learning_rate: before.learning_rate };
  const { full_batch_only, searches, needs_examples } = catalogEntry(lab, "rules", kind);
  return /** @type {Optimizer} */ ({
    rule: { kind },
    learning_rate: undefined, // Each rule has its own working range of rates.
    ...(full_batch_only && { batch_size: "all" }),
    ...(needs_examples && before.batch_size === "all" && { batch_size: 1 }),
    ...(searches && { noise: 0, clip: null, warmup: 0 }),
  });
}

/**
 * The picker of a rule or a schedule, with its formula and its own settings.
 * @param {Lab} lab
 * @param {number} i
 * @param {"rule" | "schedule"} part
 */
function choice(lab, i, part) {
  const kind = () => current(lab, i)[part]?.kind;
  /** @param {string} chosen */
  function choose(chosen) {
    if (part === "schedule") return editOptimizer(lab, i, { schedule: { kind: chosen } });
    return editOptimizer(lab, i, renamed(lab, i, withRule(lab, i, chosen)));
  }
  return [
    selectField({
      label: part === "rule" ? "Update rule" : "Schedule",
      options: lab.state.catalog[`${part}s`]
        .filter((entry) => hasData(lab) || !entry.needs_examples)
        .map((entry) => [entry.kind, entry.title]),
      get: kind,
      set: choose,
    }),
    rebuilt(kind, () => {
      const { formula, about, settings = [] } = catalogEntry(lab, `${part}s`, kind());
      if (kind() === "constant") return [];
      if (kind() === "formula") return [typedRuleField(lab, i)];
      return [
        h("p", { class: "formula" }, formula?.replace(/; +|, (?=with|then)| (?=and )/g, "\n")),
        h("small", {}, about),
        ...settings.map((setting) => settingControl(lab, i, part, setting)),
      ];
    }),
  ];
}
