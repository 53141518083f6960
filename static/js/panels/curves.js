/** What the cost panel can plot, and how each curve is read from a run. */

import { examplesBatched, withRules } from "../state/run.js";
import { count, counted } from "../util/format.js";
import { parameterName } from "./names.js";

/**
 * @typedef {object} Series A line, with a value for each point of a path's trace.
 * @property {number} path
 * @property {number[]} values
 * @property {string} label
 * @property {string} name What a value is called.
 * @property {boolean} [faint]
 *
 * @typedef {{ path?: number, values: number[], label: string }} Guide A dashed line to read the
 *   others against. One without a path is level, and has one value.
 *
 * @typedef {object} Curve
 * @property {string} title
 * @property {string} axis
 * @property {(run: Run, view: View) => Series[]} series
 * @property {(run: Run, view: View) => Guide[]} [guides]
 * @property {(run: Run) => Recorded[]} [record] The columns that it needs.
 * @property {(run: Run) => string | false} [lacks] Why this run does not have it.
 * @property {(run: Run, view: View) => string} [hint]
 * @property {boolean} [log] Its usual scale.
 */

const USUAL_WINDOW = 1000;
const MOST_PARAMETERS = 4;

/** @param {Run} run */
const lacksRows = ({ problem }) => problem.task === "surface" && "A surface has no examples";

/**
 * The examples to average over. A short run gets a tenth of its reading, as a power of ten.
 * @param {Run} run
 * @param {View} view
 */
export function windowOf({ paths }, { curve_window }) {
  const least = Math.min(
    ...paths.map(({ budget }) => (!budget.given && budget.examples) || Infinity),
  );
  return (
    curve_window ?? Math.min(USUAL_WINDOW, 10 ** Math.max(Math.round(Math.log10(least)) - 1, 0))
  );
}

/**
 * At each point, the mean over the last so many examples, or over all so far if they are fewer.
 * The sums are made afresh, since a running total would drown a cost that has fallen a long way.
 * @param {number[]} means Each is that of the examples since the point before.
 * @param {number[]} read The examples so far at each point.
 * @param {number} size
 */
export function trailingMeans(means, read, size) {
  return read.map((end, k) => {
    const start = Math.max(end - size, 0);
    let total = 0;
    for (let j = k; j > 0 && read[j] > start; j--)
      total += (means[j] ?? Number.NaN) * (read[j] - Math.max(read[j - 1], start));
    return total / (end - start);
  });
}

/**
 * The parameters on show: the chosen one, or those that move most.
 * @param {Run} run
 * @param {View} view
 */
function parametersOf({ problem: { parameters }, paths }, { curve_parameter = -1 }) {
  if (curve_parameter in parameters) return [curve_parameter];
  const { theta } = paths[0].trace;
  const moved = parameters.map((_, j) => Math.abs(Number(theta.at(-1)?.[j]) - theta[0]?.[j]) || 0);
  const most = [...parameters.keys()].sort((a, b) => moved[b] - moved[a]);
  return most.slice(0, MOST_PARAMETERS).sort((a, b) => a - b);
}

/**
 * One line for each path.
 * @param {Run} run
 * @param {string} name
 * @param {(path: Path) => number[] | undefined} read
 * @returns {Series[]}
 */
const each = (run, name, read) =>
  run.paths.map((path, i) => ({ path: i, name, label: path.label, values: read(path) ?? [] }));

/**
 * Thin lines beside those. Among many paths, one label for them is enough.
 * @param {string} label
 * @param {Series[]} all
 */
const thin = (label, all) =>
  all.map((one, i) => ({ ...one, faint: true, label: i === 0 || all.length === 2 ? label : "" }));

/** @param {Run} run */
const costs = (run) => each(run, "J", ({ trace }) => trace.cost);
/** @param {Run} run */
const heldOutCosts = (run) => each(run, "held-out J", ({ trace }) => trace.held_out_cost);
/** @param {Run} run Those of the paths that are projections of the real ones. */
const trueCosts = (run) =>
  each(run, "true cost", ({ trace }) => trace.true_cost)
    .filter(({ values }) => values.length)
    .map((one, n) => ({ ...one, faint: true, label: n ? "" : "true cost" }));
/** @param {number[]} [shares] */
const percents = (shares) => shares?.map((share) => 100 * share);

/**
 * On a bowl, a rule is stable while α times the sharpness is below this (Cohen et al., 2021).
 * @param {FilledOptimizer} optimizer
 * @returns {[number, string] | undefined} With the limit on the sharpness, as it is written.
 */
