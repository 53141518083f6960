/** Learning curves in the cost panel: how good a fit is, against the number of rows that it had. */

import { ApiError } from "../backend/errors.js";
import { extent, padded } from "../draw/axes.js";
import { dot, inside, polyline } from "../draw/ink.js";
import { drawLabels, planLabels } from "../draw/labels.js";
import { withRules } from "../state/run.js";
import { count, counted, number } from "../util/format.js";

/** @param {Run} run The optimizer that makes the fits that are not exact. */
const fitter = (run) => withRules(run)[0] ?? 0;

/** @param {Run} run All that the curve depends on. */
function aboutOf(run) {
  const { start, seed, optimizers } = run.experiment;
  return JSON.stringify([run.key, start, seed, optimizers[fitter(run)]]);
}

/**
 * @param {Lab} lab
 * @param {() => void} changed
 */
export function createLearningCurve(lab, changed) {
  let asked = { about: "", flight: new AbortController(), busy: false };
  /** @type {{ key: string, curve?: Reply<"learning_curve">, error?: string } | undefined} */
  let answer;

  // Before the panel refreshes, so that a question that was cut off counts as new.
  lab.on("online", () => {
    if (answer?.error) asked.about = "";
  });

  /** @param {Run | undefined} run Without one, no curve is wanted. */
  async function ask(run) {
    if (!lab.backend.can("learning_curve")) return;
    const about = run ? aboutOf(run) : "";
    if (about === asked.about || (run && asked.busy && lab.state.adjusting)) return;
    asked.flight.abort();
    const own = { about, flight: new AbortController(), busy: Boolean(run) };
    asked = own;
    if (!run) return;
    const { key, experiment } = run;
    try {
      const curve = await lab.backend.call(
        "learning_curve",
        { experiment, optimizer: fitter(run) },
        own.flight.signal,
      );
      if (own === asked) answer = { key, curve };
    } catch (error) {
      if (own !== asked) return;
      if (!(error instanceof ApiError)) throw error;
      answer = { key, error: error.message };
    }
    own.busy = false;
    changed();
  }

  /** @param {Run} run */
  const answerFor = (run) => (answer?.key === run.key || lab.state.adjusting ? answer : undefined);

  /** @param {Run} run */
  function axes(run) {
    const { cost_x, cost_y } = lab.state.scene.view;
    const curve = answerFor(run)?.curve;
    const { rows = [2, run.rows], cost = [], held_out_cost = [] } = curve ?? {};
    const [most, log] = [rows[rows.length - 1], cost_x !== "linear"];
    const [low, high] = extent([...cost, ...held_out_cost]);
    // A fit to very few rows can be wild, and would flatten the rest.
    const settled = extent([cost.at(-1) ?? null, held_out_cost.at(-1) ?? null])[1];
    const top = Math.min(high, 6 * settled) || 1;
    /** @type {import("../draw/axes.js").Axis[]} */
    const [x, y] = [
      { title: "training rows", log, range: log ? [1.7, 1.2 * most] : [0, 1.03 * most] },
      cost_y === "log"
        ? { title: "cost", log: true, range: [Math.max(low, top / 1e3) / 2, 2 * (high || 1)] }
        : { title: "cost", range: padded([0, top], 0.08) },
    ];
    const hints = curve && [
      curve.exact ? "each is the best fit" : `each is fitted by ${run.paths[fitter(run)].label}`,
      curve.shuffles > 1 && `median of ${curve.shuffles} shuffles`,
      ...curve.notes,
    ];
    return { x, y, hints: hints ?? [] };
  }

  /** @param {Pen} pen */
  function draw(pen) {
    const curve = answerFor(pen.run)?.curve;
    if (!curve) return;
    const lines = [
      { label: "held-out rows", color: pen.theme.ink, costs: curve.held_out_cost },
      { label: "its own rows", color: pen.theme.muted, costs: curve.cost },
    ];
    const pixels = lines.map(({ costs }) =>
      costs.map((cost, k) => pen.toPixel(curve.rows[k], cost ?? Number.NaN)),
    );
    for (const [i, { color }] of lines.entries()) {
      polyline(pen, pixels[i], color, 2);
      for (const at of pixels[i].filter((pixel) => inside(pixel, pen.box)))
        dot(pen, at, 3, i ? pen.theme.panel : color, color);
    }
    drawLabels(pen, lines, planLabels(pen, lines, pixels, []), [], (i, k) => pixels[i][k]);
  }

  /** @param {Run} run */
  function summary(run) {
    const curve = answerFor(run)?.curve;
    if (!curve) return "";
    const { rows, cost, held_out_cost } = curve;
    const fit = (/** @type {number} */ k) =>
      `A fit to ${counted(rows[k], "row")} costs ${number(cost[k])} on those, and ` +
      `${number(held_out_cost[k])} on ${count(curve.held_out_rows)} held out.`;
    return `${fit(0)} ${fit(rows.length - 1)}`;
  }

  /** @param {Run} run What to say in place of the curve, if there is none to show. */
  function lacking(run) {
    if (!lab.backend.can("learning_curve")) return "This page cannot work out a learning curve.";
    return answerFor(run) ? (answer?.error ?? "") : "Fitting ever more rows…";
  }

  return { ask, axes, draw, summary, lacking, isBusy: () => asked.busy };
}
