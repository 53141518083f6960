/** The landscape: the server's frame for the run, held still for as long as it will do. */

import { extent } from "../draw/axes.js";
import { inSight, isNearly, project, slide } from "../draw/plane.js";
import { ranAway, startOf } from "../state/run.js";
import { latestWins, rememberLast } from "../util/pacing.js";
import { same } from "../util/same.js";

/** About how many iterates of each path the server is sent to frame. */
const FRAMED_POINTS = 40;

/**
 * @param {Lab} lab
 * @param {Run} run The two parameters that the view asks for, if this run has them.
 */
export function chosenAxes(lab, { problem }) {
  const { axes } = lab.state.scene.view;
  const valid = axes && axes[0] !== axes[1] && Math.max(...axes) < problem.parameters.length;
  return valid ? axes : null;
}

/**
 * A few of a path's iterates, among them those that go furthest along each of some parameters.
 * @param {Path} path
 * @param {number[]} parameters
 */
function outline({ trace }, parameters) {
  const thetas = trace.theta.filter(inSight);
  const every = Math.ceil(thetas.length / FRAMED_POINTS);
  const ends = parameters.map((i) => extent(thetas.map((theta) => theta[i])));
  const furthest = parameters.flatMap((i, n) =>
    ends[n].map((end) => thetas.findIndex((theta) => theta[i] === end)),
  );
  return thetas.filter(
    (_, k) => k % every === 0 || k === thetas.length - 1 || furthest.includes(k),
  );
}

/**
 * The run's messages bring its frame, unless that rests on chosen axes or on unfinished paths.
 * @param {Lab} lab
 * @param {Run} run
 * @returns {Promise<RunFrame>}
 */
async function frameOf(lab, run) {
  const { experiment, frame, optimum, done, stopped } = run;
  const axes = frame.slice ? chosenAxes(lab, run) : null;
  if (!axes && (done ? !stopped : optimum && !frame.slice)) return frame;
  const parameters = axes ?? (frame.slice ? [] : [...run.problem.parameters.keys()]);
  const paths = run.paths
    .filter((path) => !ranAway(path))
    .map((path) => ({ theta: outline(path, parameters) }))
    .filter(({ theta }) => theta.length);
  return lab.backend.call("frame", { experiment, paths, axes: axes ?? "principal", done });
}

/**
 * A frame is kept while it holds everything and is not far too large, so that runs compare.
 * A slice is kept too, while the paths' own plane is nearly the same.
 * @param {Landscape} landscape
 * @param {RunFrame} fresh
 */
function stillFits({ plane, x, y }, fresh) {
  const sameAxes = String(plane.labels) === String(fresh.plane.labels);
  if (!sameAxes || !isNearly(plane, fresh.plane, 0.02 * (x[1] - x[0]))) return false;
  const [across, up] = fresh.holds;
  /** @type {(point: Pair) => Pair} A curve's frame is in θ and J, whatever its plane. */
  const carried = (point) =>
    plane.u.length > 1 ? project(plane, slide(fresh.plane, fresh.plane.origin, point)) : point;
  const corners = across.flatMap((a) => up.map((b) => carried([a, b])));
  return [x, y].every(([low, high], axis) => {
    const shown = axis ? fresh.y : fresh.x;
    const holds = corners.every((corner) => corner[axis] >= low && corner[axis] <= high);
    return holds && high - low < 4 * (shown[1] - shown[0]);
  });
}

/**
 * @param {Lab} lab
 * @param {Landscape} landscape
 */
function publish(lab, landscape) {
  if (same(landscape, lab.state.landscape)) return;
  lab.state.landscape = landscape;
  lab.emit("landscape");
}

/** @param {Lab} lab */
export function followLandscape(lab) {
  const { state } = lab;
  const rememberFrame = rememberLast();

  const update = latestWins(async () => {
    const { run, landscape: before } = state;
    if (!run || !startOf(run)) return;
    const count = run.problem.parameters.length;
    if (state.adjusting && before?.plane.u.length === count)
      return publish(lab, { ...before, key: run.key });

    const inputs = [run.serial, run.done, chosenAxes(lab, run)];
    const frame = /** @type {RunFrame} */ (await rememberFrame(inputs, () => frameOf(lab, run)));
    if (run !== state.run) return;
    // A room's guesses are places on the plane, so all of its screens need the very same one.
    const mayStay = !state.room.role || same(before?.plane, frame.plane);
    if (mayStay && before?.key === run.key && stillFits(before, frame)) return;
    const { plane, slice, x, y, to_scale } = frame;
    publish(lab, { key: run.key, plane, slice, x, y, toScale: to_scale });
  });

  /** Brings the landscape up to date with the run. */
  const reframe = () => update().catch((error) => error.mayPass || lab.notifyError(error));

  lab.on(["run", "done", "settled", "view", "online", "room"], reframe);
  lab.on("points", () => state.landscape?.key === state.run?.key || reframe());

  return { reframe };
}
