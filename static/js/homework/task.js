/** The task, as a student's code must do it. */

import { catalogEntry } from "../state/catalog.js";
import { h } from "../ui/dom.js";
import { counted, exact } from "../util/format.js";

/** @type {Record<string, string>} */
const COSTS = {
  half_mse: "J = (1/2m) Σ (h − y)²",
  mse: "J = (1/m) Σ (h − y)²",
  log_loss: "J = −(1/m) Σ (y log h + (1 − y) log(1 − h))",
  cross_entropy: "J = −(1/m) Σ log p, where p is the probability given to the right class",
  absolute: "J = (1/m) Σ |h − y|",
  huber: "J = the mean of e²/2 where |e| ≤ 1, and else of |e| − ½, with e = h − y",
  hinge: "J = (1/m) Σ max(0, 1 − sh), where s is 1 for class 1 and −1 for class 0",
};
/** @type {Record<string, string>} */
const PENALTIES = { l2: "(λ/2) Σ θ², without any intercept", l1: "λ Σ |θ|, without any intercept" };

/** @param {unknown[]} values */
const listed = (values) => `(${values.slice(0, 12).join(", ")}${values.length > 12 ? ", …" : ""})`;

/**
 * What a student must know to follow an optimizer that is random.
 * @param {Run} run
 * @param {number} index
 */
export function aboutLuck(run, index) {
  const { random, batch_rows } = run.paths[index].budget;
  if (run.experiment.optimizers[index].random_rate)
    return "Your code cannot match this optimizer’s random rate. Turn that off in its settings.";
  if (run.experiment.optimizers[index].noise)
    return "Your code cannot match this optimizer’s noise. Turn that off in its settings.";
  if (!random) return "";
  const large = " Large batches cannot be told apart, so for those set the order to “as given”.";
  return `Shuffle in your own way, and print θ after every step.${batch_rows > 1 ? large : ""}`;
}

/**
 * @param {Lab} lab
 * @param {Run} run
 * @param {number} index
 */
export function task(lab, run, index) {
  const { model, cost, standardize, penalty, optimizers } = run.experiment;
  const { rule, schedule, learning_rate, order, rate_changes, average_from } = optimizers[index];
  const { tolerance, clip, warmup } = optimizers[index];
  const { batch_rows, reads_everything, steps } = run.paths[index].budget;
  const several = model.kind === "softmax" || (run.problem.classes?.length ?? 0) > 2;
  const start = run.paths[index].trace.theta[0] ?? [];
  const reading = catalogEntry(lab, "orders", order).title;
  const batches = `${counted(batch_rows, "row")} a step, ${reading.toLowerCase()}`;
  const choice = (
    /** @type {"rules" | "schedules"} */ list,
    /** @type {FilledOptimizer["rule" | "schedule"]} */ { kind, ...settings },
  ) =>
    [
      catalogEntry(lab, list, kind)?.formula,
      ...Object.entries(settings).map(([name, value]) =>
        name === "update" ? String(value).replaceAll("\n", "; ") : `${name} = ${value}`,
      ),
    ].filter(Boolean);
  const named = catalogEntry(lab, "surfaces", model.name).expression?.replace(
    "κ",
    String(model.condition),
  );
  const formula = model.expression ?? named;
  const rates = rate_changes.map((change) => `${change.learning_rate} after step ${change.step}`);
  const lines = {
    Model: cost && (formula ? `h = ${formula}` : `θ is ${listed(run.problem.parameters)}`),
    Cost: cost ? COSTS[several ? "cross_entropy" : cost] : `J = ${formula}`,
    Penalty: penalty && `${PENALTIES[penalty.kind]}, λ = ${penalty.strength}`,
    Rule: [...choice("rules", rule), `α = ${learning_rate}`, ...rates].join(", "),
    Clipping: clip && `A gradient longer than ${clip} is scaled down to that`,
    "Warm-up": warmup && `Step t, from 1, uses min(1, t / ${warmup}) of α`,
    Average: average_from != null && `Give the mean of θ from step ${average_from} on`,
    Schedule: schedule.kind !== "constant" && choice("schedules", schedule).join(", "),
    Rows: cost && (reads_everything ? `All ${counted(run.rows, "row")} at every step` : batches),
    Scaling: run.problem.centring
      ? "x is standardized, then its powers are taken, and then those are standardized"
      : standardize && "x is standardized first",
    Steps: tolerance ? `Until no step is as long as ${tolerance}` : exact(steps),
    Start: `θ = ${listed(start)}`,
  };
  return Object.entries(lines).map(([name, text]) =>
    text ? [h("dt", {}, name), h("dd", {}, text)] : null,
  );
}
