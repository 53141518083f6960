/** What the model predicts at a set of points, for each path's θ at the playhead. */

import { forwardPass, layersOf, probabilities } from "../draw/forward-pass.js";
import { between } from "../draw/ink.js";
import { dotProduct } from "../draw/plane.js";
import { latestWins, sleep } from "../util/pacing.js";

/** The least time between two requests during playback, in seconds. */
const PAUSE = 0.07;
const CROWD_PAUSE = 3;
/** A drawing's arithmetic may take this many milliseconds of each frame. */
const FRAME_SHARE = 3;

/**
 * @typedef {object} Predictor
 * @property {(run: Run, urgent?: boolean) => (number[] | undefined)[]} values One list for each path.
 * @property {number[][]} [basis] What θ multiplies at each point, for a linear or logistic model.
 * @property {(theta: number[]) => number[]} [at] The values for any θ, unless only the server knows them.
 * @property {(run: Run) => void} [follow] Asks for the values at the playhead, if they need asking for.
 */

/**
 * @param {Lab} lab
 * @param {Path} path Its θ at the playhead, moving smoothly between steps while they play.
 */
export function thetaOf(lab, path) {
  const { theta } = path.trace;
  const place = lab.player.placeOf(path);
  return between(theta[Math.floor(place)], theta[Math.ceil(place)], Math.max(place, 0) % 1);
}

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {number[][]} x
 * @param {() => void} onArrival Called when newer values are ready than those last given.
 * @returns {Promise<Predictor>}
 */
export async function predictor(lab, run, x, onArrival) {
  const { experiment } = run;
  const { basis, inputs } = await lab.backend.call("predictions", { experiment, x, thetas: [] });
  if (inputs) return ofLayers(lab, run, inputs, onArrival);
  if (!basis) return askingServer(lab, run, x, onArrival);
  // A linear or logistic model is a weighted sum of its basis, which is quick to draw on each frame.
  const squash = squashing(run);
  const predict = (/** @type {number[]} */ theta) =>
    theta && basis.map((row) => squash(dotProduct(row, theta)));
  return {
    basis,
    at: predict,
    values: (run) => run.paths.map((path) => thetaOf(lab, path)).map(predict),
  };
}

/**
 * Where the server's prediction is drawn. A hinge's margins, at −1 and 1, go to the classes' 0 and 1.
 * @param {Run} run
 * @param {number} prediction
 */
export const asDrawn = ({ experiment }, prediction) =>
  experiment.cost === "hinge" ? (1 + prediction) / 2 : prediction;

/**
 * The server's predictions for each θ, as a `Fit` takes them.
 * @param {Run} run
 * @param {Reply<"predictions">} answer
 */
export const valuesIn = (run, { values, probabilities }) =>
  probabilities?.map((points) => points[0].flatMap((_, c) => points.map((p) => p[c]))) ??
  values.map((list) => list.map((value) => asDrawn(run, value ?? Number.NaN)));

/**
 * @param {Run} run
 * @returns {(h: number) => number} From a model's one output to where it is drawn.
 */
const squashing = (run) =>
  run.experiment.cost === "log_loss" ? (h) => 1 / (1 + Math.exp(-h)) : (h) => asDrawn(run, h);

/**
 * Returns a function that does a job, but during playback leaves out frames if the job is slow.
 * @template T
 * @param {Lab} lab
 * @param {() => void} later Asks for another frame.
 * @param {(given: T) => void} job
 * @returns {(given: T, urgent: boolean) => void}
 */
export function skippingFrames(lab, later, job) {
  let framesToSkip = 0;
  return (given, urgent) => {
    if (!urgent && lab.player.isPlaying() && framesToSkip-- > 0) return later();
    const began = performance.now();
    job(given);
    framesToSkip = Math.min(Math.floor((performance.now() - began) / FRAME_SHARE), 30);
  };
}

/**
 * Softmax or a network, worked out here.
 * @param {Lab} lab
 * @param {Run} run
 * @param {number[][]} inputs
 * @param {() => void} later
 * @returns {Predictor}
 */
function ofLayers(lab, run, inputs, later) {
  const [{ model }, sizes] = [run.experiment, run.problem.layers];
  const forward = forwardPass(layersOf(sizes, model.intercept !== false), model.activation, inputs);
  const [outputs, squash] = [sizes[sizes.length - 1], squashing(run)];
  function at(/** @type {number[]} */ theta) {
    const scores = forward(theta)[sizes.length - 1];
    return outputs > 1 ? probabilities(scores, outputs) : Array.from(scores, squash);
  }
  /** @type {{ theta?: number[], values?: number[] }[]} */
  let known = [];
  const update = skippingFrames(lab, later, (/** @type {Run} */ { paths }) => {
    known = paths.map((path, i) => {
      const theta = thetaOf(lab, path);
      return known[i] && known[i].theta === theta
        ? known[i]
        : { theta, values: theta && at(theta) };
    });
  });
  return {
    at,
    values(now, urgent = false) {
      update(now, urgent || known.length !== now.paths.length);
      return known.map(({ values }) => values);
    },
  };
}

/**
 * @param {Lab} lab
 * @param {Run} first
 * @param {number[][]} x
 * @param {() => void} onArrival
 * @returns {Predictor}
 */
function askingServer(lab, first, x, onArrival) {
  /** @type {number[][]} */
  let values = [];
  /** @type {number[][]} */
  let asked = [];
  /** @type {Experiment} */
  let experiment;
  const ask = latestWins(async () => {
    // If this fails the last fit stays up, and the next call of `follow` asks again.
    const answer = await lab.backend
      .call("predictions", { experiment, x, thetas: asked })
      .catch(() => null);
    if (!answer) asked = [];
    values = answer ? valuesIn(first, answer) : values;
    onArrival();
    if (!lab.state.adjusting) await sleep(PAUSE);
    // A class would swamp the server at that pace, so its phones play on for longer, out of step.
    const wait = lab.state.inCrowd ? CROWD_PAUSE * (1 + Math.random()) : 0;
    for (let waited = 0; lab.player.isPlaying() && waited < wait; waited += PAUSE)
      await sleep(PAUSE);
  });
  return {
    values: (run) => values.slice(0, run.paths.length),
    follow(run) {
      const thetas = run.paths.map((path) => path.trace.theta[lab.player.indexOf(path)]);
      if (!thetas.every(Boolean) || thetas.every((theta, i) => theta === asked[i])) return;
      [asked, experiment] = [thetas, run.experiment];
      ask();
    },
  };
}
