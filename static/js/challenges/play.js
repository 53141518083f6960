/**
 * The challenge under way. The view holds it as `challenge`, and the last try as `entry`, so links,
 * lessons and undo need nothing of their own.
 */

import { latestWins, sleep } from "../util/pacing.js";
import { same } from "../util/same.js";
import { createBests } from "./scores.js";

/** @typedef {import("../backend/errors.js").ApiError} ApiError */

const WAITING = "Your try is waiting for a connection.";
const RETRY_SECONDS = 3;

/** @param {Lab} lab */
export function createPlay(lab) {
  const { state } = lab;
  const play = {
    /** @type {Challenge | null} */
    challenge: null,
    /** @type {Brief | null} Null until the server has checked the challenge. */
    brief: null,
    /** @type {Score | null} That of the entry on screen. */
    score: null,
    scoring: false,
    fault: "",
  };
  const bests = createBests();
  /** @type {((score: Score) => void)[]} */
  const listeners = [];
  /** Only the latest request's answer is shown. */
  let pending = new AbortController();

  /** @type {(() => unknown) | null} What to do again once the server can be reached. */
  let retry = null;

  /** @param {Partial<typeof play>} changes */
  function update(changes) {
    Object.assign(play, changes);
    lab.emit("challenge");
  }

  function callOff() {
    retry = null;
    pending.abort();
    pending = new AbortController();
    return pending.signal;
  }

  /**
   * Gives null if the entry was refused or overtaken, or has to wait.
   * @param {ChallengeEntry} entry
   * @param {typeof retry} again
   */
  async function scoreOf(entry, again = null) {
    const [{ challenge }, signal] = [play, callOff()];
    update({ scoring: true, fault: "" });
    try {
      const request = /** @type {any} */ ({ challenge, entry });
      const score = /** @type {Score} */ (await lab.backend.call("challenge", request, signal));
      return signal.aborted ? null : score;
    } catch (error) {
      if (signal.aborted) return null;
      const { field, named, message, mayPass } = /** @type {ApiError} */ (error);
      if (mayPass) retry = again;
      const fault = field?.includes(".") ? named : message;
      update({ scoring: false, fault: retry ? WAITING : fault });
      if (retry) sleep(RETRY_SECONDS).then(() => signal.aborted || lab.signal.aborted || retry?.());
      return null;
    }
  }

  /** @param {ChallengeEntry} entry Scores it, and plays the run that counted. */
  async function tryEntry(entry) {
    const { brief } = play;
    const score = await scoreOf(entry, () => tryEntry(entry));
    if (!score || !brief) return;
    bests.note(brief.id, score);
    for (const listener of listeners) listener(score);
    const view = { ...state.scene.view, entry: score.entry };
    await lab.setScene({ experiment: score.experiment, view });
    if (brief === play.brief) update({ score, scoring: false });
  }

  const followScene = latestWins(async () => {
    const { challenge = null, entry } = state.scene.view;
    if (!same(challenge, play.challenge)) {
      callOff();
      update({ challenge, brief: null, score: null, scoring: false, fault: "" });
    }
    if (!challenge) return;
    try {
      if (!play.brief) update({ brief: await lab.backend.call("challenge/brief", challenge) });
    } catch (error) {
      return update({ fault: `This challenge cannot be played. ${Object(error).named}` });
    }
    if (play.scoring || retry || same(entry, play.score?.entry)) return lab.emit("challenge");
    // An undo or a link has brought another try. It may be someone else's, so it sets no best.
    const score = entry ? await scoreOf(entry) : null;
    if (score || !entry) update({ score, scoring: false, fault: "" });
  });
  lab.on(["scene", "view", "online"], followScene);

  return {
    play,
    try: tryEntry,
    best: () => play.brief && bests.of(play.brief.id),
    /** @param {(score: Score) => void} listener Hears of each try that the player makes. */
    onTry: (listener) => void listeners.push(listener),
    /** True while the scene has been changed in some other way than by an entry. */
    hasStrayed: () => !same(state.scene.experiment, (play.score ?? play.challenge)?.experiment),
    leave: () => lab.changeView({ challenge: undefined, entry: undefined }),
  };
}
