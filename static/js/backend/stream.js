/** The socket that runs experiments. It connects when needed, and again after a lost server. */

import { byteLength } from "../util/format.js";

/**
 * @param {() => WebSocket} openSocket
 * @param {RunWatcher} watcher
 * @returns {Runs}
 */
export function openRunSocket(openSocket, { mostBytes, delayed, resumed, signal }) {
  /** @type {WebSocket | null} */
  let socket = null;
  /** @type {{ experiment: Experiment, receive: (message: RunMessage) => void } | null} */
  let active = null;
  /** The server numbers a socket's runs from 1. */
  let started = 0;
  let failures = 0;
  let retry = 0;

  signal.addEventListener("abort", () => {
    active = null;
    socket?.close();
  });

  const isOpen = () => socket?.readyState === WebSocket.OPEN;
  const sendStop = () => isOpen() && socket?.send(JSON.stringify({ type: "stop" }));

  function stop() {
    // The server cannot end a run that is still waiting to be sent to it.
    if (retry || !isOpen()) handle({ type: "done", stopped: true });
    else sendStop();
  }

  function sendActive() {
    clearTimeout(retry);
    retry = 0;
    if (!active) return;
    socket ??= connect();
    if (!isOpen()) return;
    const text = JSON.stringify({ type: "start", experiment: active.experiment });
    // The server would hang up, and its reason is often lost in the reset of the connection.
    if (byteLength(text) > mostBytes()) return refuseAsTooLarge();
    started += 1;
    socket.send(text);
  }

  function refuseAsTooLarge() {
    sendStop(); // As a start would have ended it.
    const message = "This experiment is too large to send. Upload its data as a table.";
    handle({ type: "error", run: started, status: 413, message });
  }

  /**
   * @param {number} seconds
   * @param {string} reason
   */
  function retryAfter(seconds, reason) {
    delayed(reason);
    retry = setTimeout(sendActive, seconds * 1000 * (1 + Math.random() / 2));
  }

  function connect() {
    const opened = openSocket();
    started = 0;
    opened.onopen = sendActive;
    opened.onmessage = (event) => handle(JSON.parse(event.data));
    opened.onclose = (event) => {
      socket = null;
      // A server that is full hangs up after saying so, and when to come back.
      if (!active || retry) return;
      if (event.code === 1009) return refuseAsTooLarge(); // A proxy may have a lower limit.
      retryAfter(Math.min(0.25 * 2 ** failures++, 3), "The server is out of reach. Reconnecting…");
    };
    return opened;
  }

  /** @param {RunMessage} message */
  function handle(message) {
    if (!active || (message.run ?? started) !== started) return;
    if (message.type === "error" && message.retry_after)
      return retryAfter(message.retry_after, message.message);
    failures = 0;
    resumed();
    const { receive } = active;
    if (message.type === "done" || message.type === "error") active = null;
    receive(message);
  }

  return {
    start(experiment, receive) {
      active = { experiment, receive };
      sendActive();
    },
    stop,
  };
}
