/** The fields of one lesson. Each reports only its own change, so the rest of a lesson is untouched. */

import { checkbox } from "../ui/copying.js";
import { fill, h, setText } from "../ui/dom.js";
import { beforeOf, followChoice, LOST, withScene } from "./draft.js";
import { placeholderPicker } from "./picker.js";

/** @typedef {(changes: Partial<Lesson>) => void} Change */

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
export const field = (label, input) => h("label", { class: "group" }, label, input);

/** @param {string} text Its lines, trimmed, without the blank ones. */
export const linesOf = (text) => text.split("\n").flatMap((line) => line.trim() || []);

/**
 * @param {Lab} lab
 * @param {LessonQuestion | null | undefined} given
 * @param {Change} change
 */
function questionFields(lab, given, change) {
  /** @type {LessonQuestion} */
  let question = given ?? { text: "", choices: [], correct: null };
  /** The right answer's text while it is gone, as it is between a cut and a paste. */
  let lost = "";
  const maxlength = lab.state.catalog.limits.question_length;
  const asking = h("input", { type: "text", value: question.text, maxlength });
  const oneLine = (/** @type {string} */ text) => text.replace(/\s*\n\s*/g, " ").trim();
  const choices = h("textarea", { rows: 3 }, question.choices.map(oneLine).join("\n"));
  const right = h("select");

  /** @param {Partial<LessonQuestion>} changes */
  function update(changes) {
    question = { ...question, ...changes };
    listChoices();
    change({ question });
  }

  /** What each of the list's options stands for. */
  const answers = () => [
    ...(question.correct === LOST ? [LOST] : []),
    null,
    ...question.choices.keys(),
  ];

  function listChoices() {
    /** @param {number | null} answer */
    const title = (answer) =>
      answer === null ? "No right answer" : (question.choices[answer] ?? "Choose it again");
    const options = answers().map((answer) => h("option", {}, title(answer)));
    fill(right, options);
    right.selectedIndex = answers().indexOf(question.correct);
  }

  asking.oninput = () => update({ text: asking.value.trim() });
  right.onchange = () => update({ correct: answers()[right.selectedIndex] });
  choices.oninput = (event) => {
    const [old, was] = [question.choices.map(oneLine), question.correct];
    const lines = linesOf(choices.value);
    if (was === null) return update({ choices: lines });
    if (was === LOST) {
      // A paste or an undo brings it back. Typing may only be passing through the same text.
      const isTyped = /^(insertText|insertComp|delete)/.test(Object(event).inputType);
      const isBack = !isTyped && !old.includes(lost);
      return update({ choices: lines, correct: isBack ? lines.indexOf(lost) : LOST });
    }
    lost = old[was];
    const above = linesOf(choices.value.slice(0, choices.selectionStart).replace(/.*$/, ""));
    update({ choices: lines, correct: followChoice(old, lines, was, above.length) });
  };
  listChoices();
  const pair = [field("Choices, one on each line", choices), field("Right answer", right)];
  const element = h(
    "div",
    { class: "group" },
    field("Question", asking),
    h("div", { class: "lesson-pair" }, pair),
  );
  return { element, boxes: [asking, choices] };
}

/**
 * @param {Lab} lab
 * @param {() => Partial<Lesson>} draft
 * @param {Change} change
 */
function sceneButtons(lab, draft, change) {
  const said = h("small", { role: "status" });
  /**
   * @param {string} label
   * @param {string} outcome
   * @param {() => Partial<Lesson>} changes
   */
  function button(label, outcome, changes) {
    function onclick() {
      change(changes());
      setText(said, outcome);
      drop.hidden = !draft().before;
    }
    return h("button", { type: "button", class: "small", onclick }, label);
  }
  const drop = button("Show nothing before", "It now opens on its own scene.", () => ({
    before: null,
  }));
  drop.hidden = !draft().before;
  const buttons = [
    button("Use the scene on screen", "It now runs the scene on screen.", () =>
      withScene(lab.state.scene, draft()),
    ),
    button(
      "Show it before the run",
      "The class sees the scene on screen while it predicts.",
      () => ({
        before: beforeOf(lab.state.scene.experiment, draft().experiment ?? {}),
      }),
    ),
  ];
  return h("div", { class: "lesson-actions" }, "Scene", buttons, drop, said);
}

/**
 * @param {Lab} lab
 * @param {() => Partial<Lesson>} draft
 * @param {Change} onChange
 */
export function lessonFields(lab, draft, onChange) {
  const { lesson_title_length, lesson_text_length } = lab.state.catalog.limits;

  /** @type {Change} */
  function change(changes) {
    onChange(changes);
    if ("before" in changes) followScene();
  }

  /** @param {"title" | "topic" | "chapter" | "setting" | "explanation"} name */
  function text(name, rows = 0) {
    const box = rows
      ? h("textarea", { rows, maxlength: lesson_text_length })
      : h("input", { type: "text", maxlength: lesson_title_length });
    box.value = draft()[name] ?? "";
    box.oninput = () => change({ [name]: box.value.trim() });
    return box;
  }

  const [title, setting, explanation] = [text("title"), text("setting", 1), text("explanation", 3)];
  title.required = true;
  title.placeholder = "Your claim. A question hides it until the reveal.";
  const question = questionFields(lab, draft().question, change);
  const picker = placeholderPicker(lab, [setting, ...question.boxes, explanation]);
  const tex = checkbox("Typeset TeX between dollar signs", Boolean(draft().tex), () =>
    change({ tex: tex.input.checked }),
  );

  function followScene() {
    picker.offerFor(draft());
    question.element.hidden = Boolean(draft().challenge); // Its task is the question.
  }
  followScene();

  const listing = [field("Name in the menu", text("topic")), field("Chapter", text("chapter"))];
  return [
    draft().id && sceneButtons(lab, draft, change),
    field("Title", title),
    h("div", { class: "lesson-pair" }, listing),
    field("What is on the screen", setting),
    question.element,
    field("Explanation", explanation),
    picker.element,
    tex.element,
  ];
}
