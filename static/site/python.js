/**
 * The line to Python. It loads when it is first needed, and messages wait until then. A worker that
 * crashes or hangs is replaced, and is asked again whatever was left unanswered.
 */

const ARCHIVES = ["runtime", "library"];
/** Seconds of silence after which a worker has hung: as it starts, at work, and on dropped work. */
const PATIENCE = { starting: 120, working: 30, dropped: 8 };
export const UNSTARTED = "Python could not start. This browser may be too old, or short of memory.";
const CRASHED = "Python stopped twice on this, which may be too much for a browser.";

/**
 * @typedef {import("../js/backend/messages.js").Heard} Heard
 * @typedef {ReturnType<typeof pythonLine>} Python
 */

/**
 * @param {import("./pieces.js").Pieces} pieces
 * @param {Promise<unknown>} allowed Python is `held` until this settles.
 * @param {() => MessagePort} openPort On which a worker asks for the visitor's own tables.
 */
export function pythonLine(pieces, allowed, openPort) {
  const size = ARCHIVES.reduce((sum, piece) => sum + pieces.size(piece), 0);
  const status = {
    /** @type {"unloaded" | "held" | "loading" | "starting" | "ready" | "failed"} */
    phase: "unloaded",
    /** How much has been downloaded, from 0 to 1. */
    share: 0,
  };
  /** @type {Map<string, { texts: string[], crashes: number }>} */
  const unanswered = new Map();
  /** @type {((message: Heard) => void)[]} */
  const listeners = [];
  /** @type {(() => void)[]} */
  const watchers = [];
  const arrived = ARCHIVES.map(() => 0);
  /** @type {Worker | null} */
  let worker = null;
  let [silence, hasDropped, isKept] = [0, false, false];

  /** @param {Partial<typeof status>} [change] */
  function report(change) {
    Object.assign(status, change);
    for (const watcher of watchers) watcher();
  }

  /** The archives that `startPyodide` takes. */
  function archives() {
    return Promise.all(
      ARCHIVES.map((piece, i) =>
        pieces.get(piece, (bytes) => {
          arrived[i] = bytes;
          report({ share: arrived.reduce((sum, part) => sum + part) / size });
        }),
      ),
    );
  }

  async function load() {
    if (status.phase !== "unloaded" && status.phase !== "failed") return;
    report({ phase: "held" });
    await allowed;
    report({ phase: "loading" });
    try {
      const [blobs, page] = await Promise.all([archives(), pieces.get("page")]);
      worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
      worker.onmessage = ({ data }) => hear(data);
      worker.onerror = (event) => {
        event.preventDefault();
        replace(event.message);
      };
      worker.postMessage({ archives: blobs, page }, [openPort()]);
      silence = 0;
      report({ phase: "starting" });
    } catch (error) {
      giveUp(`Python could not load. ${/** @type {Error} */ (error).message}`);
    }
  }

  /** @param {string | { failed?: string }} data */
  function hear(data) {
    [silence, hasDropped] = [0, false];
    if (typeof data === "string") return deliver(JSON.parse(data));
    if (data.failed !== undefined) return replace(data.failed);
    if (status.phase !== "starting") return;
    for (const { texts } of unanswered.values())
      for (const text of texts) worker?.postMessage(text);
    report({ phase: "ready" });
  }

  /** The rest of what the site needs offline is fetched after any change that has been waiting. */
  function keepOnceFree() {
    if (isKept || unanswered.size || status.phase !== "ready") return;
    isKept = true;
    pieces.keep(true);
  }

  /** @param {Heard} message */
  function deliver(message) {
    if (!message.part || message.part.type === "done") unanswered.delete(message.id);
    for (const listener of listeners) listener(message);
  }

  /** @param {string} cause */
  function replace(cause) {
    console.warn(`Python stopped: ${cause}`);
    if (worker) worker.onmessage = worker.onerror = null;
    worker?.terminate();
    if (status.phase === "starting") return giveUp(UNSTARTED);
    status.phase = "unloaded";
    for (const [id, asked] of [...unanswered]) {
      if (++asked.crashes > 1) deliver({ id, error: { message: CRASHED } });
    }
    load();
  }

  /** @param {string} fault The next request tries again. */
  function giveUp(fault) {
    const ids = [...unanswered.keys()];
    report({ phase: "failed" });
    for (const id of ids) deliver({ id, error: { message: fault } });
  }

  /** @param {Record<string, any>} message */
  function send(message) {
    const { id, name, cancel } = message;
    const text = JSON.stringify(message);
    if (!unanswered.size && !hasDropped) silence = 0;
    if (name) unanswered.set(id, { texts: [], crashes: 0 });
    unanswered.get(id)?.texts.push(text);
    if (cancel) unanswered.delete(id);
    if (status.phase === "ready") {
      hasDropped ||= !name;
      worker?.postMessage(text);
    } else if (name) load();
    report();
  }

  // Ticks are counted, and not the clock's time, which runs on while a laptop sleeps.
  setInterval(() => {
    keepOnceFree();
    const isAtWork = status.phase === "ready" && unanswered.size > 0;
    if (!isAtWork && status.phase !== "starting") return;
    const patience = PATIENCE[isAtWork ? (hasDropped ? "dropped" : "working") : "starting"];
    if (++silence > patience) replace(`it was silent for ${patience} s`);
  }, 1000);

  return {
    send,
    /** @param {(message: Heard) => void} listener */
    listen: (listener) => void listeners.push(listener),
    load,
    archives,
    status,
    megabytes: Math.round(size / 1e6),
    /** Whether any request is waiting for its answer. */
    isAwaited: () => unanswered.size > 0,
    /** @param {() => void} watcher Is called when the status may have changed. */
    watch: (watcher) => void watchers.push(watcher),
  };
}
