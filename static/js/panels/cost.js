/** The panel of curves: the cost, or whatever else is chosen, against some measure of time. */

import { flatFigure } from "../draw/axes.js";
import { lastUpTo } from "../state/run.js";
import { h, setText } from "../ui/dom.js";
import { refreshLive } from "../ui/fields.js";
import { attachPopover } from "../ui/popups.js";
import { count, counted, number } from "../util/format.js";
import { showsExcess, timeAxis, timesOf, unitAcross, valueAxis } from "./cost-axes.js";
import { addMarks, ringsOf } from "./cost-marks.js";
import { curveMenu } from "./curve-menu.js";
import { CURVES, curveOf } from "./curves.js";
import { createLearningCurve } from "./learning-curve.js";
import { Lines } from "./lines.js";
import { PATHS_ORDER, Panel } from "./panel.js";
import { Reruns } from "./reruns.js";

/** @param {Run} run */
function costSummary({ paths, optimum, problem }) {
  const courses = paths.map(({ label, trace: { step, cost, held_out_cost, true_cost } }) => {
    const change = `from ${number(cost[0])} to ${number(cost.at(-1))}`;
    const heldOut = held_out_cost.length ? `, or ${number(held_out_cost.at(-1))} held out` : "";
    const real = true_cost.length ? ` Its true cost ends at ${number(true_cost.at(-1))}.` : "";
    return `${label} takes J ${change}${heldOut}, in ${counted(step.at(-1) ?? 0, "step")}.${real}`;
  });
  if (optimum)
    courses.push(`The minimum J* is ${optimum.estimate ? "about " : ""}${number(optimum.cost)}.`);
  if (problem.costs_from_sample) courses.push("These costs are estimated from a sample.");
  return courses.join(" ");
}

/**
 * Iterates alone do not tell a rate, a batch or a time.
 * @param {Path} path
 * @param {string} curve
 * @param {string} unit
 */
const isKnown = ({ budget }, curve, unit) =>
  !budget.given ||
  curve === "learning" ||
  !(unit === "seconds" || curve === "rate" || curve === "batch_cost");

