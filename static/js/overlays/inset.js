/** A magnified view of where the paths end. */

import { faded } from "../draw/canvas.js";
import { contourLines, depths, madeOnce } from "../draw/grids.js";
import { dot, fillShape, inside, polyline, star } from "../draw/ink.js";
import { inSight, project } from "../draw/plane.js";
import { PATHS_ORDER } from "../panels/panel.js";
import { lastUpTo, minimaOf } from "../state/run.js";
import { count } from "../util/format.js";
import { Feed } from "./feed.js";

const ZOOMS = [2, 3, 4, 5, 7, 10, 20, 50, 100, 200, 500, 1e3, 1e4, 1e5, 1e6];
const TRAIL = 250;

/** @param {Path} path */
const isSteady = ({ result }) => result?.status !== "diverged";

/**
 * @param {Box} box
 * @returns {Pair[]}
 */
const outline = ({ left, top, right, bottom }) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
  [left, top],
];

/**
 * The inset's own mapping.
 * @param {Mapping} panel
 * @param {{ frame: Box, centre: Pair, zoom: number }} layout
 */
function lensOf(panel, { frame, centre, zoom }) {
  const { toData, toPixel } = /** @type {Required<Mapping>} */ (panel);
  const [x, y] = [(frame.left + frame.right) / 2, (frame.top + frame.bottom) / 2];
  /** @type {(px: number, py: number) => Pair} From the inset to the place that it shows. */
  const source = (px, py) => [centre[0] + (px - x) / zoom, centre[1] + (py - y) / zoom];
  /** @type {Required<Mapping>} */
  const mapping = {
    box: frame,
    toData: (px, py) => toData(...source(px, py)),
    toPixel(a, b) {
      const [px, py] = toPixel(a, b);
      return [x + (px - centre[0]) * zoom, y + (py - centre[1]) * zoom];
    },
  };
  return { ...mapping, source, middle: [x, y] };
}

/**
 * @param {Lab} lab
 * @param {Pen} lens
 */
function drawPaths(lab, lens) {
  const { run, theme } = lens;
  const plane = /** @type {Landscape} */ (lab.state.landscape).plane;
  const pixel = (/** @type {number[]} */ theta) => lens.toPixel(...project(plane, theta));
  const size = (/** @type {number} */ i) => run.paths[i].budget.batch_rows;
  for (const i of [...run.paths.keys()].sort((a, b) => size(a) - size(b))) {
    const path = run.paths[i];
    const [last, jitters] = [lab.player.indexOf(path), !path.budget.reads_everything];
    const points = path.trace.theta
      .slice(jitters ? Math.max(last - TRAIL, 0) : 0, last + 1)
      .map(pixel);
    // A wandering path fades with age, so that its latest steps can be followed.
    for (let from = 0; from < points.length; from += 10) {
      const strength = jitters ? 0.2 + 0.8 * (1 - (points.length - from) / (TRAIL + 1)) ** 4 : 1;
      polyline(
        lens,
        points.slice(from, from + 11),
        faded(theme.paths[i], strength),
        jitters ? 1.3 : 2.4,
      );
    }
    if (points.length) dot(lens, points[points.length - 1], 4, theme.paths[i], theme.panel);
  }
  for (const minimum of minimaOf(run)) star(lens, pixel(minimum), 7);
}

