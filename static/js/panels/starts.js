/** Moving the starts: the experiment's, and any that an optimizer has of its own. */

import { inside } from "../draw/ink.js";
import { project, slide } from "../draw/plane.js";
import { startsOf, withRules } from "../state/run.js";
import { startIsFree } from "../state/view.js";
import { h } from "../ui/dom.js";
import { arrowWay } from "../ui/keys.js";
import { clamp, digitsWithin, rounded } from "../util/format.js";
import { dragOrClick } from "./gestures.js";
import { PATHS_ORDER } from "./panel.js";

/** @typedef {import("../state/run.js").Start["owner"]} Owner */
/** @typedef {import("./landmarks.js").Landmark} Landmark */

/** An arrow key moves a start by this many pixels. */
const NUDGE = 8;

/** @param {Run} run */
export const freeStarts = (run) => startsOf(run).filter(({ fixed }) => !fixed);

/** @type {(lab: Lab, run: Run) => boolean} Given paths alone have no start that could move. */
export const canMoveStart = (lab, run) => startIsFree(lab) && withRules(run).length > 0;

/** @param {Lab} lab Whose start is meant where only one is shown. */
const firstOwner = ({ state: { run } }) => (run && freeStarts(run)[0]?.owner) ?? null;

/**
 * A start as the experiment last asked for has it, which may be "random" or nothing.
 * @param {Lab} lab
 * @param {Owner} owner
 */
export const askedStart = (lab, owner = firstOwner(lab)) =>
  (owner === null ? lab.wanted() : lab.wanted().optimizers?.[owner])?.start;

/**
 * The start last asked for, which may be ahead of the one on screen.
 * @param {Lab} lab
 * @param {Owner} owner
 */
export function currentStart(lab, owner = firstOwner(lab)) {
  const [asked, { run }] = [askedStart(lab, owner), lab.state];
  if (Array.isArray(asked)) return asked;
  return run ? startsOf(run).find((start) => start.owner === owner)?.theta : undefined;
}

/**
 * An edit that sets a start.
 * @param {Lab} lab
 * @param {number[] | undefined} theta
 * @param {Owner} owner
 * @returns {(draft: Experiment & { optimizers: Optimizer[] }) => void}
 */
export const putStart =
  (lab, theta, owner = firstOwner(lab)) =>
  (draft) => {
    const holder = owner === null ? draft : draft.optimizers[owner];
    if (holder) holder.start = theta;
  };

/**
 * The paths that a start would move, in words.
 * @param {Run} run
 * @param {import("../state/run.js").Start} start
 * @param {number} count Of the starts that can be moved.
 */
function whose({ paths }, start, count) {
  if (count === 1 && !paths.some(({ budget }) => budget.given)) return "the paths";
  const own = start.paths.map((i) => paths[i]).filter(({ budget }) => !budget.given);
  return own.map(({ label }) => label).join(" and ");
}

/**
 * Gives a panel an unseen grip over each start's ring, for a finger, a mouse or the arrow keys.
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {object} picture
 * @param {(sight: Sight) => Landmark[]} picture.landmarks
 * @param {() => Landscape} picture.landscape
 * @param {(point: Pair, moved: Pair) => Pair} [picture.shifted] The place in the plane that is
 *   drawn so many pixels from a point of it. Without this, the grips take no keys.
 */
