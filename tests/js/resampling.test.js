import assert from "node:assert/strict";
import { test } from "node:test";
import { readerAt, resampled } from "../../static/js/backend/resampling.js";
import { spaced } from "../../static/js/util/format.js";

const gridOf = (cost, range, size) => {
  const x = spaced(range, size);
  return { x, y: x, z: x.map((b) => x.map((a) => cost(a, b))) };
};

test("a bowl is exact up to the edges of its grids, and a hole beyond them", () => {
  const bowl = (a, b) => 3 * (a - 0.3) ** 2 + a * b + b * b;
  const x = spaced([-4.4, 4.4], 23);
  const z = resampled([gridOf(bowl, [-4, 4], 9), gridOf(bowl, [-1, 1], 21)], x, x);
  for (const [j, b] of x.entries())
    for (const [i, a] of x.entries()) {
      if (Math.max(Math.abs(a), Math.abs(b)) > 4.001) assert.equal(z[j][i], null);
      else assert.ok(Math.abs(z[j][i] - bowl(a, b)) < 1e-9, `${a}, ${b}`);
    }
});

test("the finest grid that has a point gives it", () => {
  const grids = [gridOf(() => 1, [-4, 4], 9), gridOf(() => 2, [-1, 1], 9)];
  assert.deepEqual(resampled(grids, [0, 3], [0]), [[2, 1]]);
});

test("a cliff makes no false pit, and a hole stays one", () => {
  const cliff = gridOf((a) => (a < 0 ? null : a > 4 ? 1e6 : 1), [-2, 8], 11);
  const [row] = resampled([cliff], [-0.5, 0.5, 3.5], [2.5]);
  assert.deepEqual(row, [null, 1, 1]);
});

test("a curve is exact at its own places, and straight between them", () => {
  const read = readerAt([0, 1, 3, 4], [-1, 0, 2, 3, 3.5, 5]);
  assert.deepEqual(read([5, 1, 2, null]), [null, 5, 1.5, 2, null, null]);
});
