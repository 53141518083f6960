/** Keyboard shortcuts. They give way to whatever control has the focus. */

/**
 * @typedef {object} Shortcut
 * @property {string[]} keys As in KeyboardEvent.key, with "Space", and "Shift+" before a named key.
 * @property {string} label What it does, for the list of keys.
 * @property {(key: string) => void} run
 * @property {() => boolean} [when]
 */

/** @type {Shortcut[]} */
const shortcuts = [];

/** @param {Shortcut} shortcut Of two on one key, the later one whose `when` holds wins. */
export function addKey(shortcut) {
  shortcuts.push(shortcut);
}

/** @param {KeyboardEvent} event The way that an arrow key points on screen, as [right, down]. */
export const arrowWay = ({ key }) =>
  ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] })[key];

export const activeKeys = () => shortcuts.filter((shortcut) => shortcut.when?.() ?? true);

/**
 * @param {Element} target
 * @param {string} key
 */
function belongsToControl(target, key) {
  if (document.querySelector("dialog[open]") || target.closest(":popover-open")) return true;
  if (key === "Escape") return document.querySelector(":popover-open") !== null;
  if (target.matches("input[type=range]")) return /^(Arrow|Page|Home|End)/.test(key);
  if (target.matches("button, summary, a, input[type=checkbox]")) return /^(Space|Enter)/.test(key);
  return target.matches("input, select, textarea");
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const name = event.key === " " ? "Space" : event.key;
  const key = name.length === 1 ? name.toLowerCase() : (event.shiftKey ? "Shift+" : "") + name;
  if (event.target instanceof Element && belongsToControl(event.target, key)) return;
  const shortcut = activeKeys().findLast(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run(key);
});
