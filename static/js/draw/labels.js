/** Names on the paths, in place of a legend. Each goes where its path has the most room. */

import { shortened, spaced } from "../util/format.js";
import { inside, label, labelSize, polyline } from "./ink.js";
import { DIRECTIONS, freePlace } from "./places.js";

/**
 * @typedef {{ label: string, color: string }} Line
 * @typedef {{ anchor: number, offset: Pair }} Plan The point that a label names, and the way to it.
 */

const LONGEST = 24;

/**
 * Points along a patch, for labels to keep clear of.
 * @param {Patch} patch
 * @param {number} em
 * @returns {Pair[]}
 */
export function pointsOf({ centre: [x, y], half }, em) {
  const [across, down] = half.map((side) => {
    const reach = Math.max(side - em / 2, 0);
    return reach < em / 4 ? [0] : spaced([-reach, reach], Math.ceil((2 * reach) / em) + 1);
  });
  return across.flatMap((a) => down.map((b) => /** @type {Pair} */ ([x + a, y + b])));
}

/** @param {Line} line */
const textOf = ({ label }) => shortened(label, LONGEST);

/**
 * Indices of visible points, no two in the same cell of a grid.
 * @param {Pair[]} pixels
 * @param {Box} box
 * @param {number} cell
 */
export function scattered(pixels, box, cell) {
  const cells = new Map();
  for (const [i, pixel] of pixels.entries()) {
    const key = Math.floor(pixel[0] / cell) * 4096 + Math.floor(pixel[1] / cell);
    if (inside(pixel, box) && !cells.has(key)) cells.set(key, i);
  }
  return /** @type {number[]} */ ([...cells.values()]);
}

/**
 * The distance from a label's rectangle to the nearest of some points, up to a limit.
 * @param {Pair} centre
 * @param {Pair} half
 * @param {Pair[]} points
 * @param {number} limit
 */
function clearance([x, y], [across, down], points, limit) {
  let nearest = limit;
  for (const point of points) {
    const gap = Math.max(Math.abs(point[0] - x) - across, Math.abs(point[1] - y) - down);
    if (gap < nearest) nearest = gap;
  }
  return nearest;
}

/**
 * @param {Pen} pen
 * @param {Line[]} lines
 * @param {Pair[][]} pixels
 * @param {Pair[]} avoid
 * @param {boolean} [ahead] Only to the right of their paths, where a line that grows has room.
 * @returns {Plan[]}
 */
export function planLabels(pen, lines, pixels, avoid, ahead) {
  const { box, theme } = pen;
  const em = theme.font;
  const directions = DIRECTIONS.filter((angle) => !ahead || Math.cos(angle) > 0.1);
  const inked = pixels.map((points) => scattered(points, box, em / 1.5).map((k) => points[k]));
  const taken = [...avoid, ...inked.flat()];
  return lines.map((line, i) => {
    if (!line.label) return { anchor: 0, offset: [0, 0] };
    const half = labelSize(pen, textOf(line));
    const others = inked.filter((_, j) => j !== i).flat();
    const spread = scattered(pixels[i], box, 1.5 * em);
    const anchors = spread.filter((_, k) => k % Math.ceil(spread.length / 16) === 0);
    let best = { anchor: 0, offset: /** @type {Pair} */ ([0, -2 * em]), score: -1e9 };
    for (const [rank, anchor] of anchors.entries()) {
      const [x, y] = pixels[i][anchor];
      // A label should point at its own path only, and looks best about halfway along it.
      const merit =
        clearance([x, y], [0, 0], others, 1.5 * em) / 2 -
        em * Math.abs(rank / anchors.length - 0.5);
      for (const angle of directions) {
        /** @type {Pair} */
        const offset = [
          Math.cos(angle) * (half[0] + 1.3 * em),
          Math.sin(angle) * (half[1] + 1.3 * em),
        ];
        const [cx, cy] = [x + offset[0], y + offset[1]];
        const fits = [-1, 1].every((side) =>
          inside([cx + side * half[0], cy + side * half[1]], box),
        );
        const score = merit + 2 * clearance([cx, cy], half, taken, 0.7 * em) - (fits ? 0 : 9 * em);
        if (score > best.score) best = { anchor, offset, score };
      }
    }
    const [x, y] = pixels[i][best.anchor];
    for (const part of [-1, -0.5, 0, 0.5, 1]) {
      for (const side of [-1, 1]) {
        taken.push([x + best.offset[0] + part * half[0], y + best.offset[1] + side * half[1]]);
      }
    }
    return best;
  });
}

/**
 * @param {Pen} pen
 * @param {Line[]} lines
 * @param {Plan[]} plans
 * @param {Pair[]} avoid
 * @param {(i: number, anchor: number) => Pair} pointOf A label rides the tip until its anchor.
 */
export function drawLabels(pen, lines, plans, avoid, pointOf) {
  /** @type {Patch[]} */
  const marks = avoid.map((centre) => ({
    centre,
    half: [0.6 * pen.theme.font, 0.5 * pen.theme.font],
  }));
  for (const [i, line] of lines.entries()) {
    const from = pointOf(i, plans[i].anchor);
    if (!line.label || !inside(from, pen.box)) continue;
    const half = labelSize(pen, textOf(line));
    const [right, down] = plans[i].offset;
    const taken = [...marks, ...pen.taken];
    const at = freePlace({ centre: [from[0] + right, from[1] + down], half }, pen.box, taken);
    if (!at) continue;

    // The leader runs from the path to the edge of the label.
    const [dx, dy] = [from[0] - at[0], from[1] - at[1]];
    const edge = Math.min(half[0] / Math.abs(dx), half[1] / Math.abs(dy), 1);
    polyline(pen, [from, [at[0] + dx * edge, at[1] + dy * edge]], line.color, 0.8);
    label(pen, at, textOf(line), line.color);
  }
}
