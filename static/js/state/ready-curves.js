/** The ready problems of one parameter, which the Model picker offers. */

/**
 * @typedef {object} Curve
 * @property {string} title
 * @property {string} about
 * @property {(t: number) => number} sketch Its tile's picture.
 * @property {Experiment & { optimizers: Optimizer[] }} experiment
 */

/** @type {Curve[]} */
export const READY_CURVES = [
  {
    title: "Parabola",
    about: "The slope sets each step. Raise the rate past 0.5 to overshoot, and past 1 to diverge.",
    sketch: (t) => 2 * t * t - 1,
    experiment: {
      model: { kind: "surface", expression: "x^2" },
      start: [4],
      optimizers: [{ label: "Descent", learning_rate: 0.15, steps: 20 }],
    },
  },
  {
    title: "Wave",
    about: "Descent ends in whichever dip it starts in, which may not be the deepest.",
    sketch: (t) => t * Math.cos(8 * t),
    experiment: {
      model: { kind: "surface", expression: "x*cos(3*x)" },
      start: [2.05],
      optimizers: [
        { label: "First", learning_rate: 0.025, steps: 30 },
        { label: "Second", learning_rate: 0.025, steps: 30, start: [2.25] },
      ],
    },
  },
  {
    title: "Line y = θx",
    about: "A line through the origin. Each example has its own parabola, and J is their mean.",
    sketch: (t) => 0.9 * t,
    experiment: {
      data: {
        kind: "inline",
        x: [0.6, 0.8, 1, 1.1, 1.3, 1.5, 1.7, 1.9],
        y: [2.2, 0.4, 3.3, 0.9, 3.9, 1.7, 4.5, 3],
      },
      model: { kind: "linear", intercept: false },
      standardize: false,
      start: [-1],
      optimizers: [
        { label: "Batch descent", batch_size: "all", learning_rate: 0.15, steps: 24 },
        { label: "SGD", batch_size: 1, learning_rate: 0.15, steps: 24 },
      ],
    },
  },
];

/** @param {FilledExperiment} filled The ready curve that has this data and model, if any has. */
export function readyCurve({ data, model }) {
  /** @type {(stated: object | null | undefined, given: object) => boolean} */
  const holds = (stated, given) =>
    Object.entries(stated ?? {}).every(
      ([name, value]) => String(value) === String(Object(given)[name]),
    );
  const isOne = (model.degree ?? 1) === 1;
  return READY_CURVES.find(
    ({ experiment }) => isOne && holds(experiment.model, model) && holds(experiment.data, data),
  );
}
