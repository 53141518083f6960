/** The direction of steepest descent, all over the contours. */

import { faded } from "../draw/canvas.js";
import { arrow, inside } from "../draw/ink.js";
import { Feed } from "./feed.js";

/** Arrows along the shorter side. */
const ARROWS = 11;

/** @param {Box} box The pixels from one arrow to the next. */
const roomIn = (box) => Math.min(box.right - box.left, box.bottom - box.top) / ARROWS;

/** @param {Lab} lab */
export function mountField(lab) {
  const feed = new Feed(lab, "field", { about: (run) => run.key });

  lab.ground.addDrawing({
    key: "field",
    group: "The surface",
    title: "Gradient field",
    about: "Which way is steepest downhill, everywhere.",
    notOnCurve: "On a curve, the tangent shows the way down.",
    order: 25,
    feed,
    swatch: (pen) => pen.theme.muted,
    ask({ run, box }, { plane }) {
      const [width, height, room] = [box.right - box.left, box.bottom - box.top, roomIn(box)];
      // The server's grids are square, so this one overhangs the panel.
      const size = Math.min(Math.ceil(Math.max(width, height) / room), 60);
      const [left, top] = [box.left + room / 2, box.top + room / 2];
      const square = {
        left,
        top,
        right: left + room * (size - 1),
        bottom: top + room * (size - 1),
      };
      feed.ask(run, { plane, size, ...lab.ground.shownRanges(square) });
    },
    draw(pen) {
      const { box, theme } = pen;
      const [field, room] = [feed.answer(pen.run), roomIn(box)];
      if (!field) return undefined;
      const [[x0, y0], [x1, y1]] = [pen.toPixel(0, 0), pen.toPixel(1, 1)];
      /** @type {{ at: Pair, dx: number, dy: number }[]} In pixels. */
      const all = field.downhill.flatMap((row, j) =>
        row.map(([dx, dy], i) => ({
          at: pen.toPixel(field.x[i], field.y[j]),
          dx: dx * (x1 - x0),
          dy: dy * (y1 - y0),
        })),
      );
      const slopes = all.filter(({ at }) => inside(at, box));
      const sizes = slopes.map(({ dx, dy }) => Math.hypot(dx, dy));
      const steep = Float64Array.from(sizes).sort()[Math.floor(0.85 * sizes.length)];
      const color = faded(theme.ink, 0.42);
      for (const [k, { at, dx, dy }] of slopes.entries()) {
        const [x, y] = at;
        const half = (room * (0.1 + 0.3 * Math.min(Math.sqrt(sizes[k] / steep), 1))) / sizes[k];
        arrow(pen, [x - half * dx, y - half * dy], [x + half * dx, y + half * dy], color, 0.9);
      }
      return [
        "Arrows point along −∇J.",
        "That is the steepest way down, and longer ones are steeper.",
      ];
    },
  });
}
