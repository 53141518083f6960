/** The cost of the current step's own examples, over the true contours. */

import { channels, faded } from "../draw/canvas.js";
import { contourLines, depths, madeOnce, picture, stretch } from "../draw/grids.js";
import { arrow, polyline } from "../draw/ink.js";
import { exact } from "../util/format.js";
import { isPlain, needsData, readsEverything } from "./choices.js";
import { Feed } from "./feed.js";

const RINGS = [1, 2, 3, 4, 5];

/** @param {Lab} lab */
export function mountValley(lab) {
  const feed = new Feed(lab, "valley");

  const shapeOf = madeOnce((grid) => {
    const depth = depths(grid);
    const ranked = depth.filter(Number.isFinite).sort((a, b) => a - b);
    const gap = ranked[ranked.length >> 1] / 3.5;
    const tint = channels(lab.theme.paths[grid.asked.optimizer]);
    const alpha = (/** @type {number} */ d) => 80 * Math.exp(-((d / gap / 1.2) ** 2)) || 0;
    return {
      floor: picture(grid, (i, j) => [...tint, alpha(depth[j * grid.x.length + i])]),
      rings: contourLines(
        grid,
        depth,
        RINGS.map((n) => n * gap),
      ),
    };
  });

  lab.ground.addDrawing({
    key: "valley",
    needsRule: true,
    group: "One step",
    title: "The example’s valley",
    about: "The only cost a step sees, so it can go astray.",
    notOnCurve: "On a curve, this is the example’s own curve.",
    obstacle: (run, i) =>
      needsData(run) ||
      (readsEverything(run, i) && "This optimizer reads every row, so its valley is J itself."),
    order: 20,
    feed,
    magnified: true,
    ask({ run }, { optimizer, plane }) {
      const shown = lab.steps.shown();
      if (!shown || shown.costly) return feed.withdraw();
      const step = Math.max(shown.number, 1);
      feed.ask(run, { optimizer, step, plane, size: 61, ...lab.ground.shownRanges() });
    },
    draw(pen, { optimizer, path, color }) {
      const shown = lab.steps.shown();
      if (!shown || shown.costly)
        return ["The example’s valley.", "It comes with the explained step."];
      const grid = feed.answer(pen.run);
      if (!grid) return undefined;
      const { floor, rings } = shapeOf(grid, color);
      stretch(pen, grid, floor);
      for (const [n, ring] of rings.entries()) {
        const pixels = ring.map((point) => pen.toPixel(...point));
        polyline(pen, pixels, faded(color, 0.6 - 0.1 * n), 0.9);
      }
      const whose = path.budget.batch_rows === 1 ? "one example" : "its batch";
      const heads = isPlain(pen.run, optimizer) ? "step heads" : "gradient that it uses points";
      return [
        `The valley of step ${exact(grid.asked.step)}.`,
        `The ${heads} straight down the cost of ${whose}${grid.estimate ? " (a sample of it)" : ""}, wherever J’s minimum is.`,
      ];
    },
  });

  lab.panels.contours.addLayer((pen) => {
    const [step, place] = [
      lab.steps.shown()?.step,
      lab.overlays.isOn("valley") && lab.ground.placeFor(pen),
    ];
    if (step && place) arrow(pen, place.pixel(step.before), place.pixel(step.after), pen.theme.ink);
  });
}
