/** A room's socket, which finds its way back after a restart, a lost network or a phone's sleep. */

import { byteLength } from "../util/format.js";

const QUIET_SECONDS = 15;
const REPLY_SECONDS = 3;
const CONNECT_SECONDS = 10;
/** A wrong token, a wrong code, and a room that is over. */
const FINAL = [403, 404, 410];

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #failures = 0;
  #pause = 0;
  #watching = new AbortController();
  /** @type {((reached: boolean) => void)[]} One for each ping that is on its way. */
  #pings = [];
  #connect;
  #handlers;

  /**
   * @param {Lab} lab
   * @param {string} code
   * @param {Record<string, string>} query
   * @param {object} handlers
   * @param {() => void} handlers.opened
   * @param {(message: RoomMessage) => void} handlers.heard
   * @param {(reason: string) => void} handlers.ended
   * @param {() => void} [handlers.lost] It will try again.
   */
  constructor(lab, code, query, handlers) {
    this.lab = lab;
    this.#connect = () => lab.backend.rooms.connect(code, query);
    this.#handlers = handlers;
    const { signal } = this.#watching;
    // A socket that died while the phone slept still looks open, so it is put to the test.
    const check = () => document.hidden || this.#probe();
    document.addEventListener("visibilitychange", check, { signal });
    for (const type of ["online", "offline"]) addEventListener(type, check, { signal });
    lab.signal.addEventListener("abort", () => this.close(), { signal });
    this.#open();
  }

  /**
   * Gives false, and sends nothing, while there is no connection.
   * @param {string} type
   * @param {object} [fields]
   */
  send(type, fields) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    const text = JSON.stringify({ type, ...fields });
    // A phone may join before the catalog has come.
    const most = this.lab.state.catalog.limits?.message_bytes ?? Number.POSITIVE_INFINITY;
    // The room explains its own, lower limit. Past this one the server would only hang up.
    if (byteLength(text) > most) {
      const message = "It is too large to send. Upload large data as a table.";
      this.#handlers.heard({ type: "error", status: 413, message });
    } else this.#socket.send(text);
    return true;
  }

  /**
   * Whether the room answers, having dealt with everything sent so far. A dead socket can look open.
   * @returns {Promise<boolean>}
   */
  async reaches() {
    if (!this.send("ping")) return false;
    if (!this.#pings.length) this.#awaitReply();
    return new Promise((resolve) => this.#pings.push(resolve));
  }

  /** Connects afresh, so that the room says again how things stand. */
  reopen() {
    this.lab.update("room", { connected: false });
    this.#open();
  }

  close() {
    this.#watching.abort();
    this.#drop();
  }

  #open() {
    this.#drop();
    this.#socket = Object.assign(this.#connect(), {
      onopen: this.#handlers.opened,
      onmessage: (/** @type {MessageEvent} */ event) => this.#hear(JSON.parse(event.data)),
      onclose: () => this.#retry(),
    });
    this.#after(CONNECT_SECONDS, () => this.#retry());
  }

  /** @param {RoomMessage} message */
  #hear(message) {
    if (message.type === "error" && FINAL.includes(message.status)) {
      this.close();
      return this.#handlers.ended(message.message);
    }
    if (message.type !== "error") this.#failures = 0;
    this.#pause = (message.type === "error" && message.retry_after) || 0;
    if (message.type === "pong") this.#pings.shift()?.(true);
    if (this.#pings.length) this.#awaitReply();
    else this.#after(QUIET_SECONDS, () => this.#probe());
    this.#handlers.heard(message);
  }

  #probe() {
    if (this.#socket?.readyState === WebSocket.OPEN) this.reaches();
    else this.#open();
  }

  /** In two waits, since a page that was busy may run its timer before it reads the reply. */
  #awaitReply() {
    this.#after(REPLY_SECONDS, () => this.#after(1, () => this.#retry()));
  }

  #retry() {
    this.#drop();
    this.lab.update("room", { connected: false });
    this.#handlers.lost?.();
    const seconds = Math.max(this.#pause, Math.min(0.2 * 2 ** this.#failures++, 2));
    // The jitter keeps a whole class from coming back in the same instant.
    this.#after(seconds * (1 + Math.random()), () => this.#open());
  }

  #drop() {
    clearTimeout(this.#timer);
    for (const resolve of this.#pings.splice(0)) resolve(false);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  /**
   * @param {number} seconds
   * @param {() => void} job It replaces whatever was due.
   */
  #after(seconds, job) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(job, seconds * 1000);
  }
}
