import assert from "node:assert/strict";
import { test } from "node:test";
import { label } from "../../static/js/draw/ink.js";
import { drawLabels } from "../../static/js/draw/labels.js";
import { brief, contourLevels, roundest } from "../../static/js/draw/levels.js";
import { nearestOn, runsAlong, samplesOf } from "../../static/js/draw/nearness.js";
import { isNearly } from "../../static/js/draw/plane.js";
import { hasPits, isHidden, lighting, refined, unbroken } from "../../static/js/draw/relief.js";
import { roundTicks } from "../../static/js/draw/rulers.js";
import { spaced } from "../../static/js/util/format.js";
import { near, randomFrom } from "./support.js";

const BOX = { left: 0, top: 0, right: 300, bottom: 200 };

function gridOf(cost, across, up, size) {
  const [x, y] = [spaced(across, size), spaced(up, size)];
  return { x, y, z: y.map((b) => x.map((a) => cost(a, b))) };
}

/** How many separate pools lie below a level. */
function pools({ z }, level) {
  const wet = z.map((row) => row.map((cost) => cost < level));
  let count = 0;
  for (const [j, row] of wet.entries()) {
    for (const i of row.keys()) {
      if (row[i]) count += 1;
      for (const open = [[i, j]]; open.length; ) {
        const [a, b] = open.pop();
        if (!wet[b]?.[a]) continue;
        wet[b][a] = false;
        open.push([a + 1, b], [a - 1, b], [a, b + 1], [a, b - 1]);
      }
    }
  }
  return count;
}

test("Rosenbrock's valley is one pool at every level", () => {
  const coarse = gridOf((a, b) => (1 - a) ** 2 + 100 * (b - a * a) ** 2, [-3, 3], [-1, 3], 101);
  const { levels } = contourLevels({ low: 0, high: Math.max(...coarse.z.flat()), steep: true });
  assert.ok(hasPits(coarse) && pools(coarse, levels[0]) > 5);
  const fine = unbroken(refined(coarse, 3));
  for (const level of levels) assert.equal(pools(fine, level), 1, `at ${level}`);
});

test("refining is exact for a cubic, and keeps holes", () => {
  const cubic = (a, b) => a ** 3 - 2 * a * b * b + b;
  const grid = gridOf(cubic, [-1, 2], [0, 1], 6);
  near(refined(grid, 3).z.flat(), gridOf(cubic, [-1, 2], [0, 1], 16).z.flat());
  grid.z[2][2] = null;
  assert.equal(
    refined(grid, 3)
      .z.flat()
      .filter((cost) => cost === null).length,
    25,
  );
  assert.ok(!hasPits(gridOf((a, b) => a * a + b * b, [-1, 1], [-1, 1], 21)));
});

test("levels are round and in order, and each begins its own band", () => {
  assert.deepEqual([roundest(0.27, 0.33), roundest(1420, 1580), roundest(-1, 2)], [0.3, 1500, 0]);
  assert.deepEqual([0, 1500, -2e5, 1.4e10].map(brief), ["0", "1,500", "−200k", "14G"]);
  const random = randomFrom(1);
  for (let trial = 0; trial < 200; trial++) {
    const span = 10 ** (20 * random() - 10);
    const low = span * 200 * (random() - 0.5);
    const { levels, bandOf } = contourLevels({ low, high: low + span, steep: trial % 2 === 0 });
    for (const [k, level] of levels.entries()) assert.ok(Math.abs(bandOf(level) - k - 1) < 1e-6);
    const ticks = roundTicks([low, low + span]);
    assert.ok(
      ticks.length >= 2 &&
        ticks.length <= 6 &&
        ticks.every(({ at }) => at >= low && at <= low + span),
    );
  }
});

