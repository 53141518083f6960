/** A challenge on a phone. Its owner picks a nickname, and each try that beats their best is entered. */

import { byRank } from "../challenges/scores.js";
import { fill, h, setText } from "../ui/dom.js";
import { count } from "../util/format.js";
import { kept } from "../util/kept.js";
import { same } from "../util/same.js";
import { boardList, scoreWords } from "./board.js";
import { myAnswer, openChallenge } from "./room.js";

/**
 * The board once a challenge has closed, and this follower's place on it.
 * @param {Lab} lab
 * @param {RoomQuestion} question
 */
export function finalBoard(lab, { results = [], ranks = [] }) {
  const mine = myAnswer(lab);
  const place = mine && 1 + ranks.filter((rank) => byRank({ rank }, mine) < 0).length;
  const words = mine && `Your place: ${place} of ${count(ranks.length)} (${scoreWords(mine)}).`;
  return [words && h("p", {}, h("b", {}, words)), results.length > 0 && boardList(results)];
}

/** @param {Lab} lab */
export function mountEntrant(lab) {
  const { room } = lab.state;
  const store = kept("localStorage", "nickname");
  let nickname = String(store.get() ?? "");
  let naming = !nickname;

  const box = h("input", { type: "text", required: true, pattern: ".*\\S.*", autocomplete: "off" });
  lab.catalogReady.then(() => {
    box.maxLength = lab.state.catalog.limits.nickname_length;
  });
  const form = h(
    "form",
    { onsubmit: takeName },
    h("label", { class: "group" }, "A nickname for the big screen", box),
    h("button", { class: "primary" }, "Play"),
  );
  const [name, status] = [h("bdi"), h("span", { role: "status" })];
  const rename = h("button", { class: "quiet", title: "Change the nickname", onclick: edit }, name);
  const line = h("p", {}, rename, status);
  const element = h("section", { id: "room-entrant", "aria-label": "Player" }, form, line);
  lab.byId("room-card").before(element);

  /** @returns {Pick<Score, "rank" | "entry"> | null} The best that the room has, or is being sent. */
  function entered() {
    const unsent = room.unsent[room.question?.id ?? 0];
    const waiting = unsent?.rank && !unsent.late && { ...unsent.value, rank: unsent.rank };
    return waiting || myAnswer(lab);
  }

  /** @param {Pick<Score, "rank" | "entry">} score The server runs the entry again for itself. */
  const enter = ({ entry, rank }) => lab.follower.answer({ nickname, entry }, rank);

  const isRoomsChallenge = () =>
    Boolean(openChallenge(lab)) && same(openChallenge(lab), lab.challenges.play.challenge);

  /** @param {SubmitEvent} event */
  function takeName(event) {
    event.preventDefault();
    [nickname, naming] = [box.value.trim(), false];
    store.set(nickname);
    const score = entered() ?? (isRoomsChallenge() ? lab.challenges.play.score : null);
    if (score) enter(score);
    draw();
  }

  function edit() {
    [box.value, naming] = [nickname, true];
    draw();
    box.focus();
  }

  lab.challenges.onTry((score) => {
    const before = entered();
    if (nickname && isRoomsChallenge() && (!before || byRank(score, before) < 0)) enter(score);
  });

  function standing() {
    const [unsent, mine] = [room.unsent[room.question?.id ?? 0], myAnswer(lab)];
    if (unsent?.late) return `Not entered. ${unsent.reason}`;
    if (unsent) return room.connected ? "Entering…" : "Your entry is waiting for a connection.";
    return mine ? `Entered: ${scoreWords(mine)}` : "Your best try goes on the board.";
  }

  function draw() {
    element.hidden = !openChallenge(lab) || room.exploring;
    lab.root.classList.toggle("competing", !element.hidden);
    lab.root.classList.toggle("naming", naming);
    if (element.hidden) return;
    [form.hidden, line.hidden] = [!naming, naming];
    fill(name, nickname);
    setText(status, standing());
  }
  lab.on("room", draw);
}
