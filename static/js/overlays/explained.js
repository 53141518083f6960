/** One step in words and numbers, with its examples ringed in the data panel. */

import { extent } from "../draw/axes.js";
import { faded } from "../draw/canvas.js";
import { dot, polyline } from "../draw/ink.js";
import { asDrawn } from "../panels/predictions.js";
import { examplesAfter, lastUpTo } from "../state/run.js";
import { fill, h } from "../ui/dom.js";
import { clamp, counted, exact, number, vector, within } from "../util/format.js";
import { arithmetic } from "./arithmetic.js";
import { leavesRoom } from "./feed.js";
import { keepHeight } from "./notes.js";

/**
 * Enough digits to tell two numbers apart.
 * @param {number} from
 * @param {number} to
 */
const digitsFor = (from, to) =>
  clamp(Math.ceil(Math.log10(Math.abs(from / (to - from)))) + 2 || 4, 4, 7);

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {NonNullable<Step["batch"]>} batch
 * @param {number} digits Those of the factors in the arithmetic.
 */
function whatItRead(
  lab,
  { rows, problem, experiment },
  { size, index, x, y, basis, probabilities },
  digits,
) {
  if (size >= rows && !y.length) return `read all ${counted(size, "example")}`;
  const numbers = index?.map((row) => exact(row + 1));
  if (size > 1) {
    const few = numbers && size <= 4;
    return few ? `read examples ${numbers.join(", ")}` : `read ${counted(size, "example")}`;
  }
  // Years and timestamps need more digits than that to tell one example from the next.
  const { x: xs = [], y: ys = [] } = lab.panels.data.shown()?.sample ?? {};
  const scaled = experiment.standardize && experiment.model.degree === 1;
  const input = x[0].length === 1 && [
    `x = ${within(x[0][0], extent(xs.flat()), digits)}, `,
    // The arithmetic multiplies by this, which would otherwise come from nowhere.
    scaled && h("span", { class: "aside" }, `standardized ${number(basis?.[0].at(-1), digits)}, `),
  ];
  const which = numbers ? `example ${numbers[0]}` : "one example";
  const named = probabilities && problem.classes?.[y[0]];
  const output = problem.classes ? (named ?? y[0]) : within(y[0], extent(ys), digits);
  return [`read ${which} (`, input, `y = ${output})`];
}

/**
 * @param {Pick<Step, "batch" | "uphill" | "cost" | "cost_before" | "theta" | "after">} step
 * @param {boolean} estimated
 */
function outcome({ batch, uphill, cost, cost_before, theta, after }, estimated) {
  const averaged = theta.some((v, k) => v !== after[k]);
  const name = averaged ? "the average’s J" : estimated ? "the estimate of J" : "J";
  const sentence = name[0].toUpperCase() + name.slice(1);
  if (cost === null) return `${sentence} has no value there.`;
  const value = number(cost, Math.max(digitsFor(cost_before, cost) - 1, 4));
  if (!uphill)
    return cost < cost_before ? `${sentence} fell to ${value}.` : `${sentence} stayed at ${value}.`;
  const rose = h("b", {}, `went up to ${value}.`);
  if (!batch || !(Number(batch.cost_after) < Number(batch.cost_before)))
    return [`${sentence} `, rose];
  return [`Better for ${batch.size === 1 ? "that example" : "those examples"}, but ${name} `, rose];
}

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {import("./steps.js").Shown} shown
 */
function sentence(lab, run, { optimizer, number: n, step, error, costly }) {
  const { label, trace, budget } = run.paths[optimizer];
  const name = (/** @type {string} */ text) =>
    h("b", { class: "who", style: `--path: var(--path-${optimizer})` }, text);
  const k = lastUpTo(trace.step, n);
  if (budget.given ? k < 1 : !n)
    return [name(label), ` starts where J = ${number(trace.cost[0])}.`];
  if (budget.given) {
    const [before, cost] = [trace.cost[k - 1], trace.cost[k]];
    const change = {
      batch: null,
      uphill: cost > before,
      cost,
      cost_before: before,
      theta: [],
      after: [],
    };
    const where = `: θ = ${vector(trace.theta[k])}, as given. `;
    return [
      name(`${label}, step ${exact(trace.step[k])}`),
      where,
      outcome(change, run.problem.costs_from_sample),
    ];
  }
  const head = name(`${label}, step ${exact(n)}`);
  if (costly && leavesRoom(run)) {
    const text = `Explain it (reads ${counted(examplesAfter(run.paths[optimizer], n), "example")} again)`;
    return [head, " ", h("button", { class: "small", onclick: lab.steps.allowCostly }, text)];
  }
  if (!step) return [head, error ? `: ${error}` : leavesRoom(run) ? " …" : ""];
  const { element, digits } = arithmetic(run, optimizer, step);
  const read = step.batch && [" ", whatItRead(lab, run, step.batch, digits)];
  const estimated = run.problem.costs_from_sample;
  const clauses = [[head, read, ":"], element, outcome(step, estimated)];
  return clauses.map((clause) => [h("span", { class: "clause" }, clause), " "]);
}

