/** Colours each start by the minimum that the optimizer reaches from it. */

import { channels } from "../draw/canvas.js";
import { madeOnce, picture, stretch } from "../draw/grids.js";
import { dot } from "../draw/ink.js";
import { isCurve } from "../state/run.js";
import { percent } from "../util/format.js";
import { Feed } from "./feed.js";

/** What a start reaches in place of a minimum's index. */
const [DIVERGED, ELSEWHERE] = [-1, -2];
/** Okabe and Ito's lighter colours, which stay behind the paths. */
const TINTS = [
  "rgb(86, 180, 233)",
  "rgb(240, 200, 60)",
  "rgb(0, 175, 130)",
  "rgb(204, 121, 167)",
  "rgb(140, 120, 230)",
  "rgb(235, 140, 90)",
  "rgb(160, 200, 90)",
];

/** @param {Lab} lab */
export function mountBasins(lab) {
  const { theme } = lab;
  /** @type {WeakMap<Run, string>} */
  const summaries = new WeakMap();

  /** Moving the start changes no basin. */
  const feed = new Feed(lab, "basins", {
    about(run) {
      const { optimizers, seed } = run.experiment;
      if (!summaries.has(run)) summaries.set(run, JSON.stringify([run.key, optimizers, seed]));
      return summaries.get(run);
    },
  });

  const mapOf = madeOnce((basins) => {
    const tints = TINTS.map((tint) => [...channels(tint), 115]);
    return picture(basins, (i, j) => {
      const reached = basins.reaches[j][i];
      if (reached === DIVERGED) return [...channels(theme.muted), 150];
      return tints[reached % tints.length] ?? [0, 0, 0, 0];
    });
  });

  lab.ground.addDrawing({
    key: "basins",
    needsRule: true,
    group: "The surface",
    title: "Basins",
    about: "Which minimum each start reaches.",
    obstacle({ experiment: { model, penalty } }) {
      if (model.kind === "network") return "A network has too many minima to map.";
      if (!["surface", "formula"].includes(model.kind)) return "This cost has only one minimum.";
      return penalty?.kind === "l1" && "Basins need a smooth cost, and L1 has kinks.";
    },
    order: 10,
    feed,
    swatch: () => TINTS[0],
    ask: ({ run }, { optimizer, plane }) =>
      feed.ask(run, { optimizer, plane, size: 121, ...lab.ground.shownRanges() }),
    draw(pen, { path, pixel }) {
      const basins = feed.answer(pen.run);
      if (!basins) return undefined;
      pen.ctx.globalAlpha = (feed.busy ? 0.5 : 1) * (isCurve(pen.run) ? 0.5 : 1);
      /** @type {Pen["toPixel"]} Behind a curve, the basins are stripes of the panel's height. */
      const striped = (x, y) => [pen.toPixel(x, 0)[0], y > 0 ? pen.box.top : pen.box.bottom];
      const flat = isCurve(pen.run) ? { ...pen, toPixel: striped } : pen;
      stretch(flat, basins, mapOf(basins, theme.muted));
      const { minima } = basins;
      for (const [n, { theta }] of minima.entries()) {
        dot(pen, pixel(theta), 3.5, TINTS[n % TINTS.length], theme.ink, 1.2);
      }
      const reaches = basins.reaches.flat();
      const share = (/** @type {number} */ n) =>
        reaches.filter((r) => r === n).length / reaches.length;
      const [lost, elsewhere] = [share(DIVERGED), share(ELSEWHERE)];
      const remarks = [
        minima.length > 1 && "Starts of one colour end in the same one.",
        lost > 0 && `Grey ones diverge (${percent(lost, 1)}).`,
        elsewhere > 0.005 && `Uncoloured ones reach none of these (${percent(elsewhere, 1)}).`,
        ...basins.notes,
      ];
      const found = minima.length === 1 ? "1 minimum" : `${minima.length} minima`;
      return [`${path.label} reaches ${found}.`, remarks.filter(Boolean).join(" ")];
    },
  });
}
