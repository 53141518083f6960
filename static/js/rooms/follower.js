/** Following: keeps this page on the presenter's scene and playhead, unless it is exploring. */

import { kept } from "../util/kept.js";
import { latestWins } from "../util/pacing.js";
import { same } from "../util/same.js";
import { createAnswers } from "./answers.js";
import { Connection } from "./connection.js";
import { openChallenge, readInvitation } from "./room.js";

/** Both pages play by their own clocks, and may drift by this share of the scrubber. */
const DRIFT = 0.015;

/** A random name, by which the server knows this browser's answer again after a reload. */
function identity() {
  const store = kept("localStorage", "follower");
  const name = store.get() ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  store.set(name);
  return String(name);
}

/**
 * A program may present anything as a lesson.
 * @param {Partial<LessonWords>} lesson
 * @returns {LessonWords}
 */
const asWords = ({ headline, text, question, table }) => ({
  headline: `${headline ?? ""}`,
  text: `${text ?? ""}`,
  question,
  table: Array.isArray(table) ? table.map((row) => [row].flat().map(String)) : [],
});

/** @param {Lab} lab */
export function createFollower(lab) {
  const { state, player } = lab;
  const { room } = state;
  /** @type {Connection | null} */
  let connection = null;
  /** @type {Scene & { step: number, playing: boolean, stopped: boolean } | null} */
  let presented = null;
  /** The presenter's view as this page last took it up. */
  let shownView = "";
  /** An experiment of the presenter's that the server would not run. */
  let refused = "";
  const answers = createAnswers(lab, (fields) => connection?.send("answer", fields));

  const isFollowing = () => room.role === "follower" && !room.exploring;

  /** @param {Partial<typeof room>} changes To whether this page follows. */
  function setRole(changes) {
    Object.assign(room, changes);
    state.inCrowd = isFollowing();
    lab.emit("room");
  }

  /**
   * Joins a room, and settles once its scene is on screen or there is none to show.
   * @param {string} typed The code.
   * @param {string} key
   * @param {(reason: string) => void} turnedAway For a visitor who never got in.
   * @returns {Promise<unknown>}
   */
  function follow(typed, key, turnedAway) {
    const [follower, code] = [identity(), readInvitation(typed).room];
    let admitted = false;
    setRole({ role: "follower", code });
    answers.restore();
    return new Promise((resolve) => {
      /** @param {string} reason */
      function ended(reason) {
        leave();
        if (admitted) lab.notify(`${reason} The scene is yours to explore.`, { sticky: true });
        else turnedAway(reason);
        resolve(null);
      }
      /** @type {RoomQuestion | null} The question replayed on this connection, if there was one. */
      let replayed = null;
      /** @param {RoomMessage} message */
      function heard(message) {
        if (message.type === "error" && message.status === 429 && !admitted) {
          return ended(message.message);
        }
        if (message.type === "question") replayed = message.question;
        if (message.type === "joined") {
          admitted = true;
          lab.dismiss("room");
          lab.update("room", { connected: true, question: replayed });
          resolve(catchUp());
        }
        if (!answers.hear(message)) hear(message);
      }
      const join = () => connection?.send("join", { follower, history: true });
      function opened() {
        replayed = null;
        join();
      }
      // A code that is scanned twice opens a second tab, which may have changed an answer.
      const rejoin = () => !document.hidden && room.connected && join();
      document.addEventListener("visibilitychange", rejoin, { signal: lab.signal });
      connection = new Connection(lab, code, { key }, { opened, heard, ended });
    });
  }

  /** @param {RoomMessage} message */
  function hear(message) {
    const { type } = message;
    if (type === "state") {
      const {
        experiment = {},
        view,
        step = 0,
        playing = false,
        lesson,
        stopped = false,
      } = message.state;
      // A phone plays the room's challenge, and not whatever the presenter tries in it.
      const { at, challenge, entry, ...shared } = view ?? {};
      presented = { experiment, view: shared, step, playing, stopped };
      refused = "";
      lab.update("room", { lesson: lesson ? asWords(lesson) : null });
      catchUp();
    } else if (type === "playhead" && presented) {
      const { type: _, ...playhead } = message;
      Object.assign(presented, playhead);
      matchPlayhead();
    } else if (type === "question") {
      const before = openChallenge(lab);
      lab.update("room", { question: message.question });
      if (!same(before, openChallenge(lab))) catchUp();
    } else if (type === "error") lab.notify(message.message, { key: "room" });
  }

  /** Whether the run on screen is the presenter's, and no other is on its way. */
  const isCaughtUp = () =>
    [lab.wanted(), state.scene.experiment].every((experiment) =>
      same(experiment, presented?.experiment),
    ) && state.run !== null;

  const catchUp = latestWins(async () => {
    await lab.catalogReady;
    if (!isFollowing()) return;
    if (state.script.lesson) lab.lessons.close();
    const challenge = openChallenge(lab);
    if (challenge) return startPlaying(challenge);
    if (state.scene.view.challenge) lab.challenges.leave();
    if (!presented) return;
    const { experiment, view, step } = presented;
    if (!isCaughtUp()) {
      if (refused === JSON.stringify(experiment)) return;
      const { ok, error } = await lab.setScene({ experiment, view }, { playback: step });
      refused = error ? JSON.stringify(experiment) : "";
      if (!ok) return;
    } else if (JSON.stringify(view) !== shownView) lab.setView(view);
    shownView = JSON.stringify(view);
    matchPlayhead();
  });

  /** @param {Challenge} challenge From its opening scene on, the scene is the follower's own. */
  async function startPlaying(challenge) {
    const wanted = JSON.stringify(challenge);
    // The view comes with the presenter's next state, which may be a moment behind the question.
    const view = { ...presented?.view, challenge };
    if (same(challenge, state.scene.view.challenge)) {
      if (JSON.stringify(view) !== shownView)
        lab.setView({ ...view, entry: state.scene.view.entry });
    } else if (refused !== wanted) {
      const { error } = await lab.setScene(
        { experiment: challenge.experiment, view },
        { playback: "end" },
      );
      refused = error ? wanted : "";
    }
    shownView = JSON.stringify(view);
  }

  function matchPlayhead() {
    if (openChallenge(lab)) return;
    if (!presented || !isFollowing() || !state.run || !isCaughtUp()) return;
    const { step, playing, stopped } = presented;
    if (!playing) player.cue(step);
    // A long run that the presenter has stopped ends here too, once it has come as far.
    if (stopped && !state.run.done && player.position() >= step) lab.stopRun();
    if (!playing) return;
    const [behind, ahead] = [-DRIFT, DRIFT].map((drift) =>
      player.positionAt(player.share() + drift),
    );
    const inStep = behind <= step && step <= ahead;
    // A page that reaches the end a moment before the presenter's waits there.
    if (inStep && (player.isPlaying() || player.share() >= 1)) return;
    player.play();
    player.seek(step);
  }

  /** @param {boolean} exploring */
  function explore(exploring) {
    if (!exploring) lab.lessons.close();
    setRole({ exploring });
    shownView = refused = "";
    catchUp();
  }

  function leave() {
    connection?.close();
    connection = null;
    // This page may go on to present a room of its own.
    Object.assign(room, { question: null, lesson: null, answers: {}, unsent: {} });
    setRole({ role: null, connected: false, exploring: false });
  }

  // Whatever was set going while exploring, such as a lesson, may change the scene after the return.
  lab.on(["scene", "script"], () => isFollowing() && catchUp());
  // A run that arrives in pieces can only reach the presenter's place once it has got that far.
  lab.on(["points", "done"], matchPlayhead);

  return { isFollowing, isCaughtUp, follow, explore, leave, answer: answers.give };
}
