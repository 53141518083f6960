/** An optimizer's rarer settings, which stay folded away until one is in use. */

import { catalogEntry } from "../state/catalog.js";
import { hasData } from "../state/run.js";
import { h } from "../ui/dom.js";
import { live, numberField, rebuilt, toggleField } from "../ui/fields.js";
import { exact, rounded } from "../util/format.js";
import { current, editOptimizer, renamed } from "./optimizer.js";
import { thetaField } from "./start-and-limits.js";

/**
 * @param {Lab} lab
 * @param {number} i
 */
const searches = (lab, i) => catalogEntry(lab, "rules", current(lab, i).rule?.kind).searches;

/**
 * @param {Lab} lab
 * @param {number} i
 * @param {() => boolean} when
 */
export const noiseField = (lab, i, when) =>
  numberField({
    label: "Gradient noise",
    placeholder: "none",
    get: () => current(lab, i).noise || undefined,
    set: (noise = 0) => editOptimizer(lab, i, renamed(lab, i, { noise })),
    when: () => when() && !searches(lab, i),
  });

/**
 * @param {Lab} lab
 * @param {number} i
 */
export function moreSettings(lab, i) {
  const { warmup, clip, noise, start, random_rate, average_from, rate_changes } = current(lab, i);
  const used = [warmup, clip, hasData(lab) && noise, start, random_rate, rate_changes?.length];
  return h(
    "details",
    { class: "more", open: used.some(Boolean) || average_from != null },
    h("summary", {}, "More"),
    h(
      "div",
      { class: "group" },
      thetaField(lab, {
        label: "Own start",
        placeholder: "shared",
        get: () => (current(lab, i).start ? lab.state.run?.paths[i]?.trace.theta[0] : undefined),
        set: (theta) => editOptimizer(lab, i, { start: theta ?? null }),
      }),
      numberField({
        label: "Warm-up steps",
        placeholder: "none",
        get: () => current(lab, i).warmup || undefined,
        set: (steps = 0) => editOptimizer(lab, i, { warmup: steps }),
        when: () => !searches(lab, i),
      }),
      numberField({
        label: "Clip the gradient at",
        placeholder: "never",
        get: () => current(lab, i).clip ?? undefined,
        set: (norm) => editOptimizer(lab, i, { clip: norm ?? null }),
        when: () => !searches(lab, i),
      }),
      noiseField(lab, i, () => hasData(lab)),
      rateFields(lab, i),
    ),
  );
}

/**
 * @param {Lab} lab
 * @param {number} i
 */
function rateFields(lab, i) {
  const { state } = lab;
  /** @returns {{ step: number, learning_rate: number }[]} */
  const changes = () => current(lab, i).rate_changes ?? [];
  const step = () => (state.run?.paths[i] ? lab.player.stepOf(state.run.paths[i]) : 0);
  const keep = /** @type {const} */ ({ playback: "keep" });

  /**
   * @param {number} from
   * @param {number | undefined} learning_rate
   */
  function setChange(from, learning_rate) {
    const others = changes().filter((change) => change.step !== from);
    const all = learning_rate === undefined ? others : [...others, { step: from, learning_rate }];
    return editOptimizer(lab, i, { rate_changes: all.sort((a, b) => a.step - b.step) }, keep);
  }
  function addChange() {
    const before = changes().findLast((change) => change.step < step()) ?? current(lab, i);
    setChange(step(), rounded((before.learning_rate ?? 1) / 10, 3));
  }
  return [
    toggleField({
      label: "Random learning rate",
      about: "Each step draws a rate from 0 to 2α.",
      get: () => Boolean(current(lab, i).random_rate),
      set: (random_rate) => editOptimizer(lab, i, { random_rate }),
    }),
    numberField({
      label: "Average θ from step",
      placeholder: "never",
      get: () => current(lab, i).average_from ?? undefined,
      set: (from) => editOptimizer(lab, i, { average_from: from ?? null }),
    }),
    rebuilt(
      () => changes().map((change) => change.step),
      () =>
        changes().map((change) =>
          numberField({
            label: `α from step ${exact(change.step)}`,
            about: "Clear it to take the change away.",
            get: () => changes().find((other) => other.step === change.step)?.learning_rate,
            set: (rate) => setChange(change.step, rate),
          }),
        ),
    ),
    live(h("button", { onclick: addChange }), (button) => {
      button.disabled = step() === 0 || step() === state.run?.paths[i]?.trace.step.at(-1);
      button.textContent = button.disabled
        ? "Pause midway to change α there"
        : `Change the rate from step ${exact(step())}`;
    }),
  ];
}
