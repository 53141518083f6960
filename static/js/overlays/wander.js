/** The region that the theory says SGD will wander in, and how much of a long run falls in it. */

import { faded } from "../draw/canvas.js";
import { ellipse, polyline } from "../draw/ink.js";
import { project } from "../draw/plane.js";
import { beside, exact, percent } from "../util/format.js";
import { Feed } from "./feed.js";

/** The radius that holds 95% of a two-dimensional standard Gaussian. */
const RADIUS = Math.sqrt(-2 * Math.log(0.05));

/**
 * @param {Pen} pen
 * @param {Axes} plane
 * @param {{ center: number[], covariance: number[][] }} wander
 */
function regionOf(pen, plane, { center, covariance }) {
  /** @type {(a: number[], b: number[]) => number} aᵀΣb */
  const along = (a, b) =>
    covariance.reduce((sum, row, i) => sum + a[i] * row.reduce((s, c, j) => s + c * b[j], 0), 0);
  // The columns of a Cholesky factor are two radii of the ellipse.
  const across = Math.sqrt(along(plane.u, plane.u));
  const lean = along(plane.u, plane.v) / across || 0;
  const up = Math.sqrt(Math.max(along(plane.v, plane.v) - lean ** 2, 0));
  return ellipse(pen, project(plane, center), [RADIUS * across, RADIUS * lean], [0, RADIUS * up]);
}

/**
 * @param {Lab} lab
 * @param {Run} run Its optimizers, without the changes of rate that the playhead has yet to reach.
 */
const optimizersSoFar = (lab, { experiment, paths }) =>
  experiment.optimizers.map((optimizer, i) => {
    if (paths[i].budget.given) return optimizer;
    const step = lab.player.stepOf(paths[i]);
    return {
      ...optimizer,
      rate_changes: optimizer.rate_changes.filter((change) => change.step <= step),
    };
  });

/**
 * @param {Reply<"theory">["paths"][number]} theory Of one path.
 * @param {FilledOptimizer} optimizer
 * @returns {import("./notes.js").Note}
 */
function describe({ label, wander, reason }, { rate_changes }) {
  if (!wander) return [`No prediction for ${label}.`, reason ?? ""];
  const { measured, note_codes, center } = wander;
  // That the order is not random is said below, along with how much it matters.
  const ordered = note_codes.includes("order");
  const notes = wander.notes.filter((_, i) => note_codes[i] !== "order").join(" ");
  const at = rate_changes?.length ? ` at α = ${exact(wander.learning_rate)}` : "";
  if (!measured) return [`${label}’s predicted 95% region${at}.`, notes];
  const inside = `${percent(measured.inside, 1)} of a long run of ${label}`;
  const shape = center.length > 2 ? `${center.length}-dimensional Gaussian` : "Gaussian";
  const variance = `${beside(measured.variance_ratio, [1], 2)} times the predicted variance`;
  const why = measured.variance_ratio < 1 ? "Whole passes wander less" : "This order wanders more";
  return [
    `Predicted${at}: 95% inside. Measured: ${inside}.`,
    ordered
      ? `A ${shape} estimate for examples drawn at random. ${why}: ${variance}. ${notes}`
      : `A ${shape} estimate. ${label} has ${variance}. ${notes}`,
  ];
}

/** @param {Lab} lab */
export function mountWander(lab) {
  const feed = new Feed(lab, "theory");

  lab.ground.addDrawing({
    key: "wander",
    group: "Theory",
    title: "Predicted wandering",
    about: "The ellipse that SGD should stay in 95% of the time.",
    notOnCurve: "Its ellipse needs two parameters.",
    obstacle: ({ paths }, i) => paths.every((path) => path.noTheory) && String(paths[i].noTheory),
    order: 56,
    feed,
    magnified: true,
    swatch: (pen) => pen.theme.ink,
    ask: ({ run }) =>
      feed.ask(run, { experiment: { ...run.experiment, optimizers: optimizersSoFar(lab, run) } }),
    draw(pen, { optimizer, plane }) {
      const paths = feed.answer(pen.run)?.paths;
      if (!paths?.[optimizer]) return undefined;
      const { theme } = pen;
      const several = paths.filter((path) => path.wander).length > 1;
      for (const [i, { wander }] of paths.entries()) {
        if (!wander || wander.center.length !== plane.u.length) continue;
        const region = regionOf(pen, plane, wander);
        polyline(pen, region, faded(theme.panel, 0.85), 4);
        polyline(pen, region, several ? theme.paths[i] : theme.ink, 1.7);
      }
      const told = [optimizer, ...paths.keys()].find((i) => paths[i].wander) ?? optimizer;
      return describe(paths[told], pen.run.experiment.optimizers[told] ?? {});
    },
  });
}
