/** The lie of the land on a grid: its narrow valleys, its light and shade, and what its hills hide. */

import { clamp, spaced } from "../util/format.js";
import { heightAt } from "./grids.js";

/** Of a line of sight, across the whole grid. */
const STRIDES = 50;

/**
 * A valley narrower than a cell shows as a string of pits, and its contours as beads.
 * @param {Grid} grid
 */
export function hasPits({ z }) {
  let pits = 0;
  for (let j = 1; j < z.length - 1; j++) {
    for (let i = 1; i < z[j].length - 1; i++) {
      const around = Math.min(
        z[j][i - 1] ?? 0,
        z[j][i + 1] ?? 0,
        z[j - 1][i] ?? 0,
        z[j + 1][i] ?? 0,
      );
      if ((z[j][i] ?? around) < around) pits += 1;
    }
  }
  return pits > 4;
}

/**
 * Puts points between each two, on the cubic through the nearest four, or on a line beside a hole.
 * @param {(number | null)[]} values
 * @param {number} times
 */
function subdivide(values, times) {
  return Array.from({ length: (values.length - 1) * times + 1 }, (_, n) => {
    const cell = Math.floor(n / times);
    if (n % times === 0) return values[cell];
    const first = clamp(cell - 1, 0, values.length - 4);
    const [a, b, c, d] = [values[first], values[first + 1], values[first + 2], values[first + 3]];
    if (a === null || b === null || c === null || d === null) {
      const [from, to] = [values[cell], values[cell + 1]];
      return from === null || to === null ? null : from + (to - from) * (n / times - cell);
    }
    const t = n / times - first;
    const [second, third] = [c - 2 * b + a, d - 3 * c + 3 * b - a];
    return a + t * (b - a + ((t - 1) / 2) * (second + ((t - 2) / 3) * third));
  });
}

/**
 * Where a line of values crosses a valley, the two on either side of its floor are put on the floor.
 * @param {(number | null)[]} values
 */
function onTheFloor(values) {
  const lowered = [...values];
  for (let i = 1; i < values.length - 1; i++) {
    const [a, b, c] = [values[i - 1], values[i], values[i + 1]];
    if (a === null || b === null || c === null || b > a || b >= c) continue;
    lowered[i] = lowered[a < c ? i - 1 : i + 1] = b - (c - a) ** 2 / (8 * (a - 2 * b + c));
  }
  return lowered;
}

/**
 * A grid so many times as fine. J is smooth across a valley, so cubics find the floor between points.
 * @template {Grid} G
 * @param {G} grid
 * @param {number} times
 * @returns {G}
 */
export function refined(grid, times) {
  const rows = grid.z.map((row) => subdivide(row, times));
  const columns = rows[0].map((_, i) =>
    subdivide(
      rows.map((row) => row[i]),
      times,
    ),
  );
  const [x, y] = [grid.x, grid.y].map((ticks) =>
    spaced([ticks[0], ticks[ticks.length - 1]], (ticks.length - 1) * times + 1),
  );
  return { ...grid, x, y, z: y.map((_, j) => columns.map((column) => column[j])) };
}

/**
 * A grid whose valleys are at least a cell wide, so that a contour runs whole to its very tip.
 * @template {Grid} G
 * @param {G} grid
 * @returns {G}
 */
export function unbroken(grid) {
  const columns = grid.x.map((_, i) => onTheFloor(grid.z.map((row) => row[i])));
  const z = grid.z.map((row, j) =>
    onTheFloor(row).map((cost, i) =>
      cost === null ? null : Math.min(cost, columns[i][j] ?? cost),
    ),
  );
  return { ...grid, z };
}

/**
 * How squarely each point faces a light, from 0 to 1.
 * @param {Grid} grid
 * @param {number[]} cell The lengths on screen of a step in x, a step in y and a unit of z.
 * @param {number[]} light The way to it.
 */
export function lighting({ z }, [across, along, up], [a, b, c]) {
  const length = Math.hypot(a, b, c);
  /** @type {(here: number, before?: number | null, after?: number | null) => number} */
  const rise = (here, before, after) =>
    ((after ?? here) - (before ?? here)) / (before == null || after == null ? 1 : 2);
  return z.map((row, j) =>
    row.map((here, i) => {
      const p = (rise(here ?? 0, row[i - 1], row[i + 1]) * up) / across;
      const q = (rise(here ?? 0, z[j - 1]?.[i], z[j + 1]?.[i]) * up) / along;
      return 0.5 + (c - p * a - q * b) / (2 * length * Math.sqrt(1 + p * p + q * q));
    }),
  );
}

/**
 * Whether the surface stands between a point over it and the eye.
 * @param {Grid} grid
 * @param {number} ceiling Its highest point.
 * @param {number[]} point
 * @param {number[]} eye
 */
export function isHidden(grid, ceiling, point, eye) {
  const { x, y } = grid;
  const [left, right, near, far] = [x[0], x[x.length - 1], y[0], y[y.length - 1]];
  const frames = Math.hypot(
    (eye[0] - point[0]) / (right - left),
    (eye[1] - point[1]) / (far - near),
  );
  const stride = 1 / (STRIDES * frames);
  for (let part = stride; part < 1; part += stride) {
    const a = point[0] + part * (eye[0] - point[0]);
    const b = point[1] + part * (eye[1] - point[1]);
    const height = point[2] + part * (eye[2] - point[2]);
    if (!(height < ceiling && a >= left && a <= right && b >= near && b <= far)) break;
    if (heightAt(grid, [a, b]) > height) return true;
  }
  return false;
}
