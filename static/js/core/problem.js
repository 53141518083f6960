/** Moving to other data or another model, and dropping the settings that suited only the old one. */

import { changeExperiment } from "./scene.js";

export const FIRST_SCENE = {
  experiment: {
    data: { kind: "synthetic" },
    start: [-2.6, -0.9],
    standardize: false,
    optimizers: [
      { label: "Batch", batch_size: /** @type {const} */ ("all"), learning_rate: 0.08, steps: 600 },
      { label: "SGD", batch_size: 1, learning_rate: 0.08, steps: 600 },
    ],
  },
  view: {},
};

/**
 * Runs other data or another model from its own default start, with automatic learning rates.
 * @param {Experiment} changes `data`, `model` and any other fields to set.
 * @param {import("./scene.js").Options} [options]
 */
export function changeProblem(changes, options) {
  return changeExperiment(
    (draft) => {
      for (const field of ["start", "cost", "standardize"]) delete draft[field];
      const wasSurface = draft.model?.kind === "surface";
      if (wasSurface && changes.data) delete draft.model;
      Object.assign(draft, structuredClone(changes));
      const isSurface = draft.model?.kind === "surface";
      if (isSurface) for (const field of ["data", "holdout", "penalty"]) delete draft[field];
      if (draft.penalty) draft.standardize ??= draft.model?.kind !== "formula";
      if (changes.optimizers) return;
      if (isSurface !== wasSurface) draft.optimizers = usualOptimizers(isSurface);
      for (const optimizer of draft.optimizers) {
        delete optimizer.learning_rate;
        delete optimizer.rate_changes;
      }
    },
    { playback: "play", ...options },
  );
}

/**
 * A surface has no examples to sample, so there the contrast is between update rules.
 * @param {boolean} onSurface
 * @returns {Optimizer[]}
 */
function usualOptimizers(onSurface) {
  if (!onSurface) return structuredClone(FIRST_SCENE.experiment.optimizers);
  return [
    { label: "Gradient descent", batch_size: "all", steps: 600 },
    { label: "Momentum", batch_size: "all", steps: 600, rule: { kind: "momentum" } },
    { label: "Adam", batch_size: "all", steps: 600, rule: { kind: "adam" } },
  ];
}
