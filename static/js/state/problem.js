/**
 * Moving to other data or another model. Settings that suited only the old one are dropped, and come
 * back with it.
 */

import { same } from "../util/same.js";
import { READY_CURVES } from "./ready-curves.js";
import { isGiven } from "./run.js";

/** The slider stops at what redraws under the hand. More rows can be typed in. */
export const SLIDER_ROWS = 100_000;
const MOST_REMEMBERED = 40;

/** @type {Scene} */
export const FIRST_SCENE = {
  experiment: {
    data: { kind: "synthetic" },
    start: [-2.6, -0.9],
    standardize: false,
    optimizers: [
      { label: "Batch", batch_size: "all", learning_rate: 0.08, steps: 600 },
      { label: "SGD", batch_size: 1, learning_rate: 0.08, steps: 600 },
    ],
  },
  view: { cost_against: "examples" },
};

/** @param {boolean} on The fields that turn standardizing on or off. */
export const scaling = (on) => ({ standardize: on, centre_before_powers: on });

/**
 * @param {Experiment} draft
 * @param {(keyof Experiment)[]} fields
 */
function drop(draft, ...fields) {
  for (const field of fields) delete draft[field];
}

/** @param {Data} data The rows to keep when its shape changes, unless they are too many to slide. */
export const keptRows = ({ rows }) => (rows <= SLIDER_ROWS ? rows : undefined);

/** @param {Experiment} experiment */
const onSurface = ({ model }) => model?.kind === "surface";

/** @param {Lab} lab Remembers the experiment on screen, which is about to be left. */
function leave({ state }) {
  const { run, scene, left } = state;
  if (!run || run.problem.streamed) return;
  const asked = { optimizers: run.experiment.optimizers, ...scene.experiment };
  state.left = [...left, { asked, filled: run.experiment }].slice(-MOST_REMEMBERED);
}

/**
 * Goes back to an experiment that was left.
 * @param {Lab} lab
 * @param {Experiment} experiment
 */
export function returnTo(lab, experiment) {
  leave(lab);
  return lab.changeExperiment(
    (draft) => {
      drop(draft, .../** @type {(keyof Experiment)[]} */ (Object.keys(draft)));
      Object.assign(draft, structuredClone(experiment));
    },
    { playback: "play" },
  );
}

/**
 * Runs other data or another model, from its own default start and with automatic learning rates
 * unless it has been on show before.
 * @param {Lab} lab
 * @param {Experiment} changes `data`, `model` and any other fields to set.
 * @param {import("./scene.js").Options} [options]
 */
export async function changeProblem(lab, changes, options) {
  leave(lab);
  const { run, left } = lab.state;
  const outcome = await lab.changeExperiment(
    (draft) => {
      const before = { ...draft };
      drop(draft, "start", "cost", "standardize", "centre_before_powers", "record");
      if (onSurface(before) && changes.data) delete draft.model;
      Object.assign(draft, structuredClone(changes));
      if (onSurface(draft)) drop(draft, "data", "holdout");
      // A penalty that suits one kind of model can flatten another.
      if ((draft.model?.kind ?? "linear") !== run?.experiment.model.kind) drop(draft, "penalty");
      if (draft.penalty && draft.standardize == null) {
        Object.assign(draft, scaling(draft.model?.kind !== "formula"));
      }
      if (changes.optimizers) return;
      // Optimizers for a surface or for a race suit nothing else.
      const endsRace = run?.problem.streamed && !isHuge(draft);
      const source =
        endsRace || onSurface(draft) !== onSurface(before)
          ? left.findLast(({ asked }) => onSurface(asked) === onSurface(draft))?.asked
          : before;
      draft.optimizers = optimizersAfter(source, draft.model);
      recallRates(lab, draft);
    },
    { playback: "play", ...options },
  );
  const [had, has] = [run, lab.state.run].map(
    (each) => each?.paths.filter(({ budget }) => budget.given) ?? [],
  );
  if (outcome.ok && had.length && !has.length) {
    const labels = had.map(({ label }) => `“${label}”`).join(" and ");
    lab.notify(`${labels} stayed behind with the other problem. Undo goes back to it.`, {
      key: "given",
    });
  }
  return outcome;
}

