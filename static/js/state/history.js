/**
 * Undo and redo. Whenever the scene comes to rest as another value, that is one step, so a drag is
 * one step and a feature need do nothing for its changes to be undone.
 */

import { debounce } from "../util/pacing.js";
import { same } from "../util/same.js";

/**
 * @typedef {{ scene: Scene, extras: Record<string, unknown> }} Entry
 *
 * @typedef {object} Trail Where the steps are kept: the browser's history, or a list.
 * @property {(entry: Entry) => void} push
 * @property {(entry: Entry) => void} replace
 * @property {(by: 1 | -1) => boolean} has
 * @property {(by: 1 | -1) => void} go
 * @property {(entry: Entry | (() => Promise<unknown>)) => void} onMove Set by the history. A move
 *   that the visitor made to a new address has no entry, but a function that opens that address.
 *
 * @typedef {object} Extra Something outside the scene that comes back with it.
 * @property {() => unknown} save
 * @property {(saved: any) => unknown} restore
 */

const MOST_STEPS = 200;

/** @returns {Trail} */
export function listTrail() {
  /** @type {Entry[]} */
  let entries = [];
  let index = 0;
  return {
    push(entry) {
      entries = [...entries.slice(0, index + 1), entry].slice(-MOST_STEPS);
      index = entries.length - 1;
    },
    replace(entry) {
      entries[index] = entry;
    },
    has: (by) => index + by in entries,
    go(by) {
      index += by;
      this.onMove(entries[index]);
    },
    onMove() {},
  };
}

/**
 * @param {Lab} lab
 * @param {Trail} trail
 */
export function createHistory(lab, trail) {
  const { player, state } = lab;
  /** @type {Map<string, Extra>} */
  const extras = new Map();
  /** @type {Entry | undefined} What was on screen at the last rest. */
  let current;
  /** Moves along the trail whose scenes are still on their way. The opening is the first. */
  let moving = 1;
  let amending = 0;

  /** @returns {Entry} */
  const snapshot = () => ({
    scene: { ...state.scene },
    extras: Object.fromEntries([...extras].map(([name, { save }]) => [name, save()])),
  });

  function record() {
    if (moving || !state.run || state.waiting || state.adjusting || state.adjustingView) return;
    const entry = snapshot();
    if (same(entry, current)) return;
    // A follower's scenes are the presenter's doing.
    const isStep = current && !same(entry.scene, current.scene) && !state.inCrowd;
    if (isStep && !amending) trail.push(entry);
    else trail.replace(entry);
    current = entry;
    lab.emit("history");
  }

  /** @param {Entry} entry */
  async function restore({ scene, extras: saved }) {
    if (!state.waiting && same(scene.experiment, state.scene.experiment)) {
      const clock = player.clock();
      lab.setView(scene.view);
      if (clock !== player.clock()) player.cue("end");
    } else if (!(await lab.setScene(scene, { playback: "end" })).ok) return;
    for (const [name, extra] of extras) await extra.restore(saved[name]);
  }

  trail.onMove = async (target) => {
    if (state.inCrowd) return;
    moving += 1;
    lab.settle();
    lab.emit("history");
    await (typeof target === "function" ? target() : restore(target)).catch(lab.notifyError);
    moving -= 1;
    current = snapshot();
    if (typeof target === "function") trail.replace(current);
    lab.emit("history");
  };

  /** @param {1 | -1} by */
  function go(by) {
    if (state.inCrowd) return;
    lab.settle();
    record();
    // A change that the server is still working on is no step yet, and is called off.
    if (by < 0 && state.waiting && !moving && current) trail.onMove(current);
    else if (trail.has(by)) trail.go(by);
  }

  // Changes that are made together, such as a lesson and its scene, are one step.
  lab.on(["scene", "view", "settled", "script"], debounce(0, record));

  return {
    undo: () => go(-1),
    redo: () => go(1),
    canUndo: () => trail.has(-1),
    canRedo: () => trail.has(1),
    /** @type {(name: string, extra: Extra) => void} */
    track: (name, extra) => void extras.set(name, extra),
    /** @param {() => Promise<unknown>} change It belongs to the step before, and is none of its own. */
    async amend(change) {
      record();
      amending += 1;
      await change().finally(() => {
        record();
        amending -= 1;
      });
    },
    /** The scene on screen is the first step. */
    start() {
      moving -= 1;
      record();
    },
  };
}
