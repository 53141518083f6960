/** Lessons and projector mode. `?lesson=ID` opens a lesson, and `?chapter=NAME` a chapter. */

import { same } from "../util/same.js";
import { createDrafts } from "./editor.js";
import { lessonList, mountLessonTools } from "./menu.js";
import { keyOf, lessonCalled, nameOf, slug } from "./names.js";
import { createProgress } from "./progress.js";
import { mountProjector } from "./projector.js";
import { createScript } from "./script.js";
import { createShelf, isSameLesson } from "./shelf.js";
import { mountStage } from "./stage.js";
import { createWords } from "./words.js";

/** @param {Lab} lab The lesson that is open follows its edits, from whichever tab or file. */
function followEdits(lab) {
  const { lesson: open, phase } = lab.state.script;
  if (!open || open.course) return;
  const lesson = lessonCalled(lab.shelf.lessons.own, keyOf(open));
  /** @param {Lesson} of */
  const sceneFields = (of) => [of.experiment, of.before, of.view, of.reveal, of.challenge];
  if (!lesson) lab.lessons.close();
  else if (isSameLesson(lesson, open))
    lab.emit("script"); // Its place may have changed.
  else if (!same(sceneFields(lesson), sceneFields(open))) lab.lessons.open(lesson, phase);
  else lab.lessons.resume(lesson, phase).catch(lab.notifyError);
}

/** @param {Lab} lab */
export function mountLessons(lab) {
  const { script } = lab.state;
  const inLesson = () => script.lesson !== null;
  lab.loadStyles(new URL("stage.css", import.meta.url));
  lab.loadStyles(new URL("menu.css", import.meta.url));
  lab.loadStyles(new URL("editor.css", import.meta.url));
  lab.loadStyles(new URL("projector.css", import.meta.url));
  lab.shelf = createShelf(lab);
  lab.words = createWords(lab);
  lab.lessons = createScript(lab);
  lab.progress = createProgress(lab);
  lab.lessonDrafts = createDrafts();
  lab.on("shelf", () => followEdits(lab));
  lab.stage = mountStage(lab);
  if (lab.ownsPage) lab.projector = mountProjector(lab);
  lab.lessonTools = mountLessonTools(lab);
  if (lab.backend.can("lessons")) {
    lab.menus.addSection("lessons", (close) => lab.lessonTools.items(close, true), 5);
    lab.menus.addSection("lessons", (close) => lessonList(lab, close), 10);
    lab.menus.addSection("lessons", lab.lessonTools.items, 20);
  }

  lab.keys.add({
    keys: ["PageDown", "n"],
    label: "On with the lesson",
    when: inLesson,
    run: () => lab.lessons.advance(1),
  });
  lab.keys.add({
    keys: ["PageUp"],
    label: "Back in the lesson",
    when: inLesson,
    run: () => lab.lessons.advance(-1),
  });

  lab.router.add({
    async open(query) {
      const name = query.get("lesson") ?? query.get("chapter");
      if (name === null) return;
      await lab.shelf.listed;
      const kind = query.has("lesson") ? "lesson" : "chapter";
      const lesson =
        kind === "lesson"
          ? lessonCalled(lab.shelf.all(), name)
          : lab.shelf.all().find(({ chapter }) => chapter && slug(chapter) === slug(name));
      if (lesson) return lab.lessons.open(lesson);
      const why = name.startsWith("own:")
        ? "That lesson is kept in its author's browser. Ask for its file, and open it from Lessons."
        : `There is no ${kind} called “${name.slice(0, 80)}”. Choose one from Lessons.`;
      lab.notify(why, { key: "lesson", kind: "error" });
    },
    query: () => ({
      lesson: script.lesson && nameOf(script.lesson),
      chapter: null,
    }),
    // A lesson's own scene needs no place in the address, so its link stays short.
    holdsScene: () => inLesson() && script.onScript,
  });

  lab.history.track("lesson", {
    save: () => script.lesson && { name: keyOf(script.lesson), phase: script.phase },
    async restore(place) {
      const lesson = place && lessonCalled(lab.shelf.all(), place.name);
      if (lesson) await lab.lessons.resume(lesson, place.phase);
      else if (inLesson()) lab.lessons.close();
    },
  });
}
