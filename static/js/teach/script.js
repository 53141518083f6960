/** The lesson under way, and its three phases: predict, play and reveal. */

import { debounce, latestWins } from "../util/pacing.js";
import { same } from "../util/same.js";

/** @typedef {import("../backend/errors.js").ApiError} ApiError */
/** @typedef {{ lesson: Lesson, phase: Phase, direction: number }} Goal */

/** @type {Phase[]} */
export const PHASES = ["predict", "play", "reveal"];

/**
 * @param {Lesson} lesson
 * @param {Phase} phase
 * @returns {Scene}
 */
export function sceneOf({ experiment, before, view, reveal, challenge }, phase) {
  const opening = { ...experiment, ...before };
  if (challenge && phase === "predict") {
    const played = { ...challenge, experiment: opening };
    return { experiment: opening, view: { ...view, challenge: played } };
  }
  return {
    experiment: phase === "predict" ? opening : experiment,
    view: phase === "reveal" ? { ...view, ...reveal } : view,
  };
}

/** @param {Lesson} lesson Whether a whole run is on show before the lesson's own is played. */
export const opensFinished = (lesson) => Boolean(lesson.before || lesson.challenge);

/** What belongs to one lesson, and must not pass to the next. */
const UNANSWERED = { answered: null, guess: null, votes: null };

