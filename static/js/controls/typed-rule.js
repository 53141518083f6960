/** The box in which an update rule is typed. */

import { catalogEntry } from "../state/catalog.js";
import { h } from "../ui/dom.js";
import { keepDraft } from "../ui/drafts.js";
import { live } from "../ui/fields.js";
import { showMistake } from "../ui/mistake.js";
import { clamp } from "../util/format.js";
import { current, editOptimizer } from "./optimizer.js";

/**
 * A built-in rule as formulas, after a line with its settings. None if it needs more than g.
 * @param {Lab} lab
 * @param {{ kind?: string }} rule
 */
export function asFormulas(lab, rule) {
  const { update, settings = [] } = catalogEntry(lab, "rules", rule.kind);
  const values = settings.map(({ name, default: usual }) => {
    return `${name} = ${Object(rule)[name] ?? usual}`;
  });
  return update ? [values.join("; "), update].filter(Boolean).join("\n") : undefined;
}

/**
 * @param {FilledOptimizer["rule"] | undefined} rule
 * @returns {string | undefined} The text of a typed rule. Any other has none.
 */
const typedText = (rule) => Object(rule).update;

/** @param {FilledOptimizer["rule"]} rule */
export const typedLines = (rule) =>
  (typedText(rule) ?? "")
    .split(/[;\n]/)
    .map((line) => line.trim())
    .filter(Boolean);

/**
 * Keeps formulas that have not been run with their optimizers, once one of those is removed.
 * @param {Lab} lab
 * @param {number} removed
 */
export function moveDraftsUp({ state: { drafts, run } }, removed) {
  for (let i = removed; i <= (run?.paths.length ?? 0); i++) {
    const next = drafts.get(`rule ${i + 1}`);
    if (next) drafts.set(`rule ${i}`, next);
    else drafts.delete(`rule ${i}`);
  }
}

/**
 * @param {Lab} lab
 * @param {number} i
 */
export function typedRuleField(lab, i) {
  const input = h("textarea", {
    "aria-label": "The rule’s formulas",
    "aria-describedby": `rule-mistake-${i}`,
    autocapitalize: "off",
    spellcheck: "false",
    oninput: fit,
    /** @param {KeyboardEvent} event */
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(),
  });
  const mistake = h("p", { id: `rule-mistake-${i}`, class: "mistake", role: "alert" });
  let shown = typedText(current(lab, i).rule) ?? "";
  input.value = shown;
  const forget = keepDraft(lab, `rule ${i}`, [input]);

  function fit() {
    const lines = input.value.split("\n").map((line) => Math.ceil(line.length / 36) || 1);
    const rows = lines.reduce((a, b) => a + b);
    input.rows = clamp(rows, 3, 10);
  }

  /** @param {Optimizer} [more] */
  async function run(more) {
    const text = input.value;
    const fields = /** @type {Optimizer} */ ({ rule: { kind: "formula", update: text }, ...more });
    const { ok, error } = await editOptimizer(lab, i, fields, { quiet: true, playback: "play" });
    if (ok) forget();
    showMistake(input, mistake, text, error);
  }

  const rules = lab.state.catalog.rules.filter((rule) => rule.update);
  const starts = h(
    "select",
    {
      "aria-label": "Start from another rule",
      onchange() {
        input.value = asFormulas(lab, rules[starts.selectedIndex - 1]) ?? "";
        starts.selectedIndex = 0;
        run({ learning_rate: undefined }); // Each rule has its own working range of rates.
      },
    },
    h("option", { disabled: true, selected: true }, "Start from…"),
    rules.map(({ title }) => h("option", {}, title)),
  );
  const help =
    "Use theta, the gradient g, the rate and the step t. A name that is read before it is set " +
    "is memory, and starts at 0.";
  return live(
    h(
      "div",
      { class: "group typed-rule" },
      input,
      mistake,
      h("div", { class: "ends" }, starts, h("button", { onclick: () => run() }, "Run")),
      h("small", {}, help),
    ),
    () => {
      // It follows an undo, but never takes away what has been typed since the last run.
      const ran = typedText(lab.state.run?.experiment.optimizers[i]?.rule) ?? shown;
      if (input.value === shown) input.value = ran;
      shown = ran;
      fit();
    },
  );
}
