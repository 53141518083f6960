/** With a room open, the clicker runs it too: a lesson's question is asked, closed and marked. */

import { lessonNow, onLesson, script, updateScript } from "../teach/script.js";
import { order } from "./presenter.js";
import { onRoom, room } from "./room.js";

/** The lesson's question as last put to the room, so that it is put only once. */
let offered = "";
/** The last reveal that was sent, while the room has yet to confirm it. */
let sent = "";
let wasInRoom = false;

/** @param {{ text: string, choices: string[] } | null | undefined} question */
const wording = (question) => (question ? JSON.stringify([question.text, question.choices]) : "");

/** True while the room's question is the one that the lesson already has on screen. */
export const isLessons = () =>
  Boolean(room.question) && wording(room.question) === wording(lessonNow()?.question);

function keepInStep() {
  const lesson = lessonNow();
  const question = lesson?.question;
  // After a reload, whatever the room was asking stands.
  if (!wasInRoom) offered = room.question ? wording(question) : "";
  wasInRoom = true;
  if (wording(question) !== offered) {
    const stale = offered && wording(room.question) === offered;
    offered = wording(question);
    if (question && lesson.phase === "predict") {
      return order("ask", { question: { text: question.text, choices: question.choices } });
    }
    if (stale) order("ask", { question: null });
  }
  if (!lesson || !room.question || !isLessons() || lesson.phase === "predict") return;
  // Voting ends when the run starts, and the right choice is marked at the reveal.
  const truth = lesson.phase === "reveal" ? (question?.correct ?? null) : room.question.truth;
  const reveal = JSON.stringify([room.question.id, truth]);
  if ((room.question.revealed && room.question.truth === truth) || reveal === sent) return;
  sent = reveal;
  order("reveal", { truth });
}

function update() {
  if (room.role !== "presenter") wasInRoom = false;
  else if (room.connected) keepInStep();
  else sent = "";
  const votes = (room.role === "presenter" && isLessons() && room.question?.results) || null;
  if (String(votes) !== String(script.votes)) updateScript({ votes });
}

onLesson(update);
onRoom(update);
