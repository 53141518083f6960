/** The lesson under way, and its three phases: predict, play and reveal. */

import { observe } from "../core/events.js";
import { debounce, latestWins } from "../core/pacing.js";
import * as player from "../core/player.js";
import { changeView, setScene } from "../core/scene.js";
import { on, state } from "../core/store.js";
import { dismiss, notify } from "../ui/notices.js";
import { neighbour } from "./shelf.js";
import { answerOf, prefetch, questionOf } from "./words.js";

/** @type {Phase[]} */
export const PHASES = ["predict", "play", "reveal"];

export const script = {
  /** @type {Lesson | null} */
  lesson: null,
  /** @type {Phase} */
  phase: "predict",
  /** @type {Asked} */
  asked: { setting: "", question: null },
  /** @type {Answered | null} Null until the server has looked up its numbers. */
  answered: null,
  /** @type {number | null} The choice made on this page. */
  guess: null,
  /** @type {number[] | null} A class's count for each choice. */
  votes: null,
  /** False once the visitor has changed the experiment, so that the words no longer describe it. */
  onScript: true,
};

export const [onLesson, updateScript] = observe(script);

/** What is on show now. The claim and the explanation wait for the reveal. */
export function lessonNow() {
  const { lesson, phase, asked, answered, onScript } = script;
  if (!lesson) return null;
  const revealed = phase === "reveal";
  return {
    id: lesson.id,
    phase,
    onScript,
    headline: revealed ? lesson.title : (asked.question?.text ?? lesson.title),
    setting: asked.setting,
    question: asked.question,
    explanation: revealed ? (answered?.explanation ?? "") : "",
  };
}

/**
 * @param {Lesson} lesson
 * @param {Phase} phase
 * @returns {Scene}
 */
function sceneOf({ experiment, before, view, reveal }, phase) {
  return {
    experiment: phase === "predict" ? { ...experiment, ...before } : experiment,
    view: phase === "reveal" ? { ...view, ...reveal } : view,
  };
}

/** @param {Scene} scene */
const isShowing = ({ experiment }) =>
  JSON.stringify(experiment) === JSON.stringify(state.scene.experiment);

/** @type {{ lesson: Lesson, phase: Phase } | null} Where the latest press leads, until it is there. */
let goal = null;

/**
 * Goes to a phase of a lesson. If that fails, a notice names the fault and the scene stays.
 * @param {Lesson} lesson
 * @param {Phase} [phase]
 */
export function openLesson(lesson, phase = "predict") {
  goal = { lesson, phase };
  return travel();
}

const travel = latestWins(async () => {
  const target = goal;
  if (!target) return;
  try {
    await arrive(target.lesson, target.phase, () => goal === target);
  } catch (error) {
    const { named, message } = /** @type {import("../core/api.js").ApiError} */ (error);
    notify(`This lesson cannot be opened. ${named ?? message}`, { key: "lesson", kind: "error" });
  }
  if (goal === target) goal = null;
});

/**
 * @param {Lesson} lesson
 * @param {Phase} phase
 * @param {() => boolean} stillWanted
 */
async function arrive(lesson, phase, stillWanted) {
  const asked = await questionOf(lesson);
  if (!stillWanted()) return;
  const isNew = lesson !== script.lesson;
  const scene = sceneOf(lesson, phase);
  const finished = phase === "reveal" || (phase === "predict" && lesson.before);
  const playback = finished ? (scene.view.at ?? "end") : "start";
  if (isNew || !isShowing(scene)) {
    const { ok, error } = await setScene(scene, { playback, quiet: true });
    if (error) throw error;
    if (!ok) return;
  } else {
    // Only what the reveal changes is touched, so a panel that the teacher enlarged stays so.
    const keys = Object.keys(lesson.reveal);
    changeView(Object.fromEntries(keys.map((key) => [key, scene.view[key]])));
    player.cue(playback);
  }
  dismiss("lesson");
  const fresh = isNew && { answered: null, guess: null, votes: null };
  updateScript({ lesson, phase, asked, onScript: true, ...fresh });
  if (phase === "play" && state.run?.problem.streamed) player.cue("end");
  else if (phase === "play") player.play();
  if (!script.answered) fetchAnswer(lesson).then(prefetchNext);
}

// It waits, so as not to compete with the drawing of this lesson.
const prefetchNext = debounce(1, () => script.lesson && prefetch(neighbour(script.lesson, 1)));

/** @param {Lesson} lesson */
async function fetchAnswer(lesson) {
  try {
    const answered = await answerOf(lesson);
    if (lesson === script.lesson) updateScript({ answered });
  } catch (error) {
    const { named } = /** @type {import("../core/api.js").ApiError} */ (error);
    if (lesson !== script.lesson) return;
    notify(`This lesson's numbers cannot be found. ${named}`, { key: "lesson", kind: "error" });
  }
}

/**
 * One phase on or back, and into the neighbouring lesson at either end. From a scene that the
 * visitor has changed, it returns to the script.
 * @param {1 | -1} direction
 */
export function advance(direction) {
  const { lesson, phase } = goal ?? script;
  if (!lesson) return;
  if (!goal && !script.onScript) return openLesson(lesson, phase);
  const within = PHASES[PHASES.indexOf(phase) + direction];
  if (within) return openLesson(lesson, within);
  const other = neighbour(lesson, direction);
  if (other) return openLesson(other, direction > 0 ? "predict" : "reveal");
  if (direction < 0) return;
  closeLesson();
  notify("That was the last lesson. The scene is yours to explore.", { key: "lesson" });
}

/** Puts the lesson away, and leaves its scene to be explored. */
export function closeLesson() {
  goal = null;
  updateScript({ lesson: null });
  changeView({}); // The address now has to hold the scene.
}

on("scene", () => {
  if (!script.lesson || goal) return;
  const onScript = isShowing(sceneOf(script.lesson, script.phase));
  if (onScript !== script.onScript) updateScript({ onScript });
});

// Starting the run by any other control ends the predicting too.
on("playhead", () => {
  const { lesson, phase, onScript } = script;
  const waiting = lesson && !lesson.before && phase === "predict" && onScript && !goal;
  if (waiting && player.isPlaying() && isShowing(sceneOf(lesson, phase))) {
    updateScript({ phase: "play" });
  }
});
