/** The settings of the chosen model, and of its cost. */

import { catalogEntry } from "../core/catalog.js";
import { h } from "../core/dom.js";
import { changeProblem } from "../core/problem.js";
import { adjust, changeExperiment, wanted } from "../core/scene.js";
import { state } from "../core/store.js";
import { rebuilt, selectField, sliderField, toggleField } from "../ui/fields.js";
import { formulaField } from "./formula.js";

const filled = () => state.run?.experiment ?? /** @type {Json} */ ({});
const model = () => filled().model;

/** @param {Json} fields Changes that alter the parameters, so the start and the rates are reset. */
const reshape = (fields) =>
  changeProblem({ model: { ...model(), ...fields }, cost: wanted().cost });

/** @param {Json} fields */
const withFields = (fields) => (/** @type {Experiment} */ draft) => Object.assign(draft, fields);

/**
 * @param {number} last
 * @returns {[number, string][]}
 */
const upTo = (last) => Array.from({ length: last }, (_, i) => [i + 1, String(i + 1)]);

export function modelSettings() {
  return rebuilt(
    () => [model().kind, model().name],
    () => {
      const { kind, name } = model();
      const entry = name ? catalogEntry("surfaces", name) : catalogEntry("models", kind);
      const typed = kind === "formula" || (kind === "surface" && !name);
      return [
        h("h3", {}, entry.title),
        typed
          ? formulaField()
          : h("p", { class: "formula" }, entry.formula ?? `J = ${entry.expression}`),
        h("small", {}, entry.about),
        ...(kind === "linear" || kind === "logistic" ? polynomialFields() : []),
        ...(kind === "network" ? networkFields() : []),
        name === "bowl" && conditionField(),
        ...(kind === "surface" ? [] : costFields()),
      ];
    },
  );
}

function polynomialFields() {
  return [
    selectField({
      label: "Polynomial degree",
      options: upTo(state.catalog.limits.degree),
      get: () => model().degree,
      set: (degree) => reshape({ degree }),
    }),
    toggleField({
      label: "Intercept θ₀",
      get: () => model().intercept,
      set: (intercept) => reshape({ intercept }),
    }),
  ];
}

function networkFields() {
  const units = upTo(state.catalog.limits.units);
  return [
    selectField({
      label: "Hidden units",
      options: units,
      get: () => model().hidden?.[0],
      set: (first) => reshape({ hidden: model().hidden.with(0, first) }),
    }),
    selectField({
      label: "Second layer",
      options: [[0, "none"], ...units],
      get: () => model().hidden?.[1] ?? 0,
      set: (second) => reshape({ hidden: [model().hidden[0], second].filter(Boolean) }),
    }),
    selectField({
      label: "Activation",
      options: [
        ["tanh", "tanh"],
        ["relu", "ReLU"],
      ],
      get: () => model().activation,
      set: (activation) => reshape({ activation }),
    }),
  ];
}

function conditionField() {
  return sliderField({
    label: "Condition number",
    min: 1,
    max: 100,
    step: 0.05,
    log: true,
    get: () => wanted().model?.condition ?? model().condition,
    set: (condition) => adjust(withFields({ model: { ...wanted().model, condition } })),
  });
}

function costFields() {
  const penalty = () => wanted().penalty;
  return [
    selectField({
      label: "Cost",
      options: [
        ["half_mse", "½ mean squared error"],
        ["mse", "mean squared error"],
      ],
      get: () => filled().cost,
      set: (cost) => changeExperiment(withFields({ cost })),
      when: () => state.run?.problem.task === "regression",
    }),
    selectField({
      label: "Penalty",
      options: [
        ["", "none"],
        ["l2", "L2 (ridge)"],
        ["l1", "L1 (lasso)"],
      ],
      get: () => penalty()?.kind ?? "",
      set(kind) {
        const strength = penalty()?.strength ?? (model().kind === "network" ? 0.001 : 0.1);
        changeExperiment(withFields({ penalty: kind ? { kind, strength } : undefined }));
      },
    }),
    sliderField({
      label: "Strength λ",
      min: 0.0001,
      max: 10,
      step: 0.05,
      log: true,
      get: () => penalty().strength,
      set: (strength) => adjust(withFields({ penalty: { ...penalty(), strength } })),
      when: () => Boolean(penalty()),
    }),
    sliderField({
      label: "Rows held out",
      min: 0,
      max: 0.9,
      step: 0.05,
      format: (share) => (share ? `${Math.round(100 * share)}%` : "none"),
      get: () => wanted().holdout ?? 0,
      set: (holdout) => adjust(withFields({ holdout })),
    }),
  ];
}
