/** Draws overlays on the contours, has them ask the server, and writes their notes. */

import { project } from "../draw/plane.js";
import { subject } from "./choices.js";
import { repaintAll } from "./feed.js";

/**
 * @typedef {import("./notes.js").Note} Note
 * @typedef {object} Place What a drawing is about.
 * @property {number} optimizer
 * @property {Path} path
 * @property {string} color
 * @property {Axes} plane
 * @property {(theta: number[]) => Pair} pixel
 * @property {() => number[]} theta The path's last iterate at the playhead.
 *
 * @typedef {object} Drawing
 * @property {number} order Among the layers. The paths are at `PATHS_ORDER`.
 * @property {(pen: Pen, place: Place) => Note | null | undefined} draw Undefined while it waits.
 *   Null needs no note.
 * @property {Pick<import("./feed.js").Feed<OperationName>, "operation" | "error" | "idle">} [feed]
 *   Its refusal is shown in place of the note.
 * @property {(sight: Sight, place: Place) => void} [ask] Calls `feed.ask`. Write the request in
 *   that call, where tsc checks its fields against the feed's operation.
 * @property {boolean} [onCost] Whether it draws on the cost plot too.
 * @property {(pen: Pen, place: Place) => string} [swatch] The note's colour, if not the path's.
 * @property {boolean} [magnified] Whether the inset draws it too.
 * @property {boolean} [fine] Whether the paths fade, so as not to drown it.
 */

/** @param {Lab} lab */
export function mountGround(lab) {
  const { panels } = lab;
  /** @type {(import("./choices.js").Overlay & Drawing)[]} */
  const drawings = [];
  panels.contours.trails.opacity = () =>
    drawings.some(({ key, fine }) => fine && lab.overlays.isOn(key)) ? 0.4 : 1;

  // A note is written as the contours are drawn, so it would go stale while they are hidden.
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (!panels.contours.width) for (const { key } of drawings) lab.notes.set(key, undefined);
    }),
  ).observe(panels.contours.body);

  /**
   * @param {Sight} sight
   * @returns {Place | undefined}
   */
  function placeFor({ run, theme, toPixel }) {
    const optimizer = subject(lab, run);
    const [path, { landscape }] = [run.paths[optimizer], lab.state];
    if (landscape?.key !== run.key || !path.trace.theta.length) return undefined;
    const { origin, u, v } = landscape.plane;
    return {
      optimizer,
      path,
      color: theme.paths[optimizer],
      plane: { origin, u, v },
      pixel: (theta) => toPixel(...project(landscape.plane, theta)),
      theta: () => path.trace.theta[lab.player.indexOf(path)],
    };
  }

  /** @param {import("./choices.js").Overlay & Drawing} overlay */
  function addDrawing(overlay) {
    const { key, title, feed, ask } = overlay;
    lab.overlays.add({ operation: feed?.operation, ...overlay });
    drawings.push(overlay);
    lab.on(["view", "run", "done"], () => lab.overlays.isOn(key) || lab.notes.set(key, undefined));
    lab.on(["run", "points", "view", "settled", "playhead", "framed", "step"], () => {
      if (!ask || !lab.overlays.isOn(key)) return;
      const sight = panels.contours.sight ?? (overlay.onCost && panels.cost.sight);
      const place = sight && placeFor(sight);
      if (place) ask(sight, place);
    });
    panels.contours.addLayer((pen) => {
      const place = lab.overlays.isOn(key) && placeFor(pen);
      if (!place) return;
      const drawn = overlay.draw(pen, place);
      if (drawn === null) return;
      const note = drawn ?? [`${title}.`, feed?.error || "Working it out…"];
      lab.notes.set(key, note, overlay.swatch?.(pen, place) ?? place.color);
    }, overlay.order);
  }

  lab.on(["view", "settled"], () => repaintAll(lab));

  /** Settles once no drawing is waiting for the server. */
  const answersArrived = () => Promise.all(drawings.map(({ feed }) => feed?.idle));

  /**
   * The ranges that the contour panel shows, as the server takes them.
   * @param {Box} [box] Other pixels than its own.
   */
  function shownRanges(box) {
    const mapping = /** @type {Required<Mapping>} */ (panels.contours.mapping);
    box ??= mapping.box;
    const [left, bottom] = mapping.toData(box.left, box.bottom);
    const [right, top] = mapping.toData(box.right, box.top);
    // A curve's plane has no second direction, so any range will do for it.
    return { x_range: [left, right], y_range: bottom < top ? [bottom, top] : [-1, 1] };
  }

  return { drawings, placeFor, addDrawing, answersArrived, shownRanges };
}
