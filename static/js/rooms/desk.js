/** The room's dialogs: the way in for anyone, and the desk from which the presenter runs it. */

import { blur, ONWARDS } from "../teach/projector.js";
import { download, fill, h, setText, singly } from "../ui/dom.js";
import { openDialog } from "../ui/popups.js";
import { count } from "../util/format.js";
import { askingForms } from "./forms.js";
import { invitation } from "./invite.js";
import { readInvitation, spacedCode } from "./room.js";
import { turnout } from "./strip.js";

/** @typedef {import("./keyring.js").Opened} Opened */

/** @param {Lab} lab */
const following = (lab) =>
  lab.state.room.connected ? `${count(lab.state.room.tally.followers)} following` : "Reconnecting…";

/**
 * A button whose failure shows in `mistake`, since notices lie behind a dialog.
 * @param {string} label
 * @param {HTMLElement} mistake
 * @param {() => Promise<unknown>} job
 */
function action(label, mistake, job, kind = "") {
  const onclick = () => job().catch((error) => setText(mistake, error.message));
  return h("button", { class: kind, onclick }, label);
}

/**
 * Buttons that save a room's answers, and its board if it has one.
 * @param {Lab} lab
 * @param {Opened} room
 * @param {string} whose
 * @param {HTMLElement} mistake
 */
function downloads(lab, room, whose, mistake) {
  /** @param {"answers" | "board"} name */
  async function save(name) {
    const sheet = await lab.backend.rooms.sheet(room, name).catch((error) => {
      throw error.status === 403 ? new Error("The server no longer has that room.") : error;
    });
    download(sheet, `${name}-${room.code}.csv`);
  }
  return [
    action(`Download ${whose} answers`, mistake, () => save("answers")),
    room.board && action(`Download ${whose} board`, mistake, () => save("board")),
  ];
}

/**
 * A clicker has no Escape, and Escape would also leave the full screen.
 * @param {Lab} lab
 * @param {HTMLDialogElement} dialog
 */
function yieldToClicker(lab, dialog) {
  dialog.onkeydown = (event) => {
    const inField = /** @type {Element} */ (event.target).matches("input, select, textarea");
    if (!(inField ? ["PageDown"] : ONWARDS).includes(event.key)) return;
    event.preventDefault();
    dialog.close();
  };
  // The focus goes back to the room's button, where Space would open this again and not pause.
  dialog.addEventListener("close", () => {
    if (lab.projector.isProjecting() && !lab.body.querySelector("dialog[open]")) blur();
  });
}

