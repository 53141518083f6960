/** The three ways to draw a model against its data, by how many features there are. */

import { extent, padded } from "../draw/axes.js";
import { channels, faded } from "../draw/canvas.js";
import { polyline } from "../draw/ink.js";
import { isoline } from "../draw/isoline.js";
import { h } from "../ui/dom.js";
import { plotText, spaced } from "../util/format.js";

export const CURVE_POINTS = 160;
export const REGION_SIDE = 44;
export const FIT_WIDTH = 2.2;

/**
 * @typedef {import("../draw/axes.js").Axis} Axis
 * @typedef {Problem & { isHinge: boolean }} Fitted With the hinge, values are scores, not chances.
 * @typedef {object} Fit
 * @property {"curve" | "curves" | "regions" | "agreement"} kind
 * @property {string} title
 * @property {string} hint
 * @property {Axis} x
 * @property {Axis} y
 * @property {Pair[]} examples Where the sample's rows go.
 * @property {number[][]} inputs Where the model has to be evaluated.
 * @property {(pen: Pen, values: number[], color: string) => void} draw
 * @property {(values: number[], color: string) => NumberTrace} trace The same, for Plotly.
 * @property {(pen: Pen, values: number[] | undefined, color: string) => void} [shade] Under the examples.
 * @property {(pen: Pen) => void} [write] Names, over the fits.
 * @property {(c: number) => number} [rowOf] For curves, the height of a class's examples.
 */

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {Sample} sample
 * @param {Fit} [held] A fit whose axes should stay as they are.
 * @returns {Fit}
 */
export function chooseFit(lab, { problem: stated, experiment }, sample, held) {
  const problem = { ...stated, isHinge: experiment.cost === "hinge" };
  const features = problem.x_names.length;
  if (features === 1) return curve(lab, problem, sample, held?.kind === "curve" ? held : undefined);
  if (features > 2 || !problem.classes) return agreement(lab, problem, sample);
  return regions(lab, problem, sample, held?.kind === "regions" ? held : undefined);
}

/**
 * @param {string} title
 * @param {number[]} values
 * @returns {Axis}
 */
const axisOver = (title, values, margin = 0.06) => ({
  title,
  range: padded(extent(values), margin),
});

/**
 * @param {Feature} feature
 * @param {number[]} values
 * @returns {Axis}
 */
export function featureAxis({ name, column, label, baseline, origin }, values) {
  if (origin) {
    const wholeDays = !origin.includes("T") && values.every(Number.isInteger);
    return { ...axisOver(name, values), origin, wholeDays };
  }
  if (label === null) return axisOver(name, values);
  return { title: column, range: [-0.3, 1.3], labels: [String(baseline), label] };
}

/**
 * @param {Fitted} problem
 * @param {Sample} sample
 * @returns {Axis}
 */
function outcomeAxis({ classes, y_name, isHinge }, sample) {
  if (!classes) return axisOver(y_name, sample.y, 0.12);
  if (isHinge) {
    const extra = { tickvals: [0, 0.5, 1], ticktext: ["−1", "0", "1"] };
    return { title: `score for ${classes[1]}`, range: [-0.5, 1.5], extra };
  }
  const title = `P(${classes[1] === "1" ? `${y_name} = 1` : classes[1]})`;
  return { title, range: [-0.1, 1.1], extra: { tickvals: [0, 0.5, 1] } };
}

/**
 * @param {Pen} pen
 * @param {Pair[]} points In the plot's units.
 * @param {string} color
 */
export function drawLine(pen, points, color, width = FIT_WIDTH) {
  const pixels = points.map((point) => pen.toPixel(...point));
  polyline(pen, pixels, color, width);
}

/** @type {(lab: Lab, points: Pair[], color: string) => NumberTrace} The same line, for Plotly. */
export const lineTrace = (lab, points, color) => ({
  x: points.map(([x]) => x),
  y: points.map(([, y]) => y),
  mode: "lines",
  line: { color, width: FIT_WIDTH * lab.theme.scale },
});

/**
 * One feature: each θ is a curve through the data.
 * @param {Lab} lab
 * @param {Fitted} problem
 * @param {Sample} sample
 * @param {Fit} [held]
 * @returns {Fit}
 */
function curve(lab, problem, sample, held) {
  const x = held?.x ?? featureAxis(problem.features[0], sample.x.flat());
  const along = spaced(x.range, CURVE_POINTS);
  return {
    kind: "curve",
    title: problem.classes && !problem.isHinge ? "Data and probability" : "Data and fit",
    hint: "",
    x,
    y: held?.y ?? outcomeAxis(problem, sample),
    examples: sample.x.map(([value], k) => [value, sample.y[k]]),
    inputs: along.map((value) => [value]),
    draw(pen, values, color) {
      const pixels = values.map((value, k) => pen.toPixel(along[k], value ?? Number.NaN));
      polyline(pen, pixels, color, FIT_WIDTH);
    },
    trace: (values, color) =>
      lineTrace(
        lab,
        along.map((x, k) => [x, values[k]]),
        color,
      ),
  };
}

