/** The strip above the presenter's panels, which counts and reveals a question asked on the side. */

import { project } from "../draw/plane.js";
import { lastUpTo } from "../state/run.js";
import { BACKWARDS, ONWARDS } from "../teach/projector.js";
import { opensFinished } from "../teach/script.js";
import { withCode } from "../teach/words.js";
import { fill, h, iconButton, setText } from "../ui/dom.js";
import { count } from "../util/format.js";
import { sideQuestion } from "./lesson.js";
import { choiceList } from "./poll.js";

const VERBS = { choice: "answered", point: "answered", seed: "running", challenge: "entered" };

/** @param {RoomQuestion} question */
const canReveal = ({ revealed, kind }) => !revealed && kind !== "seed";

/**
 * "12 of 30 answered".
 * @param {Lab} lab
 */
export function turnout(lab) {
  const { tally, question } = lab.state.room;
  const answers = tally.question === question?.id ? tally.answers : 0;
  const verb = VERBS[question?.kind ?? "choice"];
  return `${count(answers)} of ${count(Math.max(answers, tally.followers))} ${verb}`;
}

/** @param {Lab} lab */
export function mountStrip(lab) {
  const { state, player } = lab;
  const counter = h("span", { class: "room-progress" });
  const strip = h("section", { id: "room-strip", "aria-label": "Question", hidden: true });
  lab.byId("banner").append(strip);

  /**
   * @param {"reveal" | "reopen" | "dismiss"} type
   * @param {RoomQuestion} question
   */
  const order = (type, { id }, more = {}) => lab.presenter.tell(type, { question: id, ...more });

  /** @param {RoomQuestion} question The iterate that a guess is about. */
  function iterateOf({ kind, optimizer, step }) {
    const path = state.run?.paths[optimizer];
    const index = path ? lastUpTo(path.trace.step, step) : -1;
    if (kind !== "point" || !path || index < 0) return null;
    return { theta: path.trace.theta[index], time: player.timesOf(path)[index] };
  }

  /** @param {RoomQuestion} question One that came with no plane has no truth in the room either. */
  async function reveal(question) {
    if (!question.plane && question.kind === "point" && !state.landscape)
      await lab.next("landscape");
    const [iterate, plane] = [iterateOf(question), state.landscape?.plane];
    const truth = !question.plane && iterate && plane ? project(plane, iterate.theta) : null;
    await order("reveal", question, { truth });
  }

  /**
   * The paths move only once the room has: they show as much as the question on screen allows.
   * @param {RoomQuestion} before
   * @param {RoomQuestion | null} now
   */
  function cueFor(before, now) {
    const { lesson, phase, onScript } = state.script;
    if (now?.kind === "point") player.cue(now.revealed ? (iterateOf(now)?.time ?? "end") : "start");
    else if (now?.kind === "seed" && now.id !== before.id) player.cue("end");
    else if (!now && lesson && onScript && phase === "predict")
      player.cue(opensFinished(lesson) ? "end" : "start");
  }

  /** @type {RoomQuestion | null} */
  let drawn = null;
  function draw() {
    const [before, question] = [drawn, sideQuestion(lab)];
    setText(counter, turnout(lab));
    if (question === before) return;
    drawn = question;
    const hasMoved = before?.id !== question?.id || before?.revealed !== question?.revealed;
    if (before && hasMoved) cueFor(before, question);
    strip.hidden = !question;
    lab.byId("banner").classList.toggle("asking", Boolean(question));
    if (!question) return;
    fill(
      strip,
      h("h2", {}, withCode(question.text)),
      counter,
      canReveal(question) &&
        h("button", { class: "primary", onclick: () => reveal(question) }, "Reveal"),
      iconButton("close", "Take the question down", () => order("dismiss", question)),
      question.kind === "choice" && choiceList(lab, question),
    );
  }
  lab.on("room", draw);

  /** @type {Promise<unknown>} */
  let lastPress = Promise.resolve();
  /**
   * A press waits until the room has dealt with all that came before it, which may have revealed
   * the question or taken it down. With no question left, it moves the lesson.
   * @param {1 | -1} direction
   * @param {(question: RoomQuestion) => Promise<unknown>} act
   */
  function press(direction, act) {
    const pressed = async () => {
      await lab.presenter.reaches();
      await (drawn ? act(drawn) : lab.lessons.advance(direction));
    };
    lastPress = lastPress.then(pressed, pressed);
  }

  /**
   * @param {1 | -1} direction Its first key works outside projector mode too.
   * @param {string} label
   * @param {Parameters<typeof press>[1]} act
   */
  function onClicker(direction, label, act) {
    const keys = direction > 0 ? ONWARDS : BACKWARDS;
    const run = () => press(direction, act);
    const { isProjecting } = lab.projector;
    lab.keys.add({ keys: [keys[0]], label, run, when: () => !!drawn && !isProjecting() });
    lab.keys.add({ keys, label, run, when: () => !!drawn && isProjecting() });
  }
  onClicker(1, "Reveal the class's answers, then take the question down", (question) =>
    canReveal(question) ? reveal(question) : order("dismiss", question),
  );
  onClicker(-1, "Reopen the question, or take it down", (question) =>
    order(question.revealed ? "reopen" : "dismiss", question),
  );
}
