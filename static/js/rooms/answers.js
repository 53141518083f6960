/** A follower's answers on their way to the room. One that has not arrived outlasts a reload. */

import { kept } from "../util/kept.js";
import { latestWins, sleep } from "../util/pacing.js";
import { same } from "../util/same.js";

/** The server drops a follower who floods it, so a flurry of taps is thinned to this. */
const ANSWER_SECONDS = 0.3;

/** @param {any} value The room keeps an entry with its score. */
const asSent = (value) => (value.entry ? { nickname: value.nickname, entry: value.entry } : value);

/**
 * @param {Lab} lab
 * @param {(fields: object) => void} send
 */
export function createAnswers(lab, send) {
  const { room } = lab.state;
  const store = kept("localStorage", "unsent");
  /** @type {Map<number, any>} What has gone out on this connection, and has had no reply. */
  const sent = new Map();

  /**
   * @param {number} question
   * @param {Unsent | null} answer
   */
  function setUnsent(question, answer) {
    const { [question]: _, ...others } = room.unsent;
    const unsent = answer ? { ...others, [question]: answer } : others;
    const isAny = Object.values(unsent).some(({ late }) => !late);
    store.set(isAny ? { code: room.code, question: room.question, unsent } : null);
    lab.update("room", { unsent });
  }

  /** Shows what was waiting before a reload, with its question, until the room is reached. */
  function restore() {
    const { code, question, unsent } = store.get() ?? {};
    if (code === room.code) lab.update("room", { question, unsent });
  }

  const flush = latestWins(async () => {
    for (const question of Object.keys(room.unsent).map(Number)) {
      const answer = room.unsent[question];
      if (!room.connected || !answer || answer.late || sent.has(question)) continue;
      sent.set(question, answer.value);
      send({ question, value: answer.value });
      await sleep(ANSWER_SECONDS);
    }
  });

  /**
   * @param {any} value A choice's index, a point or an entry. Anything asks for a seed.
   * @param {Unsent["rank"]} [rank]
   */
  function give(value, rank) {
    if (!room.question || room.question.revealed) return;
    setUnsent(room.question.id, { value, rank });
    flush();
  }

  /**
   * @param {number} question
   * @param {any} value
   */
  const isLatest = (question, value) => same(room.unsent[question]?.value, value);

  /** @param {RoomMessage} message Gives whether it was about an answer. */
  function hear(message) {
    if (message.type === "joined") {
      sent.clear();
      lab.update("room", { answers: message.answers });
      // An answer may have arrived although its reply did not.
      for (const [question, value] of Object.entries(message.answers))
        if (isLatest(Number(question), asSent(value))) setUnsent(Number(question), null);
    } else if (message.type === "answered") {
      const { question, value } = message;
      room.answers[question] = value;
      setUnsent(question, isLatest(question, sent.get(question)) ? null : room.unsent[question]);
      sent.delete(question);
    } else if (message.type === "error" && message.question) {
      const { question, retry_after } = message;
      const answer = room.unsent[question];
      if (answer && isLatest(question, sent.get(question)))
        setUnsent(question, { ...answer, reason: message.message, late: !retry_after });
      // The jitter keeps a whole class from coming back in the same instant.
      const wait = (retry_after ?? 0) * (0.5 + Math.random());
      sleep(wait).then(() => {
        sent.delete(question);
        flush();
      });
    } else return false;
    flush();
    return true;
  }

  return { restore, give, hear };
}