/**
 * Two features and two classes: each θ is a boundary, and one is shaded by its probability.
 * @param {Lab} lab
 * @param {Fitted} problem
 * @param {Sample} sample
 * @param {Fit} [held]
 * @returns {Fit}
 */
function regions(lab, problem, sample, held) {
  const { classes, isHinge } = problem;
  const plane = planeOf(problem, sample, held);
  const tile = h("canvas", { width: REGION_SIDE, height: REGION_SIDE });

  /** @param {number[]} values Log-odds are closer to straight within a cell than probabilities are. */
  function boundary(values) {
    const odds = values.map((p) => (isHinge ? p - 0.5 : Math.log((p + 1e-12) / (1 - p + 1e-12))));
    return isoline(plane.inputs, odds, REGION_SIDE);
  }

  return {
    kind: "regions",
    title: "Data and boundary",
    hint: `● ${classes?.[0]}  ■ ${classes?.[1]}${isHinge ? " · thin lines are the margins" : ""}`,
    ...plane,
    examples: sample.x.map(([a, b]) => [a, b]),
    shade(pen, values, color) {
      if (!values) return;
      const tints = lab.theme.classes.map(channels);
      shadePlane(pen, tile, (k) => [
        tints[Number(values[k] > 0.5)],
        130 * Math.min(Math.abs(values[k] - 0.5), 0.5),
      ]);
      for (const margin of isHinge ? [0, 1] : [])
        drawLine(pen, isoline(plane.inputs, values, REGION_SIDE, margin), color, 0.8);
    },
    draw: (pen, values, color) => drawLine(pen, boundary(values), color),
    trace: (values, color) => lineTrace(lab, boundary(values), color),
  };
}

/**
 * The axes of two features, and a grid of points over them, row by row from the bottom.
 * @param {Problem} problem
 * @param {Sample} sample
 * @param {Fit} [held]
 */
export function planeOf({ features }, sample, held, side = REGION_SIDE) {
  const axes = features.map((feature, j) =>
    featureAxis(
      feature,
      sample.x.map((row) => row[j]),
    ),
  );
  const [x, y] = held ? [held.x, held.y] : axes;
  const [across, up] = [x, y].map((axis) => spaced(axis.range, side));
  return { x, y, inputs: up.flatMap((b) => across.map((a) => /** @type {Pair} */ ([a, b]))) };
}

/**
 * Stretches one pixel for each point of that grid over the plot, and lets the canvas smooth them.
 * @param {Pen} pen
 * @param {HTMLCanvasElement} tile
 * @param {(k: number) => [number[], number]} paint A point's red, green and blue, and its opacity.
 */
export function shadePlane({ ctx, box }, tile, paint) {
  const image = new ImageData(REGION_SIDE, REGION_SIDE);
  for (let k = 0; k < REGION_SIDE ** 2; k++) {
    const row = REGION_SIDE - 1 - Math.floor(k / REGION_SIDE);
    const [at, [tint, opacity]] = [4 * (row * REGION_SIDE + (k % REGION_SIDE)), paint(k)];
    image.data.set(tint, at);
    image.data[at + 3] = opacity;
  }
  tile.getContext("2d")?.putImageData(image, 0, 0);
  const [side, width, height] = [REGION_SIDE - 1, box.right - box.left, box.bottom - box.top];
  ctx.drawImage(tile, 0.5, 0.5, side, side, box.left, box.top, width, height);
}

/**
 * More features than can be drawn: each row's prediction against its true value.
 * @param {Lab} lab
 * @param {Fitted} problem
 * @param {Sample} sample
 * @returns {Fit}
 */
function agreement(lab, problem, sample) {
  const { classes, y_name } = problem;
  const y = outcomeAxis(problem, sample);
  const named = { tickvals: [0, 1], ticktext: classes?.map(plotText) };
  // Two classes would make two stacks, so each is spread out by row.
  const actual = sample.y.map(
    (value, k) => value + (classes ? 0.6 * (k / sample.y.length - 0.5) : 0),
  );
  return {
    kind: "agreement",
    title: "Predicted against actual",
    hint: classes ? "" : "a perfect fit lies on the line",
    x: classes ? { title: y_name, range: [-0.45, 1.45], extra: named } : { ...y, title: y_name },
    y: classes ? y : { ...y, title: "predicted" },
    examples: [],
    inputs: sample.x,
    shade(pen) {
      const diagonal = y.range.map((value) => pen.toPixel(value, value));
      if (!classes) polyline(pen, diagonal, lab.theme.dot, 1);
    },
    draw({ ctx, toPixel }, values, color) {
      const side = 3.4 * lab.theme.scale;
      ctx.fillStyle = faded(color, 0.65);
      for (const [k, value] of values.entries()) {
        const [px, py] = toPixel(actual[k], value);
        ctx.fillRect(px - side / 2, py - side / 2, side, side);
      }
    },
    trace: (values, color) => ({
      x: actual,
      y: values,
      mode: "markers",
      marker: { color, size: 4 },
    }),
  };
}