/** @param {Lab} lab */
export function createDesk(lab) {
  const { state } = lab;
  const { keyring } = lab.presenter;
  const headCount = h("p", { class: "room-count", role: "status" });

  /** The notice that says the same lies behind the desk. */
  const warning = h("p", { class: "mistake" });
  lab.on("room", () => {
    setText(headCount, following(lab));
    setText(warning, state.room.warning);
    warning.hidden = !state.room.warning;
  });

  /** @type {Promise<void> | null} */
  let opening = null;

  /** Opens a room if need be, and shows its desk. A double click opens only one of each. */
  function showDesk() {
    opening ??= openDesk().finally(() => {
      opening = null;
    });
    return opening;
  }

  /** @param {HTMLElement} mistake The downloads of the rooms that are not on screen. */
  const earlierAnswers = (mistake) =>
    keyring
      .all()
      .filter(({ code }) => state.room.role !== "presenter" || code !== state.room.code)
      .map((room) => downloads(lab, room, `${spacedCode(room.code)}’s`, mistake));

  /**
   * The downloads, and the button that closes the room. That asks first, even on a double click.
   * @param {HTMLElement} mistake
   * @param {() => void} closed
   */
  function deskActions(mistake, closed) {
    const actions = h("div", { class: "room-actions" });
    const [answers, board] = downloads(lab, lab.presenter.opened, "the", mistake);
    const rest = earlierAnswers(mistake);
    const usual = [
      board,
      answers,
      h("button", { class: "danger", onclick: confirm }, "Close the room"),
      rest,
    ];
    function confirm() {
      const close = () => lab.presenter.closeRoom().then(closed);
      const onclick = singly(() => fill(actions, usual));
      const keep = h("button", { onclick }, "Keep it open");
      fill(actions, board, action("Close it for everyone", mistake, close, "danger"), keep, rest);
      keep.focus();
    }
    fill(actions, usual);
    return actions;
  }

  async function openDesk() {
    if (state.room.role !== "presenter") await lab.presenter.openRoom();
    const mistake = h("p", { class: "mistake", role: "alert" });
    let isAsking = false;
    /** @type {import("./forms.js").Submit} The desk stays, with what was typed, until the room has it. */
    async function submit(job) {
      if (isAsking) return;
      isAsking = true;
      await job().then(
        () => dialog.close(),
        (error) => {
          setText(mistake, error.message);
          mistake.scrollIntoView({ block: "nearest" });
        },
      );
      isAsking = false;
    }
    const dialog = openDialog(
      lab,
      "Follow on your phone",
      [
        warning,
        await invitation(lab, lab.presenter.opened, headCount),
        h("div", { class: "room-asking" }, askingForms(lab, submit)),
        deskActions(mistake, () => dialog.close()),
        mistake,
      ],
      { wide: true },
    );
    dialog.id = "room-desk";
    yieldToClicker(lab, dialog);
  }

  /**
   * Buttons that return to each room that is still open, and one that opens another.
   * @param {HTMLElement} mistake
   * @param {() => void} done
   */
  function hostActions(mistake, done) {
    const host = () => showDesk().then(done);
    /** @param {Opened} room */
    async function returnTo(room) {
      if (state.room.role === "presenter") return;
      const { ending } = await lab.presenter.present(room);
      if (ending) throw new Error(ending);
      await host();
    }
    const open = keyring.all().filter(keyring.isOpen);
    return [
      open.map((room) =>
        action(`Return to ${spacedCode(room.code)}`, mistake, () => returnTo(room), "primary"),
      ),
      action("Open a room", mistake, host),
    ];
  }

  /** Opens a room at once, unless a class may still be waiting in one. */
  function offerRoom() {
    if (!keyring.all().some(keyring.isOpen)) return showDesk();
    if (lab.body.querySelector("dialog[open]")) return;
    const mistake = h("p", { class: "mistake", role: "alert" });
    const actions = hostActions(mistake, () => dialog.close());
    const dialog = openDialog(lab, "Your room is still open", [
      h("p", {}, "Return to it, and the class goes on where it was. A new room has a new code."),
      h("div", { class: "room-actions" }, actions),
      mistake,
    ]);
    yieldToClicker(lab, dialog);
  }

  /** @param {string} [fault] Why the last try at joining failed. */
  function showJoinDialog(fault = "", typed = "") {
    const mistake = h("p", { class: "mistake", role: "alert" }, fault);
    const code = h("input", {
      type: "text",
      name: "room",
      value: typed,
      required: true,
      autofocus: true,
      autocomplete: "off",
      autocapitalize: "characters",
      spellcheck: "false",
    });
    /** @param {SubmitEvent} event */
    function join(event) {
      event.preventDefault();
      const { room, key } = readInvitation(code.value);
      lab.router.visit(key ? { room, key } : { room });
    }
    const actions = [hostActions(mistake, () => dialog.close()), earlierAnswers(mistake)];
    const dialog = openDialog(lab, "Room", [
      h(
        "form",
        { class: "room-join", onsubmit: join },
        h("label", { class: "group" }, "The code on the screen", code),
        h("button", { class: "primary" }, "Join"),
      ),
      mistake,
      h("p", {}, "Teaching? In a room, the class follows this page and answers on their phones."),
      h("div", { class: "room-actions" }, actions),
    ]);
  }

  /**
   * A button that shows the room's code and count, and opens its desk.
   * @param {string} idle Its label while there is no room.
   * @param {() => unknown} whenIdle
   */
  function roomButton(idle, whenIdle) {
    const onclick = async () => (state.room.role === "presenter" ? showDesk() : whenIdle());
    const [start, end] = [h("span"), h("span", { class: "room-word" })];
    const button = h(
      "button",
      { class: "room-button", onclick: () => onclick().catch(lab.notifyError) },
      h("span", {}, start, end),
    );
    function update() {
      const presenting = state.room.role === "presenter";
      const { connected, question } = state.room;
      const voting = connected && question?.lesson && !question.revealed;
      const news = voting ? turnout(lab) : following(lab);
      // The last word gives way where space is short.
      const [, figures, word] =
        `${spacedCode(state.room.code)} · ${news}`.match(/(.*?)( [a-z]+)?$/) ?? [];
      setText(start, presenting ? figures : idle);
      setText(end, (presenting && word) || "");
      button.classList.toggle("live", presenting && state.room.connected);
      button.hidden = state.room.role === "follower";
    }
    lab.on("room", update);
    update();
    return button;
  }

  return { offerRoom, showJoinDialog, roomButton };
}
