/** Small tools for doing no more work than the screen needs. */

/** @param {number} seconds */
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/**
 * Runs one job at a time. Calls made meanwhile are merged into one more run, so the job should
 * read the latest state when it starts. The promise settles once no run is left, as the last did.
 * @param {() => Promise<void>} job
 */
export function latestWins(job) {
  /** @type {Promise<void> | null} */
  let running = null;
  let again = false;
  async function drain() {
    try {
      await null; // Calls made in the same turn share the first run.
      while (again) {
        again = false;
        try {
          await job();
        } catch (error) {
          if (!again) throw error;
        }
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    running ??= drain();
    return running;
  };
}

/**
 * Runs the job once calls have stopped for a while.
 * @param {number} seconds
 * @param {() => void} job
 */
export function debounce(seconds, job) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(job, seconds * 1000);
  };
}

/**
 * Remembers the latest answer: `await remembered(key, () => post(…))` asks only for a new key.
 * @template T
 * @returns {(key: unknown, make: () => Promise<T>) => Promise<T>}
 */
export function rememberLast() {
  /** @type {{ key: string, value: T } | undefined} */
  let last;
  return async (key, make) => {
    const text = JSON.stringify(key);
    if (last?.key !== text) last = { key: text, value: await make() };
    return last.value;
  };
}
