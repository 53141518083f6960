/** The page's one store. Anyone may read it; scene.js, player.js and landscape.js write it. */

export const state = {
  /** @type {Scene} The scene on screen, as it was asked for. */
  scene: { experiment: {}, view: {} },
  /** @type {Run | null} */
  run: null,
  /** @type {Landscape | null} */
  landscape: null,
  /** @type {Json} The server's models, rules and limits. It arrives before the first run. */
  catalog: {},
  /** True while a hand is on a slider or on the start. */
  adjusting: false,
  /** True while the server has yet to answer the latest request. */
  waiting: false,
  /** True on one of a room's many phones, which should ask little of the server. */
  inCrowd: false,
};

/**
 * @typedef {"scene" | "view" | "run" | "points" | "progress" | "done" | "settled" | "waiting"
 *   | "playhead" | "rest" | "landscape" | "theme"} Topic
 */

const bus = new EventTarget();

/**
 * Calls the listener on each of the topics. Returns a function that unsubscribes.
 * @param {Topic | Topic[]} topics
 * @param {() => void} listener
 */
export function on(topics, listener) {
  const subscription = new AbortController();
  for (const topic of [topics].flat()) {
    bus.addEventListener(topic, () => listener(), { signal: subscription.signal });
  }
  return () => subscription.abort();
}

/** @param {Topic[]} topics */
export function emit(...topics) {
  for (const topic of topics) bus.dispatchEvent(new Event(topic));
}
