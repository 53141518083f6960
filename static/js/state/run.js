/** A run as the page holds it, put together from the stream's messages. */

/** @typedef {Record<string, unknown[]>} Columns A trace, whatever its columns hold. */

const COLUMNS = ["step", "examples", "theta", "cost", "held_out_cost", "true_cost"];

/**
 * Equal for runs that share a cost function. A surface in t0 alone may have one parameter or two.
 * @param {FilledExperiment} experiment
 * @param {Problem} problem
 */
export function keyOf(experiment, { parameters }) {
  const { data, model, cost, penalty, standardize, centre_before_powers, holdout } = experiment;
  const scaling = [standardize, centre_before_powers];
  return JSON.stringify([data, model, cost, penalty, scaling, holdout, parameters.length]);
}

/**
 * @param {RunMessage & { type: "started" }} started The stream's first message.
 * @param {number} serial
 * @returns {Run}
 */
export function createRun(started, serial) {
  const { experiment, rows, optimum, problem, budgets, frame, no_theory } = started;
  const columns = [...COLUMNS, ...experiment.record];
  return {
    experiment,
    rows,
    optimum,
    problem,
    frame,
    paths: budgets.map((budget, i) => ({
      label: experiment.optimizers[i].label,
      trace: /** @type {any} */ (Object.fromEntries(columns.map((name) => [name, []]))),
      budget,
      noTheory: no_theory[i],
      result: null,
    })),
    key: keyOf(experiment, problem),
    serial,
    revision: 0,
    progress: null,
    done: false,
    stopped: false,
  };
}

/**
 * @param {Run} run
 * @param {RunMessage & { type: "points" | "progress" | "done" }} message
 */
export function absorb(run, message) {
  if (message.type === "points") {
    const trace = /** @type {Columns} */ (run.paths[message.path].trace);
    for (const [column, values] of Object.entries(message.trace))
      trace[column] = trace[column].concat(values ?? []);
    run.revision += 1;
  } else if (message.type === "progress") {
    run.progress = { seconds: message.seconds, paths: message.paths };
  } else {
    run.done = true;
    run.stopped = message.stopped;
    run.frame = message.frame ?? run.frame;
    for (const [i, path] of run.paths.entries()) path.result = message.paths?.[i] ?? null;
  }
}

/**
 * The index of the last value that is at most the target, or -1.
 * @param {number[]} ascending
 * @param {number} target
 */
export function lastUpTo(ascending, target) {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= target) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * Puts a real iterate that thinning left out back into a path, so that the panels can show it.
 * Gives whether the path has changed.
 * @param {Run} run
 * @param {number} pathIndex
 * @param {{ step: number, examples: number, theta: number[], cost: number }} point
 */
export function addPoint(run, pathIndex, point) {
  const trace = /** @type {Columns} */ (run.paths[pathIndex].trace);
  const before = lastUpTo(run.paths[pathIndex].trace.step, point.step);
  if (trace.step[before] === point.step || before === trace.step.length - 1) return false;
  for (const column of Object.keys(trace)) {
    const value = /** @type {Record<string, unknown>} */ (point)[column] ?? trace[column][before];
    if (trace[column].length) trace[column].splice(before + 1, 0, value);
  }
  run.revision += 1;
  return true;
}

/**
 * How many examples the batches of so many steps hold.
 * @param {Budget} budget
 * @param {number} steps
 */
export const examplesBatched = ({ steps_per_epoch, examples_per_epoch, batch_rows }, steps) =>
  Math.floor(steps / steps_per_epoch) * examples_per_epoch + (steps % steps_per_epoch) * batch_rows;

/** @param {Path} path A rule that probes reads more than its batches, and its trace says how much. */
const isTraced = ({ budget, trace }) => budget.probes && Boolean(trace.examples.at(-1));

/**
 * From one count of a trace to another. It is exact at the points, even between them, and goes on
 * at the mean pace after the last.
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} value
 */
function converted(from, to, value) {
  const k = Math.max(lastUpTo(from, value), 0);
  const [a, b] = k + 1 < from.length ? [k, k + 1] : [0, k];
  return to[k] + ((value - from[k]) * (to[b] - to[a])) / (from[b] - from[a]);
}

/**
 * How many examples a path has read after so many steps.
 * @param {Path} path
 * @param {number} steps
 */