/** @param {Lab} lab */
export function createCost(lab) {
  const { state, player } = lab;
  /** What the axes on show stand for: `minimum` is subtracted up, and `origin` is the left end. */
  let shown = {
    curve: /** @type {NonNullable<View["curve"]>} */ ("cost"),
    unit: /** @type {import("./cost-axes.js").Unit} */ (player.clock()),
    view: state.scene.view,
    record: /** @type {Recorded[]} */ ([]),
    excess: false,
    minimum: 0,
    origin: 0,
    logs: { cost_x: false, cost_y: false },
  };
  /** @type {{ inputs: unknown[], plot: ReturnType<typeof makePlot> } | undefined} */
  let made;

  const cost = new Panel(lab, "cost", { figure, summary, traces: (run) => lines.traces(run) });
  const waiting = h("p", { class: "panel-message", role: "status" });
  cost.body.append(waiting);
  function redraw() {
    lines.forget();
    cost.repaint();
    cost.refresh();
  }
  const reruns = new Reruns(lab, redraw);
  const learning = createLearningCurve(lab, redraw);

  /**
   * @param {Path} path
   * @param {number[]} values
   * @returns {Pair[]}
   */
  function points(path, values) {
    const times = timesOf(path, shown.unit);
    const { origin, minimum } = shown;
    return values.map((value, k) => [Math.max(times[k], origin), (value ?? Number.NaN) - minimum]);
  }

  /** @param {Run} original */
  function makePlot(original) {
    const run = reruns.answer(original, shown.record);
    const { series, guides } = CURVES[shown.curve];
    const plot = { ...shown, run, points, guides: (run && guides?.(run, shown.view)) || [] };
    const known =
      run &&
      series(run, shown.view).filter(({ path }) =>
        isKnown(run.paths[path], shown.curve, shown.unit),
      );
    return { ...plot, series: known ?? [], rings: ringsOf(plot) };
  }

  /** @param {Run} run */
  function plotOf(run) {
    const source = reruns.answer(run, shown.record);
    const inputs = [source, source?.revision, shown];
    if (!made || inputs.some((input, i) => input !== made?.inputs[i]))
      made = { inputs, plot: makePlot(run) };
    return made.plot;
  }

  /**
   * Against reading or time, a value holds until the next step is complete, which makes a staircase.
   * @param {Path} path
   * @param {Pair[]} corners
   */
  function stairs({ budget }, corners) {
    if (shown.unit === "steps" || (budget.batch_rows === 1 && !budget.probes))
      return { points: corners };
    // A rate and a batch's cost belong to the reading that led to their point.
    const early = shown.curve === "rate" || shown.curve === "batch_cost";
    return {
      points: corners.flatMap(([x, y], k) => {
        if (!k) return [[x, y]];
        return [early ? [corners[k - 1][0], y] : [x, corners[k - 1][1]], [x, y]];
      }),
      vertexOf: corners.map((_, k) => 2 * k),
    };
  }

  /** @param {Run} original */
  function build(original) {
    const { run, series } = plotOf(original);
    if (!run) return [];
    return series.map(({ path: i, values, label, name, faint }) => {
      const path = run.paths[i];
      // Where the run on screen was stopped, its rerun may have got further.
      const last = original.stopped ? (original.paths[i].trace.step.at(-1) ?? 0) : Infinity;
      const corners = points(path, values.slice(0, lastUpTo(path.trace.step, last) + 1));
      const isCost = shown.curve === "cost" || shown.curve === "held_out";
      const says = isCost
        ? undefined
        : (/** @type {number} */ k) => `${name} = ${number(values[k], 7)}`;
      return { path, color: lab.theme.paths[i], label, faint, says, ...stairs(path, corners) };
    });
  }

  const avoid = addMarks(lab, cost, plotOf);
  /** @type {Lines} */
  const lines = new Lines(lab, cost, build, { ahead: true, arrows: true, avoid });
  cost.addLayer((pen) => lines.draw(pen), PATHS_ORDER);
  cost.addLayer((pen) => shown.curve === "learning" && learning.draw(pen), PATHS_ORDER);

  /** @param {Run} run */
  async function figure(run) {
    const { view } = state.scene;
    const [curve, unit] = [curveOf(run, view), unitAcross(lab)];
    const record = CURVES[curve].record?.(run) ?? [];
    if (unit === "seconds" && curve !== "learning") record.push("seconds");
    reruns.ask(run, record);
    learning.ask(curve === "learning" ? run : undefined);
    const source = reruns.answer(run, record);
    const lacking = curve === "learning" ? learning.lacking(run) : !source && reruns.error;
    setText(waiting, lacking || (source ? "" : "Working it out…"));

    const excess = showsExcess(lab, run);
    const minimum = excess ? (run.optimum?.cost ?? 0) : 0;
    if (state.adjusting && cost.figure) {
      // The axes hold still under the hand, though J* moves with the data.
      if (shown.excess) shown = { ...shown, minimum };
      return null;
    }
    const { x, y, hints } = curve === "learning" ? learning.axes(run) : axes(run, source);
    const flat = flatFigure(cost, x, y);
    const { xaxis } = flat.layout;
    // Counts are written out where there is room.
    if (xaxis && x.log && x.range[0] > 0.1 && x.range[1] < 1e7 && cost.width > 50 * cost.font)
      xaxis.ticktext = xaxis.tickvals?.map(count);
    const hint = hints.filter(Boolean).join(" · ");
    const logs = { cost_x: Boolean(x.log), cost_y: Boolean(y.log) };
    const onShown = () => {
      shown = { curve, unit, view, record, excess, minimum, origin: x.range[0], logs };
      cost.setHeading(excess ? "Cost above the minimum" : CURVES[curve].title, hint);
      refreshLive(cost.tools);
    };
    const rerun = record.length && [record, source?.serial, source?.done];
    const stamp = [flat.stamp, curve, rerun, view.curve_parameter, minimum, hint];
    return { ...flat, stamp, key: run.key, onShown };
  }

  /**
   * @param {Run} run
   * @param {Run | undefined} source The same with its recorded columns, if those have come.
   */
  function axes(run, source) {
    const { view } = state.scene;
    const [name, unit, excess] = [curveOf(run, view), unitAcross(lab), showsExcess(lab, run)];
    const { series, guides, hint } = CURVES[name];
    const x = timeAxis(lab, unit === "seconds" ? (source ?? run) : run);
    const drawn = source ? series(source, view) : [];
    const y = valueAxis(lab, run, drawn, (source && guides?.(source, view)) || []);
    const unknown = run.paths.filter((path) => !isKnown(path, name, unit));
    const hints = [
      unknown.length > 0 && `not known for ${unknown.map(({ label }) => label).join(" or ")}`,
      CURVES[view.curve ?? "cost"].lacks?.(run),
      hint?.(run, view),
      excess && "J* is the lowest cost there is",
      name === "cost" && !excess && unit === "examples" && "further left is less work",
      unit === "seconds" && "measured, so it varies",
      x.log && "log scale across",
      run.problem.costs_from_sample &&
        !["rate", "theta", "batch_cost"].includes(name) &&
        "estimated from a sample",
    ];
    return { x, y, hints };
  }

  /** @param {Run} original */
  function summary(original) {
    if (shown.curve === "cost") return costSummary(original);
    if (shown.curve === "learning") return learning.summary(original);
    const { run, series } = plotOf(original);
    const courses = series.map(({ path, name, values }) => {
      const [from, to] = [values.find(Number.isFinite), values.at(-1)].map((end) => number(end));
      return values.length ? `${run?.paths[path].label}: ${name} goes from ${from} to ${to}. ` : "";
    });
    return courses.join("").trim();
  }

  const picker = h("button", { class: "quiet small" }, "Curves");
  cost.tools.append(picker);
  attachPopover(
    picker,
    "What to plot",
    (close) => curveMenu(lab, () => shown.logs, close),
    "above",
  );
  lab.on("points", cost.refresh);

  return Object.assign(cost, {
    /**
     * Where a moment and a cost go on this panel, in the units of its axes.
     * @param {number} step
     * @param {number} examples
     * @param {number} value
     * @param {Path} [path] Whose they are. Draws with replacement make its passes longer.
     * @returns {Pair}
     */
    pointOf(step, examples, value, path) {
      const pass = path?.budget.examples_per_epoch ?? state.run?.rows ?? 1;
      const time = shown.unit === "steps" ? step : examples / (shown.unit === "passes" ? pass : 1);
      return [Math.max(time, shown.origin), value - shown.minimum];
    },
    /**
     * Adds a layer that uses `pointOf`, and so is drawn only while the panel plots J against a count.
     * @param {(pen: Pen) => void} draw
     * @param {number} order
     */
    addCostLayer: (draw, order) =>
      cost.addLayer(
        (pen) => shown.curve === "cost" && shown.unit !== "seconds" && draw(pen),
        order,
      ),
    /** Settles once the curve of a finished run has come from the server, and is on show. */
    async arrived() {
      await cost.refresh();
      while (cost.width && state.run?.done && (reruns.busy || learning.isBusy()))
        await lab.next("framed");
      await cost.refresh();
    },
  });
}
