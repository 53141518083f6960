/** With a room open, the clicker runs it too: a lesson's question is asked, closed and marked. */

import { lessonNow, onLesson, script, updateScript } from "../teach/script.js";
import { order } from "./presenter.js";
import { onRoom, room } from "./room.js";

/**
 * The lesson that the room has been told of, so that its question is put only once. Questions' ids
 * rise, so the first of its wording `after` that one is its own, and gives it its `id`.
 * @type {{ lesson: string, phase?: Phase, after: number, id: number } | null}
 */
let told = null;
/** The last reveal that was sent, while the room has yet to confirm it. */
let sent = "";

/** @param {{ text: string, choices: string[] } | null | undefined} question */
const wording = (question) => (question ? JSON.stringify([question.text, question.choices]) : "");

/** True while the room's question is the one that the lesson already has on screen. */
export const isLessons = () =>
  Boolean(room.question) && wording(room.question) === wording(lessonNow()?.question);

/** Takes the room's question down. If it had taken the place of the lesson's, that comes back. */
export function takeDown() {
  sent = "";
  if (told?.id) order("reopen", { question: told.id });
  else order("ask", { question: null });
}

function keepInStep() {
  const { id, phase, question } = lessonNow() ?? {};
  const [lesson, asking] = [JSON.stringify([id, wording(question)]), room.question];
  // After a reload, whatever the room was asking stands.
  if (asking) told ??= { lesson, phase, after: 0, id: 0 };
  const before = told;
  if (lesson !== told?.lesson) told = { lesson, after: asking?.id ?? 0, id: 0 };
  if (asking && isLessons() && asking.id > told.after) told.id = asking.id;
  const isNewPhase = phase !== told.phase;
  told.phase = phase;

  // An open question has nothing to vote on. The phones show it as the lesson's headline.
  if (isNewPhase && phase === "predict" && question?.choices.length) {
    sent = "";
    if (told.id) order("reopen", { question: told.id });
    else order("ask", { question: { text: question.text, choices: question.choices } });
  } else if (told !== before && asking && asking.id === before?.id) {
    order("ask", { question: null });
  } else if (asking?.id === told.id && phase !== "predict") {
    // Voting ends when the run starts, and the right choice is marked at the reveal.
    mark(asking, phase === "reveal" ? (question?.correct ?? null) : asking.truth);
  }
}

/**
 * @param {import("./room.js").Question} asking
 * @param {number | null} truth
 */
function mark(asking, truth) {
  const reveal = JSON.stringify([asking.id, truth]);
  if ((asking.revealed && asking.truth === truth) || reveal === sent) return;
  sent = reveal;
  order("reveal", { truth });
}

function update() {
  if (room.role !== "presenter") told = null;
  else if (room.connected) keepInStep();
  else sent = "";
  const results = room.role === "presenter" && isLessons() ? room.question?.results : null;
  const votes = results?.some(Boolean) ? results : null;
  if (String(votes) !== String(script.votes)) updateScript({ votes });
}

onLesson(update);
onRoom(update);
