/** Fetches steps as the playhead reaches them, and puts those that thinning left out on the paths. */

import { ApiError } from "../backend/errors.js";
import { addPoint, lastUpTo } from "../state/run.js";
import { latestWins } from "../util/pacing.js";
import { subject } from "./choices.js";
import { leavesRoom, repaintAll } from "./feed.js";

const STEPS_PER_REQUEST = 40;
const MOST_KEPT = 2000;
/** While steps fly past, one of them stays up for this long. */
const READING_MS = 350;
/** A replay of more examples than this takes seconds, and waits to be asked for. */
const QUICK_EXAMPLES = 1e8;

/**
 * @typedef {object} Shown
 * @property {number} optimizer
 * @property {number} number
 * @property {Step} [step] The server's account of it, unless it is step 0 or has yet to come.
 * @property {string} [error]
 * @property {boolean} [costly]
 */

/** @param {Run | null} run */
function nothingKnown(run) {
  /** @type {Map<string, Step | ApiError>} */
  const steps = new Map();
  /** @type {Step[]} The last that was fetched for each path. */
  const latest = [];
  return { run, steps, latest, control: new AbortController(), costlyAllowed: false };
}

/** @param {Lab} lab */
export function followSteps(lab) {
  const { state, player } = lab;
  /** What is known about the run on screen. */
  let known = nothingKnown(null);
  /** @type {(Shown & { run: Run, since: number }) | undefined} */
  let shown;

  /** @returns {Shown | undefined} The step that is being explained. */
  const shownStep = () => (shown?.run === state.run ? shown : undefined);

  /** @type {(run: Run) => { optimizer: number, number: number }[]} */
  let alsoNeeded = () => [];

  /** @param {typeof alsoNeeded} list Further steps to fetch, as the playhead moves. */
  function alsoNeed(list) {
    alsoNeeded = list;
  }

  /**
   * A step that has been fetched. During playback, the last that was fetched stands in for it.
   * @param {number} optimizer
   * @param {number} number
   */
  function stepAt(optimizer, number) {
    if (known.run !== state.run) return undefined;
    const found = known.steps.get(`${optimizer} ${number}`);
    if (found && !(found instanceof ApiError)) return found;
    return player.isPlaying() ? known.latest[optimizer] : undefined;
  }

  /** Lets this run's steps be replayed however long that takes. */
  function allowCostly() {
    known.costlyAllowed = true;
    update();
  }

  /**
   * @param {Run} run
   * @param {number} optimizer
   * @param {number} step
   */
  function isCostly({ paths, problem }, optimizer, step) {
    const weight = Math.max(1, problem.parameters.length / 4) * (problem.streamed ? 5 : 1);
    return (
      !known.costlyAllowed && step * paths[optimizer].budget.batch_rows * weight > QUICK_EXAMPLES
    );
  }

  /** A follower's phone has no caption, and a whole class need not ask for what it cannot see. */
  const captioned = () => lab.overlays.isOn("step") && !lab.root.classList.contains("following");
  const explaining = () => captioned() || lab.overlays.isOn("valley") || lab.overlays.isOn("parts");

  /**
   * The steps that have to be known, each with its path.
   * @param {Run} run
   */
  function needed(run) {
    const atPlayhead = run.paths.flatMap((path, optimizer) => {
      const [number, kept] = [player.stepOf(path), path.trace.step];
      const thinned = !player.isPlaying() && kept[lastUpTo(kept, number)] !== number;
      const explained = explaining() && optimizer === subject(lab, run);
      return thinned || explained ? [{ optimizer, number, isExtra: false }] : [];
    });
    return [...atPlayhead, ...alsoNeeded(run).map((need) => ({ ...need, isExtra: true }))].filter(
      ({ optimizer, number }) =>
        number > 0 &&
        !run.paths[optimizer].budget.given &&
        lab.backend.can("steps") &&
        !isCostly(run, optimizer, number),
    );
  }

  const fetchSteps = latestWins(async () => {
    const { run, steps, latest, control } = known;
    if (!run || !leavesRoom(run) || state.adjusting) return;
    for (const { optimizer, number, isExtra } of needed(run)) {
      if (steps.has(`${optimizer} ${number}`)) continue;
      if (steps.size > MOST_KEPT) steps.clear();
      // When playback leaps, or each step is a lot of work, the steps that follow are of no use.
      const leaping = player.isPlaying() && number - (shown?.number ?? 0) > STEPS_PER_REQUEST / 2;
      const count = leaping || known.costlyAllowed ? 1 : STEPS_PER_REQUEST;
      const body = { experiment: run.experiment, optimizer, first: number, count };
      try {
        const answer = await lab.backend.call("steps", body, control.signal);
        for (const step of answer.steps) steps.set(`${optimizer} ${step.step}`, step);
        latest[optimizer] = answer.steps[answer.steps.length - 1];
      } catch (error) {
        if (control.signal.aborted) return;
        if (!(error instanceof ApiError)) throw error;
        steps.set(`${optimizer} ${number}`, error);
      }
      if (run !== state.run) return;
      if (optimizer === subject(lab, run) && !isExtra) show(run, optimizer, number);
      else lab.emit("step");
      if (!player.isPlaying()) update();
    }
  });

  /**
   * @param {Run} run
   * @param {number} optimizer
   * @param {number} number
   */
  function show(run, optimizer, number) {
    const found = known.steps.get(`${optimizer} ${number}`);
    const [step, error] = found instanceof ApiError ? [undefined, found.message] : [found];
    const costly = !found && isCostly(run, optimizer, number);
    shown = { run, optimizer, number, step, error, costly, since: performance.now() };
    lab.emit("step");
    repaintAll(lab);
  }

  function update() {
    const { run } = state;
    if (!run) return;
    if (known.run !== run) {
      known.control.abort();
      known = nothingKnown(run);
    }
    const optimizer = subject(lab, run);
    const number = player.stepOf(run.paths[optimizer]);
    const settled = shown?.run === run && shown.optimizer === optimizer ? shown : undefined;
    const reading = settled && performance.now() - settled.since < READING_MS;
    if (player.isPlaying() && (reading || settled?.number === number)) return;

    let missing = false;
    for (const need of needed(run)) {
      const step = known.steps.get(`${need.optimizer} ${need.number}`);
      missing ||= !step;
      if (step && !(step instanceof ApiError) && !player.isPlaying() && step.cost !== null) {
        if (addPoint(run, need.optimizer, step)) lab.emit("points");
      }
    }
    // The last step stays up for the moment that the next one takes to arrive.
    const here = known.steps.has(`${optimizer} ${number}`);
    if (here || !missing || !settled || !run.done || known.costlyAllowed)
      show(run, optimizer, number);
    if (missing) fetchSteps();
  }

  lab.on(["playhead", "run", "view", "settled"], update);
  lab.on("online", () => {
    for (const [key, step] of known.steps) if (step instanceof ApiError) known.steps.delete(key);
    update();
  });

  return { shown: shownStep, allowCostly, at: stepAt, alsoNeed, update };
}