/** @param {Experiment} [experiment] Leaves out given paths, which mean nothing on another problem. */
const ruleOptimizers = ({ optimizers = [] } = {}) => optimizers.filter((each) => !isGiven(each));

/**
 * Changes a model in a way that alters its parameters, so the start and the rates are reset.
 * @param {Lab} lab
 * @param {Stated<Model>} fields
 */
export const reshape = (lab, fields) =>
  changeProblem(lab, {
    model: { ...lab.state.run?.experiment.model, ...lab.wanted().model, ...fields },
    cost: lab.wanted().cost,
  });

/** @param {Experiment} experiment */
const isHuge = ({ data }) =>
  data?.kind === "table" || (data?.kind === "synthetic" && Number(Object(data).rows) > SLIDER_ROWS);

/**
 * Optimizers that the visitor chose stay, at automatic rates. Any others are the model's own.
 * @param {Experiment | undefined} source
 * @param {Experiment["model"]} model
 * @returns {Optimizer[]}
 */
function optimizersAfter(source, model) {
  const [usual, fresh] = [usualOptimizers(source?.model), usualOptimizers(model)];
  const had = names(ruleOptimizers(source));
  if (!ruleOptimizers(source).length) return fresh;
  if (READY_CURVES.some(({ experiment }) => names(experiment.optimizers) === had)) return fresh;
  if (had === names(usual) && names(usual) !== names(fresh)) return fresh;
  return structuredClone(ruleOptimizers(source)).map(
    ({ learning_rate, rate_changes, start, ...rest }) => rest,
  );
}

/**
 * Gives back the start and the rates that these optimizers last had on this very problem, and the
 * paths that were given beside them.
 * @param {Lab} lab
 * @param {Experiment & { optimizers: Optimizer[] }} draft
 */
function recallRates(lab, draft) {
  const rules = (/** @type {Experiment} */ experiment) =>
    ruleOptimizers(experiment).map(({ label, rule }) => [label, rule?.kind]);
  const earlier = lab.state.left.findLast(
    ({ asked, filled }) =>
      same(rules(asked), rules(draft)) &&
      [asked.data, filled.data].some((data) => same(data, draft.data)) &&
      [asked.model, filled.model].some((model) => same(model, draft.model)),
  );
  if (!earlier) return;
  const { start, optimizers = [] } = structuredClone(earlier.asked);
  const { standardize, centre_before_powers } = earlier.filled;
  Object.assign(draft, { start, standardize }, centre_before_powers && { centre_before_powers });
  for (const [i, optimizer] of optimizers.entries()) {
    const { learning_rate, rate_changes, start } = optimizer;
    if (isGiven(optimizer)) draft.optimizers.splice(i, 0, optimizer);
    else Object.assign(draft.optimizers[i], { learning_rate, rate_changes, start });
  }
}

/** @param {Optimizer[]} optimizers */
const names = (optimizers) => optimizers.map(({ label }) => label).join();

/**
 * The contrast that best shows off a model.
 * @param {Experiment["model"]} [model]
 * @returns {Optimizer[]}
 */
export function usualOptimizers({ kind, name } = {}) {
  if (name === "bumpy") {
    const bold = { learning_rate: 0.6, steps: 2000, schedule: { kind: "cosine" } };
    return [
      { label: "Steady rate", ...bold },
      { label: "Random rate", ...bold, random_rate: true },
    ];
  }
  if (kind === "surface") {
    return [
      { label: "Plain descent", steps: 600 },
      { label: "Momentum", steps: 600, rule: { kind: "momentum" } },
      { label: "Adam", steps: 600, rule: { kind: "adam" } },
    ];
  }
  if (kind === "softmax") {
    return [
      { label: "Batch", batch_size: "all", steps: 300 },
      { label: "Mini-batch", batch_size: 10, steps: 3000 },
    ];
  }
  if (kind === "network") {
    return [
      { label: "Mini-batch", batch_size: 10, steps: 3000 },
      { label: "Adam", batch_size: 10, steps: 3000, rule: { kind: "adam" } },
    ];
  }
  return [
    { label: "Batch", batch_size: "all", steps: 600 },
    { label: "SGD", batch_size: 1, steps: 600 },
  ];
}
