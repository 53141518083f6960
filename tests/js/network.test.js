import assert from "node:assert/strict";
import { test } from "node:test";
import {
  forwardPass,
  layersOf,
  likeliest,
  probabilities,
} from "../../static/js/draw/forward-pass.js";
import {
  linkAt,
  linkCurve,
  placeInRows,
  placeUnits,
} from "../../static/js/panels/network/layout.js";

const BOX = { left: 10, top: 20, right: 610, bottom: 240 };

function assertApartAndInside(units) {
  for (const [k, a] of units.entries()) {
    assert.ok(a.x - a.side / 2 >= BOX.left - 1e-9 && a.x + a.side / 2 <= BOX.right + 1e-9);
    assert.ok(a.y - a.side / 2 >= BOX.top - 1e-9 && a.y + a.side / 2 <= BOX.bottom + 1e-9);
    for (const b of units.slice(k + 1))
      assert.ok(Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y)) >= (a.side + b.side) / 2);
  }
}

test("a forward pass reads θ as biases and then each input's weights", () => {
  const theta = [1, -1, /* from x₁ */ 2, 3, /* from x₂ */ -4, 5, /* the output */ 0.5, 10, 100];
  const points = [
    [1, 1],
    [2, -1],
  ];
  const [, hidden, output] = forwardPass(layersOf([2, 2, 1]), "relu", points)(theta);
  assert.deepEqual([...hidden], [0, 9, 7, 0]);
  assert.deepEqual([...output], [700.5, 90.5]);
  const unbiased = forwardPass(layersOf([2, 2], false), undefined, points)([2, 3, -4, 5]);
  assert.deepEqual([...unbiased[1]], [-2, 8, 8, 1]);
});

test("softmax survives huge scores, and the runner-up can be found", () => {
  const scores = Float64Array.of(1000, 0, 1000, 1, -1000, 2);
  const p = probabilities(scores, 3);
  assert.deepEqual([p[0], p[2], p[4]], [0.5, 0.5, 0]);
  assert.deepEqual([likeliest(p, 2, 1), likeliest(p, 2, 1, 2), likeliest(p, 2, 0, 0)], [2, 1, 1]);
});

test("units of any network stay in their box and apart", () => {
  for (let units = 1; units <= 32; units++) {
    for (const hidden of [[], [units], [units, 3], [32, units, 1, units]])
      assertApartAndInside(placeUnits([1 + (units % 16), ...hidden, 10], BOX, 50).flat());
    assertApartAndInside(placeInRows(units + 1, BOX, 20));
  }
});

test("a point on a link finds that link", () => {
  const columns = placeUnits([2, 3, 1], BOX, 50);
  const link = [columns[0][1], columns[1][0]];
  assert.deepEqual(linkAt(columns, linkCurve(...link)[3], 5), link);
  assert.equal(linkAt(columns, [BOX.left, BOX.top], 5), undefined);
});
