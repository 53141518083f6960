/** One step in words and numbers, with its examples ringed in the data panel. */

import { fill, h } from "../core/dom.js";
import { clamp, count, counted, number, subscript } from "../core/format.js";
import { isPlaying } from "../core/player.js";
import { on, state } from "../core/store.js";
import { faded } from "../core/theme.js";
import { dataShown } from "../panels/data.js";
import { panels } from "../panels/index.js";
import { dot, polyline } from "../panels/ink.js";
import { addOverlay, isOn, isPlain } from "./choices.js";
import { caption } from "./notes.js";
import { bePatient, onShownStep, shownStep } from "./steps.js";

addOverlay({
  key: "step",
  group: "One step",
  title: "Explain each step",
  about: "What it read, its arithmetic, and whether J rose.",
});

const line = h("p", { id: "explained" });
caption.prepend(line);

/** @param {number} value As a factor in a product. */
const factor = (value) => (value < 0 ? `(${number(value, 3)})` : number(value, 3));

/**
 * Enough digits to tell two numbers apart.
 * @param {number} from
 * @param {number} to
 */
const digitsFor = (from, to) =>
  clamp(Math.ceil(Math.log10(Math.abs(from / (to - from)))) + 2 || 4, 4, 7);

/**
 * @param {Run} run
 * @param {Json} batch
 */
function whatItRead({ rows, problem, experiment }, { size, index, x, y, basis }) {
  if (size >= rows && !y.length) return `read all ${counted(size, "example")}`;
  const numbers = index?.map((/** @type {number} */ row) => count(row + 1));
  if (size > 1) {
    const few = numbers && size <= 4;
    return few ? `read examples ${numbers.join(", ")}` : `read ${counted(size, "example")}`;
  }
  const scaled = experiment.standardize && experiment.model.degree === 1;
  const input = x[0].length === 1 && [
    `x = ${number(x[0][0], 3)}, `,
    // The arithmetic multiplies by this, which would otherwise come from nowhere.
    scaled && h("span", { class: "aside" }, `standardized ${number(basis[0].at(-1), 3)}, `),
  ];
  const which = numbers ? `example ${numbers[0]}` : "one example";
  return [`read ${which} (`, input, `y = ${problem.classes ? y[0] : number(y[0], 3)})`];
}

/**
 * The update of one parameter, and the same in words. Of many, it is the one that moved most.
 * @param {Run} run
 * @param {number} optimizer
 * @param {Json} step
 */
function arithmetic(run, optimizer, { before, after, gradient, learning_rate, batch, parts }) {
  const moves = before.map((/** @type {number} */ v, /** @type {number} */ k) =>
    Math.abs(after[k] - v),
  );
  const j = moves.length === 2 ? 1 : Math.max(moves.indexOf(Math.max(...moves)), 0);
  const digits = digitsFor(before[j], after[j]);
  const signed = (/** @type {number} */ v) => `${v < 0 ? "−" : "+"} ${number(Math.abs(v), 3)}`;
  const rate = `− ${number(learning_rate, 3).replace(/(\.\d*?[1-9])0+$|\.0+$/, "$1")}`;
  const { penalty } = run.experiment;

  let [terms, words] = [`${rate} × ${factor(gradient[j])}`, "θ ← θ − rate × mean gradient"];
  if (!isPlain(run, optimizer)) {
    const carried = parts.carried[j] ? `${signed(parts.carried[j])} carried ` : "";
    terms = `${carried}${signed(parts.fresh[j])}${carried && " new"}`;
    words = `θ ← θ + ${carried && "what momentum carries over + "}what this gradient adds`;
  } else if (batch?.size === 1 && batch.basis?.length && !penalty) {
    terms = `${rate} × ${factor(batch.error[0])} × ${factor(batch.basis[0][j])}`;
    words = `θ ← θ − rate × error × ${run.experiment.standardize ? "standardized " : ""}x`;
  }
  const stopped = penalty?.kind === "l1" && after[j] === 0 && before[j] !== 0;
  const result = stopped ? "passes 0, where L1 stops it" : `= ${number(after[j], digits)}`;
  const text = `θ${subscript(j)} ← ${number(before[j], digits)} ${terms} ${result}`;
  return h("span", { class: "arithmetic", title: words }, text);
}

/**
 * @param {Json} step
 * @param {boolean} estimated
 */
function outcome({ batch, uphill, cost, cost_before, theta, after }, estimated) {
  const averaged = theta.some((/** @type {number} */ v, /** @type {number} */ k) => v !== after[k]);
  const name = averaged ? "the average’s J" : estimated ? "the estimate of J" : "J";
  const sentence = name[0].toUpperCase() + name.slice(1);
  if (cost === null) return `${sentence} has no value there.`;
  const value = number(cost, Math.max(digitsFor(cost_before, cost) - 1, 4));
  if (!uphill)
    return cost < cost_before ? `${sentence} fell to ${value}.` : `${sentence} stayed at ${value}.`;
  const rose = h("b", {}, `went up to ${value}.`);
  if (!(batch?.cost_after < batch?.cost_before)) return [`${sentence} `, rose];
  return [`Better for ${batch.size === 1 ? "that example" : "those examples"}, but ${name} `, rose];
}

/**
 * @param {Run} run
 * @param {import("./steps.js").Shown} shown
 */
function sentence(run, { optimizer, number: n, step, error, costly }) {
  const { label, trace, budget } = run.paths[optimizer];
  const name = (/** @type {string} */ text) =>
    h("b", { class: "who", style: `--path: var(--path-${optimizer})` }, text);
  if (!n) return [name(label), ` starts where J = ${number(trace.cost[0])}.`];
  const head = name(`${label}, step ${count(n)}`);
  if (costly && run.done) {
    const text = `Explain it (reads ${counted(n * budget.batch_rows, "example")} again)`;
    return [head, " ", h("button", { class: "small", onclick: bePatient }, text)];
  }
  if (!step) return [head, error ? `: ${error}` : run.done ? " …" : ""];
  const read = step.batch && [" ", whatItRead(run, step.batch)];
  const estimated = run.problem.costs_from_sample;
  const clauses = [[head, read, ":"], arithmetic(run, optimizer, step), outcome(step, estimated)];
  return clauses.map((clause) => [h("span", { class: "clause" }, clause), " "]);
}

/** @type {unknown[]} */
let writtenFor = [];
function write() {
  const [{ run }, shown] = [state, shownStep()];
  line.hidden = !isOn("step");
  line.ariaLive = isPlaying() ? "off" : "polite";
  if (!run || !shown || line.hidden) return;
  const inputs = [
    run,
    run.done,
    shown.optimizer,
    shown.number,
    shown.step,
    shown.costly,
    shown.error,
  ];
  if (inputs.some((input, i) => input !== writtenFor[i]))
    fill(line, h("span", {}, sentence(run, shown)));
  writtenFor = inputs;
}
onShownStep(write);
on("view", write);

panels.data.addLayer((pen) => {
  const [shown, kind] = [shownStep(), dataShown()?.kind];
  const batch = isOn("step") && shown?.step?.batch;
  // Classes with many features are spread out by row, so an example has no one place.
  if (!batch || (kind === "agreement" && pen.run.problem.classes)) return;
  const color = pen.theme.paths[shown.optimizer];
  const alone = batch.y.length <= 4;
  for (const [k, y] of batch.y.entries()) {
    const [[x, x2], prediction] = [batch.x[k], batch.prediction[k] ?? Number.NaN];
    let [example, predicted] = [pen.toPixel(x, y), pen.toPixel(x, prediction)];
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
