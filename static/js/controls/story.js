/** What a run comes to, in a sentence or two. Every figure and claim is read from its traces. */

import { ARRIVED, arrivalOf, wayDown } from "../state/arrival.js";
import { countsExamples } from "../state/run.js";
import { count, counted, number, percent, rounded } from "../util/format.js";

/**
 * @typedef {string | { path: number } | { term: "arrival" | "minimum", text: string }} Word
 * @typedef {NonNullable<ReturnType<typeof arrivalOf>>} Arrival
 */

/** @type {Word[]} */
const GOAL = [
  { term: "arrival", text: `${100 * ARRIVED}% of the way down` },
  " to ",
  { term: "minimum", text: "the minimum" },
];

/** @param {Word[][]} clauses As one sentence: "a, b and c." */
const listed = (clauses) =>
  clauses.flatMap((clause, i) => {
    const left = clauses.length - 1 - i;
    return [...clause, left > 1 ? ", " : left ? " and " : "."];
  });

/** @param {Path} path */
const diverges = (path) => path.result?.status === "diverged";

/**
 * Whether reading a few examples at a time has sent it uphill.
 * @param {Run} run
 * @param {Path} path
 */
const wanders = ({ problem }, { budget, trace: { cost } }) =>
  problem.task !== "surface" &&
  !budget.reads_everything &&
  cost.some((value, k) => value - cost[k - 1] > 1e-9 * Math.abs(cost[0]));

/**
 * @param {Run} run
 * @param {Path} path One that has not arrived.
 */
function shortfall(run, path) {
  if (diverges(path)) return " diverges";
  if (!run.done) return " is still running";
  const share = wayDown(run, path, path.trace.cost.length - 1) ?? 0;
  if (share <= 0) return " ends no lower than it began";
  // Rounding up would claim the very share that it missed.
  return ` ends ${share < 0.01 ? "under 1%" : percent(Math.min(share, ARRIVED - 0.01))} of the way`;
}

/**
 * @param {Run} run
 * @returns {Word[]}
 */
function byArrival(run) {
  const { paths } = run;
  const sizes = new Set(paths.map(({ budget }) => budget.batch_rows));
  const stepsDiffer = sizes.size > 1 || paths.some(({ budget }) => budget.probes);
  const unit = countsExamples(run) && stepsDiffer ? "examples" : "step";
  const all = paths.map((path, i) => ({ path, i, arrival: arrivalOf(run, path) }));
  const [first, ...later] = all
    .flatMap(({ arrival, ...rest }) => (arrival ? [{ arrival, ...rest }] : []))
    .sort((a, b) => a.arrival[unit] - b.arrival[unit]);
  const short = all
    .filter(({ arrival }) => !arrival)
    .map(({ path, i }) => [{ path: i }, shortfall(run, path)]);
  if (!first)
    return [run.done ? "No path settles " : "No path is yet ", ...GOAL, ": ", ...listed(short)];

  const bound = (/** @type {Arrival} */ { exact }) => (exact ? "" : "at most ");
  const least = first.arrival[unit];
  const others = later.map(({ i, arrival }, n) => {
    const times = arrival[unit] / least;
    const telling = n === later.length - 1 && arrival.exact && first.arrival.exact && times >= 2;
    const multiple = telling ? ` (${count(rounded(times))} times as many)` : "";
    return [{ path: i }, ` needs ${bound(arrival)}${count(arrival[unit])}${multiple}`];
  });
  const work =
    unit === "step"
      ? `in ${bound(first.arrival)}${counted(least, "step")}`
      : `after reading ${bound(first.arrival)}${counted(least, "example")}`;
  const verb = wanders(run, first.path) ? " wanders, yet gets " : " gets ";
  const rest = listed([...others, ...short]);
  return [{ path: first.i }, verb, ...GOAL, ` ${work}.`, rest.length ? " " : "", ...rest];
}

/**
 * @param {Run} run
 * @returns {Word[]}
 */
function byCost({ paths, done }) {
  /** @type {(path: Path, k: number) => number | null | undefined} A projection is not judged. */
  const costAt = ({ trace }, k) => trace.true_cost?.at(k) ?? trace.cost.at(k);
  const last = (/** @type {Path} */ path) =>
    (diverges(path) ? null : costAt(path, -1)) ?? Number.MAX_VALUE;
  const ranked = [...paths.entries()].sort(([, a], [, b]) => last(a) - last(b));
  return listed(
    ranked.map(([i, path]) => {
      if (diverges(path)) return [{ path: i }, " diverges"];
      const [from, to] = [number(costAt(path, 0)), number(costAt(path, -1))];
      const isElsewhere = costAt(path, 0) !== costAt(ranked[0][1], 0);
      const again = isElsewhere ? `it from ${from}` : "it";
      const name = path.trace.true_cost?.length ? "true cost" : "cost J";
      const change = i === ranked[0][0] ? `the ${name} from ${from}` : again;
      return [{ path: i }, ` ${done ? "takes" : "has taken"} ${change} to ${to}`];
    }),
  );
}

/**
 * @param {Run} run
 * @returns {Word[]}
 */
export function storyOf(run) {
  if (run.paths.some(({ trace }) => !trace.cost.length)) return [];
  const hasWayDown = run.paths.every((path) => wayDown(run, path, 0) !== null);
  return hasWayDown ? byArrival(run) : byCost(run);
}
