/** Drags, wheels and pinches on a figure, none of which may get in the way of scrolling the page. */

import { between } from "../draw/ink.js";
import { h } from "../ui/dom.js";
import { arrowWay } from "../ui/keys.js";
import { clamp } from "../util/format.js";
import { debounce } from "../util/pacing.js";

/** @typedef {import("./pointer.js").Spot} Spot */

/** A press that moves fewer pixels than this is a click. */
const SLOP = 4;
const KEY_ZOOM = 1.25;

/**
 * A pointer handler that tells a drag from a click.
 * @param {Lab} lab
 * @param {object} actions
 * @param {(spot: Spot) => ((spot: Spot, moved: Pair) => void) | undefined} actions.drag Given the
 *   press, it says what follows the pointer. `moved` is in pixels, since the last call.
 * @param {(spot: Spot, press: Spot) => void} actions.click
 * @returns {import("./pointer.js").PointerHandler}
 */
export function dragOrClick(lab, { drag, click }) {
  /** @type {{ press: Spot, last: PointerEvent, dragging: boolean, follow: ReturnType<typeof drag> }} */
  let held;
  return {
    down(press) {
      held = { press, last: press.event, dragging: false, follow: drag(press) };
      return press.event.button === 0;
    },
    move(spot) {
      /** @type {Pair} */
      const moved = [
        spot.event.clientX - held.last.clientX,
        spot.event.clientY - held.last.clientY,
      ];
      held.dragging ||= Math.hypot(...moved) >= SLOP;
      if (!held.dragging) return;
      held.last = spot.event;
      held.follow?.(spot, moved);
    },
    up(spot) {
      if (!held.dragging && spot.event.type === "pointerup") click(spot, held.press);
      lab.settle();
    },
  };
}

/**
 * True where a turn of the wheel could be meant for the page, or for a page around it.
 * @param {Lab} lab
 * @param {Element} element
 */
function mayScroll(lab, element) {
  if (!lab.ownsPage || window !== parent || lab.state.scene.view.embed) return true;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    const scrolls = outer === lab.root || /auto|scroll/.test(getComputedStyle(outer).overflowY);
    if (scrolls && outer.scrollHeight > outer.clientHeight + 1) return true;
  }
  return false;
}

/**
 * Calls `zoom` for the wheel and for two fingers. Where the page can scroll, the wheel needs Ctrl,
 * which is also how a trackpad's pinch arrives.
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {(factor: number, about: Pair, moved: Pair) => void} zoom Above 1, it magnifies.
 */
export function onZoom(lab, panel, zoom) {
  const { body } = panel;
  const advice = h(
    "p",
    { class: "zoom-advice", hidden: true },
    "Hold Ctrl or ⌘ and scroll to zoom",
  );
  body.append(advice);
  const hideAdvice = debounce(1.2, () => {
    advice.hidden = true;
  });
  const settle = debounce(0.3, lab.settle);
  const isFree = () => panel.mapping && !lab.state.inCrowd;

  /** @param {WheelEvent} event */
  function wheel(event) {
    if (!isFree() || !event.deltaY) return;
    advice.hidden = event.ctrlKey || event.metaKey || !mayScroll(lab, body);
    if (!advice.hidden) return hideAdvice();
    event.preventDefault();
    // A pinch comes as many small turns, and a mouse's wheel as a few large ones.
    const turn = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 0.01 : 0.002);
    zoom(Math.exp(-clamp(turn, -0.3, 0.3)), panel.pixelAt(event), [0, 0]);
    settle();
  }
  body.addEventListener("wheel", wheel, { passive: false });

  /** @type {{ middle: Pair, spread: number } | undefined} */
  let fingers;
  /** @param {TouchEvent} event */
  function touch(event) {
    // A finger that holds the start is no part of a pinch.
    const free = [...event.touches].filter(
      ({ target }) =>
        target instanceof Element && body.contains(target) && !target.closest("button"),
    );
    const [before, [a, b]] = [fingers, free];
    fingers = undefined;
    if (free.length !== 2 || !isFree()) return before && lab.settle();
    if (event.cancelable) event.preventDefault();
    const middle = between(panel.pixelAt(a), panel.pixelAt(b), 0.5);
    fingers = { middle, spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1 };
    if (!before) return;
    const [x, y] = before.middle;
    zoom(fingers.spread / before.spread, before.middle, [middle[0] - x, middle[1] - y]);
  }
  for (const type of /** @type {const} */ ([
    "touchstart",
    "touchmove",
    "touchend",
    "touchcancel",
  ])) {
    body.addEventListener(type, touch, { passive: false });
  }
}

/**
 * Gives a panel's picture the focus and its keys. What they do until they are let go is one change.
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {{ arrow(way: number[]): void, zoom(factor: number): void, reset(): void }} actions
 */
export function onKeys(lab, panel, { arrow, zoom, reset }) {
  const { canvas } = panel;
  canvas.tabIndex = 0;
  for (const type of ["keyup", "blur"]) canvas.addEventListener(type, lab.settle);
  canvas.addEventListener("keydown", (event) => {
    if (!panel.mapping || event.ctrlKey || event.metaKey || event.altKey) return;
    const way = arrowWay(event);
    if (way) arrow(way);
    else if (["+", "=", "-"].includes(event.key)) zoom(event.key === "-" ? 1 / KEY_ZOOM : KEY_ZOOM);
    else if (event.key === "0") reset();
    else return;
    event.preventDefault();
  });
}

/**
 * A button on the figure that takes a key out of the view. It shows while the view has that key.
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {"eye" | "limits"} key
 * @param {string} label
 */
export function addWayBack(lab, panel, key, label) {
  const reset = () => lab.changeView({ [key]: undefined });
  const button = h("button", { class: "way-back small", hidden: true }, label);
  button.addEventListener("click", (event) => {
    reset();
    // From the keyboard, the focus would be lost with the button.
    if (!event.detail) panel.canvas.focus();
  });
  panel.body.append(button);
  lab.on("view", () => {
    button.hidden = !lab.state.scene.view[key] || lab.state.inCrowd;
  });
  return reset;
}
