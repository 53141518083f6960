/** Overlays on the data panel: the residuals of a fit, and a trail of the fits before it. */

import { faded } from "../draw/canvas.js";
import { valueAt } from "../draw/curve.js";
import { polyline } from "../draw/ink.js";
import { inSight } from "../draw/plane.js";
import { valuesIn } from "../panels/predictions.js";
import { lastUpTo, outputsOf } from "../state/run.js";
import { spaced } from "../util/format.js";
import { needsData, subject } from "./choices.js";
import { Feed } from "./feed.js";

const TRAIL_FITS = 16;

/**
 * The points of a path that its trail shows. They thin out, as the fit changes less and less.
 * @param {Path} path
 */
function trailOf({ trace: { step, theta } }) {
  const last = step.at(-1) ?? 0;
  const spread = (/** @type {number} */ n) => Math.max(n, last ** (n / TRAIL_FITS) - 1);
  const indices = Array.from({ length: TRAIL_FITS }, (_, n) => lastUpTo(step, spread(n)));
  return [...new Set(indices)].filter((k) => theta[k] && inSight(theta[k]));
}

/** @param {Lab} lab */
export function mountFitting(lab) {
  const { data } = lab.panels;
  const feed = new Feed(lab, "predictions");
  /** @type {number[]} The step of each fit in the trail. */
  let steps = [];
  /** @type {{ run: Run, fits: number[][] } | undefined} Those that the page can work out itself. */
  let own;

  lab.overlays.add({
    key: "residuals",
    group: "The data",
    title: "Residuals",
    about: "How far the fit misses each example.",
    obstacle: (run) =>
      needsData(run) ||
      (outputsOf(run) > 1 && "Several classes have no axis for y.") ||
      (Boolean(run.problem.classes) &&
        run.problem.x_names.length > 1 &&
        "Classes with several features have no axis for y."),
  });
  lab.overlays.add({
    key: "trail",
    group: "The data",
    title: "Earlier fits",
    about: "A trail of the fits on the way.",
    obstacle: (run) =>
      needsData(run) ||
      (outputsOf(run) > 1 &&
        run.problem.x_names.length === 1 &&
        "A fit is a curve for each class.") ||
      (run.problem.x_names.length > (run.problem.classes ? 2 : 1) &&
        "With so many features, a fit is not a line."),
  });

  lab.on(["run", "view", "done", "framed"], () => {
    const { run } = lab.state;
    if (!run) return;
    const optimizer = subject(lab, run);
    const [path, color] = [run.paths[optimizer], lab.theme.paths[optimizer]];
    const { fit, predict } = (data.sight && data.shown()) || {};
    if (fit && lab.overlays.isOn("trail")) {
      const indices = trailOf(path);
      steps = indices.map((k) => path.trace.step[k]);
      const thetas = indices.map((k) => path.trace.theta[k]);
      if (predict?.at) feed.withdraw();
      else feed.ask(run, { x: fit.inputs, thetas });
      own = predict?.at && { run, fits: thetas.map((theta) => predict.at?.(theta) ?? []) };
      data.repaint();
    }
    /** @type {Record<string, import("./notes.js").Note>} */
    const notes = {
      residuals: [`Residuals of ${path.label}.`, "Each stroke is one example’s error."],
      trail: [`Earlier fits of ${path.label}.`, "The paler a fit, the earlier its step."],
    };
    for (const [key, note] of Object.entries(notes))
      lab.notes.set(key, lab.overlays.isOn(key) ? note : undefined, color);
  });

  data.addLayer((pen) => {
    const shown = data.shown();
    if (!shown || !lab.overlays.isOn("trail")) return;
    const answer = feed.answer(pen.run);
    const suits = answer?.asked.x.length === shown.fit.inputs.length;
    const fits = own?.run === pen.run ? own.fits : suits ? valuesIn(pen.run, answer) : [];
    const optimizer = subject(lab, pen.run);
    const last = lastUpTo(steps, lab.player.stepOf(pen.run.paths[optimizer]) - 1);
    const thin = { ...pen, theme: { ...pen.theme, scale: pen.theme.scale / 2 } };
    for (const [n, values] of fits.slice(0, last + 1).entries()) {
      const strength = 0.2 + (0.4 * (n + 1)) / (last + 1);
      shown.fit.draw(thin, values, faded(pen.theme.paths[optimizer], strength));
    }
  }, 20);

  data.addLayer((pen) => {
    const [shown, optimizer] = [data.shown(), subject(lab, pen.run)];
    const values = lab.overlays.isOn("residuals") && shown?.values[optimizer];
    if (!shown || !values) return;
    const { sample, fit } = shown;
    const xs = spaced(fit.x.range, values.length);
    /** @type {Pair} */
    const gap = [Number.NaN, Number.NaN];
    const strokes = sample.y.flatMap((y, k) => {
      const x = fit.kind === "curve" ? sample.x[k][0] : y;
      const fitted = fit.kind === "curve" ? valueAt(xs, values, x) : values[k];
      return [pen.toPixel(x, y), pen.toPixel(x, fitted), gap];
    });
    polyline(pen, strokes, faded(pen.theme.paths[optimizer], 0.45), 1);
  }, 25);
}