/** @param {Lab} lab */
export function mountInset(lab) {
  const feed = new Feed(lab, "surface", { about: (run) => run.key });

  const ringsOf = madeOnce((grid) => {
    const depth = depths(grid);
    const deepest = Math.max(...depth.filter(Number.isFinite));
    return contourLines(
      grid,
      depth,
      [1, 2, 3, 4, 5, 6].map((n) => (n * deepest) / 7),
    );
  });

  /** @type {{ inputs: unknown[], frame: Box, centre: Pair, zoom: number } | undefined} */
  let layout;

  /**
   * Magnifies as far as keeps most of the paths' last halves in sight, in the emptiest corner.
   * @param {Sight} sight
   * @param {import("./ground.js").Place} place
   */
  function layOut({ run, box, toPixel, theme }, { path, pixel }) {
    const inputs = [run, run.done, toPixel, path, lab.state.landscape];
    if (layout && (lab.state.adjusting || inputs.every((input, i) => input === layout?.inputs[i])))
      return layout;
    const end = pixel(path.trace.theta[path.trace.theta.length - 1]);
    const gap = (/** @type {Pair} */ a, /** @type {Pair} */ b) =>
      Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]));
    const centre =
      minimaOf(run)
        .map(pixel)
        .sort((a, b) => gap(a, end) - gap(b, end))[0] ?? end;
    const steady = run.paths.filter(isSteady);
    const lines = steady.map(({ trace }) => trace.theta.map(pixel));
    const reaches = steady.map(({ trace: { step } }, i) => {
      // Half of the steps, since half of a long trace's points are at its very start.
      const late = lines[i].slice(lastUpTo(step, step[step.length - 1] / 2) + 1);
      const gaps = Float64Array.from(late, (point) => gap(point, centre));
      return 1.3 * (gaps.sort()[Math.floor(0.95 * gaps.length)] ?? 0);
    });
    const side = 0.5 * Math.min(box.right - box.left, box.bottom - box.top);
    const zoom = ZOOMS.findLast((times) => times * Math.max(0, ...reaches) < side / 2) ?? ZOOMS[0];

    const margin = 5 * theme.scale;
    const corners = [box.right - side - margin, box.left + margin].flatMap((left) =>
      [box.bottom - side - margin, box.top + margin].map((top) => ({
        left,
        top,
        right: left + side,
        bottom: top + side,
      })),
    );
    const hidden = (/** @type {Box} */ corner) =>
      gap([corner.left + side / 2, corner.top + side / 2], centre) / 1e3 +
      lines.flat().filter((point) => inside(point, corner)).length +
      1e4 * [centre, pixel(path.trace.theta[0])].filter((point) => inside(point, corner)).length;
    const [frame] = corners.sort((a, b) => hidden(a) - hidden(b));
    layout = { inputs, frame, centre, zoom };
    return layout;
  }

  lab.ground.addDrawing({
    key: "inset",
    group: "The surface",
    title: "Magnifier",
    about: "A closer look at what happens around the minimum.",
    notOnCurve: "Scroll or pinch to zoom in on the curve.",
    obstacle: (run) => !run.paths.some(isSteady) && "Every path diverges, so none ends nearby.",
    order: 80,
    swatch: (pen) => pen.theme.muted,
    feed,
    ask(sight, place) {
      const { box, toData } = lensOf(sight, layOut(sight, place));
      const [[left, top], [right, bottom]] = [
        toData(box.left, box.top),
        toData(box.right, box.bottom),
      ];
      if (!(left < right && bottom < top && inSight([left, top]))) return feed.withdraw();
      const { plane } = place;
      feed.ask(sight.run, { plane, size: 31, x_range: [left, right], y_range: [bottom, top] });
    },
    draw(pen, place) {
      const { ctx, run, theme } = pen;
      const { frame, centre, zoom } = layOut(pen, place);
      const { middle, source, ...mapping } = lensOf(pen, { frame, centre, zoom });
      const [x, y] = middle;
      const lens = { ...pen, ...mapping, taken: [] };

      const edge = outline(frame);
      const shown = edge.map((corner) => source(...corner));
      const diagonal = (x - centre[0]) * (y - centre[1]) > 0 ? [1, 3] : [0, 2];
      for (const k of diagonal) polyline(pen, [shown[k], edge[k]], faded(theme.muted, 0.5), 0.8);
      polyline(pen, shown, theme.muted, 1);
      fillShape(pen, edge, theme.panel);
      fillShape(pen, edge, faded(theme.low, 0.3));

      ctx.save();
      ctx.clip();
      const grid = feed.answer(run);
      for (const ring of grid ? ringsOf(grid) : []) {
        polyline(
          lens,
          ring.map((point) => lens.toPixel(...point)),
          theme.low,
          1,
        );
      }
      const others = lab.ground.drawings.filter(
        ({ key, magnified }) => magnified && lab.overlays.isOn(key),
      );
      const within = lab.ground.placeFor(lens) ?? place;
      for (const { order, draw } of others) if (order < PATHS_ORDER) draw(lens, within);
      drawPaths(lab, lens);
      for (const { order, draw } of others) if (order >= PATHS_ORDER) draw(lens, within);
      ctx.restore();
      polyline(pen, edge, theme.muted, 1);
      const spot = minimaOf(run).length ? "the minimum" : "the end of the path";
      return [`Magnified ${count(zoom)} times`, `around ${spot}.`];
    },
  });

  // It is drawn last, and would cover any label that did not know of it.
  lab.panels.contours.addLayer((pen) => {
    const place = lab.overlays.isOn("inset") && lab.ground.placeFor(pen);
    if (!place) return;
    const { left, top, right, bottom } = layOut(pen, place).frame;
    const [across, down] = [(right - left) / 2, (bottom - top) / 2];
    pen.taken.push({ centre: [left + across, top + down], half: [across, down] });
  }, 0);

  // A press on the inset is not meant for the surface that lies under it.
  lab.panels.contours.addPointer({
    down: ({ px, py, event }) =>
      event.pointerType === "mouse" &&
      lab.overlays.isOn("inset") &&
      Boolean(layout && inside([px, py], layout.frame)),
  });
}
