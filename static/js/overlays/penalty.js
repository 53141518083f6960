/** The penalty's diamond or circle against the plain cost's contour, and the path of optima. */

import { padded } from "../draw/axes.js";
import { faded } from "../draw/canvas.js";
import { dashed, dot, fillShape, inside, label, polyline } from "../draw/ink.js";
import { isCurve } from "../state/run.js";
import { exact, number, subscript } from "../util/format.js";
import { Feed } from "./feed.js";

/** @typedef {import("./notes.js").Note} Note */

/** @param {Run} run */
function obstacle(run) {
  const { model, penalty } = run.experiment;
  if (isCurve(run)) return "On a curve, the penalty is part of J’s own shape.";
  if (!penalty) return "Choose a penalty in the Model menu.";
  const isLinear = ["linear", "logistic", "softmax"].includes(model.kind);
  return (
    !(run.rows && (run.optimum || isLinear)) && "It needs a linear, logistic or softmax model."
  );
}

/**
 * @param {Answer<"penalty">} answer
 * @param {Axes} plane
 * @returns {Note}
 */
function describeShape({ kind, theta, penalized, norm }, { u, v }) {
  const moved = [...theta.keys()].filter((j) => u[j] || v[j]);
  const weights = moved.filter((j) => penalized[j]);
  const size = `‖w‖${kind === "l1" ? "₁" : "₂"} ≤ ${number(norm, 3)}`;
  const [flat, solid] = kind === "l1" ? ["diamond", "L1 ball"] : ["circle", "L2 ball"];
  const touch = "The dashed contour of the cost without the penalty touches it at the optimum.";
  if (!norm)
    return ["The penalty has brought every weight to zero.", `So its ${flat} has no size.`];
  if (!weights.length) return ["These axes are intercepts, which are not penalized."];
  if (weights.length === 1) {
    const free =
      moved.length > 1 && `The intercept is not penalized, so a ${flat} needs two weights.`;
    return [`The band is ${size}.`, `${touch} ${free || ""}`];
  }
  if (moved.length > 2) {
    const advice = `Choose two weights as the axes to see a ${flat}.`;
    return [`A slice of the ${solid} ${size}.`, `${touch} ${advice}`];
  }
  const zero = kind === "l1" && weights.find((j) => theta[j] === 0);
  const corner =
    typeof zero === "number" ? `That is a corner, so θ${subscript(zero)} is exactly 0.` : "";
  const others =
    penalized.filter(Boolean).length > 2 ? ", with the other weights at their optimum" : "";
  return [`The ${flat} is ${size}${others}.`, `${touch} ${corner}`];
}

/** @param {Lab} lab */
function mountShape(lab) {
  const feed = new Feed(lab, "penalty", { about: (run) => run.key });
  lab.ground.addDrawing({
    key: "penalty",
    group: "Theory",
    title: "The penalty’s shape",
    about: "Lasso’s diamond or ridge’s circle, and where it touches.",
    obstacle: (run) => obstacle(run) || (!run.optimum && "No optimum is known."),
    order: 20,
    feed,
    swatch: (pen) => pen.theme.ink,
    ask({ run }, { plane }) {
      // The outlines are closed along the window's edge, which must stay out of sight.
      const { x_range, y_range } = lab.ground.shownRanges();
      const [across, up] = [x_range, y_range].map((range) => padded([range[0], range[1]], 0.5));
      feed.ask(run, { plane, x_range: across, y_range: up });
    },
    draw(pen, { plane }) {
      const answer = feed.answer(pen.run);
      if (!answer) return undefined;
      const { ink } = pen.theme;
      const [ball, contour] = [answer.ball, answer.contour].map((corners) =>
        [...corners, ...corners.slice(0, 1)].map(([x, y]) => pen.toPixel(x, y)),
      );
      fillShape(pen, ball, faded(ink, 0.1));
      polyline(pen, ball, ink, 1.8);
      dashed(pen, contour, ink);
      return describeShape(answer, plane);
    },
  });
}

/**
 * @param {Answer<"optima">} optima
 * @param {Run} run
 * @returns {Note}
 */
function describePath({ kind, penalized, notes }, { optimum, experiment }) {
  const weights = optimum?.theta.filter((_, j) => penalized[j]) ?? [];
  const zeros = weights.filter((weight) => weight === 0).length;
  const now = `: ${zeros} of ${weights.length} at λ = ${exact(experiment.penalty?.strength ?? 0)}`;
  const meaning =
    kind === "l1"
      ? `L1 brings weights to exactly zero${optimum ? now : ""}.`
      : "L2 shrinks the weights towards zero, without bringing them there.";
  const shadow = penalized.length > 2 && "It is projected onto this plane.";
  return ["The optimum as λ grows.", [meaning, shadow, ...notes].filter(Boolean).join(" ")];
}

/** @param {Lab} lab */
function mountPath(lab) {
  const feed = new Feed(lab, "optima", { about: (run) => run.key });
  const color = (/** @type {Pen} */ { theme, run }) =>
    theme.paths[Math.max(run.paths.length, 2)] ?? theme.ink;
  lab.ground.addDrawing({
    key: "optima",
    group: "Theory",
    title: "Path of optima",
    about: "Where the optimum goes as the penalty’s λ grows.",
    obstacle(run) {
      const most = lab.state.catalog.limits.optima_parameters;
      const tooMany = run.problem.parameters.length > most;
      return obstacle(run) || (tooMany && `It takes up to ${most} parameters.`);
    },
    order: 21,
    feed,
    swatch: color,
    ask: ({ run }) => feed.ask(run, {}),
    draw(pen, { pixel }) {
      const optima = feed.answer(pen.run);
      if (!optima) return undefined;
      const points = optima.thetas.map(pixel);
      polyline(pen, points, faded(pen.theme.panel, 0.85), 4.5);
      polyline(pen, points, color(pen), 2.4);
      for (const k of points.length ? [0, points.length - 1] : []) {
        if (!inside(points[k], pen.box)) continue;
        dot(pen, points[k], 3.5, color(pen), pen.theme.panel);
        const text = k ? "large λ" : `λ = ${number(optima.strengths[0], 2)}`;
        label(pen, [points[k][0], points[k][1] + 1.2 * pen.theme.font], text, color(pen));
      }
      return describePath(optima, pen.run);
    },
  });
}

/** @param {Lab} lab */
export function mountPenalty(lab) {
  mountShape(lab);
  mountPath(lab);
}
