/** A lesson in a room. The room is told the lesson and its phase, and runs the vote from those. */

import { sceneOf } from "../teach/script.js";
import { same } from "../util/same.js";

/**
 * The lesson as the room keeps it, out of the followers' sight. A challenge from a link is a lesson
 * with no source, which stays open for as long as it is on screen.
 * @param {Lab} lab
 */
export function lessonForRoom(lab) {
  const { lesson, phase, asked } = lab.state.script;
  const { challenge, brief } = lab.challenges.play;
  if (lesson) {
    const { view } = sceneOf(lesson, "predict");
    return { source: lesson, phase, question: asked.question, challenge: view.challenge };
  }
  return brief && { phase: "predict", question: { text: brief.task }, challenge };
}

/**
 * The lesson's words, for as long as they describe the scene.
 * @param {Lab} lab
 * @returns {LessonWords | null}
 */
export function wordsForClass(lab) {
  const now = lab.lessons.now();
  if (!now?.onScript) return null;
  return {
    headline: now.headline,
    text: now.explanation || now.setting,
    question: now.question?.text,
    table: now.phase === "reveal" ? lab.state.script.answered?.table : undefined,
  };
}

/**
 * @param {Lab} lab
 * @param {{ source: Lesson, phase: Phase }} lesson As the room has it, whatever has been edited since.
 */
export async function takeUpLesson(lab, { source, phase }) {
  await lab.shelf.listed;
  const shelved = lab.shelf.all().find((one) => same(one, source));
  await lab.lessons.resume(shelved ?? source, phase);
}

/**
 * The presenter's question on screen, unless that is the lesson's own.
 * @param {Lab} lab
 */
export const sideQuestion = ({ state: { room } }) =>
  room.role === "presenter" && !room.question?.lesson ? room.question : null;

/** @param {Lab} lab */
export function followLesson(lab) {
  const { room, script } = lab.state;

  /** The class's counts for the lesson on screen, if the room is taking its vote. */
  function counts() {
    const [vote, { lesson }] = [room.tally.lesson, script];
    const isIts = vote && lesson?.id === vote.id && (lesson.course ?? null) === vote.course;
    return room.role === "presenter" && isIts ? vote.results : null;
  }

  lab.on(["script", "room"], () => {
    const isCounted = script.phase !== "predict" && !script.lesson?.challenge;
    const votes = isCounted && counts()?.some(Boolean) ? counts() : null;
    if (String(votes) !== String(script.votes)) lab.update("script", { votes });
  });

  // The projector must not show the answer while the phones can still vote.
  lab.lessons.guard(() => {
    if (!counts() || script.phase === "reveal") return true;
    return lab.presenter.reaches().then((reached) => {
      if (!reached) lab.notify("The room is reconnecting, so the lesson waits.", { key: "room" });
      return reached;
    });
  });
}
