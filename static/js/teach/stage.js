/** The lesson on the page: its headline, its question or explanation, and its buttons. */

import { fill, h, iconButton } from "../ui/dom.js";
import { sentence } from "../util/format.js";
import { PHASES } from "./script.js";
import { withCode } from "./words.js";

export const LETTERS = "ABCDEFGH";

/** @param {string[][]} rows */
export function tableOf([headings, ...rows]) {
  /** @param {string} text */
  const heading = (text) => h(text ? "th" : "td", {}, withCode(text));
  const body = rows.map(([name = "", ...cells]) =>
    h(
      "tr",
      {},
      heading(name),
      cells.map((cell) => h("td", {}, withCode(cell))),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, headings.map(heading))), h("tbody", {}, body));
}

/** @param {Lab} lab */
export function mountStage(lab) {
  const { script } = lab.state;
  const headline = h("h2", { id: "headline" });
  const words = h("div", { class: "lesson-words" });
  const reading = h("div", { class: "lesson-reading", "aria-live": "polite" }, headline, words);
  const figures = h("div", { id: "lesson-table", class: "panel lesson-table", hidden: true });

  const place = h("span", { class: "lesson-place" });
  const phases = h("ol", { class: "lesson-phases", "aria-label": "Phases" });
  const back = h("button", { onclick: () => lab.lessons.advance(-1) }, "Back");
  const forward = h("button", {
    class: "primary lesson-forward",
    onclick: () => lab.lessons.advance(1),
  });
  const leave = iconButton("close", "Close the lesson", lab.lessons.close);

  /** Projector mode moves these into its own bar. */
  const controls = h(
    "div",
    { class: "lesson-controls", hidden: true },
    h("div", { class: "lesson-where" }, place, phases),
    h("div", { class: "lesson-buttons" }, back, forward, leave),
  );
  const stage = h("section", { id: "lesson", "aria-label": "Lesson" }, reading, controls);
  lab.byId("banner").prepend(stage);
  lab.byId("panels").append(figures);

  /** @param {LessonQuestion} question */
  function choiceButtons({ choices }) {
    const { guess, votes } = script;
    const total = votes?.reduce((sum, count) => sum + count, 0) || 1;
    const buttons = choices.map((text, i) =>
      h(
        "button",
        {
          "aria-pressed": `${guess === i}`,
          style: `--share: ${(votes?.[i] ?? 0) / total}`,
          onclick() {
            lab.update("script", { guess: i });
            forward.focus({ preventScroll: true });
          },
        },
        h("b", {}, LETTERS[i]),
        h("span", {}, withCode(text)),
        votes && h("b", {}, votes[i]),
      ),
    );
    return h("div", { class: "lesson-choices", role: "group", "aria-label": "Choices" }, buttons);
  }

  /** @param {LessonQuestion | null} question The right choice, and how the guesses did. */
  function verdict(question) {
    if (question?.correct == null) return null;
    const { choices, correct } = question;
    const { guess, votes } = script;
    const missed = guess !== null && guess !== correct;
    const notes = [
      missed && `You said ${LETTERS[guess]}.`,
      guess === correct && "You were right.",
      votes && `The class: ${votes.map((count, i) => `${LETTERS[i]} ${count}`).join(", ")}.`,
    ].filter(Boolean);
    return [
      h("b", { class: "lesson-answer" }, `✓ ${LETTERS[correct]}: `, withCode(choices[correct])),
      notes.length > 0 && h("i", {}, ` ${notes.join(" ")}`),
      " ",
    ];
  }

  /** @param {NonNullable<ReturnType<Lab["lessons"]["now"]>>} now */
  function wordsOf({ phase, onScript, setting, question, explanation }) {
    if (!onScript) {
      return h("p", {}, "You have changed the scene. Explore freely: the lesson keeps your place.");
    }
    if (phase !== "reveal")
      return [h("p", {}, withCode(setting)), question && choiceButtons(question)];
    const text = script.answered ? withCode(explanation) : "Working out the numbers…";
    return h("p", {}, verdict(question), text);
  }

  /** @param {Lesson} lesson */
  function forwardLabel(lesson) {
    if (!script.onScript) return "Back to the lesson";
    if (script.phase === "reveal") {
      const next = lab.shelf.neighbour(lesson, 1);
      if (!next) return lab.canRun ? "Finish" : "Start again";
      return next.chapter && next.chapter !== lesson.chapter ? "Next chapter" : "Next lesson";
    }
    if (script.phase === "play") return "Reveal";
    if (lesson.challenge) return lesson.before ? "Show an answer" : "Move on";
    return "Run it";
  }

  function draw() {
    const now = lab.lessons.now();
    const { lesson, answered } = script;
    const rows = (now?.phase === "reveal" && now.onScript && answered?.table) || [];
    figures.hidden = !rows.length;
    lab.byId("panels").classList.toggle("with-table", rows.length > 0);
    fill(figures, rows.length > 0 && tableOf(rows));
    controls.hidden = words.hidden = !now;
    lab.root.classList.toggle("in-lesson", Boolean(now));
    if (!now || !lesson) return;

    // On a phone, the new words may be above what has been scrolled to.
    if (stage.dataset.phase !== now.phase && now.phase !== "play") stage.scrollIntoView();
    stage.dataset.phase = now.phase;
    fill(headline, withCode(now.headline));
    fill(words, wordsOf(now));
    fill(place, `${lab.shelf.placeOf(lesson) + 1} of ${lab.shelf.courseOf(lesson).length}`);
    fill(
      phases,
      PHASES.map((phase) =>
        h("li", { "aria-current": phase === now.phase && "step" }, sentence(phase)),
      ),
    );
    fill(forward, forwardLabel(lesson));
    back.hidden = !now.onScript;
    fitWords();
  }

  /** On a projector nothing may scroll, so words too long for their place are made smaller. */
  function fitWords() {
    const overflows = () => reading.scrollHeight > reading.clientHeight + 1;
    reading.style.fontSize = "";
    for (let size = 95; size >= 40 && overflows(); size -= 5) reading.style.fontSize = `${size}%`;
  }

  lab.on("script", draw);
  reading.addEventListener("typeset", fitWords);
  addEventListener("resize", fitWords, { signal: lab.signal });

  return { headline, controls, element: stage, fitWords };
}
