/** The question on screen: choices that become bars, and guesses that become dots. */

import { faded } from "../draw/canvas.js";
import { dot, label } from "../draw/ink.js";
import { LETTERS } from "../teach/stage.js";
import { withCode } from "../teach/words.js";
import { h } from "../ui/dom.js";
import { counted } from "../util/format.js";
import { carry, myAnswer, myWaiting } from "./room.js";

/**
 * @param {Lab} lab
 * @param {RoomQuestion} question
 * @param {(index: number) => void} [choose] Makes the choices buttons, until the reveal.
 */
export function choiceList(lab, { choices, results, truth }, choose) {
  const total = results?.reduce((sum, count) => sum + count, 0) || 1;
  const items = choices.map((text, i) => {
    const [mine, waits] = [myAnswer(lab) === i, myWaiting(lab) === i];
    const share = results ? results[i] / total : 0;
    const content = [
      h("b", { class: "letter" }, truth === i ? "✓" : LETTERS[i]),
      h("span", {}, withCode(text), truth === i && h("span", { class: "unseen" }, " (correct)")),
      waits && h("small", {}, "waiting"),
      results && mine && h("small", {}, "you"),
      results && h("b", { class: "votes" }, results[i]),
    ];
    const props = {
      class: `room-choice${truth === i ? " right" : ""}${waits ? " waiting" : ""}`,
      style: `--share: ${share}`,
    };
    if (!choose || results) return h("div", props, content);
    return h("button", { ...props, "aria-pressed": `${mine}`, onclick: () => choose(i) }, content);
  });
  return h("div", { class: "room-choices" }, items);
}

/**
 * How a follower's guess did, against the class's.
 * @param {Lab} lab
 * @param {RoomQuestion} question
 */
export function ranking(lab, { results = [], truth }) {
  const mine = myAnswer(lab);
  if (!mine || !truth) return `${counted(results.length, "dot")} from the class.`;
  const miss = (/** @type {Pair} */ [x, y]) => Math.hypot(x - truth[0], y - truth[1]);
  const closer = results.filter((point) => miss(point) < miss(mine)).length;
  if (!closer) return "Nobody was closer than you.";
  return `${closer} of ${results.length} came closer than you.`;
}

/**
 * The colour of whatever comes from the class.
 * @param {Lab} lab
 */
export const classColor = (lab) => lab.theme.paths[3];

/**
 * @param {Lab} lab
 * @param {Pen} pen
 * @param {Pair} at
 */
export function markMine(lab, pen, [x, y]) {
  const { theme } = lab;
  dot(pen, [x, y], 7, classColor(lab), theme.ink, 2);
  // A label that must make way for another would otherwise land on the dot.
  pen.taken.push({ centre: [x, y], half: [8 * theme.scale, 8 * theme.scale] });
  label(pen, [x, y + 10 * theme.scale + 0.7 * theme.font], "You", theme.ink);
}

/** @param {Lab} lab */
export function mountPoll(lab) {
  lab.panels.contours.addLayer((pen) => {
    const { question, exploring } = lab.state.room;
    if (question?.kind !== "point" || exploring) return;
    const at = (/** @type {Pair} */ point) =>
      pen.toPixel(...carry(point, question.plane, lab.state.landscape?.plane));
    for (const point of question.results ?? []) {
      dot(pen, at(point), 4.5, faded(classColor(lab), 0.75), lab.theme.panel, 1);
    }
    if (myAnswer(lab)) markMine(lab, pen, at(myAnswer(lab)));
    if (myWaiting(lab)) dot(pen, at(myWaiting(lab)), 7, null, classColor(lab), 2);
    if (question.truth) dot(pen, at(question.truth), 10, null, lab.theme.ink, 2.5);
  }, 70);

  lab.on("room", () => lab.panels.contours.repaint());
}
