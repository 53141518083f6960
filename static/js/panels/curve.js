/**
 * J as a curve, for a model of one parameter. Its mapping takes a place in the plane and a height,
 * as the surface's does. The plane is then a line, and a place with no height lies on the curve.
 */

import { flatFigure } from "../draw/axes.js";
import { faded, mixed } from "../draw/canvas.js";
import { holes, hops, stretches, valueAt } from "../draw/curve.js";
import { fillShape, label, polyline } from "../draw/ink.js";
import { pointsOf, scattered } from "../draw/labels.js";
import { minimaOf, ranAway } from "../state/run.js";
import { clamp, number, spaced, within } from "../util/format.js";
import { rememberLast } from "../util/pacing.js";
import { staleWhileZooming } from "./grid.js";
import { limited } from "./limits.js";
import { axisTitle, parameterSymbol, thetaText } from "./names.js";

const SAMPLES = 601;

/** @param {(number | null)[]} values What has no value arrives as null. */
export const withHoles = (values) => values.map((value) => value ?? Number.NaN);

/**
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 */
export function curveFace(lab, panel) {
  const { theme } = lab;

  /**
   * @type {import("../draw/curve.js").Sampled & { landscape: Landscape, scale: Pair,
   *   flat: Required<Mapping>, stretches: Pair[][], occupied: Pair[] }} In pixels.
   */
  let shown;

  const remembered = rememberLast();
  const fetchCurve = staleWhileZooming(lab, async (_, run, { x }, size) => {
    const fetchAnew = async () => {
      const theta = spaced(x, size);
      const answer = await lab.backend.call("curve", { experiment: run.experiment, theta });
      return { ...answer, theta, cost: withHoles(answer.cost), slope: withHoles(answer.slope) };
    };
    return /** @type {ReturnType<typeof fetchAnew>} */ (remembered([run.key, x], fetchAnew));
  });

  /**
   * @param {Run} run
   * @param {Landscape} whole
   * @returns {Promise<import("./map.js").Headed>}
   */
  async function figure(run, whole) {
    const landscape = limited(lab, whole);
    const curve = await fetchCurve(panel, run, landscape, SAMPLES);
    const { x, y } = landscape;
    const extra = { showgrid: false, ticks: "outside", ticklen: 3, tickcolor: theme.dot };
    const title = `J(${parameterSymbol(run.problem, 0)})`;
    const made = flatFigure(
      panel,
      { range: x, title: axisTitle(run, landscape, 0), extra },
      { range: y, title, extra: { ...extra, showgrid: true } },
    );
    const flat = /** @type {Required<Mapping>} */ (made.mapping());
    const { box } = flat;
    return {
      ...made,
      stamp: [landscape, made.stamp, curve.theta[0], curve.theta[1]],
      title: "Cost function",
      notes: [curve.estimate && "estimated from a sample"],
      mapping: () => ({
        box,
        toPixel: (theta, _, cost = valueAt(curve.theta, curve.cost, theta)) =>
          flat.toPixel(theta, cost),
        toData: (px, py) => [flat.toData(px, py)[0], 0],
      }),
      onShown() {
        // A pole's far end would be too much for a canvas.
        const near = (/** @type {number} */ j) =>
          clamp(j, 9 * y[0] - 8 * y[1], 9 * y[1] - 8 * y[0]);
        const pixels = stretches(curve, y[1] - y[0]).map((stretch) =>
          stretch.map(([theta, cost]) => flat.toPixel(theta, near(cost))),
        );
        const all = pixels.flat();
        shown = {
          ...curve,
          landscape,
          flat,
          scale: [(box.right - box.left) / (x[1] - x[0]), (box.bottom - box.top) / (y[1] - y[0])],
          stretches: pixels,
          occupied: scattered(all, box, theme.font).map((k) => all[k]),
        };
      },
    };
  }

  /** @param {Run} run */
  function summary(run) {
    const { x } = shown.landscape;
    const [place, symbol] = [
      (/** @type {number[]} */ theta) => thetaText(run.problem, theta),
      parameterSymbol(run.problem, 0),
    ];
    const span = (/** @type {Pair} */ ends) => ends.map((end) => within(end, x, 2)).join(" to ");
    const ways = run.paths.flatMap((path) => {
      const { theta, cost } = path.trace;
      if (!theta.length) return [];
      const from = `${path.label} starts at ${place(theta[0])}, where J = ${number(cost[0])}`;
      if (ranAway(path)) return `${from}, and runs away.`;
      return `${from}, and ends at ${place(theta[theta.length - 1])}, where J = ${number(cost.at(-1))}.`;
    });
    return [
      `The curve of J over ${symbol} from ${span(x)}.`,
      ...ways,
      ...minimaOf(run).map((theta) => `A minimum is at ${place(theta)}.`),
      ...holes(shown)
        .slice(0, 3)
        .map((hole) => `J has no value from ${span(hole)}.`),
    ].join(" ");
  }

  /** @param {Path} path */
  function course({ trace: { theta, cost, step } }) {
    const stops = theta.map(([at], k) => /** @type {Pair} */ ([at, cost[k] ?? Number.NaN]));
    const { points, ...rest } = hops(stops, step, shown.scale, theme.scale);
    return { points: points.map(([at, height]) => [at, 0, height]), ...rest };
  }

  /** @param {Pen} pen */
  function drawGround(pen) {
    const { ctx, box } = pen;
    for (const hole of holes(shown)) {
      const [left, right] = hole.map((end) => shown.flat.toPixel(end, 0)[0]);
      ctx.fillStyle = faded(theme.dot, 0.13);
      ctx.fillRect(left, box.top, right - left, box.bottom - box.top);
      if (right - left > 5.5 * theme.font)
        label(pen, [(left + right) / 2, box.top + 1.5 * theme.font], "no value", theme.muted);
    }
    for (const pixels of shown.stretches) {
      const [[left], [right]] = [pixels[0], pixels[pixels.length - 1]];
      fillShape(pen, [[left, box.bottom], ...pixels, [right, box.bottom]], faded(theme.low, 0.3));
      polyline(pen, pixels, mixed(theme.ink, theme.low, 0.3), 2.4);
    }
  }

  /** @param {number} theta From the samples on screen, so only as exact as a picture needs. */
  const slopeAt = (theta) => valueAt(shown.theta, shown.slope, theta);

  /** @param {number} x A pixel. */
  const thetaAt = (x) => shown.flat.toData(x, 0)[0];

  /**
   * The way that the curve runs at a slope, as one pixel's length of it.
   * @param {number} slope
   * @returns {Pair}
   */
  function heading(slope) {
    const angle = Math.atan2(-slope * shown.scale[1], shown.scale[0]);
    return [Math.cos(angle), Math.sin(angle)];
  }

  /**
   * A place for words, straight out from the underside of the curve.
   * @param {Pair} pixel On the curve.
   * @param {Pair} gap How far out, where that is sideways and where it is down.
   * @returns {Pair}
   */
  function under([x, y], gap) {
    const [dx, dy] = heading(slopeAt(thetaAt(x)) || 0);
    return [x - dy * gap[0], y + dx * gap[1]];
  }

  /** @type {typeof under} On the outside of its bend: under a bowl, and over a peak. */
  function outside(pixel, gap) {
    const [left, right] = [-1, 1].map((side) => slopeAt(thetaAt(pixel[0] + side * theme.font)));
    return under(pixel, right < left ? [-gap[0], -gap[1]] : gap);
  }

  /** @param {Pen} pen The curve, and the room under each path's end, where its slope is written. */
  function occupied({ run, toPixel }) {
    const ends = run.paths.flatMap(({ trace }) => trace.theta.slice(-1));
    const half = /** @type {Pair} */ ([3 * theme.font, theme.font / 2]);
    const slopes = ends.flatMap(([theta]) => {
      const centre = under(toPixel(theta, 0), [5 * theme.font, 1.7 * theme.font]);
      return Number.isFinite(centre[1]) ? pointsOf({ centre, half }, theme.font) : [];
    });
    return [...shown.occupied, ...slopes];
  }

  const range = () => shown.landscape.x;

  return { figure, summary, course, drawGround, occupied, slopeAt, heading, under, outside, range };
}
