/** Lessons and projector mode. `?lesson=ID` opens a lesson. */

import { loadStyles } from "../core/dom.js";
import { addKey } from "../core/keys.js";
import { leaveOutOfAddress, openFirst } from "../core/link.js";
import { addMenuSection } from "../ui/menus.js";
import { notify } from "../ui/notices.js";
import { lessonList, ownLessonItems } from "./menu.js";
import "./projector.js";
import { advance, onLesson, openLesson, script } from "./script.js";
import { listed, shelf } from "./shelf.js";

loadStyles(new URL("lessons.css", import.meta.url));
loadStyles(new URL("projector.css", import.meta.url));
addMenuSection("lessons", lessonList, 10);
addMenuSection("lessons", ownLessonItems, 20);

const inLesson = () => script.lesson !== null;
addKey({
  keys: ["PageDown", "n"],
  label: "On with the lesson",
  when: inLesson,
  run: () => advance(1),
});
addKey({ keys: ["PageUp"], label: "Back in the lesson", when: inLesson, run: () => advance(-1) });

/** The visitor's own lessons are marked, since their links work only in this browser. */
const nameOf = (/** @type {Lesson} */ { id, course }) => (course ? id : `own:${id}`);

const linked = new URLSearchParams(location.search).get("lesson");
if (linked !== null) {
  openFirst(async () => {
    await listed;
    const lesson = [...shelf.served, ...shelf.own].find((other) => nameOf(other) === linked);
    if (lesson) return openLesson(lesson);
    const why = linked.startsWith("own:")
      ? "That lesson is kept in its author's browser. Ask for its file, and open it from Lessons."
      : `This server has no lesson called “${linked.slice(0, 80)}”. Choose one from Lessons.`;
    notify(why, { key: "lesson", kind: "error" });
  });
}

// A lesson's own scene needs no place in the address, so its link stays short.
leaveOutOfAddress(() => inLesson() && script.onScript);
onLesson(() => {
  const address = new URL(location.href);
  if (script.lesson) address.searchParams.set("lesson", nameOf(script.lesson));
  else address.searchParams.delete("lesson");
  if (address.href !== location.href) history.replaceState(null, "", address);
});
