/** Which overlays exist, which are on, and which optimizer they are about. */

import { isCurve, withRules } from "../state/run.js";
import { stated } from "../util/stated.js";

/**
 * @typedef {object} Overlay
 * @property {string} key Its name in `view.overlays`.
 * @property {string} group
 * @property {string} title
 * @property {string} about
 * @property {OperationName} [operation] It is left out on a backend that lacks this.
 * @property {(run: Run, index: number) => string | false} [obstacle] Why it does not apply.
 * @property {boolean} [needsRule] It does not apply to a given path.
 * @property {string} [notOnCurve] Why it does not apply to a model of one parameter.
 * @property {boolean} [onlyOnCurve] With more parameters, it is left out of the menu.
 */

/** @param {string} key */
export const isOnByDefault = (key) => ["step", "tangent", "examples"].includes(key);

/**
 * @param {Lab} lab
 * @returns {Record<string, unknown>} The link's overlays. It may come from anyone, so check each value on use.
 */
export function choices(lab) {
  const { overlays } = lab.state.scene.view;
  return overlays?.constructor === Object ? overlays : {};
}

/**
 * @param {Lab} lab
 * @param {Record<string, unknown>} patch An undefined value removes its key.
 */
export function choose(lab, patch) {
  const kept = stated({ ...choices(lab), ...patch });
  lab.changeView({ overlays: Object.keys(kept).length ? kept : undefined });
}

/**
 * @param {Lab} lab
 * @param {string} key
 */
export const isWanted = (lab, key) => Boolean(choices(lab)[key] ?? isOnByDefault(key));

/**
 * Whether a step has only one part, as far as is known.
 * @param {Run} run
 * @param {number} index
 */
export const isPlain = (run, index) =>
  run.paths[index].budget.given || run.experiment.optimizers[index].rule.kind === "gradient";

/**
 * The optimizer that the overlays explain. Unless one is chosen, the last with the smallest batch.
 * @param {Lab} lab
 * @param {Run} run
 */
export function subject(lab, run) {
  const { path } = choices(lab);
  if (typeof path === "number" && run.paths[path]) return path;
  const all = withRules(run).length ? withRules(run) : [...run.paths.keys()];
  const withParts = isWanted(lab, "parts") ? all.filter((i) => !isPlain(run, i)) : [];
  const size = (/** @type {number} */ i) => run.paths[i].budget.batch_rows;
  return (withParts.length ? withParts : all).reduce((a, b) => (size(b) <= size(a) ? b : a));
}

/** @param {Run} run */
export const needsData = (run) => run.problem.task === "surface" && "A surface has no examples.";

/**
 * @param {Run} run
 * @param {number} index
 */
export const readsEverything = (run, index) => run.paths[index].budget.reads_everything;

/** @param {Lab} lab */
export function createOverlayList(lab) {
  /** @type {Map<string, Overlay>} */
  const overlays = new Map();

  /** @param {Overlay} overlay */
  function addOverlay(overlay) {
    if (!overlay.operation || lab.backend.can(overlay.operation))
      overlays.set(overlay.key, overlay);
  }

  /** @param {string} key */
  function obstacleTo(key) {
    const [{ run }, overlay] = [lab.state, overlays.get(key)];
    if (!run || !overlay) return "";
    if (overlay.onlyOnCurve && !isCurve(run)) return "It needs a model of one parameter.";
    const index = subject(lab, run);
    const { label, budget } = run.paths[index];
    if (overlay.needsRule && budget.given)
      return `It needs a rule, and ${label} has only iterates.`;
    return overlay.obstacle?.(run, index) || (isCurve(run) && overlay.notOnCurve) || "";
  }

  /** @param {string} key */
  const isOn = (key) => isWanted(lab, key) && overlays.has(key) && !obstacleTo(key);

  return { all: overlays, add: addOverlay, obstacleTo, isOn };
}
