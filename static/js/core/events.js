/** State that a feature keeps for itself, outside the page's store. */

/**
 * Gives the two functions by which an object is watched and changed.
 * @template {object} T
 * @param {T} value
 * @returns {[listen: (listener: () => void) => void, update: (changes: Partial<T>) => void]}
 */
export function observe(value) {
  const bus = new EventTarget();
  return [
    (listener) => bus.addEventListener("change", () => listener()),
    (changes) => {
      Object.assign(value, changes);
      bus.dispatchEvent(new Event("change"));
    },
  ];
}
