/** How each operation is answered from what a recording holds for it. */

import { count, spaced } from "../util/format.js";
import { readerAt, resampled } from "./resampling.js";

/**
 * @typedef {(held: any[], request: any, isLastResort: boolean) => unknown} Replier It is given the
 *   results that were recorded. It gives undefined if they will not do, or a text that says why.
 */

/** Further in than this, a grid says nothing. */
const MOST_ZOOM = 40;

/**
 * @param {(grid: any) => (number | null)[][]} heights
 * @param {any[]} held
 * @param {{ x_range: Pair, y_range: Pair, size: number }} request
 */
function onGrid(heights, held, { x_range, y_range, size }) {
  const [x, y] = [spaced(x_range, size), spaced(y_range, size)];
  const grids = held.map((grid) => ({ x: grid.x, y: grid.y, z: heights(grid) }));
  return { x, y, z: resampled(grids, x, y) };
}

/** @type {Replier} */
function grid(held, request) {
  const finest = Math.min(...held.map(({ x }) => x.at(-1) - x[0]));
  if (MOST_ZOOM * (request.x_range[1] - request.x_range[0]) < finest) return undefined;
  return { ...held[0], ...onGrid(({ z }) => z, held, request) };
}

/** @type {Replier} */
function field(held, request) {
  /** @param {number} k */
  const part = (k) =>
    onGrid(
      (/** @type {{ downhill: number[][][] }} */ { downhill }) =>
        downhill.map((row) => row.map((arrow) => arrow[k])),
      held,
      request,
    );
  const [{ x, y, z: across }, { z: up }] = [part(0), part(1)];
  return { x, y, downhill: across.map((row, j) => row.map((dx, i) => [dx, up[j][i]])) };
}

/** @type {Replier} */
function curve(held, { theta }, isLastResort) {
  const covering = held.find((table) =>
    theta.every((/** @type {number} */ at) => at >= table.theta[0] && at <= table.theta.at(-1)),
  );
  const table = covering ?? (isLastResort && held.at(-1));
  if (!table) return undefined;
  const read = readerAt(table.theta, theta);
  const { cost, slope, examples, estimate } = table;
  return { cost: read(cost), slope: read(slope), examples: examples.map(read), estimate };
}

/**
 * Where each of these rows is in a table, if all are.
 * @param {number[][]} table
 * @param {number[][]} rows
 */
function placesIn(table, rows) {
  if (table.length === rows.length && String(table) === String(rows)) return [...rows.keys()];
  const places = new Map(table.map((row, k) => [String(row), k]));
  const found = rows.map((row) => places.get(String(row)) ?? -1);
  return found.includes(-1) ? undefined : found;
}

/** @type {Replier} */
function predictions(held, { x }) {
  for (const table of held) {
    const places = placesIn(table.x, x);
    const picked = (/** @type {number[][] | null} */ rows) => rows && places?.map((k) => rows[k]);
    if (places) return { values: [], basis: picked(table.basis), inputs: picked(table.inputs) };
  }
  return undefined;
}

/** @type {Replier} Of a long path only some fits are held, and the nearest stands in. */
function fits(held, { x, thetas }, isLastResort) {
  if (!placesIn(held[0].x, x)) return undefined;
  const values = thetas.map((/** @type {number[]} */ theta) => {
    let [least, nearest] = [isLastResort ? Number.POSITIVE_INFINITY : 0, undefined];
    for (const path of held) {
      for (const [k, other] of path.thetas.entries()) {
        const gap = theta.reduce((sum, value, j) => sum + Math.abs(value - other[j]), 0);
        if (gap <= least) [least, nearest] = [gap, path.values[k]];
      }
    }
    return nearest;
  });
  return values.includes(undefined) ? undefined : { values };
}

/** @type {Replier} */
function steps([held], { first, count: most }) {
  /** @type {Step[]} */
  const all = held.steps;
  const found = all.filter(({ step }) => step >= first && step < first + most);
  if (found[0]?.step === first) return { ...held, steps: found };
  const unbroken = all.filter(({ step }, k) => step === k + 1).length;
  return `This file explains the first ${count(unbroken)} steps${unbroken < all.length ? " and the last" : ""}.`;
}

/** @type {Replier} A map of other settings than those that the view chose was not made. */
const sweep = (held, { x, y }) => held.find((map) => map.x === x && map.y === y);

/** @type {Record<string, Replier | undefined>} Any other result is given as it is. */
export const REPLIERS = {
  surface: grid,
  valley: grid,
  field,
  curve,
  "batch-curve": curve,
  predictions,
  fits,
  steps,
  sweep,
};
