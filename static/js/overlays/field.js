/** The direction of steepest descent, all over the contours. */

import { faded } from "../core/theme.js";
import { inside } from "../panels/ink.js";
import { Feed } from "./feed.js";
import { addDrawing, arrow, shownRanges } from "./ground.js";

/** Arrows along the shorter side. */
const ARROWS = 11;
const feed = new Feed("field", { about: (run) => run.key });

addDrawing({
  key: "field",
  group: "The surface",
  title: "Gradient field",
  about: "Which way is steepest downhill, everywhere.",
  order: 25,
  feed,
  swatch: (pen) => pen.theme.muted,
  draw(pen, { plane }) {
    const { box, theme } = pen;
    const [width, height] = [box.right - box.left, box.bottom - box.top];
    const room = Math.min(width, height) / ARROWS;
    // The server's grids are square, so this one overhangs the panel.
    const size = Math.min(Math.ceil(Math.max(width, height) / room), 60);
    const [left, top] = [box.left + room / 2, box.top + room / 2];
    const square = { left, top, right: left + room * (size - 1), bottom: top + room * (size - 1) };
    const field = feed.get(pen.run, { plane, size, ...shownRanges(square) });
    if (!field) return undefined;
    const [[x0, y0], [x1, y1]] = [pen.toPixel(0, 0), pen.toPixel(1, 1)];
    /** @type {{ at: Pair, dx: number, dy: number }[]} In pixels. */
    const all = field.downhill.flatMap((/** @type {Pair[]} */ row, /** @type {number} */ j) =>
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
    for (const [
      k,
      {
        at: [x, y],
        dx,
        dy,
      },
    ] of slopes.entries()) {
      const half = (room * (0.1 + 0.3 * Math.min(Math.sqrt(sizes[k] / steep), 1))) / sizes[k];
      arrow(pen, [x - half * dx, y - half * dy], [x + half * dx, y + half * dy], color, 0.9);
    }
    return [
      "Arrows point along −∇J.",
      "That is the steepest way down, and longer ones are steeper.",
    ];
  },
});
