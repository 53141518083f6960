/** What the cost panel's axes show. */

import { extent, padded } from "../draw/axes.js";
import { minimumOf } from "../state/arrival.js";
import { countsExamples, endOf, ranAway } from "../state/run.js";
import { CURVES, curveOf } from "./curves.js";

/** Powers of ten on the log axis. Batch descent would go on down to rounding error. */
const DECADES = 8;

const UNITS = {
  steps: "step",
  examples: "examples read",
  passes: "passes",
  seconds: "seconds",
};

/**
 * @typedef {import("../draw/axes.js").Axis} Axis
 * @typedef {keyof typeof UNITS} Unit
 */

/** @param {Run} run A held-out or a true cost can fall below J*, so it has no place on that axis. */
export const hasExcess = (run) =>
  minimumOf(run) !== null &&
  !run.problem.held_out_rows &&
  !run.experiment.optimizers.some(({ true_costs }) => true_costs);

/** @param {Lab} lab What the view asks for across, if this problem has that. */
export function statedUnit(lab) {
  const unit = lab.state.scene.view.cost_against;
  return countsExamples(lab.state.run) || unit === "seconds" ? unit : undefined;
}

/** @param {Lab} lab */
export const unitAcross = (lab) => statedUnit(lab) ?? lab.player.clock();

/**
 * Whether J* is subtracted. Set against the reading, the question is who gets down first, and
 * the last decimals of J − J* would drown that.
 * @param {Lab} lab
 * @param {Run} run
 */
export function showsExcess(lab, run) {
  const { view } = lab.state.scene;
  const usual = statedUnit(lab) === "examples" ? "plain" : "excess";
  return curveOf(run, view) === "cost" && hasExcess(run) && (view.cost ?? usual) === "excess";
}

/**
 * Each of a path's points, across.
 * @param {Path} path
 * @param {Unit} unit
 */
export function timesOf({ trace, budget }, unit) {
  if (unit === "passes") return trace.examples.map((read) => read / budget.examples_per_epoch);
  return { steps: trace.step, examples: trace.examples, seconds: trace.seconds ?? [] }[unit];
}

/**
 * @param {Lab} lab
 * @param {Run} run With its seconds, if those go across.
 * @returns {Axis}
 */
export function timeAxis(lab, run) {
  const [unit, { view }] = [unitAcross(lab), lab.state.scene];
  const ends = run.paths.map((path) => {
    if (unit === "seconds") return path.trace.seconds?.at(-1) ?? 0;
    if (unit !== "passes") return endOf(run, path, unit);
    return endOf(run, path, "examples") / path.budget.examples_per_epoch;
  });
  const counts = unit === "steps" || unit === "examples";
  const last = Math.max(...ends) || 1;
  const crowded =
    counts && curveOf(run, view) === "cost"
      ? last > (unit === "steps" ? 2000 : 100)
      : last > 20 * Math.min(...ends.filter(Boolean));
  const log = view.cost_x ? view.cost_x === "log" : crowded;
  const firsts = run.paths.map((path) => timesOf(path, unit).find(Boolean) ?? last / 10);
  return {
    title: UNITS[unit],
    log,
    range: log ? [0.7 * (counts ? 1 : Math.min(...firsts)), last * 1.2] : [0, last * 1.015],
    // There are no half steps, and 0.002 seconds should not read as 2m.
    extra: counts ? (last < 8 && !log ? { dtick: 1 } : {}) : { exponentformat: "power" },
  };
}

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {import("./curves.js").Series[]} series
 * @param {import("./curves.js").Guide[]} guides
 * @returns {Axis}
 */
export function valueAxis(lab, run, series, guides) {
  const { view } = lab.state.scene;
  const { cost_y, decades = DECADES } = view;
  const [name, excess] = [curveOf(run, view), showsExcess(lab, run)];
  const blewUp = (/** @type {number} */ i) => name !== "rate" && ranAway(run.paths[i]);
  const values = series.flatMap(({ path, values }) =>
    blewUp(path) ? (values.find(Number.isFinite) ?? []) : values,
  );
  // A limit such as 2/α has no top, where the rate falls to nothing.
  values.push(...guides.map((guide) => extent(guide.values)[0]));
  const minimum = name === "cost" ? run.optimum?.cost : undefined;
  const base = excess ? (minimum ?? 0) : 0;
  const [low, high] = extent(values).map((value) => value - base);
  const floor = Math.min(low, (minimum ?? low + base) - base);
  const title = excess ? "J − J*" : CURVES[name].axis;
  // A diverging path gets room to be seen rising.
  const headroom = name !== "accuracy" && series.some(({ path }) => blewUp(path));
  const wantsLog = cost_y ? cost_y === "log" : excess || CURVES[name].log;
  if (!wantsLog || (floor < 0 && !excess)) {
    const bottom = name === "rate" || name === "sharpness" ? Math.min(floor, 0) : floor;
    const range = padded([bottom, high + (headroom ? Math.abs(high) : 0)], 0.08);
    return { title, range, ...(name === "rate" && { extra: { exponentformat: "power" } }) };
  }
  const top = Math.max(high, 1e-30) * (headroom ? 1000 : 2.5);
  const bottom = Math.max(
    excess ? (run.done ? low / 2 : 0) : floor / 2,
    top / 10 ** (decades + (headroom ? 2 : 0)),
  );
  return { title, log: true, range: [Math.min(bottom, top / 15), top] };
}
