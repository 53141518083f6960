/** The sidebar: a card for each optimizer, and a few words on what the picture means. */

import { minimumOf } from "../state/arrival.js";
import { catalogEntry } from "../state/catalog.js";
import { hasData, withRules } from "../state/run.js";
import { term } from "../terms/index.js";
import { fill, h, iconButton, setText, singly } from "../ui/dom.js";
import { live, rebuilt } from "../ui/fields.js";
import { attachPopover } from "../ui/popups.js";
import { count, number } from "../util/format.js";
import { givenSummary } from "./given.js";
import { askForPath } from "./given-dialog.js";
import { naturalLabel, summary, unusedLabel } from "./optimizer.js";
import { explain, heldOutAtPlayhead, outcomeAtPlayhead, progressAtPlayhead } from "./outcomes.js";
import { rateControl } from "./rate.js";
import { optimizerSettings } from "./settings.js";

/** @param {(string | Node)[]} caption */
function statistic(...caption) {
  const value = h("b");
  return { value, element: h("div", {}, value, h("small", {}, caption)) };
}

/** @param {string} text Words that a crowded sidebar leaves out. */
const detail = (text) => h("span", { class: "detail" }, text);

/** @param {Lab} lab */
async function addOptimizer(lab) {
  const { run } = lab.state;
  if (!run) return;
  /** @type {Optimizer} */
  const last = run.experiment.optimizers[withRules(run).at(-1) ?? -1] ?? {};
  /** @type {Optimizer} */
  const added =
    run.problem.task === "surface"
      ? { batch_size: "all", rule: { kind: "nesterov" } }
      : {
          batch_size: Math.min(10, run.rows),
          rule: structuredClone(last.rule),
          learning_rate: last.learning_rate,
        };
  if (catalogEntry(lab, "rules", added.rule?.kind).full_batch_only)
    Object.assign(added, { rule: undefined, learning_rate: undefined });
  Object.assign(added, {
    label: unusedLabel(lab, naturalLabel(lab, added)),
    steps: run.paths[withRules(run).at(-1) ?? 0].budget.steps || undefined,
  });
  await lab.changeExperiment((draft) => draft.optimizers.push(added), { playback: "keep" });
  // The last one takes away the button that had the focus.
  if (lab.byId("adding").hidden)
    lab.byId("sidebar").querySelector(".card:last-child")?.querySelector("button")?.focus();
}

/** @param {Run} run */
function takeaway(run) {
  const { problem, experiment, optimum } = run;
  const star = optimum && [" The star is ", term("minimum", "the minimum, J*"), "."];
  if (problem.sliced) return "Each point is one setting of the network's weights.";
  if (problem.task === "surface" && !withRules(run).length)
    return ["The height is the cost J, and each path is drawn as it was given.", star];
  if (problem.task === "surface")
    return ["Each optimizer feels only the slope under its feet.", star];
  const isLine = experiment.model.kind === "linear" && problem.parameters.length === 2;
  const thing = isLine ? "line through the data" : "setting of the model";
  const ground = problem.parameters.length > 1 ? "surface" : "curve";
  return [
    `Each point on the ${ground} is one ${thing}, and its height J is how badly it fits.`,
    star || " Descent walks downhill.",
  ];
}

/** @param {Lab} lab */
const pathCount = (lab) => lab.state.run?.paths.length ?? 0;

/**
 * What decides the parts of a path's card.
 * @param {Lab} lab
 * @param {number} i
 */
function kindOf(lab, i) {
  const { given, examples } = lab.state.run?.paths[i].budget ?? {};
  const projected = Boolean(lab.state.run?.experiment.optimizers[i].true_costs);
  return { given, reads: hasData(lab) && examples !== null, projected };
}