/** @param {Lab} lab */
export function mountExplained(lab) {
  const { panels } = lab;
  lab.overlays.add({
    key: "step",
    operation: "steps",
    group: "One step",
    title: "Explain each step",
    about: "What it read, its arithmetic, and whether J rose.",
  });

  const words = h("span");
  const line = h("p", { id: "explained" }, words);
  /** A symbol has to hold still to be looked at, and a button to be pressed, in a race too. */
  function holdStill() {
    const { player, state } = lab;
    if (player.isPlaying()) player.pause();
    else if (!state.run?.done) player.seek(player.position());
  }
  words.addEventListener("focusin", holdStill);
  // Safari gives a pressed button no focus.
  words.addEventListener(
    "pointerdown",
    ({ target }) => target instanceof HTMLButtonElement && holdStill(),
  );
  lab.notes.caption.prepend(line);
  const shrink = keepHeight(line);
  lab.on("run", () => lab.state.adjusting || shrink());

  /** @type {unknown[]} */
  let writtenFor = [];
  function write() {
    const [{ run }, shown] = [lab.state, lab.steps.shown()];
    line.hidden = !lab.overlays.isOn("step");
    lab.notes.caption.classList.toggle("explaining", !line.hidden);
    line.ariaLive = lab.player.isPlaying() ? "off" : "polite";
    if (!run || !shown || line.hidden) return;
    const inputs = [
      run,
      run.done,
      shown.optimizer,
      shown.number,
      shown.step,
      shown.costly,
      shown.error,
      panels.data.shown()?.sample,
    ];
    if (inputs.some((input, i) => input !== writtenFor[i])) {
      const focused = /** @type {HTMLElement | null} */ (words.querySelector(":focus"))?.dataset
        .term;
      fill(words, sentence(lab, run, shown));
      /** @type {HTMLElement | null} */ (words.querySelector(`[data-term="${focused}"]`))?.focus();
    }
    writtenFor = inputs;
  }
  // The data's range, which decides some digits, may come after the step.
  lab.on(["step", "view", "framed"], write);

  panels.data.addLayer((pen) => {
    const [shown, kind] = [lab.steps.shown(), panels.data.shown()?.kind];
    const batch = lab.overlays.isOn("step") && shown?.step?.batch;
    // Classes with many features are spread out by row, so an example has no one place.
    if (!batch || (kind === "agreement" && pen.run.problem.classes)) return;
    const color = pen.theme.paths[shown.optimizer];
    const alone = batch.y.length <= 4;
    for (const [k, y] of batch.y.entries()) {
      const [[x, x2], prediction] = [
        batch.x[k],
        asDrawn(pen.run, batch.prediction[k] ?? Number.NaN),
      ];
      let [example, predicted] = [
        pen.toPixel(x, panels.data.shown()?.fit.rowOf?.(y) ?? y),
        pen.toPixel(x, prediction),
      ];
      if (kind === "agreement")
        [example, predicted] = [pen.toPixel(y, prediction), pen.toPixel(y, y)];
      if (kind === "regions") example = pen.toPixel(x, x2);
      else {
        polyline(pen, [example, predicted], color, alone ? 1.8 : 1.1);
        if (alone) dot(pen, predicted, 2.4, pen.theme.panel, color, 1.2);
      }
      dot(pen, example, alone ? 6.5 : 4.5, faded(pen.theme.panel, 0.6), color, alone ? 2 : 1.3);
      dot(pen, example, 2.3, color);
    }
  });
}