/** @param {Lab} lab */
export function createScript(lab) {
  const { state, player } = lab;
  const { script } = state;

  /** What is on show now. The claim and the explanation wait for the reveal. */
  function lessonNow() {
    const { lesson, phase, asked, answered, onScript } = script;
    if (!lesson) return null;
    const revealed = phase === "reveal";
    return {
      id: lesson.id,
      phase,
      onScript,
      headline: revealed ? asked.title : (asked.question?.text ?? asked.title),
      setting: asked.setting,
      question: asked.question,
      explanation: revealed ? (answered?.explanation ?? "") : "",
    };
  }

  /** @param {Scene} scene A challenge is on show whatever has been tried in it. */
  const isShowing = ({ experiment, view }) =>
    same(view.challenge, state.scene.view.challenge) &&
    (Boolean(view.challenge) || same(experiment, state.scene.experiment));

  /** @type {Goal | null} Where the latest press leads, until it is there. */
  let goal = null;
  /** @type {Goal | null} Where the last press led, if that could not be opened. */
  let failed = null;
  /** @type {() => boolean | Promise<boolean>} Whether a press may move the lesson. */
  let mayAdvance = () => true;

  /**
   * Goes to a phase of a lesson. If that fails, a notice names the fault and the scene stays.
   * @param {Lesson} lesson
   * @param {Phase} [phase]
   * @param {number} [direction] That of the press which leads there.
   */
  function openLesson(lesson, phase = "predict", direction = 0) {
    goal = { lesson, phase, direction };
    return travel();
  }

  const travel = latestWins(async () => {
    const target = goal;
    if (!target) return;
    try {
      await arrive(target.lesson, target.phase, () => goal === target);
      failed = null;
    } catch (error) {
      const { named, message, mayPass } = /** @type {ApiError} */ (error);
      if (!mayPass) failed = target;
      lab.notify(`This lesson cannot be opened. ${named ?? message}`, {
        key: "lesson",
        kind: "error",
      });
    }
    if (goal === target) goal = null;
  });

  /**
   * @param {Lesson} lesson
   * @param {Phase} phase
   * @param {() => boolean} stillWanted
   */
  async function arrive(lesson, phase, stillWanted) {
    const asked = await lab.words.questionOf(lesson);
    if (!stillWanted()) return;
    const isNew = lesson !== script.lesson;
    const scene = sceneOf(lesson, phase);
    const finished = phase === "reveal" || (phase === "predict" && opensFinished(lesson));
    const playback = finished ? (scene.view.at ?? "end") : "start";
    if (isNew || !isShowing(scene)) {
      const { ok, error } = await lab.setScene(scene, { playback, quiet: true });
      if (error) throw error;
      if (!ok) return;
    } else {
      // Only what the reveal changes is touched, so a panel that the teacher enlarged stays so.
      const keys = Object.keys(lesson.reveal);
      lab.changeView(Object.fromEntries(keys.map((key) => [key, scene.view[key]])));
      player.cue(playback);
    }
    lab.dismiss("lesson");
    lab.update("script", { lesson, phase, asked, onScript: true, ...(isNew && UNANSWERED) });
    if (phase === "play" && state.run?.problem.streamed) player.cue("end");
    else if (phase === "play") player.play();
    if (!script.answered) fetchAnswer(lesson).then(prefetchNext);
  }

  // It waits, so as not to compete with the drawing of this lesson.
  const prefetchNext = debounce(
    1,
    () => script.lesson && lab.words.prefetch(lab.shelf.neighbour(script.lesson, 1)),
  );

  /** @param {Lesson} lesson */
  async function fetchAnswer(lesson) {
    try {
      const answered = await lab.words.answerOf(lesson);
      if (lesson === script.lesson) lab.update("script", { answered });
    } catch (error) {
      const { named } = /** @type {ApiError} */ (error);
      if (lesson !== script.lesson) return;
      lab.notify(`This lesson's numbers cannot be found. ${named}`, {
        key: "lesson",
        kind: "error",
      });
    }
  }

  /**
   * One phase on or back, and into the neighbouring lesson at either end. From a scene that the
   * visitor has changed, it returns to the script. A second press passes a lesson that cannot open.
   * @param {1 | -1} direction
   */
  async function advance(direction) {
    if (!(await mayAdvance())) return;
    const passed = !goal && failed?.direction === direction ? failed : null;
    const { lesson, phase } = goal ?? passed ?? script;
    if (!lesson) return;
    if (!goal && !passed && !script.onScript) return openLesson(lesson, phase, direction);
    const within = !passed && PHASES[PHASES.indexOf(phase) + direction];
    if (within) return openLesson(lesson, within, direction);
    const other = lab.shelf.neighbour(lesson, direction);
    if (other) return openLesson(other, direction > 0 ? "predict" : "reveal", direction);
    if (direction < 0) return;
    if (!lab.canRun) {
      lab.update("script", { guess: null });
      return openLesson(lesson);
    }
    closeLesson();
    lab.notify("That was the last lesson. The scene is yours to explore.", { key: "lesson" });
  }

  /** Puts the lesson away, and leaves its scene to be explored. */
  function closeLesson() {
    goal = failed = null;
    if (script.lesson?.challenge && isShowing(sceneOf(script.lesson, "predict"))) {
      lab.changeView({ challenge: undefined, entry: undefined });
    }
    lab.update("script", { lesson: null });
  }

  /**
   * Takes up a lesson again around the scene that an undo has brought back.
   * @param {Lesson} lesson
   * @param {Phase} phase
   */
  async function resume(lesson, phase) {
    const asked = await lab.words.questionOf(lesson);
    const onScript = isShowing(sceneOf(lesson, phase));
    const isNew = lesson !== script.lesson;
    // The finished paths would give the answer away.
    if (onScript && phase === "predict" && !opensFinished(lesson)) player.cue("start");
    lab.update("script", { lesson, phase, asked, onScript, ...(isNew && UNANSWERED) });
    if (!script.answered) fetchAnswer(lesson);
  }

  lab.on("online", () => script.lesson && !script.answered && fetchAnswer(script.lesson));

  lab.on("scene", () => {
    if (!script.lesson || goal) return;
    const onScript = isShowing(sceneOf(script.lesson, script.phase));
    if (onScript !== script.onScript) lab.update("script", { onScript });
  });

  // Starting the run by any other control ends the predicting too.
  lab.on("playhead", () => {
    const { lesson, phase, onScript } = script;
    const waiting = lesson && !opensFinished(lesson) && phase === "predict" && onScript && !goal;
    if (waiting && player.isPlaying() && isShowing(sceneOf(lesson, phase))) {
      lab.update("script", { phase: "play" });
    }
  });

  /** @param {typeof mayAdvance} check */
  function guard(check) {
    mayAdvance = check;
  }

  return { now: lessonNow, open: openLesson, advance, guard, close: closeLesson, resume };
}
