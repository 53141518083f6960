/** A follower's layout: the room's bar, the lesson's words, one large panel and the question. */

import { isCurve } from "../state/run.js";
import { tableOf } from "../teach/stage.js";
import { withCode } from "../teach/words.js";
import { fill, h, setText } from "../ui/dom.js";
import { finalBoard } from "./entrant.js";
import { choiceList, ranking } from "./poll.js";
import { carry, myAnswer, myWaiting, spacedCode } from "./room.js";

const TABS = {
  contours: "Above",
  surface: "Surface",
  data: "Data",
  cost: "Cost",
  network: "Weights",
};

/** More than these leave a short phone no room for a picture above them. */
const FEW_CHOICES = 4;

const note = (/** @type {string} */ text) => h("p", { class: "room-note" }, text);

/** @param {Lab} lab */
export function mountPhone(lab) {
  const { panels } = lab;
  const { room } = lab.state;
  const status = h("p", { role: "status" });
  const toggle = h("button", { onclick: () => lab.follower.explore(!room.exploring) });
  const exit = h("button", { class: "quiet", onclick: lab.follower.leave }, "Leave");
  const bar = h("section", { id: "room-bar", "aria-label": "Room" }, status, exit, toggle);
  const headline = h("h1", { id: "room-headline" });
  const card = h("section", { id: "room-card", "aria-label": "Question", "aria-live": "polite" });
  const tabs = Object.entries(TABS).map(([id, name]) =>
    h("button", { "data-panel": id, onclick: () => choose(id) }, name),
  );

  /** The follower's own choice of panel, which lasts until the presenter's changes. */
  let chosen = { id: "", over: "" };
  const isOnContours = () => ["point", "seed"].includes(room.question?.kind ?? "");
  const suggested = () =>
    isOnContours() ? "contours" : (lab.state.scene.view.focus ?? "contours");
  const occasion = () => `${suggested()} ${room.question?.id}`;

  /** @param {string} id */
  function choose(id) {
    chosen = { id, over: occasion() };
    arrangePanels();
  }

  function arrangePanels() {
    const available = Object.values(panels)
      .filter((panel) => !panel.element.hidden)
      .map(({ id }) => id);
    const wanted = chosen.over === occasion() ? chosen.id : suggested();
    const main = available.includes(wanted) ? wanted : "contours";
    const second = room.question ? "" : main === "cost" ? "contours" : "cost";
    for (const { id, element } of Object.values(panels)) {
      element.classList.toggle("room-main", id === main);
      element.classList.toggle("room-second", id === second);
    }
    setText(tabs[0], isCurve(lab.state.run) ? "Curve" : TABS.contours);
    for (const tab of tabs) {
      tab.hidden = !available.includes(tab.dataset.panel ?? "");
      tab.ariaPressed = String(tab.dataset.panel === main);
    }
  }

  /** @param {RoomQuestion} question Says so if the server does not have the latest answer to it. */
  function unsentNote({ id, revealed }) {
    const unsent = room.unsent[id];
    if (!unsent) return null;
    const mistake = (/** @type {string} */ text) => h("p", { class: "mistake" }, text);
    if (revealed) return mistake("Your last answer did not arrive before the question closed.");
    if (unsent.late) return mistake(`Your last answer was not taken. ${unsent.reason}`);
    if (unsent.reason) return mistake(`${unsent.reason} This page keeps trying.`);
    return note(room.connected ? "Sending…" : "Your answer is waiting for a connection.");
  }

  /** @param {RoomQuestion} question */
  function questionCard(question) {
    const answered = myAnswer(lab) !== null;
    const unsent = unsentNote(question);
    /** @param {string} prompt */
    const standing = (prompt) =>
      note(answered ? "Your answer is in. You can change it until the reveal." : prompt);
    if (question.kind === "challenge")
      return question.revealed && [finalBoard(lab, question), unsent];
    if (question.kind === "choice") {
      return [
        choiceList(lab, question, lab.follower.answer),
        unsent ?? (!question.revealed && standing("Tap one. Answers are anonymous.")),
      ];
    }
    if (question.kind === "point") {
      if (question.revealed)
        return [note(`The ring marks the spot. ${ranking(lab, question)}`), unsent];
      const ground = question.plane?.origin.length === 1 ? "curve" : "contours";
      return unsent ?? standing(`Tap the ${ground}. Answers are anonymous.`);
    }
    if (answered)
      return note(
        `Your seed is ${myAnswer(lab)}. Your path has joined the cloud on the big screen.`,
      );
    const run = h(
      "button",
      { class: "primary", onclick: () => lab.follower.answer(0) },
      "Run mine",
    );
    return [myWaiting(lab) === null && run, unsent];
  }

  /** A lesson's words make way for a question that is not the lesson's. */
  const lessonOnShow = () =>
    room.question && room.question.text !== room.lesson?.question ? null : room.lesson;

  let drawn = "";
  /** @type {number | undefined} */
  let asked;
  function drawCard() {
    const [{ question }, lesson] = [room, lessonOnShow()];
    const content = JSON.stringify([question, lesson, myAnswer(lab), room.unsent, room.connected]);
    if (content === drawn) return;
    drawn = content;
    if (question?.id !== asked) lab.byId("main").scrollTo(0, 0);
    asked = question?.id;
    const words = lesson?.text ? h("p", { class: "room-words" }, withCode(lesson.text)) : null;
    const focused = [...card.querySelectorAll("button")].findIndex((b) => b.matches(":focus"));
    fill(
      card,
      !question?.revealed && words,
      question && !question.challenge && h("h2", {}, withCode(question.text)),
      question && questionCard(question),
      question?.revealed && words,
      lesson?.table?.length ? h("div", { class: "lesson-table" }, tableOf(lesson.table)) : null,
    );
    lab.byId("main").classList.toggle("with-card", card.hasChildNodes());
    lab.root.classList.toggle("voting", question?.kind === "choice" && !question.revealed);
    card.classList.toggle("many-choices", (question?.choices.length ?? 0) > FEW_CHOICES);
    card.querySelectorAll("button")[focused]?.focus();
  }

  function update() {
    const { role, exploring, connected, question, code } = room;
    lab.root.classList.toggle("following", lab.follower.isFollowing());
    bar.hidden = role !== "follower";
    lab.body.classList.toggle("in-room", !bar.hidden);
    const isAsked = question && !question.revealed && myAnswer(lab) === null;
    const doing = exploring
      ? isAsked
        ? "A question is waiting"
        : "Exploring"
      : `Room ${spacedCode(code)}`;
    setText(status, connected ? doing : "Connecting…");
    status.classList.toggle("live", connected);
    setText(toggle, exploring ? "Back to the class" : "Explore");
    toggle.classList.toggle("primary", exploring);
    exit.hidden = !exploring;
    const claim = room.lesson?.headline === question?.text ? "" : lessonOnShow()?.headline;
    const title = claim || (question?.challenge && question.text);
    fill(headline, withCode(title || "Descent Lab"));
    headline.classList.toggle("unseen", !title);
    drawCard();
    arrangePanels();
  }

  lab.body.prepend(bar);
  lab.byId("main").prepend(headline);
  lab.byId("panels").after(h("nav", { id: "room-tabs", "aria-label": "Panels" }, tabs), card);
  lab.on("room", update);
  lab.on(["run", "view"], arrangePanels);
  // While following, a press on the contours is a guess or nothing: it never moves the start.
  panels.contours.addPointer({
    down({ x, y }) {
      if (!lab.follower.isFollowing()) return false;
      const [{ question }, { run, landscape }] = [room, lab.state];
      // A tap on the contours of the scene before would be no guess about this one.
      const isAskedScene = lab.follower.isCaughtUp() && landscape?.key === run?.key;
      if (question?.kind === "point" && isAskedScene)
        lab.follower.answer(carry([x, y], landscape?.plane, question.plane));
      return true;
    },
  });
}
