/** What a lesson is called in the menu and in the address. Neither gives away a hidden title. */

/** @param {Lesson} lesson */
const hidesTitle = ({ question, challenge }) => Boolean(question || challenge);

/** A formula or an escaped dollar sign, in a lesson that has TeX. */
export const TEX = /(\\\$|\$\$[^$]+\$\$|\$[^$]+\$)/;

/** @param {string} text */
const withoutNumbers = (text) =>
  text.replace(/\{\{|\}\}|\{[^{}]*\.[^{}]*\}/g, (found) => (found.length > 2 ? "…" : found[0]));

/** @param {Lesson} lesson The braces in a formula are TeX's own. */
export function menuName({ topic, title, question, challenge, tex }) {
  const text = question?.text ?? "";
  const asked = (tex ? text.split(TEX) : [text])
    .map((part, i) => (i % 2 ? part : withoutNumbers(part)))
    .join("");
  return topic || asked || (challenge ? "A challenge" : title);
}

/** @param {string} text As the server makes an id of a title. */
export const slug = (text) => (text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).join("-");

/** @param {string} text FNV-1a, in a few letters. */
function scrambled(text) {
  const hash = [...text].reduce(
    (sum, letter) => Math.imul(sum ^ (letter.codePointAt(0) ?? 0), 16777619),
    2166136261,
  );
  return (hash >>> 0).toString(36);
}

/** @param {Lesson} lesson The visitor's own are marked, since their links work only in this browser. */
export const keyOf = ({ id, course }) => (course ? id : `own:${id}`);

/** @param {Lesson} lesson */
const aliasOf = ({ id, course }) => `${course ? "" : "own:"}_${scrambled(id)}`;

/**
 * Its name in the address. The id of a kept lesson may have been made from an earlier title.
 * @param {Lesson} lesson
 */
export function nameOf(lesson) {
  const tells = !lesson.course || slug(lesson.id).includes(slug(lesson.title));
  return hidesTitle(lesson) && tells ? aliasOf(lesson) : keyOf(lesson);
}

/**
 * @param {Lesson[]} lessons
 * @param {string} name Either of a lesson's names opens it.
 */
export const lessonCalled = (lessons, name) =>
  lessons.find((lesson) => keyOf(lesson) === name) ??
  lessons.find((lesson) => aliasOf(lesson) === name);
