/** What a unit responds to, as a small picture: a map, a curve, bars, or its weights as an image. */

import { extent } from "../../draw/axes.js";
import { channels } from "../../draw/canvas.js";
import { polyline } from "../../draw/ink.js";
import { colorOfClass } from "../../draw/marks.js";
import { h } from "../../ui/dom.js";
import { spaced } from "../../util/format.js";
import { featureAxis, planeOf } from "../fits.js";

const STRONGEST = 0.85; // Of a colour, so that the links stand out from the squares.
const [CURVE_POINTS, MOST_EXAMPLES, BINS] = [40, 200, 8];

/**
 * @typedef {object} Probe The inputs that every unit is shown.
 * @property {"map" | "curve" | "bars"} kind
 * @property {number[][]} x
 * @property {Pair[]} ranges Of a map's or a curve's features.
 * @property {number[]} groups For bars, each input's class, or its place in the order of y.
 *
 * @typedef {object} Look How one unit's values are coloured.
 * @property {number} reach The value that has the full colour.
 * @property {string} [color] Of positive values, if not the usual one.
 */

/**
 * @param {Problem} problem
 * @param {Sample} sample
 * @returns {Probe}
 */
export function chooseProbe(problem, sample) {
  if (problem.features.length === 1) {
    const { range } = featureAxis(problem.features[0], sample.x.flat());
    const x = spaced(range, CURVE_POINTS).map((value) => [value]);
    return { kind: "curve", x, ranges: [range], groups: [] };
  }
  if (problem.features.length === 2) {
    // Many units are each drawn small, and so need fewer points.
    const side = problem.parameters.length > 300 ? 20 : 32;
    const { x, y, inputs } = planeOf(problem, sample, undefined, side);
    return { kind: "map", x: inputs, ranges: [x.range, y.range], groups: [] };
  }
  const every = Math.ceil(sample.y.length / MOST_EXAMPLES);
  const rows = [...sample.y.keys()].filter((k) => k % every === 0);
  rows.sort((a, b) => sample.y[a] - sample.y[b]);
  const bins = Math.min(BINS, rows.length);
  const groups = rows.map((k, n) =>
    problem.classes ? sample.y[k] : Math.floor((bins * n) / rows.length),
  );
  return { kind: "bars", x: rows.map((k) => sample.x[k]), ranges: [], groups };
}

/**
 * The side of the image that a model's inputs make, or 0. Its pixels are the columns pixel_0_0,
 * pixel_0_1 and so on or, as a Python user's array has them, 64 or 784 features without names.
 * @param {Problem} problem
 */
export function imageSide({ x_names, layers }) {
  const side = Math.sqrt(x_names.length);
  const named = x_names.every((name, j) => name === `pixel_${Math.floor(j / side)}_${j % side}`);
  const numbered = (side === 8 || side === 28) && x_names.every((name, j) => name === `x${j + 1}`);
  return side > 2 && layers[0] === x_names.length && (named || numbered) ? side : 0;
}

/** Square pictures of values, kept in one canvas, so that a frame uploads only that. */
export class Atlas {
  canvas = h("canvas");

  /**
   * @param {number} side
   * @param {number} count
   */
  constructor(side, count) {
    this.side = side;
    this.image = new ImageData(side, side * Math.max(count, 1));
    Object.assign(this.canvas, { width: side, height: this.image.height });
  }

  /**
   * @param {number} slot
   * @param {(k: number) => number} valueAt Row by row, from the top.
   * @param {Look} look
   * @param {Theme} theme
   */
  paint(slot, valueAt, { reach, color }, theme) {
    const [ground, below, above] = [theme.panel, theme.classes[0], color ?? theme.classes[1]].map(
      channels,
    );
    const [cells, { data }] = [this.side ** 2, this.image];
    for (let k = 0, at = 4 * slot * cells; k < cells; k++, at += 4) {
      const value = valueAt(k) / reach;
      const [tint, part] = [
        value < 0 ? below : above,
        STRONGEST * Math.min(Math.abs(value), 1) || 0,
      ];
      for (let c = 0; c < 3; c++) data[at + c] = ground[c] + (tint[c] - ground[c]) * part;
      data[at + 3] = 255;
    }
  }

  finish() {
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {number} slot
   * @param {Box} box
   * @param {boolean} smooth
   */
  draw(ctx, slot, { left, top, right, bottom }, smooth) {
    // A smoothed picture runs from centre to centre of its pixels, clear of its neighbours.
    const [inset, side] = smooth ? [0.5, this.side - 1] : [0, this.side];
    ctx.imageSmoothingEnabled = smooth;
    const [width, height] = [right - left, bottom - top];
    ctx.drawImage(
      this.canvas,
      inset,
      slot * this.side + inset,
      side,
      side,
      left,
      top,
      width,
      height,
    );
  }
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {ArrayLike<number>} values
 * @param {Look} look
 */
export function drawCurve(pen, { left, top, right, bottom }, values, { reach, color }) {
  const [middle, half] = [(top + bottom) / 2, 0.42 * (bottom - top)];
  const level = [left, right].map((x) => /** @type {Pair} */ ([x, middle]));
  polyline(pen, level, pen.theme.grid, 1);
  const points = Array.from(values, (value, k) => {
    const x = left + ((right - left) * k) / (values.length - 1);
    return /** @type {Pair} */ ([x, middle - (half * value) / reach]);
  });
  polyline(pen, points, color ?? pen.theme.ink, 1.5);
}

/**
 * A bar for the mean response to each group.
 * @param {Pen} pen
 * @param {Box} box
 * @param {ArrayLike<number>} values
 * @param {Look} look
 * @param {number[]} groups
 */
export function drawBars({ ctx, theme, run }, box, values, { reach }, groups) {
  const count = extent(groups)[1] + 1;
  const [sums, sizes] = [new Float64Array(count), new Float64Array(count)];
  for (const [k, group] of groups.entries()) {
    sums[group] += values[k];
    sizes[group]++;
  }
  const [width, middle] = [(box.right - box.left) / (count + 1), (box.top + box.bottom) / 2];
  for (const [group, sum] of sums.entries()) {
    const height = (0.45 * (box.bottom - box.top) * sum) / sizes[group] / reach || 0;
    ctx.fillStyle = run.problem.classes ? colorOfClass(theme, group) : theme.dot;
    const top = Math.min(middle, middle - height);
    ctx.fillRect(box.left + (group + 0.55) * width, top, 0.9 * width, Math.abs(height) + 0.5);
  }
}
