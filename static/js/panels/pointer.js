/** Hands pointer events on a panel to whichever feature claims them. */

import { clamp } from "../util/format.js";

/**
 * @typedef {{ x: number, y: number, px: number, py: number, event: PointerEvent }} Spot
 *   A place in the plot's own units, which are NaN in 3D, and in the panel's pixels.
 * @typedef {object} PointerHandler
 * @property {(spot: Spot) => boolean} down True claims the gesture.
 * @property {(spot: Spot) => void} [move] Kept inside the plot.
 * @property {(spot: Spot) => void} [up]
 */

/** A "pointermove" is held back until the next frame, by which time its run could have come. */
const MOVE = /** @type {"pointermove"} */ (
  "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove"
);

/**
 * Returns `addPointer(handler)`. The handler that was added last is asked first.
 * @param {import("./panel.js").Panel} panel
 */
export function routePointer(panel) {
  /** @type {PointerHandler[]} */
  const handlers = [];

  /** @param {PointerEvent} event */
  function locate(event) {
    const { box, toData } = /** @type {Mapping} */ (panel.mapping);
    const [across, down] = panel.pixelAt(event);
    const [px, py] = [clamp(across, box.left, box.right), clamp(down, box.top, box.bottom)];
    const [x, y] = toData?.(px, py) ?? [Number.NaN, Number.NaN];
    return { x, y, px, py, event, inside: px === across && py === down };
  }

  /** @param {PointerEvent} event */
  function press(event) {
    const isOnButton = /** @type {Element} */ (event.target).matches(".way-back");
    if (!panel.mapping || !event.isPrimary || isOnButton) return;
    const spot = locate(event);
    const handler = spot.inside && handlers.findLast(({ down }) => down(spot));
    if (!handler) return;
    // This also keeps the mouse events that would follow from Plotly.
    event.preventDefault();
    panel.body.setPointerCapture(event.pointerId);
    const gesture = new AbortController();
    const { signal } = gesture;
    // A second finger, or a resting palm, neither moves the gesture nor ends it.
    const follow = (/** @type {PointerEvent} */ next) =>
      next.isPrimary && handler.move?.(locate(next));
    panel.body.addEventListener(MOVE, follow, { signal });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      const release = (/** @type {PointerEvent} */ last) => {
        if (!last.isPrimary) return;
        gesture.abort();
        handler.up?.(locate(last));
      };
      panel.body.addEventListener(type, release, { signal });
    }
  }

  panel.body.addEventListener("pointerdown", press, { capture: true });
  return (/** @type {PointerHandler} */ handler) => void handlers.push(handler);
}
