/** Which plane of parameter space the surface and contour panels show, and how much of it. */

import { post } from "../core/api.js";
import { subscript } from "../core/format.js";
import { latestWins, rememberLast } from "../core/pacing.js";
import { ranAway, startOf } from "../core/run.js";
import { emit, on, state } from "../core/store.js";
import { notifyError } from "../ui/notices.js";
import { extent, padded } from "./axes.js";

/** Iterates of each path that choose the principal directions. */
const PLANE_POINTS = 40;
/** Beyond this ratio of its sides, a frame of equal scale would hide one parameter's movement. */
const THINNEST = 40;

/**
 * Where θ is drawn.
 * @param {Plane} plane
 * @param {number[]} theta
 * @returns {Pair}
 */
export function project({ origin, u, v }, theta) {
  let [x, y] = [0, 0];
  for (let i = 0; i < theta.length; i++) {
    x += u[i] * (theta[i] - origin[i]);
    y += v[i] * (theta[i] - origin[i]);
  }
  return [x, y];
}

/**
 * Moves θ parallel to the plane, until it is drawn at a point.
 * @param {Plane} plane
 * @param {number[]} theta
 * @param {Pair} to
 */
export function slide(plane, theta, to) {
  const [x, y] = project(plane, theta);
  return theta.map((value, i) => value + (to[0] - x) * plane.u[i] + (to[1] - y) * plane.v[i]);
}

/**
 * "θ₁ (slope)".
 * @param {Problem} problem
 * @param {number} i
 */
export function parameterName({ parameters, task }, i) {
  const symbol = `θ${subscript(i)}`;
  const name = parameters[i] === "x" && task === "regression" ? "slope" : parameters[i];
  return /^(θ|t|theta)[\d₀-₉]+$/.test(name) ? symbol : `${symbol} (${name})`;
}

/** @param {Run} run The known minima, as θ. */
export function minimaOf({ optimum, problem }) {
  return problem.minima?.length ? problem.minima : optimum ? [optimum.theta] : [];
}

/** @param {Run} run The two parameters that the view asks for, if this run has them. */
export function chosenAxes({ problem }) {
  const { axes } = state.scene.view;
  const valid = axes && axes[0] !== axes[1] && Math.max(...axes) < problem.parameters.length;
  return valid ? axes : null;
}

/** @param {Run} run */
const steadyPaths = (run) => run.paths.filter((path) => !ranAway(path));

/**
 * @param {Run} run
 * @returns {Promise<Plane>}
 */
async function planeFor(run) {
  const { problem, experiment } = run;
  if (problem.parameters.length === 1) {
    return {
      origin: [0],
      u: [1],
      v: [0],
      labels: [parameterName(problem, 0), "(no second parameter)"],
    };
  }
  if (problem.parameters.length === 2) {
    const [first, second] = [0, 1].map((i) => parameterName(problem, i));
    return { origin: [0, 0], u: [1, 0], v: [0, 1], labels: [first, second] };
  }
  // The plane passes through the last point given, so the best path goes last.
  const lastCost = (/** @type {Path} */ path) => path.trace.cost.at(-1) ?? Number.MAX_VALUE;
  const points = steadyPaths(run)
    .sort((a, b) => lastCost(b) - lastCost(a))
    .flatMap(({ trace: { theta } }) => {
      const every = Math.ceil(theta.length / PLANE_POINTS);
      return theta.filter((_, k) => k % every === 0 || k === theta.length - 1);
    });
  const axes = chosenAxes(run);
  const request = { experiment, axes: axes ?? "principal", points: [startOf(run), ...points] };
  const labels = axes?.map((i) => parameterName(problem, i)) ?? [
    "u (first principal direction)",
    "v (second)",
  ];
  return { ...(await post("api/plane", request)), labels };
}

/**
 * The points that the frame has to hold: the start, the minima and the paths that did not diverge.
 * @param {Run} run
 * @param {Plane} plane
 */
