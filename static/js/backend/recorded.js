/** The backend that answers from recordings, and leaves the rest to a fallback if it has one. */

import { ApiError } from "./errors.js";
import { REPLIERS } from "./replies.js";

const NOT_HELD = "This was not recorded in the file.";
/** The operations that every recording answers. */
const BASIC_OPERATIONS = ["catalog", "surface", "curve", "frame", "sample", "predictions"];

/**
 * The same text for the same request, whatever the order of its fields and with none that is empty.
 * @param {unknown} value
 */
const keyOf = (value) =>
  JSON.stringify(value ?? null, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(
          Object.entries(part)
            .filter(([, field]) => field != null)
            .sort(([a], [b]) => (a < b ? -1 : 1)),
        )
      : part,
  );

/**
 * Whether a request is for the window that an answer was made for, in a panel of some shape.
 * @param {HeldAnswer} held
 * @param {any} request
 */
function isFor({ window }, { x_range, y_range, theta }) {
  if (!window) return true;
  // A few θ are the paths' own, and many are a picture.
  const asked = x_range ? [x_range, y_range] : theta.length > 20 ? [[theta[0], theta.at(-1)]] : [];
  const sides = window.map(([low, high]) => high - low);
  return asked.every(([low, high], axis) => {
    const [from, to] = window[axis];
    const [slack, reach] = [0.15 * sides[axis], 5.5 * Math.max(...sides)];
    return low < from + slack && high > to - slack && low > from - reach && high < to + reach;
  });
}

/**
 * @param {Recording[]} recordings
 * @param {object} options
 * @param {Backend} [options.fallback] Without one, `can("runs")` is false, and so is all that is not held.
 * @param {string} [options.plotlyUrl] If there is no fallback.
 * @param {(name: string, request: any) => Promise<Recording | undefined> | undefined} [options.more]
 *   Asked before the fallback, for a recording that may hold the answer. A run's name is "stream".
 *   A lesson always begins with "lessons/question".
 * @returns {Backend & { add(recording: Recording): void }}
 */
export function recordedBackend(recordings, { fallback, plotlyUrl = "", more }) {
  /** @type {Map<string, { messages: RunMessage[], sheets: Recording["sheets"] }>} By experiment. */
  const runs = new Map();
  /** @type {Map<string, HeldAnswer>} By name and request. */
  const whole = new Map();
  const abilities = new Set(BASIC_OPERATIONS);
  const added = new WeakSet();

  /** @param {Recording} recording */
  function add(recording) {
    if (added.has(recording)) return;
    added.add(recording);
    for (const [n, { asked, messages, framed_as }] of recording.runs.entries()) {
      const sheets = recording.sheets.filter((sheet) => sheet.runs.includes(n));
      const { frame } = Object(recording.runs[framed_as ?? n].messages.at(-1));
      const framed = messages.map((message) =>
        "frame" in message ? { ...message, frame } : message,
      );
      for (const key of asked.map(keyOf))
        runs.set(key, { messages: framed, sheets: [...sheets, ...(runs.get(key)?.sheets ?? [])] });
      for (const column of asked[0].record ?? []) abilities.add(`record/${column}`);
    }
    for (const held of recording.answers) whole.set(held.name + keyOf(held.request), held);
    for (const { answers } of [recording, ...recording.sheets])
      for (const { name } of answers) if (name !== "runs") abilities.add(name);
  }
  for (const recording of recordings) add(recording);

  /**
   * Gives the result, a refusal, or undefined.
   * @param {string} operation
   * @param {any} request
   */
  function lookUp(operation, request) {
    const exact = whole.get(operation + keyOf(request));
    if (exact) return exact.error ? new ApiError(exact.error, 422) : exact.result;
    const name = operation === "predictions" && request.thetas?.length ? "fits" : operation;
    const plane = request?.plane && keyOf(request.plane);
    const held = (runs.get(keyOf(request?.experiment))?.sheets ?? [])
      .filter((sheet) => !plane || !sheet.plane || keyOf(sheet.plane) === plane)
      .flatMap((sheet) => sheet.answers.filter((answer) => answer.name === name))
      .filter((answer) =>
        Object.entries(answer.request).every(
          ([field, value]) => keyOf(value) === keyOf(request[field]),
        ),
      );
    const suited = held.filter((answer) => isFor(answer, request));
    const [first] = suited.length || fallback ? suited : held;
    if (!first) return undefined;
    if (first.error) return new ApiError(first.error, 422);
    const results = [...new Set([...suited, ...held])].flatMap(({ result }) => result ?? []);
    const reply = REPLIERS[name] ? REPLIERS[name](results, request, !fallback) : first.result;
    if (typeof reply !== "string") return reply;
    return fallback ? undefined : new ApiError({ message: reply }, 404);
  }

  /** @type {(name: string, request: unknown) => Promise<void>} */
  async function fetchMore(name, request) {
    const recording = await more?.(name, request)?.catch(() => undefined);
    if (recording) add(recording);
  }

  /** @type {(name: any, request?: any, signal?: AbortSignal) => Promise<any>} */
  async function call(name, request, signal) {
    let reply = lookUp(name, request);
    if (reply === undefined && more) {
      await fetchMore(name, request);
      reply = lookUp(name, request);
    }
    signal?.throwIfAborted();
    if (reply === undefined && fallback) return fallback.call(name, request, signal);
    if (reply === undefined) throw new ApiError({ message: NOT_HELD }, 404);
    if (reply instanceof ApiError) throw reply;
    return reply;
  }

  /** @type {Backend["openRuns"]} */
  function openRuns(watcher) {
    /** @type {{ runs: Runs, closing: AbortController } | undefined} The fallback's, while it is in use. */
    let line;
    let started = 0;
    function hangUp() {
      if (!line) return;
      line.closing.abort();
      line = undefined;
      watcher.resumed();
    }
    watcher.signal.addEventListener("abort", hangUp);
    return {
      async start(experiment, receive) {
        const [mine, key] = [++started, keyOf(experiment)];
        await (runs.has(key) || fetchMore("stream", experiment));
        if (mine !== started || watcher.signal.aborted) return;
        const run = runs.get(key);
        if (run) {
          hangUp();
          for (const message of run.messages) receive(message);
        } else if (fallback) {
          const closing = new AbortController();
          line ??= { runs: fallback.openRuns({ ...watcher, signal: closing.signal }), closing };
          line.runs.start(experiment, receive);
        } else {
          const { error } = whole.get(`stream${key}`) ?? {};
          receive({ type: "error", status: 404, message: NOT_HELD, ...error });
        }
      },
      stop: () => line?.runs.stop(),
    };
  }

  /** @type {Pick<Backend, "home" | "plotlyUrl" | "can" | "onReturn">} */
  const alone = { home: "", plotlyUrl, can: (ability) => abilities.has(ability), onReturn() {} };
  return { .../** @type {Backend} */ (fallback ?? alone), call, openRuns, add };
}
