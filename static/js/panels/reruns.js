/**
 * Fetches the columns that a curve needs, by running the experiment on screen again with `record`.
 * The run on screen is left alone, so playback goes on, and no change is refused for a curve's sake.
 */

import { absorb, createRun } from "../state/run.js";

/** One that ends within this time appears whole. A longer one appears as it streams. */
const PATIENCE_MS = 200;

/** @typedef {{ of: Run, record: Recorded[], run?: Run, error?: string }} Rerun */

export class Reruns {
  /** @type {Rerun | undefined} */
  #asked;
  /** @type {Rerun | undefined} */
  #shown;
  /** @type {{ runs: Runs, closing: AbortController } | undefined} */
  #line;

  /**
   * @param {Lab} lab
   * @param {() => void} changed
   */
  constructor(lab, changed) {
    this.lab = lab;
    this.changed = changed;
    lab.signal.addEventListener("abort", () => this.#hangUp());
  }

  /** True until all that was asked for has come. */
  get busy() {
    return Boolean(this.#asked && !this.#asked.run?.done && !this.#asked.error);
  }

  /** Why the server has refused, if it has. */
  get error() {
    return this.#asked?.error ?? "";
  }

  /**
   * @param {Run} run
   * @param {Recorded[]} record
   */
  ask(run, record) {
    const { adjusting } = this.lab.state;
    const asked = this.#asked;
    // Fewer columns may be allowed where more were refused.
    const isNew =
      !asked || !covers(asked, record) || (asked.error && asked.record.length > record.length);
    if (asked?.of === run && record.length && !isNew) {
      if (!this.busy && !adjusting) this.#hangUp();
      return;
    }
    // Under a moving hand each is left to finish, or none ever would.
    if (adjusting && this.busy && record.length) return;
    // Steps that share the server with their own original would be timed as slower than they are.
    if (!record.length || (record.includes("seconds") && !run.done)) {
      if (this.busy) this.#asked = undefined;
      return this.#hangUp();
    }
    /** @type {Rerun} */
    const rerun = { of: run, record };
    this.#asked = rerun;
    this.#open().start({ ...run.experiment, record }, (message) => this.#receive(rerun, message));
  }

  /**
   * The run with these columns. An earlier one of the same problem stands in until that comes.
   * @param {Run} run
   * @param {Recorded[]} record
   */
  answer(run, record) {
    if (!record.length) return run;
    const shown = this.#shown;
    if (!shown || !covers(shown, record) || shown.of.paths.length !== run.paths.length) return;
    return shown.of.key === run.key || this.lab.state.adjusting ? shown.run : undefined;
  }

  /**
   * @param {Rerun} rerun
   * @param {RunMessage} message
   */
  #receive(rerun, message) {
    const show = () => {
      if (rerun !== this.#asked) return;
      this.#shown = rerun;
      this.changed();
    };
    if (message.type === "error") {
      [rerun.run, rerun.error] = [undefined, message.message];
      show();
    } else if (message.type === "started") {
      rerun.run = createRun(message, rerun.of.serial);
      setTimeout(() => rerun === this.#shown || show(), PATIENCE_MS);
    } else if (rerun.run && message.type !== "progress") {
      absorb(rerun.run, message);
      if (rerun.of.stopped && reaches(rerun.run, rerun.of)) this.#line?.runs.stop();
      if (rerun.run.done || rerun === this.#shown) show();
    }
  }

  #open() {
    if (this.#line) return this.#line.runs;
    const closing = new AbortController();
    const runs = this.lab.backend.openRuns({
      mostBytes: () => this.lab.state.catalog.limits.message_bytes,
      delayed() {}, // It tries again by itself, and the panel says that it is waiting.
      resumed() {},
      signal: closing.signal,
    });
    this.#line = { runs, closing };
    return runs;
  }

  #hangUp() {
    this.#line?.closing.abort();
    this.#line = undefined;
  }
}

/** @type {(rerun: Rerun, record: Recorded[]) => boolean} */
const covers = (rerun, record) => record.every((name) => rerun.record.includes(name));

/** @type {(run: Run, other: Run) => boolean} Whether each path has as many steps as the other's. */
const reaches = (run, other) =>
  run.paths.every(
    ({ trace }, i) => Number(trace.step.at(-1)) >= (other.paths[i].trace.step.at(-1) ?? 0),
  );
