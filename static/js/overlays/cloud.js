/** Many seeds of one optimizer moving together, their mean path, and their band of costs. */

import { faded } from "../draw/canvas.js";
import { between, dashed, dot, fillShape, inside, polyline } from "../draw/ink.js";
import { placeAmong } from "../state/timeline.js";
import { clamp, count, counted, exact } from "../util/format.js";
import { choices, needsData } from "./choices.js";
import { Feed } from "./feed.js";

const USUAL_SEEDS = 200;
/** Seeds times frames. A smaller cloud can afford every step. */
const PLACES = 120_000;

/** @param {Lab} lab */
export function seedCount(lab) {
  const { cloud } = choices(lab);
  return typeof cloud === "number" && Number.isInteger(cloud) && cloud > 0
    ? Math.min(cloud, lab.state.catalog.limits.cloud_seeds)
    : USUAL_SEEDS;
}

/** @param {Lab} lab */
export function mountCloud(lab) {
  const { player } = lab;
  const feed = new Feed(lab, "cloud");

  /**
   * The cloud, its frame at the playhead and, while playing, the part of the way to the next.
   * @param {Run} run
   */
  function cloudNow(run) {
    const cloud = feed.answer(run);
    if (!cloud) return undefined;
    const times = player.clock() === "steps" ? cloud.step : cloud.examples;
    const place = placeAmong(times, player.position(), player.isPlaying());
    return { cloud, frame: Math.floor(place), part: place % 1 };
  }

  lab.ground.addDrawing({
    key: "cloud",
    needsRule: true,
    group: "Many runs",
    title: "Cloud of seeds",
    about: "One optimizer, with many different shuffles.",
    obstacle(run, i) {
      if (run.problem.streamed) return "This data is too large to run many times.";
      if (run.paths[i].budget.random) return false;
      return needsData(run) || "This optimizer takes the same path with every seed.";
    },
    order: 53,
    fine: true,
    feed,
    magnified: true,
    swatch: (pen) => pen.theme.ink,
    onCost: true,
    ask({ run }, { optimizer, plane }) {
      const seeds = seedCount(lab);
      const { model, cost } = run.experiment;
      const cheap =
        model.kind === "linear" && cost?.endsWith("mse") && run.problem.parameters.length <= 12;
      const frames = cheap ? Math.min(Math.round(PLACES / seeds), 1000) : 60;
      feed.ask(run, { optimizer, plane, seeds, frames });
    },
    draw(pen, place) {
      const now = cloudNow(pen.run);
      if (!now) return undefined;
      const { cloud, frame, part } = now;
      const { ctx, theme } = pen;
      /** @param {number[][]} frames */
      const placeIn = (frames) => {
        const [x, y] = between(frames[frame], frames[frame + 1], part);
        return pen.toPixel(x, y);
      };

      const radius = clamp(9 / cloud.seeds.length ** 0.26, 1.5, 3) * theme.scale;
      const color = faded(theme.ink, clamp(2.2 / cloud.seeds.length ** 0.23, 0.4, 0.8));
      ctx.fillStyle = color;
      for (const frames of cloud.theta) {
        if (frames[frame + Math.ceil(part)][0] === null) continue;
        const at = placeIn(frames);
        if (!inside(at, pen.box)) continue;
        // A dot this small looks the same as a square, which is far quicker to draw.
        if (radius < 1.7)
          ctx.fillRect(at[0] - 0.9 * radius, at[1] - 0.9 * radius, 1.8 * radius, 1.8 * radius);
        else dot(pen, at, radius / theme.scale, color);
      }
      const someStay = cloud.diverged < cloud.seeds.length;
      if (someStay) {
        const mean = cloud.mean.slice(0, frame + 1).map(([x, y]) => pen.toPixel(x, y));
        mean.push(placeIn(cloud.mean));
        dashed(pen, mean, theme.ink);
        dot(pen, placeIn(cloud.mean), 3.5, theme.panel, theme.ink);
      }
      const remarks = [
        someStay ? "The dashed line is their mean path." : "They all diverge.",
        someStay &&
          cloud.diverged > 0 &&
          `It leaves out the ${count(cloud.diverged)} that diverged.`,
        "The band on the cost plot holds 90% of them.",
        ...cloud.notes,
      ];
      const at = player.isPlaying() ? "" : ` at step ${exact(cloud.step[frame])}`;
      const figure = `${counted(cloud.seeds.length, "seed")} of ${place.path.label}${at}.`;
      return [figure, remarks.filter(Boolean).join(" ")];
    },
  });

  lab.panels.cost.addCostLayer((pen) => {
    const now = lab.overlays.isOn("cloud") && cloudNow(pen.run);
    if (!now) return;
    const { top, bottom } = pen.box;
    /** @param {(number | null)[]} costs Null once that many have diverged. */
    const edge = (costs) =>
      costs.slice(0, now.frame + 1).map((cost, k) => {
        const [x, y] = pen.toPixel(
          ...lab.panels.cost.pointOf(
            now.cloud.step[k],
            now.cloud.examples[k],
            cost ?? Number.MAX_VALUE,
            pen.run.paths[now.cloud.asked.optimizer],
          ),
        );
        return /** @type {Pair} */ ([x, clamp(y, top - 9, bottom + 9)]);
      });
    const { low, median, high } = now.cloud.band;
    fillShape(pen, edge(low).concat(edge(high).reverse()), faded(pen.theme.ink, 0.15));
    polyline(pen, edge(median), faded(pen.theme.ink, 0.7), 1);
  }, 35);
}
