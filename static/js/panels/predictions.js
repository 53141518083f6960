/** What the model predicts at a set of points, for each path's θ at the playhead. */

import { post } from "../core/api.js";
import { latestWins, sleep } from "../core/pacing.js";
import { indexOf, isPlaying, placeOf } from "../core/player.js";
import { state } from "../core/store.js";
import { between } from "./ink.js";

/** The least time between two requests during playback, in seconds. */
const PAUSE = 0.07;
const CROWD_PAUSE = 3;

/** @typedef {(run: Run) => (number[] | undefined)[]} Predictor One list of values for each path. */

/** @param {Path} path Its θ at the playhead, moving smoothly between steps while they play. */
export function thetaOf(path) {
  const { theta } = path.trace;
  const place = placeOf(path);
  return between(theta[Math.floor(place)], theta[Math.ceil(place)], Math.max(place, 0) % 1);
}

/**
 * @param {Run} run
 * @param {number[][]} x
 * @param {() => void} onArrival Called when newer values are ready than those last given.
 * @returns {Promise<Predictor>}
 */
export async function predictor({ experiment, problem }, x, onArrival) {
  /** @type {{ basis: number[][] | null }} */
  const { basis } = await post("api/predictions", { experiment, x, thetas: [] });
  if (!basis) return askingServer(x, onArrival);
  // A linear or logistic model is a weighted sum of its basis, which is quick to draw on each frame.
  const squash =
    problem.task === "classes" ? (/** @type {number} */ z) => 1 / (1 + Math.exp(-z)) : Number;
  return (run) =>
    run.paths.map(thetaOf).map((theta) => theta && basis.map((row) => squash(dot(row, theta))));
}

/**
 * @param {number[]} a
 * @param {number[]} b
 */
function dot(a, b) {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}

/**
 * @param {number[][]} x
 * @param {() => void} onArrival
 * @returns {Predictor}
 */
function askingServer(x, onArrival) {
  /** @type {number[][]} */
  let values = [];
  /** @type {number[][]} */
  let asked = [];
  /** @type {Experiment} */
  let experiment;
  const ask = latestWins(async () => {
    // If this fails the last fit stays up, and the next move of the playhead asks again.
    const answer = await post("api/predictions", { experiment, x, thetas: asked }).catch(
      () => null,
    );
    values = answer?.values ?? values;
    onArrival();
    if (!state.adjusting) await sleep(PAUSE);
    // A class would swamp the server at that pace, so its phones play on for longer, out of step.
    const wait = state.inCrowd ? CROWD_PAUSE * (1 + Math.random()) : 0;
    for (let waited = 0; isPlaying() && waited < wait; waited += PAUSE) await sleep(PAUSE);
  });
  return (run) => {
    const thetas = run.paths.map((path) => path.trace.theta[indexOf(path)]);
    if (thetas.every(Boolean) && thetas.some((theta, i) => theta !== asked[i])) {
      [asked, experiment] = [thetas, run.experiment];
      ask();
    }
    return values.slice(0, thetas.length);
  };
}