function landmarks(run, plane) {
  const place = (/** @type {number[]} */ theta) => project(plane, theta);
  const start = place(/** @type {number[]} */ (startOf(run)));
  // A path that is still computing may be on its way to infinity.
  const trusted = run.done || !run.optimum ? steadyPaths(run) : [];
  const visited = trusted.flatMap((path) => path.trace.theta.map(place));
  const distance = (/** @type {Pair} */ [x, y]) => Math.hypot(x - start[0], y - start[1]);
  const [, travelled] = extent(visited.map(distance));
  // A polynomial's optimum can be so remote that the paths would shrink to a dot beside it.
  const remote = (/** @type {Pair} */ point) =>
    plane.u.length > 2 && visited.length > 0 && distance(point) > 6 * travelled;
  const minima = minimaOf(run)
    .map(place)
    .filter((point) => !remote(point));
  return { points: [start, ...minima].concat(visited), minimum: minima.at(0) };
}

/**
 * @param {Run} run
 * @param {Plane} plane
 * @returns {Pair[]}
 */
function frameFor(run, plane) {
  const { points, minimum } = landmarks(run, plane);
  const { window } = run.problem;
  const ranges = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    if (window) return extent([...window[axis], ...padded(extent(values), 0.03)]);
    // Room beyond the minimum lets the far side of the bowl rise.
    if (minimum) values.push(minimum[axis] + 0.55 * (minimum[axis] - values[0]));
    return extent(values);
  });
  if (window) return ranges;
  const sides = ranges.map(([low, high]) => high - low);
  const [short, long] = extent(sides);
  const stretched = !run.experiment.standardize && short > 1e-9 * long && long > THINNEST * short;
  return ranges.map((range, axis) =>
    padded(
      stretched ? range : widened(range, Math.max(sides[axis], 0.7 * long)),
      minimum ? 0.1 : 0.25,
    ),
  );
}

/**
 * @param {Pair} range
 * @param {number} length
 * @returns {Pair}
 */
export function widened([low, high], length) {
  return [(low + high - length) / 2, (low + high + length) / 2];
}

/** @param {Landscape} landscape True unless the axes have to be stretched apart. */
export function isToScale({ x, y }) {
  const [short, long] = extent([x[1] - x[0], y[1] - y[0]]);
  return long <= (THINNEST / 2) * short;
}

/**
 * A frame is kept while it holds everything and is not far too large, so that runs compare.
 * @param {Landscape} landscape
 * @param {Run} run
 * @param {Pair[]} fresh
 */
function stillFits({ plane, x, y }, run, fresh) {
  const { points } = landmarks(run, plane);
  return [x, y].every(
    ([low, high], axis) =>
      high - low < 4 * (fresh[axis][1] - fresh[axis][0]) &&
      points.every((point) => point[axis] >= low && point[axis] <= high),
  );
}

const rememberPlane = rememberLast();

const update = latestWins(async () => {
  const { run, landscape: before } = state;
  if (!run || !startOf(run)) return;
  const count = run.problem.parameters.length;
  if (state.adjusting && before?.plane.u.length === count)
    return publish({ ...before, key: run.key });

  const inputs = [run.serial, run.done, chosenAxes(run)];
  const plane = /** @type {Plane} */ (await rememberPlane(inputs, () => planeFor(run)));
  if (run !== state.run) return;
  const [x, y] = frameFor(run, plane);
  const samePlane = before && JSON.stringify(before.plane) === JSON.stringify(plane);
  if (samePlane && before.key === run.key && stillFits(before, run, [x, y])) return;
  publish({ key: run.key, plane, slice: count > 2, x, y });
});

/** @param {Landscape} landscape */
function publish(landscape) {
  if (JSON.stringify(landscape) === JSON.stringify(state.landscape)) return;
  state.landscape = landscape;
  emit("landscape");
}

/** Brings the landscape up to date with the run. */
export const reframe = () => update().catch(notifyError);

on(["run", "done", "settled", "view"], reframe);
on("points", () => state.landscape?.key === state.run?.key || reframe());
