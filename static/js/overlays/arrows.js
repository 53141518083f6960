/** A step taken apart: into each example's pull, or into momentum and the new gradient. */

import { faded } from "../draw/canvas.js";
import { arrow, dashed, dot, label, labelSize, polyline } from "../draw/ink.js";
import { inSight } from "../draw/plane.js";
import { count, exact } from "../util/format.js";
import { rateAsRead } from "./arithmetic.js";
import { choices, isPlain, needsData } from "./choices.js";
import { Feed } from "./feed.js";

/**
 * A round number: how many times longer to draw so many pixels, for them to be seen.
 * @param {Pen} pen
 * @param {number} pixels
 */
function magnification({ box }, pixels) {
  const wish = (0.42 * (box.bottom - box.top)) / pixels;
  if (!(wish > 1 && wish < 1e12)) return 1;
  const power = 10 ** Math.floor(Math.log10(wish));
  return power * ([7, 5, 3, 2, 1].find((n) => n * power <= wish) ?? 1);
}

/** @param {number} times */
const enlarged = (times) => (times > 1 ? ` Drawn ${count(times)} times as long.` : "");

/**
 * @param {Pair} from
 * @param {Pair} to
 */
const distance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/**
 * Names an arrow from one side.
 * @param {Pen} pen
 * @param {[Pair, Pair]} ends
 * @param {Pair} away A point on the side to keep clear.
 * @param {string} text
 * @param {string} color
 */
function nameArrow(pen, [from, to], away, text, color) {
  const length = distance(from, to);
  if (!(length > 1)) return;
  const [nx, ny] = [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
  const [across, down] = labelSize(pen, text);
  const side = nx * (away[0] - from[0]) + ny * (away[1] - from[1]) > 0 ? -1 : 1;
  const gap = side * (Math.abs(nx) * across + Math.abs(ny) * down + 4);
  label(pen, [(from[0] + to[0]) / 2 + nx * gap, (from[1] + to[1]) / 2 + ny * gap], text, color);
}

/** @param {Lab} lab */
export function mountArrows(lab) {
  const fan = new Feed(lab, "fan");

  lab.ground.addDrawing({
    key: "fan",
    needsRule: true,
    group: "One step",
    title: "Every example’s step",
    about: "A fan from here. The batch step is their mean.",
    notOnCurve: "On a curve, each example’s own curve shows its pull.",
    obstacle: needsData,
    order: 54,
    fine: true,
    feed: fan,
    swatch: (pen) => pen.theme.muted,
    ask({ run }, { optimizer, path, plane, theta }) {
      if (!inSight(theta())) return fan.withdraw();
      // The rate is that of the step that leaves this point or, at the end, of the last one.
      const step = Math.min(path.trace.step[lab.player.indexOf(path)] + 1, path.budget.steps);
      fan.ask(run, { theta: theta(), optimizer, step, plane });
    },
    draw(pen, { optimizer, theta, pixel }) {
      const { run, theme } = pen;
      if (!inSight(theta())) return ["Every example’s step.", "The path has left for infinity."];
      const answer = fan.answer(run);
      if (!answer) return undefined;
      const from = pixel(answer.asked.theta);
      const [x, y] = /** @type {Required<Mapping>} */ (pen).toData(...from);
      const tip = (/** @type {number[]} */ [dx, dy], times = 1) =>
        pen.toPixel(x + times * dx, y + times * dy);
      const lengths = Float64Array.from(answer.steps, (step) => distance(from, tip(step))).sort();
      const times = magnification(pen, lengths[Math.floor(0.9 * lengths.length)]);
      const strength = answer.steps.length ** -0.4;
      for (const step of answer.steps) {
        polyline(pen, [from, tip(step, times)], faded(theme.ink, strength), 0.8);
        dot(pen, tip(step, times), 1.4, faded(theme.ink, 0.55));
      }
      const mean = tip(answer.mean, times);
      polyline(pen, [from, mean], theme.panel, 6);
      arrow(pen, from, mean, theme.paths[0], 3.2);
      const some = answer.steps.length < answer.rows ? " sampled" : "";
      const rate = rateAsRead(run.experiment.optimizers[optimizer], answer.learning_rate, 3);
      const varies = rate !== run.experiment.optimizers[optimizer].learning_rate;
      const whose = varies ? `, the rate of step ${exact(answer.asked.step)}` : "";
      return [
        "The batch step, in blue, is the mean of the examples’ steps.",
        `Each line is the plain step of one of ${answer.steps.length}${some} examples at α = ${exact(rate)}${whose}.${enlarged(times)}`,
      ];
    },
  });

  lab.ground.addDrawing({
    key: "parts",
    needsRule: true,
    operation: "steps",
    group: "One step",
    title: "Parts of a step",
    about: "For momentum and Adam: carried over, and new.",
    notOnCurve: "On a curve both lie along one line. The explained step has them.",
    obstacle(run, index) {
      const candidates = choices(lab).path === index ? [index] : [...run.paths.keys()];
      return candidates.every((i) => isPlain(run, i)) && "Plain descent’s step has only one part.";
    },
    order: 62,
    fine: true,
    draw(pen, { color, pixel }) {
      const { theme } = pen;
      const taken = lab.steps.shown()?.step;
      if (!taken?.parts) return ["Parts of a step.", "Make a step to see them."];
      const { before, parts, step } = taken;
      const corners = (times = 1) =>
        [
          [0, 0],
          [times, 0],
          [times, times],
        ].map(([a, b]) =>
          pixel(before.map((v, j) => v + a * parts.carried[j] + b * parts.fresh[j])),
        );
      const [first, ...others] = corners();
      const times = magnification(
        pen,
        Math.max(...others.map((corner) => distance(first, corner))),
      );
      const [from, bend, to] = corners(times);
      dashed(pen, [from, to], color, 1.4);
      arrow(pen, from, bend, theme.ink, 2.2);
      arrow(pen, bend, to, theme.danger, 2.2);
      nameArrow(pen, [from, bend], to, "carried", theme.ink);
      nameArrow(pen, [bend, to], from, "new", theme.danger);
      if (!parts.carried.some(Boolean)) {
        return [
          `Step ${exact(step)} is all new.`,
          `No momentum is carried over.${enlarged(times)}`,
        ];
      }
      return [
        `Step ${exact(step)} = carried + new.`,
        `Momentum carries over the earlier gradients, and this step’s gradient adds the rest.${enlarged(times)}`,
      ];
    },
  });
}
