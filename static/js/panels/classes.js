/** The three ways to draw a model that has an output for each class, by its number of features. */

import { channels, faded } from "../draw/canvas.js";
import { likeliest } from "../draw/forward-pass.js";
import { label, polyline } from "../draw/ink.js";
import { isoline } from "../draw/isoline.js";
import { colorOfClass, glyphOf } from "../draw/marks.js";
import { h } from "../ui/dom.js";
import { percent, plotText, shortened, spaced } from "../util/format.js";
import {
  CURVE_POINTS,
  drawLine,
  FIT_WIDTH,
  featureAxis,
  lineTrace,
  planeOf,
  REGION_SIDE,
  shadePlane,
} from "./fits.js";

/** @typedef {import("./fits.js").Fit} Fit Its values are each class's probabilities in turn. */

const NO_TRACE = () => ({ x: [], y: [] });

/**
 * @param {Lab} lab
 * @param {Problem} problem
 * @param {Sample} sample
 * @param {Fit} [held] A fit whose axes should stay as they are.
 * @returns {Fit}
 */
export function chooseClassesFit(lab, problem, sample, held) {
  const classes = problem.classes ?? [];
  const key = classes.map((name, c) => `${glyphOf(c)} ${name}`).join("  ");
  if (problem.features.length === 1) return { ...curves(problem, sample, classes), hint: key };
  if (problem.features.length > 2) return confusion(problem, sample, classes);
  const plane = planeOf(problem, sample, held?.kind === "regions" ? held : undefined);
  return { ...regions(lab, plane, sample, classes), hint: key };
}

/**
 * One feature: a curve for each class, under a row of its examples.
 * @param {Problem} problem
 * @param {Sample} sample
 * @param {string[]} classes
 * @returns {Omit<Fit, "hint">}
 */
function curves({ features }, sample, classes) {
  const x = featureAxis(features[0], sample.x.flat());
  const along = spaced(x.range, CURVE_POINTS);
  const gap = Math.min(0.08, 0.6 / classes.length);
  const rowOf = (/** @type {number} */ c) => 1.1 + gap * (classes.length - 1 - c);
  return {
    kind: "curves",
    title: "Data and probabilities",
    x,
    y: { title: "probability", range: [-0.05, rowOf(-1)], extra: { tickvals: [0, 0.5, 1] } },
    examples: sample.x.map(([value], k) => [value, rowOf(sample.y[k])]),
    inputs: along.map((value) => [value]),
    rowOf,
    shade(pen, values) {
      if (!values) return;
      for (const [c, name] of classes.entries()) {
        const own = values.slice(c * along.length, (c + 1) * along.length);
        const color = colorOfClass(pen.theme, c);
        const pixels = own.map((p, k) => pen.toPixel(along[k], p));
        polyline(pen, pixels, color, FIT_WIDTH);
        const [px, py] = pixels[own.indexOf(Math.max(...own))] ?? [];
        if (py) label(pen, [px, py + pen.theme.font], shortened(name, 12), color);
      }
    },
    draw() {},
    trace: NO_TRACE,
  };
}

/**
 * Two features: the ground has the colour of its likeliest class, and each θ draws the borders.
 * @param {Lab} lab
 * @param {ReturnType<typeof planeOf>} plane
 * @param {Sample} sample
 * @param {string[]} classes
 * @returns {Omit<Fit, "hint">}
 */
function regions(lab, plane, sample, classes) {
  const tile = h("canvas", { width: REGION_SIDE, height: REGION_SIDE });
  const n = plane.inputs.length;
  const names = namePlaces(plane, sample, classes.length);
  return {
    kind: "regions",
    title: "Data and regions",
    ...plane,
    examples: sample.x.map(([a, b]) => [a, b]),
    shade(pen, values) {
      if (!values) return;
      const tints = classes.map((_, c) => channels(colorOfClass(pen.theme, c)));
      shadePlane(pen, tile, (k) => {
        const best = likeliest(values, n, k);
        const lead = values[best * n + k] - values[likeliest(values, n, k, best) * n + k];
        return [tints[best], 65 * lead];
      });
    },
    write(pen) {
      for (const [c, place] of names.entries()) {
        const color = colorOfClass(pen.theme, c);
        if (place) label(pen, pen.toPixel(...place), shortened(classes[c], 12), color);
      }
    },
    draw: (pen, values, color) => drawLine(pen, borders(plane.inputs, values), color),
    trace: (values, color) => lineTrace(lab, borders(plane.inputs, values), color),
  };
}

/**
 * For each class, the nearest place to the middle of its examples that is free of any, if one is.
 * @param {ReturnType<typeof planeOf>} plane
 * @param {Sample} sample
 * @param {number} count
 * @returns {(Pair | undefined)[]}
 */
