/** The principal axes of the surface, and its condition number. */

import { faded } from "../draw/canvas.js";
import { dashed, ellipse, label, labelSize, polyline } from "../draw/ink.js";
import { inSight, project } from "../draw/plane.js";
import { number } from "../util/format.js";
import { Feed } from "./feed.js";

/**
 * @param {Answer<"curvature">} curvature
 * @param {boolean} bowl Whether J is exactly quadratic.
 * @returns {import("./notes.js").Note}
 */
function describe({ values, condition, standardized_condition: standardized, asked }, bowl) {
  const where = asked.theta ? " here" : "";
  if (condition === null) {
    const down = values[values.length - 1] < -1e-9 * Math.abs(values[0]);
    const shape = down ? "curves down" : "is flat";
    return [`J ${shape} in some direction${where}.`, "So it has no condition number."];
  }
  const round = bowl
    ? "The bowl is round, so the gradient points at the minimum."
    : "J curves about as much in every direction, so one rate suits them all.";
  const meaning =
    condition < 1.5
      ? round
      : "The steepest axis limits the rate, and the gentlest sets how long the way is.";
  const better = standardized && standardized < 0.9 * condition;
  return [
    `Condition number${where}: ${number(condition, 3)}.`,
    `${meaning}${better ? ` Standardized, it would be ${number(standardized, 3)}.` : ""}`,
  ];
}

/** @param {Run} run Least squares curves the same everywhere. Any other is measured on the path. */
const varies = (run) => run.experiment.model.kind !== "linear" || run.experiment.cost === "huber";

/** @param {Lab} lab */
export function mountCurvature(lab) {
  const feed = new Feed(lab, "curvature", { about: (run) => run.key });

  lab.ground.addDrawing({
    key: "curvature",
    group: "The surface",
    title: "Curvature",
    about: "The steep and gentle axes that cause zigzags.",
    notOnCurve: "One parameter has no steep and gentle axes.",
    obstacle({ problem, experiment: { cost } }) {
      if (cost === "absolute" || cost === "hinge") return "This cost has kinks, and no curvature.";
      const most = lab.state.catalog.limits.curvature_parameters;
      return problem.parameters.length > most && `It takes up to ${most} parameters.`;
    },
    order: 50.5,
    feed,
    swatch: (pen) => pen.theme.ink,
    ask({ run }, { plane, theta }) {
      if (!varies(run)) feed.ask(run, { plane });
      else if (inSight(theta())) feed.ask(run, { plane, theta: theta() });
      else feed.withdraw();
    },
    draw(pen, { plane, theta }) {
      const { run, box, theme } = pen;
      const follows = varies(run);
      if (follows && !inSight(theta())) return ["Curvature.", "The path has left for infinity."];
      const answer = feed.answer(run);
      if (!answer) return undefined;
      const centre = project(plane, answer.theta);
      const middle = pen.toPixel(...centre);
      const tip = (/** @type {number[]} */ [dx, dy], times = 1) =>
        pen.toPixel(centre[0] + times * dx, centre[1] + times * dy);
      const pixels = (/** @type {number[]} */ axis) =>
        Math.hypot(tip(axis)[0] - middle[0], tip(axis)[1] - middle[1]);

      // Both axes end on one contour, so their lengths go as 1/√λ.
      /** @type {number[]} */
      const bends = answer.plane_values.slice(0, answer.values.length); // One θ has one axis.
      const floor = 1e-12 * Math.max(...bends.map(Math.abs)) || 1;
      const unscaled = bends.map((bend, k) =>
        answer.plane_axes[k].map((v) => v / Math.sqrt(Math.abs(bend) + floor)),
      );
      const times =
        ((follows ? 0.2 : 0.3) * (box.bottom - box.top)) / Math.max(...unscaled.map(pixels));
      const axes = unscaled.map((axis) => axis.map((v) => v * times));
      if (bends[1] > 0)
        polyline(pen, ellipse(pen, centre, axes[0], axes[1]), faded(theme.ink, 0.35), 1);
      for (const [k, axis] of axes.entries()) {
        const ends = [tip(axis), tip(axis, -1)].sort((a, b) => a[1] - b[1]);
        (bends[k] < 0 ? dashed : polyline)(pen, ends, theme.ink, 1.4);
        if (pixels(axis) < theme.font / 2) continue;
        const text = `λ = ${number(bends[k], 3)}`;
        const [across, down] = labelSize(pen, text);
        const [dx, dy] = [0, 1].map((i) => (ends[0][i] - middle[i]) / pixels(axis));
        label(pen, [ends[0][0] + dx * (across + 4), ends[0][1] + dy * (down + 4)], text, theme.ink);
      }
      const [figure, meaning] = describe(answer, !follows && run.experiment.penalty?.kind !== "l1");
      return [
        figure,
        `${meaning}${lab.state.landscape?.slice ? " The axes drawn are this slice’s." : ""}`,
      ];
    },
  });
}
