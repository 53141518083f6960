/** An optimizer's learning rate: a box to type it in, a log slider, and the stability mark. */

import { h, setText } from "../core/dom.js";
import { number, rounded } from "../core/format.js";
import { adjust } from "../core/scene.js";
import { state } from "../core/store.js";
import { live, numberField, rangeInput } from "../ui/fields.js";
import { current, editOptimizer } from "./optimizer.js";

const DECADES = 4;

/**
 * Batch descent always diverges above its limit. Smaller batches only lose their finite variance.
 * @param {Budget} budget
 */
function markWords({ steps_per_epoch, stable_below }) {
  const limit = number(stable_below, 3);
  if (steps_per_epoch === 1) {
    return [`diverges above ${limit}`, "Above 2/λmax, each step overshoots by more than it gains."];
  }
  return [
    `can blow up above ${limit}`,
    "Above this rate the wandering has no finite variance, though a single run may survive.",
  ];
}

/** @param {number} i */
export function rateControl(i) {
  const rate = () => current(i).learning_rate ?? 1;
  /** The power of ten at the slider's right end, and the problem that it was chosen for. */
  let scale = { top: Number.NaN, key: "" };
  const box = numberField({
    label: "Learning rate α",
    placeholder: "auto",
    get: () => rounded(rate(), 3),
    set: (learning_rate) => editOptimizer(i, { learning_rate }),
  });
  const slider = rangeInput(
    { min: -DECADES, max: 0, step: 0.01, onkeydown: stepByArrow },
    (place) =>
      adjust((draft) => {
        draft.optimizers[i].learning_rate = rounded(10 ** (scale.top + place));
      }),
  );
  const mark = h("span", { class: "mark" });
  const note = h("small", { class: "mark-note" });

  /** @param {KeyboardEvent} event A fine step of the slider could round back to the same rate. */
  function stepByArrow(event) {
    const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (way) slider.input.valueAsNumber += way * 0.04;
  }

  return live(
    h("div", { class: "rate" }, box, h("div", { class: "track" }, slider.input, mark), note),
    () => {
      const { run } = state;
      const path = run?.paths[i];
      if (!run || !path) return;
      const limit = path.budget.stable_below;
      const power = Math.log10(rate() || 1e-9);
      const outside = !(power <= scale.top && power >= scale.top - DECADES);
      if (outside || (scale.key !== run.key && !state.adjusting)) {
        const wish = Math.ceil(limit ? Math.log10(limit * 2.5) : power + 1.3);
        const top = Math.min(Math.max(wish, Math.ceil(power)), Math.floor(power) + DECADES);
        scale = { top, key: run.key };
      }
      slider.show(power - scale.top, String(rounded(rate(), 3)));
      slider.input.ariaLabel = `Learning rate of ${path.label}`;

      const place = limit ? 1 + (Math.log10(limit) - scale.top) / DECADES : -1;
      const marked = Boolean(limit) && state.scene.view.stability !== false;
      note.hidden = !marked;
      mark.hidden = !marked || place < 0 || place > 1;
      mark.style.setProperty("--place", String(place));
      const [words, reason] = markWords(path.budget);
      setText(note, words);
      note.title = mark.title = reason;
    },
  );
}
