/** The challenge on the page: its task, its controls and the player's scores. */

import { fill, h, iconButton, setText } from "../ui/dom.js";
import { entryForm } from "./entry.js";
import { byRank } from "./scores.js";

/** @param {Lab} lab */
export function mountCard(lab) {
  const { challenges } = lab;
  const { play } = challenges;
  const task = h("h2");
  const leave = iconButton("close", "Leave the challenge", challenges.leave);
  const head = h("div", { id: "challenge-task", hidden: true }, task, leave);
  const card = h("section", { id: "challenge", "aria-label": "Your entry", hidden: true });
  lab.byId("banner").append(head, card);
  // On a phone the card lies over the foot of the page, which makes room for it.
  new ResizeObserver(() =>
    lab.body.style.setProperty("--entry-height", `${card.offsetHeight}px`),
  ).observe(card);

  /** @type {{ brief: Brief | null, score: Score | null, form?: ReturnType<typeof entryForm> }} */
  let shown = { brief: null, score: null };

  /** The tries under way. Their scores must not put back a control that has moved on since. */
  let trying = 0;

  /** @param {ChallengeEntry} entry */
  async function submit(entry) {
    shown.form?.set(entry);
    trying += 1;
    await challenges.try(entry);
    trying -= 1;
    const isCovered = getComputedStyle(card).position === "fixed";
    if (isCovered && !play.fault) lab.byId("panels").scrollIntoView();
  }

  function scoreLine() {
    const { score, scoring, fault } = play;
    if (fault) return h("p", { class: "mistake" }, fault);
    if (scoring) return h("p", { class: "busy" }, h("span", { class: "spinner" }), "Scoring…");
    if (challenges.hasStrayed()) return h("p", {}, "This run is not scored. Try an entry.");
    if (!score) return h("p", {}, "Set the controls, and try them.");
    const { met, summary, seeds, seeds_met } = score;
    const luck = `The middle of ${seeds} seeds counts, and ${seeds_met} got there.`;
    return [
      h("p", {}, h("b", { class: met && "met" }, met ? `✓ ${summary}` : `Not yet: ${summary}`)),
      seeds > 1 && h("small", {}, luck),
    ];
  }

  function bestLine() {
    const best = challenges.best();
    if (!best) return null;
    if (play.score && !byRank(best, play.score)) return h("small", {}, "Your best so far.");
    const props = { type: "button", title: "Play it again", onclick: () => submit(best.entry) };
    const again = h("button", props, best.met && "✓ ", best.summary);
    return h("small", {}, "Your best so far: ", again);
  }

  function draw() {
    const { challenge, brief, score, fault } = play;
    lab.root.classList.toggle("in-challenge", Boolean(challenge));
    // A lesson has the task as its headline.
    head.hidden = !challenge || (lab.state.script.onScript && Boolean(lab.state.script.lesson));
    setText(task, brief?.task ?? (fault || "Opening the challenge…"));
    card.hidden = !brief;
    if (brief !== shown.brief) {
      shown = { brief, score: null, form: brief ? entryForm(brief.controls, submit) : undefined };
      fill(card, shown.form?.element);
    }
    if (!brief || !shown.form) return;
    if (score !== shown.score && !trying) {
      shown.form.set(
        score?.entry ?? Object.fromEntries(brief.controls.map((c) => [c.name, c.value])),
      );
    }
    shown.score = score;
    fill(shown.form.result, scoreLine(), bestLine());
  }

  lab.on(["challenge", "script"], draw);
  // A start that is free can be dragged, too.
  lab.on("scene", () => {
    const { start } = lab.state.scene.experiment;
    if (Array.isArray(start)) shown.form?.set({ start });
  });
}
