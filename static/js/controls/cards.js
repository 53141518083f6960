/** The sidebar: a card for each optimizer, and a few words on what the picture means. */

import { catalogEntry } from "../core/catalog.js";
import { byId, h, iconButton, setText } from "../core/dom.js";
import { count, number } from "../core/format.js";
import * as player from "../core/player.js";
import { changeExperiment } from "../core/scene.js";
import { on, state } from "../core/store.js";
import { live, rebuilt } from "../ui/fields.js";
import { attachPopover } from "../ui/popups.js";
import { naturalLabel, summary, unusedLabel } from "./optimizer.js";
import { explain, outcomeAtPlayhead } from "./outcomes.js";
import { rateControl } from "./rate.js";
import { optimizerSettings } from "./settings.js";

/** @type {((path: Path) => void)[]} Each card's update for a move of the playhead. */
let readouts = [];

/** @param {string} caption */
function statistic(caption) {
  const [value, name] = [h("b"), h("small", {}, caption)];
  return { value, name, element: h("div", {}, value, name) };
}

/** @param {number} i */
function card(i) {
  const [title, about] = [h("h2"), h("p", { class: "about" })];
  const [read, cost] = [statistic("examples read"), statistic("cost J")];
  const outcome = h("button", { class: "outcome quiet small", onclick: () => explain(i) });
  const settings = iconButton("settings", "Settings");
  const element = h(
    "article",
    { class: "card", style: `--accent: var(--path-${i})` },
    h("div", { class: "card-head" }, title, settings),
    about,
    rateControl(i),
    h("div", { class: "statistics" }, read.element, cost.element),
    outcome,
  );
  attachPopover(settings, "Optimizer settings", (close) => optimizerSettings(i, close), "beside");
  settings.addEventListener("click", player.pause);

  readouts[i] = (path) => {
    const k = player.indexOf(path);
    const onSurface = state.run?.problem.task === "surface";
    // On the examples clock, batch descent is busy reading between its steps.
    const most = Math.max(path.trace.examples.at(-1) ?? 0, state.run?.progress?.paths[i].read ?? 0);
    const reading = Math.min(Math.floor(player.position()), most);
    const examples = player.clock() === "examples" ? reading : (path.trace.examples[k] ?? 0);
    setText(read.value, count(onSurface ? player.stepOf(path) : examples));
    setText(read.name, onSurface ? "steps" : "examples read");
    setText(cost.value, number(path.trace.cost[k]));
    const words = outcomeAtPlayhead(path);
    setText(outcome, words);
    outcome.classList.toggle("danger", path.result?.status === "diverged");
  };

  return live(element, () => {
    const { run } = state;
    if (!run?.paths[i]) return;
    setText(title, run.paths[i].label);
    setText(about, summary(run, i));
    settings.title = settings.ariaLabel = `Settings of ${run.paths[i].label}`;
  });
}

function addOptimizer() {
  const { run } = state;
  if (!run) return;
  const model = run.experiment.optimizers.at(-1) ?? {};
  /** @type {Optimizer} */
  const added =
    run.problem.task === "surface"
      ? { batch_size: "all", rule: { kind: "nesterov" } }
      : {
          batch_size: Math.min(10, run.rows),
          rule: model.rule,
          learning_rate: model.learning_rate,
        };
  if (catalogEntry("rules", added.rule.kind).full_batch_only)
    Object.assign(added, { rule: undefined, learning_rate: undefined });
  Object.assign(added, {
    label: unusedLabel(naturalLabel(added)),
    steps: run.paths.at(-1)?.budget.steps,
  });
  changeExperiment((draft) => draft.optimizers.push(added), { playback: "keep" });
}

/** @param {Run} run */
function takeaway({ problem, experiment }) {
  if (problem.task === "surface") return "Each optimizer feels only the slope under its feet.";
  const isLine = experiment.model.kind === "linear" && problem.parameters.length === 2;
  const thing = isLine ? "line through the data" : "setting of the model";
  return `Each point on the surface is one ${thing}, and its height J is how badly it fits. Descent walks downhill.`;
}

const pathCount = () => state.run?.paths.length ?? 0;

byId("sidebar").append(
  rebuilt(pathCount, () => {
    readouts = [];
    return Array.from({ length: pathCount() }, (_, i) => card(i));
  }),
  live(h("button", { id: "add-optimizer", onclick: addOptimizer }, "+ Add optimizer"), (button) => {
    button.hidden = !state.run || pathCount() >= state.catalog.limits.optimizers;
  }),
  live(h("p", { id: "takeaway" }), (note) => {
    const { run } = state;
    setText(note, run ? [takeaway(run), ...run.problem.notes].join("\n") : "");
  }),
);

on(["playhead", "run", "view"], () => {
  for (const [i, path] of state.run?.paths.entries() ?? []) readouts[i]?.(path);
});