test("a hill hides what is behind it, and is lit on the side of the light", () => {
  const hill = gridOf((a) => Math.exp(-20 * a * a), [-1, 1], [-1, 1], 41);
  assert.ok(isHidden(hill, 1, [-0.8, 0, 0.01], [3, 0, 2]));
  assert.ok(!isHidden(hill, 1, [-0.8, 0, 0.01], [3, 0, 9]));
  assert.ok(!isHidden(hill, 1, [0.8, 0, 0.01], [3, 0, 2]));
  const [lit] = lighting(
    gridOf((a) => -Math.abs(a), [-2, 2], [0, 4], 5),
    [1, 1, 1],
    [1, 0, 1],
  );
  near([lit[0], lit[4]], [0.5, 1]);
});

test("a line runs along another that has other steps, and not along one that crosses it", () => {
  const arc = (n) => spaced([0, 1.5], n).map((t) => [150 * Math.cos(t), 150 * Math.sin(t)]);
  const zigzag = arc(200).map(([x, y], k) => [x + (k % 2 ? 9 : -9), y + (k % 2 ? 9 : -9)]);
  assert.ok(runsAlong(samplesOf(arc(20), BOX), arc(90)));
  assert.ok(!runsAlong(samplesOf(arc(20), BOX), zigzag));
  assert.deepEqual(
    nearestOn(
      [
        [0, 0],
        [10, 0],
      ],
      [4, 3],
      5,
    ),
    { place: 0.4, distance: 3 },
  );
});

/** A pen whose letters are 6 pixels wide, and the rectangles of the words that it has written. */
function writingPen() {
  const written = [];
  const fillText = (text, x, y) => {
    const across = 3 * text.length;
    written.push({ text, left: x - across, right: x + across, top: y - 6, bottom: y + 6 });
  };
  const known = { fillText, measureText: (text) => ({ width: 6 * text.length }) };
  const ctx = new Proxy(known, { get: (_, name) => known[name] ?? (() => {}) });
  return { written, pen: { ctx, box: BOX, theme: { font: 12, scale: 1 }, taken: [] } };
}

test("a label stays where it is put, unless another is there", () => {
  const { pen, written } = writingPen();
  label(pen, [100, 100], "Start", "");
  label(pen, [100, 100], "λ = 1", "");
  assert.deepEqual(written[0], { text: "Start", left: 85, right: 115, top: 94, bottom: 106 });
  assert.ok(Math.hypot(written[1].left - 85, written[1].top - 94) < 30);
});

test("labels of paths and of overlays stay apart and inside the box, or are left out", () => {
  const random = randomFrom(5);
  let leftOut = 0;
  for (let trial = 0; trial < 50; trial++) {
    const { pen, written } = writingPen();
    const [x, y] = [300 * random(), 200 * random()];
    for (let n = 0; n < 30; n++) {
      const [text, at] = ["w".repeat(1 + 12 * random()), [x + 9 * random(), y + 9 * random()]];
      if (n % 2) label(pen, at, text, "");
      else drawLabels(pen, [{ label: text }], [{ offset: [9, -9] }], [], () => [x, y]);
    }
    assert.ok(written.length >= 6);
    leftOut += 30 - written.length;
    for (const [i, a] of written.entries()) {
      assert.ok(a.left >= 0 && a.right <= 300 && a.top >= 0 && a.bottom <= 200);
      for (const b of written.slice(0, i))
        assert.ok(a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top);
    }
  }
  assert.ok(leftOut > 0);
});

test("a plane stands in for one that is a little turned, or moved along itself", () => {
  const plane = { origin: [0, 0, 0], u: [1, 0, 0], v: [0, 1, 0] };
  const tilted = (angle) => ({ ...plane, v: [0, Math.cos(angle), Math.sin(angle)] });
  assert.ok(isNearly(plane, tilted(0.1), 0.1) && !isNearly(plane, tilted(0.2), 0.1));
  assert.ok(isNearly(plane, { ...plane, origin: [5, 5, 0.05] }, 0.1));
  assert.ok(!isNearly(plane, { ...plane, origin: [0, 0, 0.2] }, 0.1));
});
