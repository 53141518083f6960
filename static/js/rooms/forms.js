/** The desk's forms, which ask the class something on the side. */

import { project } from "../draw/plane.js";
import { lastUpTo } from "../state/run.js";
import { field, linesOf } from "../teach/form.js";
import { h } from "../ui/dom.js";
import { keepDraft } from "../ui/drafts.js";
import { counted } from "../util/format.js";
import { OUT_OF_REACH } from "./presenter.js";

const STEPS = [5, 10, 20, 50, 100, 500];
/** A path that has gone further than this is nowhere that a finger could point to. */
const FAR = 1e12;

/** @typedef {(job: () => Promise<unknown>) => unknown} Submit Does a form's work, and tells of a failure. */

/**
 * @param {string} name
 * @param {() => unknown} send
 * @param {import("../ui/dom.js").Child[]} children
 */
function form(name, send, ...children) {
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    send();
  }
  return h("form", { class: "room-form", "aria-label": name, onsubmit }, children);
}

/**
 * @param {Lab} lab
 * @param {Partial<RoomQuestion>} question
 * @param {Pair} [truth] The room keeps it until the reveal.
 */
const ask = (lab, question, truth) => lab.presenter.order("ask", { question, truth, aside: true });

/**
 * Brings up the contours for a question, once it is sure that the class will get it.
 * @param {Lab} lab
 * @param {Run} run The one that the form was made for.
 * @param {"start" | "end"} cue
 */
async function setStage(lab, run, cue) {
  if (!(await lab.presenter.reaches())) throw new Error(OUT_OF_REACH);
  if (run.experiment !== lab.state.run?.experiment)
    throw new Error("The scene has changed. Close this, and open it again.");
  lab.player.cue(cue);
  lab.changeView({ focus: "contours" });
}

/**
 * The noisiest of some optimizers is the one worth asking about. Gives -1 if there are none.
 * @param {Run} run
 * @param {(path: Path, i: number) => boolean} suits
 */
function noisiest({ paths }, suits) {
  const [first] = paths.filter(suits).sort((a, b) => a.budget.batch_rows - b.budget.batch_rows);
  return paths.indexOf(first);
}

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {Submit} submit
 */
function guessForm(lab, run, submit) {
  const optimizer = noisiest(run, () => true);
  const { label, trace } = run.paths[optimizer];
  // Only steps that the trace holds, so that the answer is a real iterate.
  const steps = [...new Set(STEPS.map((step) => lastUpTo(trace.step, step)))]
    .filter((index) => index > 0 && Math.hypot(...trace.theta[index]) < FAR)
    .map((index) => trace.step[index]);
  const options = steps.map((step) => h("option", { selected: step === 50 }, step));
  const chosen = h("select", {}, options);

  async function send() {
    await setStage(lab, run, "start");
    while (lab.state.landscape?.key !== run.key) await lab.next("landscape");
    const { origin, u, v } = lab.state.landscape.plane;
    const [step, plane] = [Number(chosen.value), { origin, u, v }];
    const text = `Tap where ${label} will be after ${counted(step, "step")}.`;
    const truth = project(plane, trace.theta[lastUpTo(trace.step, step)]);
    await ask(lab, { kind: "point", text, optimizer, step, plane }, truth);
  }
  const words = h("label", {}, `Where will ${label} be after `, chosen, " steps?");
  return steps.length > 0 && form("Tap a point", () => submit(send), words, h("button", {}, "Ask"));
}

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {Submit} submit
 */
function seedForm(lab, run, submit) {
  const optimizer = noisiest(run, ({ budget }, i) => {
    const isFixed = ["as_given", "sorted"].includes(run.experiment.optimizers[i].order);
    return budget.random && !budget.reads_everything && !isFixed;
  });
  if (optimizer < 0 || run.problem.task === "surface" || run.problem.streamed) return null;
  const { label } = run.paths[optimizer];
  async function send() {
    await setStage(lab, run, "end");
    const text = `Run your own ${label}. Where does it end up?`;
    await ask(lab, { kind: "seed", text, optimizer });
  }
  const words = h("span", {}, `Every phone runs its own ${label}`);
  return form("One seed each", () => submit(send), words, h("button", {}, "Start"));
}

/**
 * @param {Lab} lab
 * @param {Submit} submit
 */
function ownForm(lab, submit) {
  const { question_length, choices: most } = lab.state.catalog.limits;
  const lines = () => linesOf(choices.value);
  const text = h("input", { type: "text", required: true, maxlength: question_length });
  const choices = h("textarea", { required: true, rows: 3 });
  choices.oninput = () => {
    const fits = lines().length >= 2 && lines().length <= most;
    choices.setCustomValidity(fits ? "" : `Give from 2 to ${most} choices, one on each line.`);
  };
  const forget = keepDraft(lab, "own question", [text, choices]);
  async function send() {
    if (!(await lab.presenter.reaches())) throw new Error(OUT_OF_REACH);
    await ask(lab, { kind: "choice", text: text.value, choices: lines() });
    forget();
  }
  return h(
    "details",
    { open: Boolean(text.value || choices.value) },
    h("summary", {}, "A question of your own"),
    form(
      "A question of your own",
      () => submit(send),
      field("Question", text),
      field("Choices, one on each line", choices),
      h("button", {}, "Ask"),
    ),
  );
}

/**
 * @param {Lab} lab
 * @param {Submit} submit
 */
export function askingForms(lab, submit) {
  const { run } = lab.state;
  return run && [guessForm(lab, run, submit), seedForm(lab, run, submit), ownForm(lab, submit)];
}