export function edgeOf({ rule, random_rate }) {
  if (random_rate) return undefined;
  if (rule.kind === "gradient") return [2, "2/α"];
  if (rule.kind === "momentum") return [2 + 2 * rule.beta, "(2 + 2β)/α"];
  if (rule.kind !== "nesterov") return undefined;
  return [(2 + 2 * rule.beta) / (1 + 2 * rule.beta), "(2 + 2β)/(α + 2αβ)"];
}

/** @type {Record<NonNullable<View["curve"]>, Curve>} */
export const CURVES = {
  cost: {
    title: "Cost",
    axis: "J",
    series: (run) => [...costs(run), ...thin("held out", heldOutCosts(run)), ...trueCosts(run)],
  },
  batch_cost: {
    title: "Batches’ own cost",
    axis: "mean cost",
    record: () => ["batch_cost"],
    lacks: lacksRows,
    hint: (run, view) => `mean of the last ${counted(windowOf(run, view), "example")}`,
    series: (run, view) =>
      each(run, "mean cost", ({ budget, trace: { step, batch_cost = [] } }) => {
        const read = step.map((steps) => examplesBatched(budget, steps));
        return trailingMeans(batch_cost, read, windowOf(run, view));
      }),
  },
  held_out: {
    title: "Held-out cost",
    axis: "J",
    lacks: (run) => lacksRows(run) || (!run.problem.held_out_rows && "No rows are held out"),
    hint: () => "a ring marks where to stop early",
    series: (run) => [...heldOutCosts(run), ...thin("training", costs(run))],
  },
  accuracy: {
    title: "Accuracy",
    axis: "% right",
    record: ({ problem }) =>
      problem.held_out_rows ? ["accuracy", "held_out_accuracy"] : ["accuracy"],
    lacks: ({ problem }) => problem.task !== "classes" && "Only classes have an accuracy",
    series(run) {
      const heldOut = each(run, "% right, held out", (p) => percents(p.trace.held_out_accuracy));
      return [
        ...each(run, "% right", (p) => percents(p.trace.accuracy)),
        ...thin("held out", heldOut),
      ];
    },
  },
  gradient_norm: {
    title: "Gradient’s norm",
    axis: "‖∇J‖",
    log: true,
    record: () => ["gradient_norm"],
    hint: () => "zero wherever J is level",
    series: (run) => each(run, "‖∇J‖", ({ trace }) => trace.gradient_norm),
  },
  rate: {
    title: "Learning rate",
    axis: "α",
    record: () => ["rate"],
    series: (run) => each(run, "α", ({ trace }) => trace.rate),
  },
  theta: {
    title: "Parameters",
    axis: "θ",
    hint(run, view) {
      const [{ parameters }, shown] = [run.problem, parametersOf(run, view)];
      if (shown.length === 1) return parameterName(run.problem, shown[0]);
      if (shown.length === parameters.length) return "";
      return `the ${shown.length} of ${count(parameters.length)} that move most`;
    },
    series: (run, view) =>
      parametersOf(run, view).flatMap((j, k, shown) => {
        const name = parameterName(run.problem, j);
        const lines = each(run, name, ({ trace }) => trace.theta.map((theta) => theta[j]));
        if (shown.length === 1) return lines;
        // Each path is named once, and each parameter once.
        return lines.map((line) => {
          const names = [!k && line.label, !line.path && name];
          return { ...line, label: names.filter(Boolean).join(": ") };
        });
      }),
    guides: (run, view) =>
      parametersOf(run, view).flatMap((j, k) =>
        run.optimum ? [{ values: [run.optimum.theta[j]], label: k ? "" : "best fit" }] : [],
      ),
  },
  sharpness: {
    title: "Sharpness",
    axis: "λ max",
    record: () => ["sharpness", "rate"],
    hint: () => "the most that J curves in any direction",
    series: (run) => each(run, "sharpness", ({ trace }) => trace.sharpness),
    guides: (run) =>
      run.paths.flatMap(({ budget, trace: { rate = [] } }, path) => {
        if (budget.given) return [];
        const [most, label] = edgeOf(run.experiment.optimizers[path]) ?? [];
        if (!most || !label) return [];
        // The start has no rate, so it is held against that of the first step.
        return [{ path, label, values: rate.map((value) => most / (value ?? rate[1])) }];
      }),
  },
  // It is a curve of fits and not of steps, and learning-curve.js draws it.
  learning: {
    title: "Learning curve",
    axis: "cost",
    lacks: (run) => lacksRows(run) || (!withRules(run).length && "Its fits need an optimizer"),
    series: () => [],
  },
};

/**
 * The curve that the view asks for or, on a run that lacks that, the cost.
 * @param {Run} run
 * @param {View} view
 */
export const curveOf = (run, { curve = "cost" }) => (CURVES[curve].lacks?.(run) ? "cost" : curve);