function namePlaces({ x, y, inputs }, sample, count) {
  // In these units a name reaches about 1 from its centre, either way.
  const [across, up] = [(x.range[1] - x.range[0]) / 5.5, (y.range[1] - y.range[0]) / 14];
  /** @type {(a: number[], b: number[]) => number} */
  const gap = (a, b) => Math.max(Math.abs(a[0] - b[0]) / across, Math.abs(a[1] - b[1]) / up);
  const isInside = (/** @type {Pair} */ [a, b]) =>
    x.range.every((end) => Math.abs(a - end) > 0.9 * across) &&
    y.range.every((end) => Math.abs(b - end) > up);
  let free = inputs.filter((at) => isInside(at) && sample.x.every((row) => gap(at, row) > 1));
  return Array.from({ length: count }, (_, c) => {
    const own = sample.x.filter((_, k) => sample.y[k] === c);
    const middle = [0, 1].map((j) => own.reduce((sum, row) => sum + row[j], 0) / own.length);
    const [nearest] = free.sort((a, b) => gap(a, middle) - gap(b, middle));
    if (!nearest || !own.some((row) => gap(nearest, row) < 1.5)) return undefined;
    free = free.filter((at) => gap(at, nearest) > 2);
    return nearest;
  });
}

/**
 * Where one class stops being the likeliest.
 * @param {Pair[]} inputs
 * @param {number[]} values
 */
function borders(inputs, values) {
  const n = inputs.length;
  const best = inputs.map((_, k) => likeliest(values, n, k));
  // Each border has two sides, so the last class has none that is not drawn already.
  return [...new Set(best)].slice(0, -1).flatMap((c) => {
    const leads = best.map((top, k) => {
      const rival = top === c ? likeliest(values, n, k, c) : top;
      return Math.log((values[c * n + k] + 1e-300) / (values[rival * n + k] + 1e-300));
    });
    return isoline(inputs, leads, REGION_SIDE);
  });
}

/**
 * More features: how many rows of each class are taken for each.
 * @param {Problem} problem
 * @param {Sample} sample
 * @param {string[]} classes
 * @returns {Fit}
 */
function confusion({ y_name }, sample, classes) {
  const [size, n] = [classes.length, sample.y.length];
  // Only short names fit up the side. Longer ones have their marks stand for them there.
  const isShort = classes.every((name) => name.length <= 3);
  const sides = classes.map((name, c) => (isShort ? name : glyphOf(c)));
  const names = classes.map((name, c) =>
    isShort ? name : `${sides[c]} ${shortened(name, Math.max(Math.floor(30 / size), 2))}`,
  );
  const ticks = (/** @type {string[]} */ words) => ({
    tickvals: [...classes.keys()],
    ticktext: words.map(plotText),
    showgrid: false,
  });
  const totals = classes.map((_, c) => sample.y.filter((y) => y === c).length);
  return {
    kind: "agreement",
    title: "Predicted against actual",
    hint: "",
    x: { title: y_name, range: [-0.5, size - 0.5], extra: ticks(names) },
    y: { title: "predicted", range: [-0.5, size + size / 12], extra: ticks(sides) },
    examples: [],
    inputs: sample.x,
    shade(pen, values, color = pen.theme.ink) {
      if (!values) return;
      const { ctx, theme, toPixel } = pen;
      const counts = classes.map(() => classes.map(() => 0));
      for (const [k, y] of sample.y.entries()) counts[y][likeliest(values, n, k)]++;
      const [[left, top], [right, bottom]] = [toPixel(0, 1), toPixel(1, 0)];
      const [width, height] = [right - left, bottom - top];
      const font = Math.min(theme.font, 0.8 * height, width / 2);
      Object.assign(ctx, { textAlign: "center", textBaseline: "middle" });
      ctx.font = `${font}px ${theme.family}`;
      for (const [actual, column] of counts.entries()) {
        for (const [predicted, count] of column.entries()) {
          if (!count) continue;
          const [[x, y], share] = [toPixel(actual, predicted), count / totals[actual]];
          ctx.fillStyle = faded(color, share > 0.5 ? 0.7 + 0.3 * share : 0.08 + 0.7 * share);
          ctx.fillRect(x - width / 2 + 0.5, y - height / 2 + 0.5, width - 1, height - 1);
          ctx.fillStyle = share > 0.5 ? theme.panel : theme.ink;
          if (font > 6) ctx.fillText(String(count), x, y);
        }
      }
      const correct = counts.reduce((sum, column, c) => sum + column[c], 0);
      const words = `${percent(correct / n, 1)} of these right`;
      label(pen, [(pen.box.left + pen.box.right) / 2, pen.box.top], words, color);
    },
    draw() {},
    trace: NO_TRACE,
  };
}
