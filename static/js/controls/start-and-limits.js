/** Typing the start, and the limits of the surface and the contours. */

import { framed, tidyRange } from "../panels/limits.js";
import { parameterName } from "../panels/names.js";
import { askedStart, currentStart, putStart } from "../panels/starts.js";
import { isCurve } from "../state/run.js";
import { isRange } from "../state/view.js";
import { h } from "../ui/dom.js";
import { numberField, rebuilt, textField, toggleField } from "../ui/fields.js";
import { counted, rounded } from "../util/format.js";

/** More parameters than this are typed as one list. */
const MOST_BOXES = 4;

/**
 * Says what is wrong at the box that it was typed in.
 * @param {HTMLElement} field
 * @param {string} reason
 */
function refuse(field, reason) {
  const input = /** @type {HTMLInputElement} */ (field.querySelector("input"));
  input.setCustomValidity(reason);
  input.reportValidity();
}

/**
 * A whole θ, typed as one list. Empty is undefined.
 * @param {Lab} lab
 * @param {import("../ui/fields.js").Field<number[] | undefined> & { placeholder?: string }} of
 */
export function thetaField(lab, of) {
  const field = textField({
    ...of,
    get: () => (of.get() ?? []).map((value) => rounded(value, 6)).join(", "),
    set(text) {
      const count = lab.state.run?.problem.parameters.length ?? 0;
      const words = text.replaceAll("−", "-").split(/[\s,;()[\]]+/);
      const theta = words.filter(Boolean).map(Number);
      if (!text) return of.set(undefined);
      if (theta.length === count && theta.every(Number.isFinite)) return of.set(theta);
      refuse(field, `Enter ${counted(count, "number")}, with commas between them.`);
    },
  });
  return field;
}

/** @param {Lab} lab */
export function startFields(lab) {
  const start = () => currentStart(lab) || [];
  /** @param {number} value A start that the server drew has more digits than a box can show. */
  const written = (value) => (Array.isArray(askedStart(lab)) ? value : rounded(value, 6));
  /** @param {number[] | undefined} theta */
  const setStart = (theta) => lab.changeExperiment(putStart(lab, theta));

  return rebuilt(
    () => lab.state.run?.problem.parameters,
    () => {
      const problem = lab.state.run?.problem;
      if (!problem) return [];
      if (problem.parameters.length > MOST_BOXES)
        return [thetaField(lab, { label: "Start θ", get: start, set: setStart })];
      return problem.parameters.map((_, i) =>
        numberField({
          label: `Start ${parameterName(problem, i)}`,
          placeholder: "0",
          get: () => written(start()[i] ?? 0),
          set: (value = 0) =>
            setStart(problem.parameters.map((_, k) => (k === i ? value : (start()[k] ?? 0)))),
        }),
      );
    },
  );
}

/** @param {Lab} lab */
export function limitFields(lab) {
  const { state } = lab;
  /** What the contours show, or would if they were on screen. */
  function shown() {
    const box = lab.panels.contours.mapping?.box ?? { left: 0, top: 0, right: 1, bottom: 1 };
    if (!state.landscape) return undefined;
    const { x, y, toScale: equal } = framed(lab, state.landscape, box);
    const isTyped = state.scene.view.limits && !equal;
    return isTyped ? { x, y, equal } : { x: tidyRange(x), y: tidyRange(y), equal };
  }

  /**
   * @param {"x" | "y"} axis
   * @param {0 | 1} end
   */
  function endField(axis, end) {
    const name = state.landscape?.plane.labels[axis === "x" ? 0 : 1].replace(/ ?\(.*/, "");
    const field = numberField({
      label: `${name || "Up"} ${end ? "to" : "from"}`,
      placeholder: "auto",
      get: () => shown()?.[axis][end],
      set(value) {
        const before = shown();
        if (!before || !state.landscape) return;
        const limits = { x: before.x, y: before.y };
        limits[axis] = [...limits[axis]];
        limits[axis][end] = value ?? tidyRange(state.landscape[axis])[end];
        if (isRange(limits[axis])) return lab.changeView({ limits });
        const other = limits[axis][1 - end];
        refuse(
          field,
          `Enter a number ${end ? `above ${other}, up to 1e50` : `below ${other}, down to -1e50`}.`,
        );
      },
    });
    return field;
  }

  const ends = rebuilt(
    () => state.landscape?.plane.labels,
    () =>
      /** @type {const} */ (["x", "y"]).map((axis) =>
        h("div", { class: "ends" }, endField(axis, 0), endField(axis, 1)),
      ),
  );
  const scales = toggleField({
    label: "Equal scales",
    when: () => !isCurve(state.run),
    get: () => Boolean(shown()?.equal),
    set(equal) {
      const before = shown();
      if (before) lab.changeView({ limits: { x: before.x, y: before.y, ...(equal && { equal }) } });
    },
  });
  return h("div", { class: "group limits" }, ends, scales);
}
