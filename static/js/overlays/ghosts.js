/** Pinned runs, drawn faintly beside the present one. */

import { faded } from "../draw/canvas.js";
import { dot, polyline } from "../draw/ink.js";
import { keyOf, lastUpTo } from "../state/run.js";
import { sentence } from "../util/format.js";
import { choices, choose } from "./choices.js";
import { repaintAll } from "./feed.js";

const MOST_GHOSTS = 3;

/** @typedef {Omit<Trace, "held_out_cost" | "true_cost" | Recorded>} GhostTrace */
/** @typedef {{ key: string, experiment: FilledExperiment, paths: { trace: GhostTrace }[] }} Ghost */

/**
 * @param {Lab} lab
 * @returns {Experiment[]}
 */
export function pinnedRuns(lab) {
  const { ghosts } = choices(lab);
  const list = Array.isArray(ghosts) ? ghosts : [];
  return list.filter((ghost) => ghost?.constructor === Object).slice(-MOST_GHOSTS);
}

/** @type {(value: unknown) => value is { kind: unknown }} Such as a model or a rule. */
const hasKind = (value) => value instanceof Object && "kind" in value;

/**
 * The settings that one value had and another has not, such as "learning rate 0.08".
 * @param {object} then
 * @param {object} now
 * @returns {string[]}
 */
function settingsLost(then, now) {
  /** @type {[Map<string, unknown>, Map<string, unknown>]} */
  const [before, after] = [new Map(Object.entries(then)), new Map(Object.entries(now))];
  return [...before].flatMap(([name, value]) => {
    const other = after.get(name);
    if (["label", "max_points", "optimizers"].includes(name)) return [];
    if (JSON.stringify(value) === JSON.stringify(other)) return [];
    const words = sentence(name).toLowerCase();
    if (!hasKind(value))
      return [value instanceof Object ? `other ${words}` : `${words} ${value ?? "unset"}`];
    const sameKind = hasKind(other) && other.kind === value.kind;
    return sameKind ? settingsLost(value, other) : [`${words} ${value.kind}`];
  });
}

/**
 * @param {FilledExperiment} then
 * @param {FilledExperiment} now
 */
function differences(then, now) {
  const changed = then.optimizers.flatMap((old, i) =>
    now.optimizers[i]
      ? settingsLost(old, now.optimizers[i]).map((text) => `${old.label}’s ${text}`)
      : [old.label],
  );
  const added = now.optimizers.slice(then.optimizers.length).map(({ label }) => `no ${label}`);
  return [...settingsLost(then, now), ...changed, ...added];
}

/**
 * @param {Ghost} ghost
 * @param {Run} run
 */
const sharesPlane = (ghost, run) =>
  ghost.paths[0].trace.theta[0]?.length === run.problem.parameters.length &&
  ghost.experiment.model.kind === run.experiment.model.kind &&
  ghost.experiment.standardize === run.experiment.standardize &&
  ghost.experiment.centre_before_powers === run.experiment.centre_before_powers;

/** @param {Lab} lab */
export function mountGhosts(lab) {
  const { player, panels } = lab;
  /** @type {Map<string, Ghost | string>} By its experiment's JSON: each run, or why it is missing. */
  const known = new Map();
  /** @type {(Ghost | string)[]} */
  let ghosts = [];

  /** @param {Run} run The oldest ghost makes room if it has to. */
  function pin(run) {
    const text = JSON.stringify(run.experiment);
    known.set(text, run);
    const others = pinnedRuns(lab).filter((ghost) => JSON.stringify(ghost) !== text);
    choose(lab, { ghosts: [...others, run.experiment].slice(-MOST_GHOSTS) });
  }

  /** @param {string} text An experiment from a link, which holds no paths. */
  async function rerun(text) {
    known.set(text, "Running it again…");
    try {
      const result = await lab.backend.call("runs", JSON.parse(text));
      const experiment = /** @type {FilledExperiment} */ (result.experiment);
      const key = keyOf(experiment, result.problem);
      const paths = result.paths.map(({ trace }) => ({
        trace: { ...trace, examples: trace.examples ?? [] },
      }));
      known.set(text, { key, experiment, paths });
    } catch (error) {
      known.set(text, `it could not be run. ${/** @type {Error} */ (error).message}`);
    }
    update();
    repaintAll(lab);
  }

  function update() {
    const { run } = lab.state;
    const texts = pinnedRuns(lab).map((experiment) => JSON.stringify(experiment));
    for (const text of known.keys()) if (!texts.includes(text)) known.delete(text);
    for (const text of texts) if (!known.has(text)) rerun(text);
    ghosts = texts.map((text) => known.get(text) ?? "");
    for (let n = 0; run && n < MOST_GHOSTS; n++) {
      const ghost = ghosts[n];
      let words = typeof ghost === "string" ? ghost : "";
      if (typeof ghost === "object") {
        const changes = differences(ghost.experiment, run.experiment).slice(0, 4);
        words = changes.length
          ? `${changes.join(", ")}.`
          : "the same as now. Change one thing to compare.";
        if (!sharesPlane(ghost, run))
          words += " Its θ means something else, so its path is not drawn.";
      }
      lab.notes.set(`ghost-${n}`, ghost ? ["Pinned, in grey:", words] : undefined, "var(--dot)");
    }
  }
  lab.on(["view", "run"], update);

  /**
   * Draws each ghost's paths up to the playhead, or whole once that is at the end.
   * @param {Pen} pen
   * @param {(ghost: Ghost) => boolean} suits
   * @param {(trace: GhostTrace, k: number) => Pair} pixelOf
   */
  function drawGhosts(pen, suits, pixelOf) {
    for (const ghost of ghosts) {
      if (typeof ghost !== "object" || !suits(ghost)) continue;
      for (const [i, { trace }] of ghost.paths.entries()) {
        const times = player.clock() === "steps" ? trace.step : trace.examples;
        const last =
          player.position() >= player.end() ? times.length - 1 : lastUpTo(times, player.position());
        const points = times.slice(0, last + 1).map((_, k) => pixelOf(trace, k));
        const color = faded(pen.theme.muted, 0.55);
        for (let from = 0; from < last; from += 24)
          polyline(pen, points.slice(from, from + 25), color, 1.4);
        if (last >= 0) dot(pen, points[last], 4, pen.theme.panel, faded(pen.theme.paths[i], 0.8));
      }
    }
  }

  panels.contours.addLayer((pen) => {
    const place = ghosts.length > 0 && lab.ground.placeFor(pen);
    if (!place) return;
    const suits = (/** @type {Ghost} */ ghost) => sharesPlane(ghost, pen.run);
    drawGhosts(pen, suits, (trace, k) => place.pixel(trace.theta[k]));
  }, 48);

  panels.cost.addCostLayer((pen) => {
    // Standardizing changes what θ means, but not what J does.
    const summary = (/** @type {FilledExperiment} */ { data, model, cost, penalty, holdout }) =>
      JSON.stringify([data, model, cost, penalty, holdout]);
    const suits = (/** @type {Ghost} */ { key, experiment }) =>
      key === pen.run.key ||
      (!experiment.penalty && summary(experiment) === summary(pen.run.experiment));
    drawGhosts(pen, suits, (trace, k) =>
      pen.toPixel(...panels.cost.pointOf(trace.step[k], trace.examples[k], trace.cost[k])),
    );
  }, 48);

  lab.on("online", () => {
    for (const [text, ghost] of known) if (typeof ghost === "string") known.delete(text);
    update();
  });

  return { pin };
}
