/** Projector mode: full screen, large type, and the keys of a presenter's clicker. */

import { FIRST_SCENE } from "../state/problem.js";
import { fill, h, setText } from "../ui/dom.js";
import { attachPopover, openPopups } from "../ui/popups.js";
import { count } from "../util/format.js";
import { same } from "../util/same.js";
import { lessonList } from "./menu.js";

/** What the forward key of one clicker or another sends. */
export const ONWARDS = ["PageDown", "ArrowRight", "ArrowDown"];
export const BACKWARDS = ["PageUp", "ArrowLeft", "ArrowUp"];

const FIELDS = "input[type=text], textarea";

/** Takes the focus off a button, which would otherwise take Space for itself. */
export const blur = () =>
  document.activeElement instanceof HTMLElement && document.activeElement.blur();

/** @param {Lab} lab */
export function mountProjector(lab) {
  const { player } = lab;
  /** A place in the projector's bar for other features' buttons. */
  const projectorSlot = h("span", { class: "projector-slot" });

  const { root, signal } = lab;
  const isProjecting = () => root.classList.contains("projector");

  /** @type {Promise<WakeLockSentinel | void> | undefined} */
  let wakeLock;

  const menuButton = h("button", { hidden: !lab.backend.can("lessons") }, "Lessons");
  const playButton = h("button", { class: "primary projector-play", onclick: player.toggle });
  const readout = h("span", { class: "projector-readout" });
  const bar = h(
    "section",
    { id: "projector-bar", "aria-label": "Projector" },
    h("h1", { class: "unseen" }, "Descent Lab"),
    menuButton,
    playButton,
    readout,
    projectorSlot,
    h("button", { onclick: () => project(false) }, "Exit"),
  );
  lab.body.append(bar);
  attachPopover(menuButton, "Lessons", (close) =>
    lessonList(lab, () => {
      close();
      blur();
    }),
  );

  /** A browser gives the lock back whenever the tab is hidden, and only offers it on a secure page. */
  function keepAwake() {
    wakeLock?.then((lock) => lock?.release());
    const wanted = isProjecting() && !document.hidden;
    wakeLock = wanted ? navigator.wakeLock?.request("screen").catch(() => {}) : undefined;
  }

  /** @param {boolean} projecting */
  function project(projecting) {
    if (projecting === isProjecting()) return;
    root.classList.toggle("projector", projecting);
    root.classList.remove("blank");
    if (projecting) projectorSlot.before(lab.stage.controls);
    else lab.stage.element.append(lab.stage.controls);
    // newer: Where there is no full screen, or a frame is refused it, the mode fills the window.
    if (projecting) root.requestFullscreen?.().catch(() => {});
    // newer: As above.
    else if (document.fullscreenElement) document.exitFullscreen();
    if (!projecting) present.focus();
    else blur();
    keepAwake();
    nameScene();
    showProgress();
  }

  /** Without a lesson, the headline says what is being compared. */
  function nameScene() {
    const labels = lab.state.run?.paths.map((path) => path.label) ?? [];
    if (!lab.state.script.lesson)
      fill(lab.stage.headline, labels.join(labels.length === 2 ? " against " : " · "));
    lab.stage.fitWords();
  }

  function showProgress() {
    if (!isProjecting()) return;
    const now = count(Math.floor(player.position()));
    setText(readout, player.clock() === "steps" ? `step ${now}` : `${now} read`);
    setText(playButton, player.isPlaying() ? "Pause" : "Play");
  }

  /** @type {{ lesson: Lesson, phase: Phase, experiment: Experiment } | null} Where the last lesson was left. */
  let left = null;
  lab.on("script", () => {
    const { lesson, phase } = lab.state.script;
    if (lesson) left = { lesson, phase, experiment: lab.state.scene.experiment };
  });

  /** @param {Experiment} experiment */
  const isShowing = (experiment) => same(lab.state.scene.experiment, experiment);

  /** @param {1 | -1} direction */
  function click(direction) {
    if (lab.state.script.lesson) lab.lessons.advance(direction);
    else if (direction < 0 && left && isShowing(left.experiment))
      lab.lessons.open(left.lesson, left.phase);
    else if (direction < 0) player.cue("start");
    else if (isShowing(FIRST_SCENE.experiment))
      lab.shelf.listed.then(
        () => lab.shelf.lessons.served[0] && lab.lessons.open(lab.shelf.lessons.served[0]),
      );
    else player.toggle();
  }

  /**
   * On a blank screen, a key only brings the picture back. Otherwise a clicker's keys are the
   * clicker's, even if a figure that was turned or an open menu has the focus.
   * @param {KeyboardEvent} event
   */
  function intercept(event) {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (!isProjecting() || ctrlKey || metaKey || altKey || key === "Shift") return;
    if (root.classList.contains("blank")) root.classList.remove("blank");
    else {
      const isClicker = !shiftKey && [...ONWARDS, ...BACKWARDS].includes(key);
      const isTyping = event.target instanceof Element && event.target.matches(FIELDS);
      if (!isClicker || (isTyping && !key.startsWith("Page"))) return;
      if (lab.body.querySelector("dialog[open]:not(.popover)")) return;
      for (const popup of openPopups(lab.body)) {
        if (popup instanceof HTMLDialogElement) popup.close();
        // newer: Other browsers' popovers are dialogs.
        else if (popup instanceof HTMLElement) popup.hidePopover();
      }
      blur();
      lab.keys
        .active()
        .findLast(({ keys }) => keys.includes(key))
        ?.run(key);
    }
    event.preventDefault();
    event.stopPropagation();
  }

  const present = lab.menus.addButton("present", "Present", () => project(true));
  present.title = "Projector mode (P)";

  document.addEventListener(
    "fullscreenchange",
    // newer: Others have no such event.
    () => document.fullscreenElement || project(false),
    { signal },
  );
  document.addEventListener("visibilitychange", keepAwake, { signal });
  lab.on("playhead", showProgress);
  lab.on("run", () => isProjecting() && nameScene());
  lab.on("script", () => lab.state.script.lesson || nameScene());
  addEventListener("keydown", intercept, { capture: true, signal });
  // The black screen is the body's, so it takes the click from whatever lies under it.
  lab.body.addEventListener("click", () => root.classList.remove("blank"));

  /**
   * @param {string[]} keys
   * @param {string} label
   * @param {(key: string) => void} run
   */
  const whileProjecting = (keys, label, run) =>
    lab.keys.add({ keys, label, run, when: isProjecting });

  lab.keys.add({ keys: ["p"], label: "Projector mode", run: () => project(!isProjecting()) });
  whileProjecting(["Escape"], "Leave projector mode", () => project(false));
  whileProjecting(ONWARDS, "Onwards", () => click(1));
  whileProjecting(BACKWARDS, "Back", () => click(-1));
  whileProjecting(["[", "]"], "One step back or forward", (key) =>
    player.stepBy(key === "]" ? 1 : -1),
  );
  whileProjecting(["b", "."], "Blank the screen", () => root.classList.add("blank"));
  // A clicker's "start the show" button sends F5, which would reload the page.
  whileProjecting(["F5", "Shift+F5"], "Play or pause", player.toggle);

  return { slot: projectorSlot, isProjecting };
}
