import assert from "node:assert/strict";
import { test } from "node:test";
import { CURVES, curveOf, edgeOf, trailingMeans } from "../../static/js/panels/curves.js";
import { Reruns } from "../../static/js/panels/reruns.js";
import { CURVE_NAMES } from "../../static/js/state/view.js";
import { near, randomFrom } from "./support.js";

test("a trailing mean is that of the examples one by one, on a thinned trace too", () => {
  const random = randomFrom(2);
  const [means, read, each] = [[null], [0], []];
  for (let k = 1; k < 60; k++) {
    const size = Math.ceil(k * random());
    means.push(10 ** (9 - k / 2) * random());
    read.push(read[k - 1] + size);
    each.push(...Array(size).fill(means[k]));
  }
  for (const size of [1, 7, 100, 1e6]) {
    const [first, ...found] = trailingMeans(means, read, size);
    assert.ok(Number.isNaN(first));
    for (const [k, end] of read.slice(1).entries()) {
      const last = each.slice(Math.max(end - size, 0), end);
      near(found[k] / (last.reduce((a, b) => a + b) / last.length), 1);
    }
  }
});

test("each rule's edge is where it turns unstable on a parabola", () => {
  for (const [kind, beta] of [
    ["gradient", 0],
    ["momentum", 0.7],
    ["nesterov", 0.7],
  ]) {
    const distance = (sharpness) => {
      let [theta, v] = [1, 0];
      for (let step = 0; step < 2000; step++) {
        const g = sharpness * theta;
        v = beta * v + g;
        theta -= kind === "nesterov" ? g + beta * v : v;
      }
      return Math.abs(theta);
    };
    const [edge] = edgeOf({ rule: { kind, beta } });
    assert.ok(distance(0.99 * edge) < 1e-3 && distance(1.01 * edge) > 1e3, kind);
  }
  assert.equal(edgeOf({ rule: { kind: "adam" } }), undefined);
});

test("a run that lacks a curve shows the cost", () => {
  const lacking = (problem, budget = {}) =>
    CURVE_NAMES.filter((curve) => curveOf({ problem, paths: [{ budget }] }, { curve }) !== curve);
  assert.deepEqual(Object.keys(CURVES), CURVE_NAMES);
  assert.deepEqual(lacking({ task: "classes", held_out_rows: 5 }), []);
  assert.deepEqual(lacking({ task: "classes", held_out_rows: 5 }, { given: true }), ["learning"]);
  assert.deepEqual(lacking({ task: "regression" }), ["held_out", "accuracy"]);
  assert.deepEqual(lacking({ task: "surface" }), [
    "batch_cost",
    "held_out",
    "accuracy",
    "learning",
  ]);
});

/** Reruns whose server answers when it is told to. */
function scriptedReruns() {
  const [sent, lines] = [[], []];
  const openRuns = ({ signal }) => {
    lines.push(signal);
    return { start: (experiment, receive) => sent.push({ experiment, receive }) };
  };
  const lab = { state: {}, signal: new AbortController().signal, backend: { openRuns } };
  function finish() {
    const { experiment, receive } = sent.at(-1);
    receive({
      type: "started",
      experiment,
      problem: { parameters: [] },
      budgets: [{}],
      no_theory: [],
    });
    receive({ type: "points", path: 0, trace: { step: [0, 1], rate: [null, experiment.rate] } });
    receive({ type: "done" });
  }
  const runAt = (rate, key = "bowl") => ({
    key,
    paths: [{}],
    experiment: { rate, optimizers: [{}] },
  });
  return { reruns: new Reruns(lab, () => {}), lab, sent, lines, finish, runAt };
}

test("a rerun is asked for once, and stands in only for a run of its own problem", () => {
  const { reruns, sent, lines, finish, runAt } = scriptedReruns();
  const run = runAt(0.1);
  reruns.ask(run, []);
  assert.deepEqual([reruns.answer(run, []), lines], [run, []]);
  reruns.ask(run, ["rate"]);
  finish();
  reruns.ask(run, ["rate"]);
  assert.deepEqual([sent.length, lines[0].aborted], [1, true]);
  assert.deepEqual(reruns.answer(runAt(0.2), ["rate"]).paths[0].trace.rate, [null, 0.1]);
  assert.equal(reruns.answer(runAt(0.1, "saddle"), ["rate"]), undefined);
  assert.equal(reruns.answer(run, ["sharpness"]), undefined);
});

test("under a moving hand each rerun finishes, and seconds wait for the run to end", () => {
  const { reruns, lab, sent, finish, runAt } = scriptedReruns();
  lab.state.adjusting = true;
  for (const rate of [1, 2, 3]) reruns.ask(runAt(rate), ["rate"]);
  finish();
  reruns.ask(runAt(4), ["rate"]);
  lab.state.adjusting = false;
  const run = runAt(5);
  reruns.ask(run, ["seconds"]);
  assert.deepEqual(
    sent.map(({ experiment }) => experiment.rate),
    [1, 4],
  );
  reruns.ask(Object.assign(run, { done: true }), ["seconds"]);
  assert.equal(sent.length, 3);
});

test("a refusal of some columns is not held against fewer", () => {
  const { reruns, sent, runAt } = scriptedReruns();
  const run = runAt(1);
  reruns.ask(run, ["sharpness", "rate"]);
  sent[0].receive({ type: "error", message: "Too much work." });
  reruns.ask(run, ["sharpness", "rate"]);
  assert.deepEqual([sent.length, reruns.error, reruns.busy], [1, "Too much work.", false]);
  reruns.ask(run, ["rate"]);
  assert.deepEqual([sent.length, reruns.error], [2, ""]);
});
