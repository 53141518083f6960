/** The direction of steepest descent, all over the contours. */

import { faded } from "../core/theme.js";
import { Feed } from "./feed.js";
import { addDrawing, arrow, shownRanges } from "./ground.js";

const SIDE = 13;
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
    const room = Math.min(box.right - box.left, box.bottom - box.top) / SIDE;
    const field = feed.get(pen.run, { plane, size: SIDE, ...shownRanges(room / 2) });
    if (!field) return undefined;
    const [[x0, y0], [x1, y1]] = [pen.toPixel(0, 0), pen.toPixel(1, 1)];
    /** @type {Pair[]} In pixels, row by row. */
    const slopes = field.downhill
      .flat()
      .map((/** @type {Pair} */ [dx, dy]) => [dx * (x1 - x0), dy * (y1 - y0)]);
    const sizes = slopes.map((slope) => Math.hypot(...slope));
    const steep = Float64Array.from(sizes).sort()[Math.floor(0.85 * sizes.length)];
    const color = faded(theme.ink, 0.42);
    for (const [k, [dx, dy]] of slopes.entries()) {
      const [x, y] = pen.toPixel(field.x[k % SIDE], field.y[Math.floor(k / SIDE)]);
      const half = (room * (0.15 + 0.3 * Math.min(Math.sqrt(sizes[k] / steep), 1))) / sizes[k];
      arrow(pen, [x - half * dx, y - half * dy], [x + half * dx, y + half * dy], color, 0.9);
    }
    return ["Arrows point along −∇J,", "the steepest way down. Longer ones are steeper."];
  },
});
