import assert from "node:assert/strict";
import { test } from "node:test";
import { extent, flatFigure, padded, plotted } from "../../static/js/draw/axes.js";
import { drape } from "../../static/js/draw/drape.js";
import { heightAt } from "../../static/js/draw/grids.js";
import { between, clipSegment, inside } from "../../static/js/draw/ink.js";
import { isoline } from "../../static/js/draw/isoline.js";
import { project, slide } from "../../static/js/draw/plane.js";
import { spaced } from "../../static/js/util/format.js";
import { near, randomFrom } from "./support.js";

const BOX = { left: 0, top: 0, right: 100, bottom: 50 };

test("linear and log axes map their ranges onto the box, and back", () => {
  const [x, y] = [
    { title: "", range: [-2, 6] },
    { title: "", range: [1e-4, 1], log: true },
  ];
  const { toPixel, toData } = flatFigure({ width: 120, height: 70, font: 12 }, x, y, BOX).mapping();
  near(
    [toPixel(-2, 1e-4), toPixel(6, 1), toPixel(0, 0.01)],
    [
      [0, 50],
      [100, 0],
      [25, 25],
    ],
  );
  near(toData(25, 25), [0, 0.01]);
  assert.ok(Number.isFinite(toPixel(0, 0)[1]) && toPixel(0, 0)[1] > BOX.bottom);
});

test("a range skips what is not a number, and is never empty", () => {
  assert.deepEqual(extent([3, null, Number.NaN, -1, Number.POSITIVE_INFINITY]), [-1, 3]);
  assert.deepEqual(
    [extent([]), padded([0, 0], 0.1), padded([4, 4], 0.1), padded([0, 10], 0.1)],
    [
      [0, 1],
      [-1, 1],
      [2, 6],
      [-1, 11],
    ],
  );
});

test("days since an origin are dates", () => {
  assert.equal(plotted({ origin: "2024-02-28" }, 2), "2024-03-01");
  assert.equal(plotted({ origin: "2024-02-28" }, 1.5), "2024-02-29 12:00:00");
});

test("clipping keeps just the points of a segment that are in the box", () => {
  const random = randomFrom(2);
  const point = () => [300 * random() - 100, 150 * random() - 50];
  for (let trial = 0; trial < 300; trial++) {
    const [from, to] = [point(), point()];
    const [enter, leave] = clipSegment(from, to, BOX) ?? [1, 0];
    for (const part of spaced([0, 1], 21)) {
      assert.equal(inside(between(from, to, part), BOX), enter <= part && part <= leave);
    }
  }
  assert.equal(clipSegment([1, 1], [Number.NaN, 1], BOX), null);
});

test("the contour of a cone is a circle", () => {
  const ticks = spaced([-2, 2], 41);
  const places = ticks.flatMap((y) => ticks.map((x) => [x, y]));
  const ring = isoline(
    places,
    places.map((at) => Math.hypot(...at)),
    41,
    1.25,
  );
  let length = 0;
  for (let k = 0; k < ring.length; k += 3) {
    near(Math.hypot(...ring[k]), 1.25, 2e-3);
    length += Math.hypot(ring[k + 1][0] - ring[k][0], ring[k + 1][1] - ring[k][1]);
  }
  near(length, 2.5 * Math.PI, 2e-3);
});

test("heights between a grid's points are exact on a bilinear surface", () => {
  const height = (a, b) => 1 + 2 * a - b + a * b;
  const [x, y] = [spaced([0, 4], 5), spaced([-1, 1], 3)];
  const grid = { x, y, z: y.map((b) => x.map((a) => height(a, b))) };
  for (const at of [
    [0.3, -0.2],
    [4, 1],
    [2.5, 0.9],
  ])
    near(heightAt(grid, at), height(...at));
  grid.z[0][0] = null;
  assert.ok(Number.isNaN(heightAt(grid, [0.3, -0.2])));
});

test("sliding moves θ to a point of the plane, and keeps its distance from it", () => {
  const plane = { origin: [1, 2, 3], u: [0.6, 0.8, 0], v: [0, 0, 1] };
  const offPlane = ([a, b]) => 0.8 * a - 0.6 * b;
  const moved = slide(plane, [5, -1, 0], [2, -7]);
  near(project(plane, moved), [2, -7]);
  near(offPlane(moved), offPlane([5, -1]));
});

test("a draped path follows the surface, and stops at the frame", () => {
  const bowl = ([x, y]) => x * x + y * y;
  const { points, vertexOf } = drape(
    [
      [-1, 0],
      [1, 0],
      [9, 0],
    ],
    { x: [-2, 2], y: [-2, 2] },
    bowl,
  );
  const drawn = points.slice(0, -1);
  near(
    drawn.map((point) => point[2]),
    drawn.map(bowl),
  );
  near(
    [points[vertexOf[1]], drawn.at(-1)],
    [
      [1, 0, 1],
      [2, 0, 4],
    ],
  );
  assert.ok(drawn.some((point) => point[2] < 0.01));
  assert.ok(points[vertexOf[2]].every(Number.isNaN));
});
