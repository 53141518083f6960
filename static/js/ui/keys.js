/** Keyboard shortcuts. They give way to whatever control has the focus. */

import { openPopups } from "./popups.js";

/**
 * @typedef {object} Shortcut
 * @property {string[]} keys As in KeyboardEvent.key, with "Space", "Shift+" before a named key,
 *   and "Ctrl+", which stands for ⌘ too.
 * @property {string} label What it does, for the list of keys.
 * @property {(key: string) => void} run
 * @property {() => boolean} [when]
 */

/** @param {KeyboardEvent} event The way that an arrow key points on screen, as [right, down]. */
export const arrowWay = ({ key }) =>
  ({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] })[key];

/** @param {KeyboardEvent} event As a shortcut names it. */
function nameOf({ key, shiftKey, ctrlKey, metaKey }) {
  const name = key === " " ? "Space" : key.length === 1 ? key.toLowerCase() : key;
  const shift = shiftKey ? "Shift+" : "";
  if (ctrlKey || metaKey) return `Ctrl+${shift}${name}`;
  return name.length === 1 ? name : shift + name;
}

/** @param {Lab} lab */
export function mountKeys(lab) {
  /** @type {Shortcut[]} */
  const shortcuts = [];

  /** @param {Shortcut} shortcut Of two on one key, the later one whose `when` holds wins. */
  const add = (shortcut) => void shortcuts.push(shortcut);
  const active = () => shortcuts.filter((shortcut) => shortcut.when?.() ?? true);

  /**
   * @param {Element} target
   * @param {string} key
   */
  function belongsToControl(target, key) {
    if (
      lab.body.querySelector("dialog[open]") ||
      openPopups(lab.body).some((popup) => popup.contains(target))
    )
      return true;
    if (key.startsWith("Ctrl+")) return target.matches("input[type=text], textarea");
    if (key === "Escape") return openPopups(lab.body).length > 0;
    if (target.matches("input[type=range]")) return /^(Arrow|Page|Home|End)/.test(key);
    if (target.matches("button, summary, a, input[type=checkbox]"))
      return /^(Space|Enter)/.test(key);
    return target.matches("input, select, textarea");
  }

  lab.listen("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || !event.key) return;
    const key = nameOf(event);
    if (event.target instanceof Element && belongsToControl(event.target, key)) return;
    const shortcut = active().findLast(({ keys }) => keys.includes(key));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run(key);
  });

  return { add, active };
}
