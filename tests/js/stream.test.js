import assert from "node:assert/strict";
import { test } from "node:test";
import { openRunSocket } from "../../static/js/backend/stream.js";

globalThis.WebSocket ??= { OPEN: 1 };

/** A run that has been started on a stand-in for the socket. */
function startedRun(context) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const seen = { sent: [], received: [], notice: "" };
  const socket = { readyState: 1, send: (text) => seen.sent.push(JSON.parse(text).type) };
  const runs = openRunSocket(() => socket, {
    mostBytes: () => 1000,
    delayed: (notice) => Object.assign(seen, { notice }),
    resumed: () => Object.assign(seen, { notice: "" }),
    signal: new AbortController().signal,
  });
  runs.start({}, (message) => seen.received.push(message));
  return { runs, socket, seen };
}

const BUSY = { type: "error", status: 503, message: "The server is busy.", retry_after: 2 };

for (const [awaited, delay] of Object.entries({
  "a busy server": (socket) => socket.onmessage({ data: JSON.stringify(BUSY) }),
  "a lost server": (socket) => socket.onclose({ code: 1006 }),
})) {
  test(`Stop ends a run that is waiting for ${awaited}`, (context) => {
    const { runs, socket, seen } = startedRun(context);
    delay(socket);
    assert.ok(seen.notice);
    runs.stop();
    context.mock.timers.runAll();
    const received = [{ type: "done", stopped: true }];
    assert.deepEqual(seen, { sent: ["start"], received, notice: "" });
  });
}

test("the server is left to end a run that it is computing", (context) => {
  const { runs, seen } = startedRun(context);
  runs.stop();
  assert.deepEqual(seen, { sent: ["start", "stop"], received: [], notice: "" });
});
