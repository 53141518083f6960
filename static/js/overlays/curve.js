/** What lies on the curve of one parameter: the tangents, and each example's own curve. */

import { faded } from "../draw/canvas.js";
import { valueAt } from "../draw/curve.js";
import { dashed, dot, inside, label, labelSize, polyline } from "../draw/ink.js";
import { inSight } from "../draw/plane.js";
import { withHoles } from "../panels/curve.js";
import { count, exact, number, spaced } from "../util/format.js";
import { needsData, readsEverything, subject } from "./choices.js";
import { Feed } from "./feed.js";

const EXAMPLES = 30;
const SAMPLES = 161;

/** @param {Lab} lab */
export function mountCurveOverlays(lab) {
  const { player, theme } = lab;
  const { curve } = lab.panels.contours;

  /**
   * @param {Pen} pen
   * @param {Pair} at
   * @param {number} slope
   * @param {string} color
   * @param {number} share Its length on each side, as a share of the picture's shorter side.
   */
  function tangent(pen, [x, y], slope, color, share) {
    const { left, right, top, bottom } = pen.box;
    const half = share * Math.min(right - left, bottom - top);
    const [dx, dy] = curve.heading(slope);
    const ends = [-half, half].map((far) => /** @type {Pair} */ ([x + far * dx, y + far * dy]));
    polyline(pen, ends, color, 1.6);
  }

  /** @param {Run} run Where each path is at the playhead, unless it has left for infinity. */
  const tips = (run) =>
    run.paths.flatMap((path, i) => {
      const k = player.indexOf(path);
      const [theta, cost] = [path.trace.theta[k], path.trace.cost[k]];
      return k >= 0 && inSight(theta) && cost !== null ? [{ i, theta: theta[0], cost }] : [];
    });

  const slopes = new Feed(lab, "curve", { about: (run) => run.key });

  lab.ground.addDrawing({
    key: "tangent",
    group: "One step",
    title: "Tangent",
    about: "The slope of J, where each path is now.",
    onlyOnCurve: true,
    order: 49,
    feed: slopes,
    ask({ run }) {
      const theta = tips(run).map((tip) => tip.theta);
      if (theta.length && !player.isPlaying() && !lab.state.adjusting) slopes.ask(run, { theta });
      else slopes.withdraw();
    },
    draw(pen) {
      const share = pen.run.paths.length > 1 ? 0.16 : 0.24;
      for (const { i, at, slope } of touching(pen)) tangent(pen, at, slope, theme.paths[i], share);
      return null;
    },
  });

  /** @param {Pen} pen While the paths move, the curve's samples stand in for the exact slopes. */
  function touching(pen) {
    const answer = lab.state.adjusting ? undefined : slopes.answer(pen.run);
    return tips(pen.run).flatMap(({ i, theta, cost }) => {
      // A path that does not see J has its tangent on the curve that it does see.
      if (lab.overlays.isOn("examples") && i === subject(lab, pen.run)) return [];
      const known = answer?.slope[answer.asked.theta.indexOf(theta)];
      const [at, slope] = [pen.toPixel(theta, 0, cost), known ?? curve.slopeAt(theta)];
      if (!inside(at, pen.box) || !Number.isFinite(slope)) return [];
      const isLevel = Math.abs(curve.heading(slope)[1]) < (known == null ? 1e-2 : 1e-4);
      const value = known == null ? `≈ ${number(slope, 2)}` : number(slope, 3);
      return [{ i, at, slope, text: `slope ${isLevel && known !== 0 ? "≈ 0" : value}` }];
    });
  }

  // The slopes are written after the paths' names, so that those hold still.
  lab.panels.contours.addLayer((pen) => {
    if (!lab.overlays.isOn("tangent")) return;
    /** @type {Pair[]} */
    const written = [];
    for (const { i, at, text } of touching(pen).reverse()) {
      if (written.some(([x, y]) => Math.hypot(x - at[0], y - at[1]) < 3 * theme.font)) continue;
      written.push(at);
      const [across, down] = labelSize(pen, text);
      const gap = 11 * theme.scale;
      label(pen, curve.under(at, [across + 2 * gap, down + gap]), text, theme.paths[i]);
    }
  }, 52);

  const examples = new Feed(lab, "curve", { about: (run) => run.key });
  const batch = new Feed(lab, "batch-curve");
  const samples = () => spaced(curve.range(), SAMPLES);

  /**
   * @param {Pen} pen
   * @param {number[]} theta
   * @param {(number | null)[]} cost
   */
  const pixels = (pen, theta, cost) =>
    withHoles(cost).map((height, k) => pen.toPixel(theta[k], 0, height));

  lab.ground.addDrawing({
    key: "examples",
    needsRule: true,
    group: "One step",
    title: "Each example’s curve",
    about: "J is their mean, but a step sees only its own.",
    onlyOnCurve: true,
    obstacle: (run, i) =>
      needsData(run) ||
      (readsEverything(run, i) && "This optimizer reads every row, so its curve is J itself."),
    order: 20,
    feed: examples,
    ask({ run }, { optimizer }) {
      const shown = lab.steps.shown();
      const step = shown && !shown.costly && !lab.state.adjusting && Math.max(shown.number, 1);
      if (step && lab.backend.can("batch-curve"))
        batch.ask(run, { theta: samples(), optimizer, step });
      examples.ask(run, { theta: samples(), examples: EXAMPLES });
    },
    draw(pen, { optimizer, path, color }) {
      const { run } = pen;
      const all = examples.answer(run);
      if (!all) return undefined;
      const faint = faded(theme.muted, 0.75 * all.examples.length ** -0.35);
      for (const own of all.examples) polyline(pen, pixels(pen, all.asked.theta, own), faint, 0.9);
      const whose =
        all.examples.length < run.rows
          ? `${count(all.examples.length)} of the examples’`
          : "the examples’";
      const grey = `Grey curves are ${whose} own costs, and J is the mean of them all.`;

      const own = lab.state.adjusting ? undefined : batch.answer(run);
      if (!own) return ["Each example has its own curve.", grey];
      const { theta, step } = own.asked;
      dashed(pen, pixels(pen, theta, own.cost), color, 1.8);
      // The step left from here, with this curve's slope in place of J's.
      const fetched = lab.steps.at(optimizer, step);
      const traced = path.trace.theta[path.trace.step.indexOf(step - 1)];
      const before = (fetched?.step === step ? fetched.before : traced)?.[0];
      if (before !== undefined) {
        const [cost, slope] = [own.cost, own.slope].map((values) =>
          valueAt(theta, withHoles(values), before),
        );
        const at = pen.toPixel(before, 0, cost);
        polyline(pen, [at, pen.toPixel(before, 0)], faded(color, 0.5), 0.9);
        tangent(pen, at, slope, color, 0.16);
        if (inside(at, pen.box)) dot(pen, at, 3.4, theme.panel, color, 1.6);
      }
      const one = path.budget.batch_rows === 1 ? "example" : "batch";
      return [`Step ${exact(step)} sees only the dashed curve, that of its ${one}.`, grey];
    },
  });
}