/** @param {Lab} lab */
export function mountCards(lab) {
  const { state, player } = lab;
  /** @type {((path: Path) => void)[]} Each card's update for a move of the playhead. */
  let readouts = [];

  /** @param {number} i */
  function card(i) {
    const [title, about] = [h("h2"), h("p", { class: "about" })];
    const { given, reads, projected } = kindOf(lab, i);
    const work = reads
      ? statistic(term("reading", [detail("examples "), "read"]))
      : statistic("steps");
    const cost = statistic(term("cost", ["cost", detail(" J")]));
    const [progress, heldOutCost] = [h("p", { class: "card-line progress" }), h("b")];
    const heldOutName = term("heldOut", "");
    const heldOut = h("p", { class: "card-line held-out" }, heldOutName, heldOutCost);
    const trueCost = h("b");
    const outcome = h("button", { class: "outcome quiet small", onclick: () => explain(lab, i) });
    const settings = iconButton("settings", "Settings");
    const element = h(
      "article",
      { class: "card", style: `--accent: var(--path-${i})` },
      h("div", { class: "card-head" }, title, settings),
      about,
      !given && rateControl(lab, i),
      h("div", { class: "statistics" }, work.element, cost.element),
      projected && h("p", { class: "card-line held-out" }, "true cost", trueCost),
      heldOut,
      progress,
      outcome,
    );
    attachPopover(
      settings,
      given ? "Path settings" : "Optimizer settings",
      (close) => optimizerSettings(lab, i, close),
      "beside",
    );
    settings.addEventListener("click", player.pause);

    readouts[i] = (path) => {
      const k = player.indexOf(path);
      // On the examples clock, batch descent is busy reading between its steps.
      const most = Math.max(
        path.trace.examples.at(-1) ?? 0,
        state.run?.progress?.paths[i].read ?? 0,
      );
      const reading = Math.min(Math.floor(player.position()), most);
      const examples = player.clock() === "examples" ? reading : (path.trace.examples[k] ?? 0);
      const steps = given ? (path.trace.step[k] ?? 0) : player.stepOf(path);
      setText(work.value, count(reads ? examples : steps));
      setText(trueCost, number(path.trace.true_cost[k]));
      setText(cost.value, number(path.trace.cost[k]));
      setText(heldOutCost, heldOutAtPlayhead(lab, path));
      setText(progress, progressAtPlayhead(lab, path));
      setText(outcome, outcomeAtPlayhead(lab, path));
      outcome.classList.toggle("danger", path.result?.status === "diverged");
    };

    return live(element, () => {
      const { run } = state;
      if (!run?.paths[i]) return;
      heldOut.hidden = !run.problem.held_out_rows;
      setText(heldOutName, run.problem.classes ? "held out" : "held-out cost");
      progress.hidden = minimumOf(run) === null;
      setText(title, run.paths[i].label);
      setText(about, run.paths[i].budget.given ? givenSummary(run, i) : summary(lab, run, i));
      settings.title = settings.ariaLabel = `Settings of ${run.paths[i].label}`;
    });
  }

  const cards = rebuilt(
    () => state.run?.paths.map((_, i) => kindOf(lab, i)),
    () => {
      readouts = [];
      lab.byId("sidebar").classList.toggle("crowded", pathCount(lab) >= 3);
      return Array.from({ length: pathCount(lab) }, (_, i) => card(i));
    },
  );
  // A card edits the optimizer at its own place, which is another one while a removal is on its way.
  lab.on(["waiting", "scene"], () => {
    cards.inert = (lab.wanted().optimizers?.length ?? Infinity) < pathCount(lab);
  });

  lab.byId("sidebar").append(
    cards,
    live(
      h(
        "div",
        { id: "adding" },
        h(
          "button",
          { id: "add-optimizer", onclick: singly(() => addOptimizer(lab)) },
          "+ Add optimizer",
        ),
        lab.backend.can("iterates") &&
          iconButton("upload", "Add a path of your own…", () => askForPath(lab)),
      ),
      (row) => {
        // An optimizer that is held to a plane of a network's weights would be no fair rival.
        row.hidden =
          !state.run ||
          state.run.problem.sliced ||
          pathCount(lab) >= state.catalog.limits.optimizers;
      },
    ),
    live(h("p", { id: "takeaway" }), (note) => {
      const { run } = state;
      fill(note, run && [takeaway(run), run.problem.notes.map((text) => `\n${text}`)]);
    }),
  );

  lab.on(["playhead", "run", "view"], () => {
    for (const [i, path] of state.run?.paths.entries() ?? []) readouts[i]?.(path);
  });
}
