/** Keeps an overlay supplied with the server's answer to whatever it last asked. */

import { ApiError } from "../backend/errors.js";
import { latestWins } from "../util/pacing.js";

/** A request this old is dropped when a new question comes. A younger one is left to finish. */
const PATIENCE_MS = 400;

/** @param {Lab} lab */
export function repaintAll(lab) {
  for (const panel of Object.values(lab.panels)) panel.repaint();
}

/** @param {Run} run One that is computing has the first claim on the server, unless it is a race. */
export const leavesRoom = (run) => run.done || run.problem.streamed;

/** @template {OperationName} Name */
export class Feed {
  /** @type {Inquiry<Name> | undefined} */
  #question;
  /** @type {Promise<void> | undefined} Settles once it is no longer waiting for the server. */
  idle;
  /** @type {{ run: Run, about: unknown, text: string, question: Inquiry<Name> } | undefined} */
  #wanted;
  /** @type {{ key: string, about: unknown, question: Inquiry<Name>, value: any } | undefined} */
  #answer;
  #flight = { control: new AbortController(), sent: 0 };
  /** Why there is no answer, if the server refused. */
  error = "";
  /** True while a newer answer is on its way. */
  busy = false;

  /**
   * @param {Lab} lab
   * @param {Name} operation
   * @param {object} [options]
   * @param {(run: Run) => unknown} [options.about] What an answer depends on, if not the whole run.
   * @param {() => void} [options.arrived]
   */
  constructor(lab, operation, { about = (run) => run, arrived = () => repaintAll(lab) } = {}) {
    this.lab = lab;
    this.operation = operation;
    this.about = about;
    this.arrived = arrived;
    // Before any overlay asks again, so that a question that was cut off counts as new.
    lab.on("online", () => {
      if (this.error) this.#wanted = undefined;
    });
  }

  /**
   * Asks the server, if the question is new.
   * @param {Run} run
   * @param {Inquiry<Name>} question
   */
  ask(run, question) {
    this.#question = question;
    const [about, text] = [this.about(run), JSON.stringify(question)];
    if (about !== this.#wanted?.about) this.error = "";
    if (leavesRoom(run) && (about !== this.#wanted?.about || text !== this.#wanted?.text)) {
      this.#wanted = { run, about, text, question };
      this.busy = true;
      if (performance.now() - this.#flight.sent > PATIENCE_MS) this.#flight.control.abort();
      this.idle = this.#fetch();
    }
  }

  /** There is nothing to ask, so no answer is given until the next question. */
  withdraw() {
    this.#question = undefined;
  }

  /**
   * The latest answer that still suits the picture. That may be to an earlier question, which it
   * carries as `asked`.
   * @param {Run} run
   * @returns {Answer<Name> | undefined}
   */
  answer(run) {
    const [answer, question, about] = [this.#answer, this.#question, this.about(run)];
    if (!question) return undefined;
    const same = (/** @type {string} */ name) =>
      JSON.stringify(Object(answer?.question)[name]) === JSON.stringify(Object(question)[name]);
    // Another run's answer stands in only while its replacement is on the way.
    const recent = answer?.key === run.key && (answer.about === about || leavesRoom(run));
    const suits = (recent || this.lab.state.adjusting) && same("plane") && same("optimizer");
    return suits ? answer?.value : undefined;
  }

  #fetch = latestWins(async () => {
    const wanted = this.#wanted;
    if (!wanted) return;
    const { run, about, question } = wanted;
    const control = new AbortController();
    this.#flight = { control, sent: performance.now() };
    const body = { experiment: run.experiment, ...question };
    try {
      const value = await this.lab.backend.call(
        this.operation,
        /** @type {any} */ (body),
        control.signal,
      );
      this.#answer = { key: run.key, about, question, value: { ...value, asked: question } };
      this.error = "";
    } catch (error) {
      if (control.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      [this.#answer, this.error] = [undefined, error.message];
    }
    this.busy = wanted !== this.#wanted;
    this.arrived();
  });
}
