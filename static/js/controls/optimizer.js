/** Reading and editing one optimizer of the scene, by its index. */

import { catalogEntry } from "../state/catalog.js";
import { counted } from "../util/format.js";
import { stated } from "../util/stated.js";

/** @param {Lab} lab */
const allAsked = (lab) => lab.wanted().optimizers ?? lab.state.run?.experiment.optimizers ?? [];

/**
 * As it was last asked for, without defaults.
 * @param {Lab} lab
 * @param {number} i
 * @returns {Optimizer}
 */
export const asked = (lab, i) => allAsked(lab)[i] ?? {};

/**
 * The same over the defaults that the server filled in.
 * @param {Lab} lab
 * @param {number} i
 * @returns {FilledOptimizer}
 */
export function current(lab, i) {
  const filled = /** @type {FilledOptimizer} */ (lab.state.run?.experiment.optimizers[i]);
  return { ...filled, ...stated(asked(lab, i)) };
}

/**
 * @param {Lab} lab
 * @param {number} i
 * @param {Optimizer} fields An undefined value goes back to its default.
 * @param {import("../state/scene.js").Options} [options]
 */
export function editOptimizer(lab, i, fields, options) {
  return lab.changeExperiment((draft) => Object.assign(draft.optimizers[i], fields), options);
}

const ORDERS = /** @type {Record<string, string>} */ ({
  shuffle_each_epoch: "shuffled",
  shuffle_once: "shuffled once",
  as_given: "in the order given",
  sorted: "sorted by y",
  with_replacement: "drawn at random",
});

/**
 * "1 example per step, shuffled".
 * @param {Lab} lab
 * @param {Run} run
 * @param {number} i
 */
export function summary(lab, run, i) {
  const { rule, schedule, order, random_rate, average_from, rate_changes, noise, clip, warmup } =
    run.experiment.optimizers[i];
  const { batch_rows: size, reads_everything: whole } = run.paths[i].budget;
  const examples = `${whole && size > 1 ? "all " : ""}${counted(size, "example")} per step`;
  const ruleTitle = catalogEntry(lab, "rules", rule.kind).title;
  return [
    rule.kind !== "gradient" && ruleTitle !== run.paths[i].label && ruleTitle,
    run.problem.task === "surface" ? !noise && "exact gradient" : examples,
    run.problem.task !== "surface" && !whole && ORDERS[order],
    schedule.kind !== "constant" &&
      catalogEntry(lab, "schedules", schedule.kind).title?.toLowerCase(),
    noise && `gradient noise of ${noise}`,
    clip && `clipped at ${clip}`,
    warmup && `${counted(warmup, "step")} of warm-up`,
    random_rate && "random rate",
    rate_changes?.length && `rate changes at step ${rate_changes.map((c) => c.step).join(", ")}`,
    average_from != null && "averaged",
    run.experiment.optimizers[i].start && "its own start",
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * A name that says what an optimizer is.
 * @param {Lab} lab
 * @param {Optimizer} optimizer
 */
export function naturalLabel(lab, { rule, batch_size = "all", noise }) {
  const kind = rule?.kind ?? "gradient";
  const byRule = kind !== "gradient" || lab.state.run?.problem.task === "surface";
  if (byRule && kind === "gradient" && noise) return "Noisy descent";
  if (byRule) return catalogEntry(lab, "rules", kind).title;
  return batch_size === "all" ? "Batch" : batch_size === 1 ? "SGD" : "Mini-batch";
}

/**
 * Some new fields of an optimizer, with a name to match unless it was given one of its own.
 * @param {Lab} lab
 * @param {number} i
 * @param {Optimizer} fields
 */
export function renamed(lab, i, fields) {
  const before = current(lab, i);
  const unnamed = before.label?.replace(/ \d+$/, "") === naturalLabel(lab, before);
  const label = unnamed
    ? unusedLabel(lab, naturalLabel(lab, { ...before, ...fields }), i)
    : before.label;
  return { ...fields, label };
}

/**
 * "SGD", or "SGD 2" if that is taken.
 * @param {Lab} lab
 * @param {string} name
 * @param {number} [except] An optimizer whose own label does not count.
 */
export function unusedLabel(lab, name, except) {
  const taken = allAsked(lab).map((_, i) => i !== except && current(lab, i).label);
  let [label, copy] = [name, 1];
  while (taken.includes(label)) label = `${name} ${++copy}`;
  return label;
}
