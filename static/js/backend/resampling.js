/** A recording cannot know the window's size, so its grids and curves are read between their points. */

import { clamp } from "../util/format.js";

/** @typedef {(number | null)[]} Row Null is a hole. */

/**
 * The four points of an even axis that are nearest to a value, and their weights in the cubic
 * through them. Null beyond the axis.
 * @param {number[]} axis
 * @param {number} value
 */
function stencil(axis, value) {
  const last = axis.length - 1;
  const place = (last * (value - axis[0])) / (axis[last] - axis[0]);
  if (!(place > -1e-6 && place < last + 1e-6)) return null;
  const cell = clamp(Math.floor(place + 1e-6), 0, last - 1);
  const first = clamp(cell - 1, 0, last - 3);
  const [a, b, c, d] = [0, 1, 2, 3].map((k) => place - first - k);
  const weights = [(b * c * d) / -6, (a * c * d) / 2, (a * b * d) / -2, (a * b * c) / 6];
  return { cell, share: place - cell, first, weights };
}

/** @typedef {NonNullable<ReturnType<typeof stencil>>} Stencil */

/**
 * Exact for a bowl. Beside a hole or a cliff, where a cubic would swing, it is a straight blend.
 * @param {Row[]} z
 * @param {Stencil} across
 * @param {Stencil} up
 */
function heightIn(z, across, up) {
  const [i, j] = [across.cell, up.cell];
  const [s, t] = [across.share, up.share];
  if (s < 1e-6 && t < 1e-6) return z[j][i];
  const [a, b, c, d] = [z[j][i], z[j][i + 1], z[j + 1][i], z[j + 1][i + 1]];
  if (a === null || b === null || c === null || d === null) return null;
  let cubic = 0;
  for (let m = 0; m < 4; m++) {
    const row = z[up.first + m];
    for (let n = 0; n < 4; n++)
      cubic += up.weights[m] * across.weights[n] * (row[across.first + n] ?? Number.NaN);
  }
  const [low, high] = [Math.min(a, b, c, d), Math.max(a, b, c, d)];
  const isTame = cubic >= 2 * low - high && cubic <= 2 * high - low;
  return isTame ? cubic : (a * (1 - s) + b * s) * (1 - t) + (c * (1 - s) + d * s) * t;
}

/**
 * Each point comes from the finest grid that has it, and is a hole if none has.
 * @param {{ x: number[], y: number[], z: Row[] }[]} grids
 * @param {number[]} x
 * @param {number[]} y
 * @returns {Row[]}
 */
export function resampled(grids, x, y) {
  const area = (/** @type {typeof grids[0]} */ { x, y }) => (x[1] - x[0]) * (y[1] - y[0]);
  const sources = [...grids]
    .sort((a, b) => area(a) - area(b))
    .map((grid) => ({
      z: grid.z,
      across: x.map((value) => stencil(grid.x, value)),
      up: y.map((value) => stencil(grid.y, value)),
    }));
  return y.map((_, j) =>
    x.map((_, i) => {
      for (const { z, across, up } of sources) {
        const [a, b] = [across[i], up[j]];
        if (a && b) return heightIn(z, a, b);
      }
      return null;
    }),
  );
}

/**
 * Gives a function that reads any column of a table at these places, along straight lines.
 * @param {number[]} rising The table's own places.
 * @param {number[]} places
 * @returns {(column: Row) => Row}
 */
export function readerAt(rising, places) {
  const cells = places.map((place) => {
    let [low, high] = [0, rising.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (rising[middle] <= place) low = middle;
      else high = middle;
    }
    return [low, (place - rising[low]) / (rising[high] - rising[low])];
  });
  return (column) =>
    cells.map(([k, share]) => {
      const [a, b] = [column[k], column[k + 1]];
      if (share === 0 || share === 1) return share ? b : a;
      return a === null || b === null || share < 0 || share > 1 ? null : a + share * (b - a);
    });
}