export function examplesAfter(path, steps) {
  if (!isTraced(path)) return examplesBatched(path.budget, steps);
  return Math.ceil(converted(path.trace.step, path.trace.examples, steps));
}

/**
 * How many steps a path has completed once it has read so many examples.
 * @param {Path} path
 * @param {number} examples
 */
export function stepsAfter(path, examples) {
  if (isTraced(path)) return Math.floor(converted(path.trace.examples, path.trace.step, examples));
  const { steps_per_epoch, examples_per_epoch, batch_rows } = path.budget;
  return (
    Math.floor(examples / examples_per_epoch) * steps_per_epoch +
    Math.floor((examples % examples_per_epoch) / batch_rows)
  );
}

/**
 * Where a path ends on a clock. While its run computes, that is where its budget would take it.
 * @param {Run} run
 * @param {Path} path
 * @param {"steps" | "examples"} clock
 */
export function endOf(run, path, clock) {
  const steps = run.done ? (path.trace.step.at(-1) ?? 0) : path.budget.steps;
  return clock === "steps" ? steps : examplesAfter(path, steps);
}

/**
 * False while the scene is a bare surface, with no examples to read.
 * @param {Lab} lab
 */
export const hasData = (lab) => lab.state.run?.problem.task !== "surface";

/**
 * Whether the paths can be set against the examples that they read. A given path may not say.
 * @param {Run | null} run
 */
export const countsExamples = (run) =>
  !run ||
  (run.problem.task !== "surface" && run.paths.every(({ budget }) => budget.examples !== null));

/** @param {Optimizer} optimizer Whether it is a path that was made elsewhere. */
export const isGiven = (optimizer) => "iterates" in optimizer;

/** @param {Run} run The indices of the paths that a rule of its own made. */
export const withRules = ({ paths }) => [...paths.keys()].filter((i) => !paths[i].budget.given);

/** @param {Run | null} run More than one if its model has an output for each class. */
export const outputsOf = (run) => run?.problem.layers.at(-1) ?? 1;

/** @param {Run | null} run With one parameter, J is drawn as a curve. */
export const isCurve = (run) => run?.problem.parameters.length === 1;

/**
 * @typedef {object} Start
 * @property {number[]} theta
 * @property {number | null} owner The optimizer whose own it is, or null for the experiment's.
 * @property {number[]} paths Those that leave from it.
 * @property {boolean} [fixed] Only given paths do, so it cannot be moved.
 */

/**
 * The starts that are in use, once their first points have arrived. The experiment's comes first,
 * and the fixed ones last.
 * @param {Run} run
 * @returns {Start[]}
 */
export function startsOf(run) {
  const { experiment, paths } = run;
  const ownerOf = (/** @type {number} */ i) => (experiment.optimizers[i].start ? i : null);
  /** @type {Start[]} */
  const starts = [null, ...paths.keys()].flatMap((owner) => {
    const own = withRules(run).filter((i) => ownerOf(i) === owner);
    const theta = own.map((i) => paths[i].trace.theta[0]).find(Boolean);
    return theta ? [{ theta, owner, paths: own }] : [];
  });
  for (const [i, { budget, trace }] of paths.entries()) {
    const [theta] = trace.theta;
    if (!budget.given || !theta) continue;
    // Printing rounds a start.
    const near = 1e-4 * Math.hypot(...theta);
    const shared = starts.find((start) =>
      start.theta.every((v, j) => Math.abs(v - theta[j]) <= near),
    );
    if (shared) shared.paths.push(i);
    else starts.push({ theta, owner: i, paths: [i], fixed: true });
  }
  return starts;
}

/**
 * The first of them, for whatever shows only one.
 * @param {Run} run
 * @returns {number[] | undefined}
 */
export const startOf = (run) => startsOf(run)[0]?.theta;

/** @param {Path} path True if it blew up or ran off, and not if it only walked into a hole. */
export function ranAway({ result, trace: { cost, theta } }) {
  if (result?.status !== "diverged") return false;
  const [first, last] = [theta[0], theta[theta.length - 1]].map((point) => Math.hypot(...point));
  return cost[cost.length - 1] >= cost[0] || last > 100 * (1 + first);
}

/** @param {Run} run The known minima, as θ. */
export function minimaOf({ optimum, problem }) {
  return problem.minima?.length ? problem.minima : optimum ? [optimum.theta] : [];
}
