/** A student's own Python has a worker to itself, so that ending it leaves the lab running. */

import { ApiError } from "../js/backend/errors.js";
import { UNSTARTED } from "./python.js";

/** Code that is no longer wanted has this long to end, since a new worker takes seconds to start. */
const GRACE_MS = 500;
const CRASHED = "Your code made Python itself stop. It may have used too much memory.";

/** @typedef {{ result?: OwnPath, error?: RefusalBody, failed?: string }} Outcome */

/**
 * @param {Worker} worker
 * @param {unknown} message
 * @param {(text: string) => void} [onPrint]
 * @returns {Promise<Outcome>}
 */
const exchange = (worker, message, onPrint) =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => ("printed" in data ? onPrint?.(data.printed) : resolve(data));
    worker.onerror = (event) => {
      event.preventDefault();
      resolve({ failed: event.message ?? "" });
    };
    worker.postMessage(message, [port2]);
  });

/** @type {(signal: AbortSignal, delay?: number) => Promise<never>} */
const aborted = (signal, delay = 0) =>
  new Promise((_, reject) =>
    signal.addEventListener("abort", () => setTimeout(reject, delay, signal.reason)),
  );

/**
 * @param {() => Promise<Blob[]>} archives
 * @param {import("./table-store.js").TableStore} tables
 * @returns {OwnPython}
 */
export function ownPython(archives, tables) {
  /** @type {Promise<Worker> | null} */
  let started = null;
  /** @type {Promise<unknown>} Settles when the worker is free. */
  let turn = Promise.resolve();
  let isReady = false;

  async function start() {
    const blobs = await archives();
    const worker = new Worker(new URL("./own-worker.js", import.meta.url), { type: "module" });
    isReady = (await exchange(worker, blobs)).failed === undefined;
    if (isReady) return worker;
    worker.terminate();
    throw new Error(UNSTARTED);
  }

  function ready() {
    started ??= start().catch((error) => {
      started = null;
      throw error;
    });
    return started;
  }

  /** Any fault is shown when code is run. */
  const prepare = () => void ready().catch(() => {});

  /** @type {OwnPython["run"]} */
  async function runNow(request, onPrint, signal) {
    const { id } = Object(request.experiment.data);
    const [worker, table] = await Promise.all([ready(), id ? tables.get(id) : undefined]);
    signal.throwIfAborted();
    const message = { text: JSON.stringify(request), table };
    /** @type {Outcome} */
    const { result, error } = await Promise.race([
      exchange(worker, message, (text) => signal.aborted || onPrint(text)),
      aborted(signal, GRACE_MS),
    ]).catch(() => ({}));
    if (result) return result;
    if (error) throw new ApiError(error, 422);
    worker.terminate();
    [started, isReady] = [null, false];
    prepare();
    throw new Error(CRASHED);
  }

  return {
    prepare,
    isReady: () => isReady,
    run(request, onPrint, signal) {
      const done = turn.then(() => runNow(request, onPrint, signal));
      turn = done.catch(() => {});
      return Promise.race([done, aborted(signal)]);
    },
  };
}