export function mountGrips(lab, panel, { landmarks, landscape, shifted }) {
  const pointerOnly = !shifted;
  /** @type {HTMLElement[]} In the order of the starts. */
  const grips = [];

  /**
   * @param {Owner} owner
   * @param {(point: Pair) => Pair} move From where it is in the plane.
   */
  function moveStart(owner, move) {
    const [start, { plane, x }] = [currentStart(lab, owner), landscape()];
    if (start?.length !== plane.u.length || !startIsFree(lab)) return;
    // Six digits, or as many as a close zoom needs.
    const error = (x[1] - x[0]) / 1e4;
    const digits = (/** @type {number} */ value) => clamp(digitsWithin(value, error), 6, 15);
    const to = slide(plane, start, move(project(plane, start)));
    if (!to.every(Number.isFinite)) return;
    const theta = to.map((value) => rounded(value, digits(value)));
    lab.adjust(putStart(lab, theta, owner));
  }

  /** @param {EventTarget | null} target The start whose grip it is, if it is one. */
  const startAt = (target) =>
    lab.state.run && freeStarts(lab.state.run)[grips.indexOf(/** @type {HTMLElement} */ (target))];

  /** @param {KeyboardEvent} event */
  function nudge(event) {
    const [way, start] = [arrowWay(event), startAt(event.target)];
    if (!way || !start || !shifted || !panel.mapping) return;
    event.preventDefault();
    // Along a curve there is only one way to go, so up and down are right and left.
    const [right, down] = start.theta.length > 1 ? way : [way[0] - way[1], 0];
    moveStart(start.owner, (point) => shifted(point, [NUDGE * right, NUDGE * down]));
  }

  function addGrip() {
    const keys = { onkeydown: nudge, onkeyup: lab.settle, onblur: lab.settle };
    const grip = pointerOnly
      ? h("span", { class: "surface-handle" })
      : h("button", { class: "start-handle", ...keys });
    return panel.body.appendChild(grip);
  }

  panel.addLayer((pen) => {
    if (pen.exporting) return;
    const marks = landmarks(pen).filter(({ start }) => startIsFree(lab) && !start?.fixed);
    const count = marks.filter(({ start }) => start).length;
    while (grips.length < count) grips.push(addGrip());
    for (const grip of grips.splice(Math.max(count, 1))) grip.remove();
    for (const [n, grip] of grips.entries()) {
      const { at, start } = marks[n] ?? {};
      // Under a hand it stays, or it would lose the focus at the edge of the picture.
      const isAway = pointerOnly || lab.state.scene.view.limits;
      grip.hidden = !start || Boolean(isAway && !lab.state.adjusting && !inside(at, pen.box));
      if (!start) continue;
      grip.style.translate = `${at[0]}px ${at[1]}px`;
      if (pointerOnly) continue;
      const text = `Start of ${whose(pen.run, start, count)}. Move it with the arrow keys.`;
      if (grip.ariaLabel !== text) grip.ariaLabel = text;
    }
  }, PATHS_ORDER);

  return { moveStart, startAt };
}

/**
 * Lets the starts be dragged over the surface in 3D.
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {(sight: Sight) => Landmark[]} landmarks
 * @param {(point: Pair) => number} heightOver
 * @param {() => Landscape} landscape
 */
export function mountSurfaceStarts(lab, panel, landmarks, heightOver, landscape) {
  /** @param {Pair} point */
  const pixelOf = (point) => panel.mapping?.toPixel(...point, heightOver(point)) ?? [0, 0];

  /**
   * Creeps over the surface, in ever smaller steps, to the place that is drawn nearest to a pixel.
   * A pixel may show several places, and this keeps to the slope that the start is on.
   * @param {Pair} point
   * @param {Pair} pixel
   */
  function creep(point, [px, py]) {
    const { x, y } = landscape();
    const miss = (/** @type {Pair} */ place) => {
      const [a, b] = pixelOf(place);
      return Math.hypot(a - px, b - py);
    };
    for (let share = 1 / 64, moves = 0; share > 1e-4 && moves < 400; moves++) {
      const [dx, dy] = [share * (x[1] - x[0]), share * (y[1] - y[0])];
      const before = point;
      for (const i of [-1, 0, 1]) {
        for (const j of [-1, 0, 1]) {
          /** @type {Pair} */
          const next = [before[0] + i * dx, before[1] + j * dy];
          if (miss(next) < miss(point)) point = next;
        }
      }
      if (point === before) share /= 2;
    }
    return point;
  }

  const { moveStart, startAt } = mountGrips(lab, panel, { landmarks, landscape });
  const handler = dragOrClick(lab, {
    drag({ event }) {
      const start = startAt(event.target);
      if (!start) return undefined;
      return ({ px, py }) => moveStart(start.owner, (point) => creep(point, [px, py]));
    },
    click() {},
  });
  panel.addPointer({
    ...handler,
    down: (spot) => Boolean(startAt(spot.event.target)) && startIsFree(lab) && handler.down(spot),
  });
}
