/** The steps that raised J: the latest as arrows, all as ticks on the cost plot, and their count. */

import { arrow } from "../draw/ink.js";
import { examplesAfter, lastUpTo } from "../state/run.js";
import { count, counted, percent } from "../util/format.js";
import { Feed } from "./feed.js";

const ARROWS = 8;

/**
 * Whether the answer lists every uphill step up to this one. A long run's list is cut short.
 * @param {Reply<"uphill">} uphill
 * @param {number} step
 */
const isListed = ({ step: listed, count: total }, step) =>
  listed.length === total || step <= (listed.at(-1) ?? 0);

/**
 * The count at a step or, where that is not known, at the last step before it where it is.
 * @param {Reply<"uphill">} uphill
 * @param {number} step
 */
function tally(uphill, step) {
  const { count: total, counted: seen, trace_step, so_far } = uphill;
  if (step >= seen) return [total, seen];
  if (isListed(uphill, step)) return [lastUpTo(uphill.step, step) + 1, step];
  const k = lastUpTo(trace_step, step);
  return [so_far[k], trace_step[k]];
}

/** @param {Lab} lab */
export function mountUphill(lab) {
  const { player } = lab;
  const feed = new Feed(lab, "uphill");

  lab.ground.addDrawing({
    key: "uphill",
    needsRule: true,
    group: "One step",
    title: "Uphill steps",
    about: "Marks and counts the steps that made J worse.",
    order: 58,
    fine: true,
    feed,
    magnified: true,
    swatch: (pen) => pen.theme.ink,
    onCost: true,
    ask: ({ run }, { optimizer, plane }) => feed.ask(run, { optimizer, plane }),
    draw(pen, { path }) {
      const uphill = feed.answer(pen.run);
      if (!uphill) return undefined;
      const step = player.stepOf(path);
      const last = lastUpTo(uphill.step, step);
      const listed = isListed(uphill, step);
      for (let k = Math.max(last - ARROWS + 1, 0); listed && k <= last; k++) {
        pen.ctx.globalAlpha = 1 - (0.7 * (last - k)) / ARROWS;
        const [from, to] = [uphill.before[k], uphill.after[k]].map(([x, y]) => pen.toPixel(x, y));
        arrow(pen, from, to, pen.theme.ink, 1.6);
      }
      pen.ctx.globalAlpha = 1;
      const [up, of] = tally(uphill, step);
      const first = of < step ? "the first " : "";
      const marks = listed
        ? "Arrows show the latest, and ticks under the cost plot show each one."
        : `Ticks under the cost plot show the first ${count(uphill.step.length)}.`;
      return [
        `${count(up)} of ${first}${counted(of, "step")} went uphill (${percent(up / of || 0)}).`,
        `${marks}${uphill.estimate ? " J is estimated from a sample." : ""}`,
      ];
    },
  });

  lab.panels.cost.addCostLayer((pen) => {
    const place = lab.overlays.isOn("uphill") && lab.ground.placeFor(pen);
    const uphill = place && feed.answer(pen.run);
    if (!uphill) return;
    const { ctx, box, theme } = pen;
    const height = 7 * theme.scale;
    ctx.fillStyle = theme.ink;
    ctx.globalAlpha = 0.6;
    for (let k = lastUpTo(uphill.step, player.stepOf(place.path)); k >= 0; k--) {
      const read = examplesAfter(place.path, uphill.step[k]);
      const [x] = pen.toPixel(...lab.panels.cost.pointOf(uphill.step[k], read, 1, place.path));
      ctx.fillRect(x - 0.4, box.bottom - height, 0.8, height);
    }
  }, 40);
}
