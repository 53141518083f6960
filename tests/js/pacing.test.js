import assert from "node:assert/strict";
import { test } from "node:test";
import { latestWins } from "../../static/js/util/pacing.js";

/** A job that is asked for again during its first run, and fails on one of its runs. */
function failingOn(failure) {
  let runs = 0;
  const ask = latestWins(async () => {
    if (++runs === 1) ask();
    if (runs === failure) throw new Error(`Run ${runs} failed.`);
  });
  return { ask, runs: () => runs };
}

test("a call that is made during a run that fails still gets its own run", async () => {
  const { ask, runs } = failingOn(1);
  await ask();
  assert.equal(runs(), 2);
});

test("the failure of the latest run is the caller's, and does not stop later calls", async () => {
  const { ask, runs } = failingOn(2);
  await assert.rejects(ask(), /Run 2/);
  await ask();
  assert.equal(runs(), 3);
});
