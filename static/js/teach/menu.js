/** The Lessons menu. */

import { fill, h } from "../ui/dom.js";
import { menuItem } from "../ui/menus.js";
import { counted } from "../util/format.js";
import { openEditor } from "./editor.js";
import { keyOf } from "./names.js";
import { faultOf, newId } from "./shelf.js";
import { menuLabel } from "./words.js";

/**
 * @typedef {object} Tool A row of the menu that is not a lesson.
 * @property {string} title
 * @property {string} about
 * @property {() => void} run
 * @property {() => unknown} [when]
 * @property {boolean} [top] It stands above the lessons.
 */

/**
 * Runs of neighbours that have the same chapter.
 * @param {Lesson[]} lessons
 */
function chaptersOf(lessons) {
  const firsts = lessons.flatMap(({ chapter }, i) =>
    i && (chapter || "") === (lessons[i - 1].chapter || "") ? [] : i,
  );
  return firsts.map((first, n) => lessons.slice(first, firsts[n + 1]));
}

/**
 * @param {Lab} lab
 * @param {Lesson[]} lessons
 * @param {(lesson: Lesson) => object} opening The props of a button that opens one.
 */
function course(lab, lessons, opening) {
  const open = lab.state.script.lesson;
  /** @param {Lesson} lesson */
  function item(lesson) {
    const isOpen = open && keyOf(open) === keyOf(lesson);
    const props = { class: "menu-item numbered", "aria-current": isOpen ? "true" : null };
    const done = lab.progress.isDone(lesson) && h("i", { role: "img", "aria-label": "done" }, "✓");
    const number = h("b", {}, lessons.indexOf(lesson) + 1);
    return h(
      "button",
      { ...props, ...opening(lesson) },
      number,
      " ",
      h("span", {}, menuLabel(lesson)),
      done,
    );
  }
  /** @param {Lesson[]} chapter */
  function block(chapter) {
    const [first] = chapter;
    if (!first.chapter) return chapter.map(item);
    const props = { class: "menu-item lesson-chapter", title: "Start this chapter" };
    const start = h("button", { ...props, ...opening(first) }, first.chapter);
    return h("div", {}, start, chapter.map(item));
  }
  return [
    h("h3", {}, lessons[0].course ?? "Your lessons"),
    h("div", { class: "lesson-list" }, chaptersOf(lessons).map(block)),
  ];
}

/**
 * Every lesson, and the files that the server could not use.
 * @param {Lab} lab
 * @param {() => void} close
 */
export function lessonList(lab, close) {
  const [list, broken] = [h("div", { class: "group" }), h("div", { class: "group" })];
  /** @param {Lesson} lesson */
  const opening = (lesson) => ({
    onpointerdown: () => lab.words.prefetch(lesson),
    onclick() {
      close();
      lab.lessons.open(lesson);
    },
  });
  /** @type {Lesson[]} */
  let drawn = [];
  function draw() {
    const lessons = lab.shelf.all();
    if (lessons.length === drawn.length && lessons.every((one, i) => one === drawn[i])) return;
    drawn = lessons;
    const next = !lab.state.script.lesson && lab.progress.next();
    const firsts = lessons.filter((lesson) => lab.shelf.placeOf(lesson) === 0);
    fill(
      list,
      next &&
        h(
          "button",
          { class: "lesson-next", ...opening(next) },
          h("span", {}, "Continue: ", menuLabel(next)),
        ),
      firsts.map((first) => course(lab, lab.shelf.courseOf(first), opening)),
    );
  }
  /** @param {{ file: string, field: string, message: string }} fault */
  const line = (fault) =>
    h("p", { class: "mistake" }, `${fault.file} is left out. ${faultOf(fault)}`);
  draw();
  lab.shelf.fetchServed().then(draw, lab.notifyError);
  lab.backend
    .call("lessons/faults")
    .then((faults) => fill(broken, faults.map(line)), lab.notifyError);
  return h("div", { class: "lesson-menu group" }, list, broken);
}

/**
 * @param {Lab} lab
 * @param {File} file
 */
export async function openLessonFile(lab, file) {
  const { shelf } = lab;
  try {
    const { title, lessons } = await shelf.readFile(file);
    if (title && !shelf.lessons.own.length) shelf.title.set(title);
    const replaced = shelf.putOwn(lessons);
    if (replaced.length) offerBoth(lab, file.name, replaced);
    // Whoever is in one of its lessons stays there, and sees it revised.
    const open = lab.state.script.lesson;
    if (!open || !replaced.some((old) => keyOf(old) === keyOf(open))) {
      await lab.lessons.open(lessons[0]);
    }
  } catch (error) {
    const fault = faultOf(/** @type {Error} */ (error));
    lab.notify(`${file.name} cannot be opened. ${fault}`, { key: "lesson", kind: "error" });
  }
}

/**
 * Someone else's file may use the same ids, so what was replaced can be had back.
 * @param {Lab} lab
 * @param {string} name
 * @param {Lesson[]} replaced
 */
function offerBoth(lab, name, replaced) {
  function run() {
    lab.shelf.putOwn(replaced.map((lesson) => ({ ...lesson, id: newId() })));
    dismiss();
  }
  const words = `${name} has replaced ${counted(replaced.length, "lesson")} that you had.`;
  const action = { label: "Keep both", run };
  const dismiss = lab.notify(words, { key: "replaced", sticky: true, action });
}

/** @param {Lab} lab The rest of the menu, where lessons are made and opened, and other features add rows. */
export function mountLessonTools(lab) {
  const picker = h("input", { type: "file", accept: ".json,application/json", hidden: true });
  picker.onchange = () => {
    if (picker.files?.[0]) openLessonFile(lab, picker.files[0]);
    picker.value = "";
  };
  lab.body.append(picker);

  /** @type {Tool[]} */
  const tools = [
    {
      title: "Edit this lesson…",
      about: "Its words, or its scene",
      run: () => openEditor(lab, lab.state.script.lesson?.id),
      when: () => lab.state.script.lesson && !lab.state.script.lesson.course,
    },
    {
      title: "Save this scene as a lesson…",
      about: "With your own title and question",
      run: () => openEditor(lab),
    },
    {
      title: "Open a lesson file…",
      about: "One that you or a teacher saved",
      run: () => picker.click(),
    },
  ];

  /** @type {(tool: Tool, close: () => void) => HTMLElement} */
  const item = ({ title, about, run }, close) =>
    menuItem(title, about, () => {
      close();
      run();
    });

  /**
   * @param {() => void} close
   * @param {boolean} [atTop] Those that stand above the lessons.
   */
  function items(close, atTop = false) {
    const shown = tools.filter(({ when, top = false }) => top === atTop && (!when || when()));
    const buttons = shown.map((tool) => item(tool, close));
    return h("div", { class: "lesson-tools" }, buttons);
  }

  /**
   * Puts a tool above the lessons or, where there are none, in another menu.
   * @param {Tool} tool
   * @param {import("../ui/menus.js").Slot} otherwise
   */
  function addFirst(tool, otherwise) {
    if (lab.backend.can("lessons")) tools.push({ ...tool, top: true });
    else lab.menus.addSection(otherwise, (close) => item(tool, close), 30);
  }

  return { items, addFirst, add: (/** @type {Tool} */ tool) => void tools.push(tool) };
}
