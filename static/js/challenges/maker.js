/** The dialog that makes a challenge of the scene on screen. */

import { reachableUrl } from "../state/reachable.js";
import { withRules } from "../state/run.js";
import { checkbox, copyButton } from "../ui/copying.js";
import { fill, h } from "../ui/dom.js";
import { live, numberField, refreshLive, selectField } from "../ui/fields.js";
import { openDialog } from "../ui/popups.js";
import { rounded } from "../util/format.js";
import { latestWins } from "../util/pacing.js";
import { controlLabel } from "./entry.js";

/**
 * A first goal on each measure, for the teacher to change.
 * @param {Run} run
 * @param {number} optimizer
 * @param {any} measure
 * @returns {Terms["goal"]}
 */
function firstGoal(run, optimizer, measure) {
  const { cost, held_out_cost } = run.paths[optimizer].trace;
  const last = (measure === "cost" ? cost : held_out_cost)?.findLast(Number.isFinite) ?? 1;
  /** @type {Record<string, number>} */
  const usual = { percent_above: 1, distance: 0.01, accuracy: 95 };
  return { measure, target: usual[measure] ?? rounded(last) };
}

/**
 * @param {Run} run
 * @returns {Terms}
 */
function firstTerms(run) {
  const budget = /** @type {Terms["budget"]} */ (
    run.rows ? { amount: 2 * run.rows, unit: "examples" } : { amount: 50, unit: "steps" }
  );
  const free = run.rows ? ["learning_rate", "batch_size"] : ["learning_rate"];
  const [optimizer = 0] = withRules(run);
  return { goal: firstGoal(run, optimizer, "percent_above"), budget, free, optimizer };
}

/**
 * @param {Lab} lab
 * @param {Scene} scene
 */
async function linkBox(lab, scene) {
  const { url } = await reachableUrl(lab, await lab.router.linkTo(scene));
  const link = h("input", { type: "text", readonly: true, "aria-label": "Link", value: url });
  return [link, copyButton("Copy link", link)];
}

/**
 * @param {Lab} lab
 * @param {Run} run
 */
export function openMaker(lab, run) {
  const { challenge, entry, ...view } = lab.state.scene.view;
  const edited = lab.challenges.play.brief && challenge;
  const { experiment } = edited || lab.state.scene;
  /** @type {Terms} */
  const terms = edited ? structuredClone(edited) : firstTerms(run);
  const [fields, preview] = [h("div", { class: "group" }), h("div", { class: "group" })];
  preview.setAttribute("role", "status");
  /** The optimizer that the fields were built for. */
  let offeredFor = -1;

  /** @param {Partial<Terms>} changes */
  function change(changes) {
    Object.assign(terms, changes);
    refreshLive(fields);
    for (const button of preview.querySelectorAll("button")) button.disabled = true;
    check();
  }

  /** @param {FreeControl} control */
  function freeBox(control) {
    const others = () => terms.free.filter((name) => name !== control.name);
    const { input, element } = checkbox(controlLabel(control), false, () =>
      change({ free: input.checked ? [...others(), control.name] : others() }),
    );
    return live(element, () => {
      input.checked = terms.free.includes(control.name);
    });
  }

  /** @param {Reply<"challenge/offer">} offer */
  const fieldsFor = ({ measures, controls }) => [
    selectField({
      label: "Optimizer that plays",
      options: withRules(run).map((i) => [i, run.paths[i].label]),
      get: () => terms.optimizer,
      set: (optimizer) => change({ optimizer }),
      when: () => withRules(run).length > 1,
    }),
    selectField({
      label: "Goal",
      options: measures.map(({ name, title }) => [name, title]),
      get: () => terms.goal.measure,
      set: (measure) => change({ goal: firstGoal(run, terms.optimizer, measure) }),
    }),
    numberField({
      label: "Target",
      get: () => terms.goal.target,
      set: (target = 0) => change({ goal: { ...terms.goal, target } }),
    }),
    numberField({
      label: "Budget",
      get: () => terms.budget.amount,
      set: (amount = 0) => change({ budget: { ...terms.budget, amount } }),
    }),
    selectField({
      label: "Counted in",
      options: [
        [/** @type {const} */ ("examples"), "Examples"],
        [/** @type {const} */ ("steps"), "Steps"],
      ],
      get: () => terms.budget.unit,
      set: (unit) => change({ budget: { ...terms.budget, unit } }),
      when: () => run.rows > 0,
    }),
    h("fieldset", {}, h("legend", {}, "Left free"), controls.map(freeBox)),
  ];

  async function buildFields() {
    const { optimizer } = terms;
    const offer = await lab.backend.call("challenge/offer", { experiment, optimizer });
    terms.free = terms.free.filter((name) => offer.controls.some((one) => one.name === name));
    const measures = offer.measures.map(({ name }) => name);
    if (!measures.includes(terms.goal.measure)) terms.goal = firstGoal(run, optimizer, measures[0]);
    const hadFocus = fields.matches(":focus-within");
    fill(fields, fieldsFor(offer));
    if (hadFocus) fields.querySelector("select")?.focus();
    offeredFor = optimizer;
  }

  async function previewOf() {
    if (!terms.free.length) return h("p", { class: "mistake" }, "Leave at least one control free.");
    const draft = /** @type {any} */ ({ ...terms, experiment });
    const [{ task }, score] = await Promise.all([
      lab.backend.call("challenge/brief", draft),
      lab.backend.call("challenge", { challenge: draft }),
    ]);
    // The server has left one optimizer, and cut its run to the budget.
    const opening = { ...score.experiment, seed: run.experiment.seed };
    const challenge = { ...draft, optimizer: 0, experiment: opening };
    const scene = { experiment: opening, view: { ...view, controls: undefined, challenge } };
    const link = lab.backend.can("link") && (await linkBox(lab, scene));
    function start() {
      dialog.close();
      lab.lessons.close();
      lab.setScene(scene);
    }
    return [
      h("h3", {}, task),
      score.met
        ? h("p", { class: "mistake" }, "The scene meets this goal as it is. Make it harder.")
        : h("p", {}, `As it opens: ${score.summary}.`),
      h("small", {}, "Play it to see that it can be won. It can then be saved as a lesson, too."),
      h(
        "div",
        { class: "challenge-link" },
        link,
        h("button", { class: "primary", onclick: start }, "Play it"),
      ),
    ];
  }

  const check = latestWins(async () => {
    try {
      if (offeredFor !== terms.optimizer) await buildFields();
      const asked = JSON.stringify(terms);
      const content = await previewOf();
      if (asked === JSON.stringify(terms)) fill(preview, content);
    } catch (error) {
      fill(preview, h("p", { class: "mistake" }, Object(error).named));
    }
  });

  const content = h("div", { class: "challenge-maker group" }, fields, preview);
  const dialog = openDialog(lab, "Make this scene a challenge", content);
  check();
}
