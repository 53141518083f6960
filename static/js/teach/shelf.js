/** The lessons to choose from: the server's, and the visitor's own, which this browser keeps. */

import { labelOf } from "../backend/labels.js";
import { kept } from "../util/kept.js";
import { same } from "../util/same.js";

export const NOT_KEPT =
  "This browser has no room for your lessons, so they last only until you close the page. Keep their file.";

/** Left out of a file where they are not used, so that it also opens in labs that lack them. */
const OPTIONAL = ["chapter", "challenge", "tex", "course"];

/** @param {Partial<Lesson>} lesson */
const written = (lesson) =>
  Object.fromEntries(
    Object.entries(lesson).filter(([name, value]) => value || !OPTIONAL.includes(name)),
  );

/** @type {(a: Lesson, b: Lesson) => boolean} */
export const isSameLesson = (a, b) => same(written(a), written(b));

/** @param {Partial<Lesson>[]} lessons The text of a lesson file that holds them. */
export function fileOf(lessons, title = "My lessons") {
  const file = { format: "descent-lab-lessons", version: 1, title, lessons: lessons.map(written) };
  return JSON.stringify(file, null, 2);
}

/** An id that says nothing of the lesson, and that nobody else's lesson has. */
export const newId = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/**
 * "Lesson 2, Right answer: There are…"
 * @param {{ message: string, field?: string | null }} fault
 */
export function faultOf({ field, message }) {
  const [, place, rest = field] = field?.match(/^lessons\.(\d+)(.*)/) ?? [];
  const where = [place && `Lesson ${Number(place) + 1}`, labelOf(rest)].filter(Boolean).join(", ");
  return where ? `${where}: ${message}` : message;
}

/** @param {Lab} lab */
export function createShelf(lab) {
  const store = kept("localStorage", "lessons");

  const shelf = {
    /** @type {Lesson[]} */
    served: [],
    /** @type {Lesson[]} */
    own: store.get() ?? [],
    /** False if the browser refused to store the visitor's own. */
    isKept: true,
  };

  // Otherwise the next save here would drop what another tab has saved.
  store.watch(() => {
    shelf.own = store.get() ?? [];
    lab.emit("shelf");
  }, lab.signal);

  /** Asks for the server's lessons, which a teacher may have added to since the page opened. */
  async function fetchServed() {
    const fresh = /** @type {Lesson[]} */ (await lab.backend.call("lessons"));
    // A lesson that has not changed stays the same object, and so keeps its words.
    const known = new Map(shelf.served.map((lesson) => [JSON.stringify(lesson), lesson]));
    shelf.served = fresh.map((lesson) => known.get(JSON.stringify(lesson)) ?? lesson);
  }

  /** Settles once the list has first arrived. */
  const listed = lab.backend.can("lessons")
    ? fetchServed().catch(lab.notifyError)
    : Promise.resolve();

  /** @param {Lesson} lesson The lessons that it is given with, in order. */
  function courseOf(lesson) {
    return lesson.course
      ? shelf.served.filter(({ course }) => course === lesson.course)
      : shelf.own;
  }

  /** @param {Lesson} lesson From 0. */
  const placeOf = (lesson) => courseOf(lesson).findIndex(({ id }) => id === lesson.id);

  /**
   * @param {Lesson} lesson
   * @param {1 | -1} direction
   * @returns {Lesson | undefined}
   */
  const neighbour = (lesson, direction) => courseOf(lesson)[placeOf(lesson) + direction];

  /** @param {Lesson[]} lessons */
  function keepOwn(lessons) {
    shelf.own = lessons;
    shelf.isKept = store.set(lessons);
    if (!shelf.isKept) lab.notify(NOT_KEPT, { sticky: true });
    lab.emit("shelf");
  }

  /**
   * A file, once the server has checked it. Throws an ApiError that names a fault.
   * @param {Blob | string} body
   */
  const readFile = (body) => lab.backend.checkLessons(body);

  /**
   * Puts lessons among the visitor's own, in this order, in the place of any with the same ids.
   * Gives those that were replaced by something else.
   * @param {Lesson[]} lessons
   */
  function putOwn(lessons) {
    const revised = (/** @type {Lesson} */ { id }) => lessons.find((lesson) => lesson.id === id);
    const replaced = shelf.own.filter((old) => !isSameLesson(old, revised(old) ?? old));
    const place = shelf.own.findIndex(revised);
    const others = shelf.own.filter((old) => !revised(old));
    keepOwn(others.toSpliced(place < 0 ? others.length : place, 0, ...lessons));
    return replaced;
  }

  return {
    lessons: shelf,
    all: () => [...shelf.served, ...shelf.own],
    /** That of the file which holds the visitor's own. */
    title: kept("localStorage", "lesson-file"),
    fetchServed,
    listed,
    courseOf,
    placeOf,
    neighbour,
    keepOwn,
    readFile,
    putOwn,
  };
}
