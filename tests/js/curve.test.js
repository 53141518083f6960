import assert from "node:assert/strict";
import { test } from "node:test";
import { holes, hops, stretches } from "../../static/js/draw/curve.js";
import { keyOf, startsOf } from "../../static/js/state/run.js";
import { spaced } from "../../static/js/util/format.js";

function sampled(f, slope, range) {
  const theta = spaced(range, 600);
  return { theta, cost: theta.map(f), slope: theta.map(slope) };
}

test("a curve breaks at poles and holes, but not where it is only steep or kinked", () => {
  const count = (...curve) => stretches(sampled(...curve), 10).length;
  assert.equal(
    count(Math.tan, (x) => Math.cos(x) ** -2, [-3, 3]),
    3,
  );
  assert.equal(count(Math.exp, Math.exp, [-3, 30]), 1);
  assert.equal(count(Math.abs, Math.sign, [-3, 4]), 1);
  const gap = sampled((x) => Math.sqrt(x * x - 1), Number, [-3, 3]);
  assert.equal(stretches(gap, 10).length, 2);
  assert.deepEqual(holes(gap).flat().map(Math.round), [-1, 1]);
});

test("hops land on their stops and arch above their chords, unless steps were left out", () => {
  const stops = [2, -1, 0.5, 0.499, -0.5].map((x) => [x, x * x]);
  const { points, vertexOf } = hops(stops, [0, 1, 2, 3, 9], [100, 50], 1);
  assert.deepEqual(
    vertexOf.map((k) => points[k]),
    stops,
  );
  for (const [x, y] of points.slice(1, vertexOf[1])) assert.ok(y > x + 2);
  for (const [x, y] of points.slice(vertexOf[1] + 1, vertexOf[2])) assert.ok(y > 0.5 - x / 2);
  assert.equal(vertexOf[4] - vertexOf[2], 2);
});

test("the experiment's start comes first, and only if a path uses it", () => {
  const starts = (...owns) =>
    startsOf({
      experiment: { optimizers: owns.map((start) => ({ start })) },
      paths: owns.map((own) => ({ budget: {}, trace: { theta: [own ?? [0]] } })),
    });
  assert.deepEqual(starts([5], null, null), [
    { theta: [0], owner: null, paths: [1, 2] },
    { theta: [5], owner: 0, paths: [0] },
  ]);
  assert.deepEqual(starts([5]), [{ theta: [5], owner: 0, paths: [0] }]);
});

test("a given path shares a start that it was printed for, and otherwise has a fixed one", () => {
  const path = (theta, given) => ({ budget: { given }, trace: { theta: [[theta]] } });
  const paths = [path(2, true), path(1 / 3, false), path(0.33333, true)];
  assert.deepEqual(startsOf({ experiment: { optimizers: [{}, {}, {}] }, paths }), [
    { theta: [1 / 3], owner: null, paths: [1, 2] },
    { theta: [2], owner: 0, paths: [0], fixed: true },
  ]);
});

test("a curve and its gutter have different keys", () => {
  const key = (...parameters) => keyOf({ model: { expression: "t0^2" } }, { parameters });
  assert.notEqual(key("θ0"), key("θ0", "θ1"));
});
