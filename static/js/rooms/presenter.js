/** Presenting: tells a room the lesson, the scene and the playhead, and takes them up from it again. */

import { kept } from "../util/kept.js";
import { latestWins, sleep } from "../util/pacing.js";
import { Connection } from "./connection.js";
import { createKeyring } from "./keyring.js";
import { lessonForRoom, takeUpLesson, wordsForClass } from "./lesson.js";

const UPDATE_SECONDS = 0.1;
/** Each position of a dragged control is a new run for every phone. */
const DRAG_SECONDS = 0.5;
export const OUT_OF_REACH = "The room is reconnecting. Try again in a moment.";

/** @typedef {import("./keyring.js").Opened} Opened */

/** @param {Lab} lab */
export function createPresenter(lab) {
  const { player, state } = lab;
  const { room } = state;
  const keyring = createKeyring(lab);
  /** This tab's room, which a reload returns to. */
  const thisTab = kept("sessionStorage", "presenting");
  const page = crypto.getRandomValues(new Uint32Array(2)).join("-");
  /** The page that last showed a class something, of all those in this browser. */
  const driver = kept("localStorage", "driver");
  /** True once another tab has taken the room on. This one would put the class back. */
  let isBehind = false;

  /** @type {Opened} */
  let opened;
  /** @type {Connection | null} */
  let connection = null;
  /** What the class has been sent. */
  let sent = { scene: "", playhead: "" };
  /** Nothing is sent while this page is still on its way to where the class is. */
  let arriving = 0;
  /** @type {RoomQuestion | null} The room's, which is shown once its scene is. */
  let question = null;
  /** Why the room last refused something. */
  let refusal = "";

  const playhead = () => ({ step: player.position(), playing: player.isPlaying() });

  const describe = () => ({
    ...state.scene,
    lesson: wordsForClass(lab),
    labels: state.run?.paths.map(({ label }) => label),
    stopped: state.run?.stopped,
    page,
  });

  const snapshot = () => ({
    scene: JSON.stringify([lessonForRoom(lab), describe()]),
    playhead: JSON.stringify(playhead()),
  });

  function remember() {
    keyring.keep(opened);
    thisTab.set({ opened });
  }

  async function openRoom() {
    await present(await lab.backend.rooms.open());
  }

  /**
   * Settles once the page stands where the class does, or the first try to connect has failed.
   * @param {Opened} which
   * @param {object} [options] For the first connection.
   * @param {(standing: Standing) => boolean} [options.leads] Whether the page keeps its own scene.
   * @param {Phase} [options.phase]
   * @returns {Promise<{ takenUp?: boolean, ending?: string }>}
   */
  function present(which, { leads, phase } = {}) {
    opened = { code: which.code, token: which.token, key: which.key, board: which.board };
    isBehind = false;
    remember();
    const tally = { followers: 0, question: 0, answers: 0, results: [] };
    lab.update("room", { role: "presenter", code: opened.code, tally });
    return new Promise((resolve) => {
      /** @param {Standing} standing */
      async function signedIn(standing) {
        sent = { scene: "", playhead: "" };
        // After a lost connection, the room has this page's own scene unless another page took over.
        const follows = !leads?.(standing) && standing.state && standing.state.page !== page;
        const takingUp = follows && takeUp(standing, phase);
        leads = phase = undefined;
        question = standing.question;
        lab.update("room", { connected: true });
        resolve({ takenUp: Boolean(await takingUp) });
        if (connection) lab.update("room", { question });
        broadcast();
      }
      connection = new Connection(
        lab,
        opened.code,
        { key: opened.key, follow: "false" },
        {
          opened: () => connection?.send("present", { token: opened.token }),
          heard: (message) => (message.type === "presenting" ? signedIn(message) : hear(message)),
          lost: () => resolve({}),
          ended(ending) {
            end(ending);
            resolve({ ending });
          },
        },
      );
    });
  }

  /**
   * Puts the room's scene, lesson and playhead on this page. Gives whether it could.
   * @param {Standing} standing
   * @param {Phase} [phase] That of the lesson in the address, for a room that knows of none.
   */
  async function takeUp(standing, phase) {
    const { experiment = {}, view, step = 0, playing, stopped } = standing.state ?? {};
    const place = standing.lesson ?? { source: state.script.lesson, phase };
    const lesson = place.source && place.phase && { source: place.source, phase: place.phase };
    arriving += 1;
    try {
      if (!lesson) lab.lessons.close();
      const { ok, error } = await lab.setScene({ experiment, view }, { playback: step });
      if (!ok) throw error;
      if (lesson) await takeUpLesson(lab, lesson);
      player.cue(step);
      if (playing) player.play();
      if (stopped) stopAt(step);
      return true;
    } catch (error) {
      if (error) lab.notifyError(error);
      sent = snapshot(); // The class keeps what it has until the presenter changes something.
      return false;
    } finally {
      arriving -= 1;
    }
  }

  /** @param {number} step Where the run on screen was stopped before. */
  async function stopAt(step) {
    const { run } = state;
    while (run === state.run && !run?.done && player.position() < step) await lab.next("playhead");
    if (run === state.run && !run?.done) lab.stopRun();
  }

  /** Returns to this tab's room after a reload. Gives whether the scene on screen is the room's. */
  async function resume() {
    const before = thisTab.get();
    if (!before) return false;
    // An address that was typed or followed names what the presenter wants to show next.
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    const isNew = visit?.type === "navigate";
    if (isNew && (await lab.router.linked.catch(() => null))) {
      lab.next("scene").then(() => present(before.opened, { leads: () => true }));
      return false;
    }
    const named = isNew && state.script.lesson;
    const leads = (/** @type {Standing} */ { lesson }) =>
      Boolean(named && named.id !== lesson?.source?.id);
    // A room from before the upgrade lacks the lesson's phase, which its tab has.
    return Boolean((await present(before.opened, { leads, phase: before.phase })).takenUp);
  }

  /** @param {RoomMessage} message */
  function hear(message) {
    if (message.type === "question") {
      question = message.question;
      if (!arriving) lab.update("room", { question });
    } else if (message.type === "tally") {
      warn(message.warning);
      if (message.board && !opened.board) {
        opened.board = true;
        remember();
      }
      lab.update("room", { tally: message });
    } else if (message.type === "error" && !message.retry_after) {
      refusal = `The class did not get that. ${message.message}`;
      lab.notify(refusal, { key: "room", kind: "error" });
    }
  }

  /** @param {string} [cause] Why the server cannot store the room, if it cannot. */
  function warn(cause) {
    const warning = cause ? `${cause} The class can follow, but answers cannot be taken.` : "";
    if (warning === room.warning) return;
    lab.update("room", { warning });
    if (warning) lab.notify(warning, { key: "room-store", kind: "error" });
    else lab.notify("Answers can be taken again.", { key: "room-store" });
  }

  /** @param {string} reason */
  function end(reason) {
    connection?.close();
    connection = null;
    thisTab.set(null);
    keyring.keep({ ...opened, closed: true });
    lab.update("room", { role: null, connected: false, question: null, warning: "" });
    lab.dismiss("room-store");
    lab.notify(reason, { key: "room" });
  }

  /** Sends whatever has changed, and gives whether anything had. */
  function flush() {
    if (!connection || !room.connected || !state.run || arriving || isBehind) return false;
    // A challenge from a link is not known to be one until the server has checked it.
    const { brief, fault } = lab.challenges.play;
    if (state.scene.view.challenge && !state.script.lesson && !brief && !fault) return false;
    const now = snapshot();
    if (now.scene !== sent.scene) {
      lab.dismiss("room");
      connection.send("teach", { lesson: lessonForRoom(lab) });
      connection.send("present", { state: { ...describe(), ...playhead() } });
      driver.set({ code: opened.code, page });
      keyring.keep(opened);
    } else if (now.playhead !== sent.playhead) connection.send("playhead", playhead());
    else return false;
    sent = now;
    return true;
  }

  const broadcast = latestWins(async () => {
    if (flush()) await sleep(state.adjusting ? DRAG_SECONDS : UPDATE_SECONDS);
  });

  /** Whether the room answers, having taken in all that this page shows. */
  async function reaches() {
    flush();
    return Boolean(room.connected && (await connection?.reaches()));
  }

  /**
   * Settles once the room has carried out an order, and throws the reason if it has not.
   * @param {string} type
   * @param {object} fields
   */
  async function order(type, fields) {
    flush(); // A question is about the scene that the room has.
    refusal = "";
    if (room.connected) connection?.send(type, fields);
    if (!(await reaches())) throw new Error(OUT_OF_REACH);
    if (refusal) throw new Error(refusal);
  }

  /** @type {typeof order} An order whose failure is a notice, which goes once the room is back. */
  const tell = (type, fields) =>
    order(type, fields).catch(({ message }) => {
      lab.notify(message, { key: "room", kind: "error" });
    });

  async function closeRoom() {
    await lab.backend.rooms.close(opened);
    end("The room is closed. Its answers can be downloaded from Room for a few hours.");
  }

  lab.on(["scene", "view", "playhead", "script", "challenge"], () => connection && broadcast());
  const { signal } = lab;
  addEventListener("pagehide", flush, { signal });

  driver.watch(() => {
    const now = driver.get();
    if (connection && now?.code === opened.code) isBehind = now.page !== page;
  }, signal);
  /** Whoever comes back to this tab finds it where the class is. */
  function catchUp() {
    if (isBehind) connection?.reopen();
    isBehind = false;
  }
  for (const type of ["focus", "pointerdown", "keydown"])
    addEventListener(type, catchUp, { capture: true, signal });

  return {
    keyring,
    get opened() {
      return opened;
    },
    openRoom,
    present,
    resume,
    reaches,
    order,
    tell,
    closeRoom,
  };
}
