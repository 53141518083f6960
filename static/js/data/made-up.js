/** The Data menu's own section: made-up data of a chosen shape, size and noise. */

import { tile } from "../controls/thumbnails.js";
import { catalogEntry } from "../state/catalog.js";
import { changeProblem, keptRows, SLIDER_ROWS, scaling } from "../state/problem.js";
import { hasData } from "../state/run.js";
import { h } from "../ui/dom.js";
import { numberField, sliderField, toggleField } from "../ui/fields.js";
import { counted, rounded } from "../util/format.js";
import { stated } from "../util/stated.js";

/** @type {Record<string, string>} By a shape's task. */
const PLAIN_MODELS = { regression: "linear", classes: "logistic", three_classes: "softmax" };

/** @param {Lab} lab */
const data = (lab) =>
  /** @type {Data} */ ({ ...lab.state.run?.experiment.data, ...stated(lab.wanted().data) });
/** @param {Lab} lab Until made-up data has arrived, its size and noise are not known. */
const isSynthetic = (lab) =>
  lab.state.run?.experiment.data?.kind === "synthetic" && data(lab).kind === "synthetic";

/** @param {Stated<Data>} fields */
const withData = (fields) => (/** @type {Experiment} */ draft) => {
  draft.data = { kind: "synthetic", ...draft.data, ...fields };
};

/**
 * @param {Lab} lab
 * @param {Catalog["shapes"][number]} shape Keeps the model if it suits the shape's task.
 */
function chooseShape(lab, { name, task }) {
  const { model, cost } = /** @type {FilledExperiment} */ (lab.state.run?.experiment ?? {});
  const isAlike = task === lab.state.run?.problem.task && model.kind !== "formula";
  const suits =
    model.kind === "network" || (model.kind === "softmax" ? task === "three_classes" : isAlike);
  const plain = { kind: PLAIN_MODELS[task] };
  const size = isSynthetic(lab) ? { rows: keptRows(data(lab)), seed: data(lab).seed } : {};
  changeProblem(lab, {
    data: { kind: "synthetic", shape: name, ...size },
    model: suits ? model : plain,
    // A cost that the visitor chose stays, so that it can be tried on other data.
    ...(suits && isAlike && cost !== "log_loss" && lab.wanted().cost && { cost }),
  });
}

/** @param {Lab} lab */
function shapes(lab) {
  const tiles = lab.state.catalog.shapes.map((shape) =>
    tile(
      shape.title,
      lab.thumbnails.ofShape(shape),
      () => isSynthetic(lab) && data(lab).shape === shape.name,
      () => chooseShape(lab, shape),
    ),
  );
  return [h("h3", {}, "Made-up data"), h("div", { class: "tiles" }, tiles)];
}

/** @param {Lab} lab */
function recipe(lab) {
  const { state } = lab;
  const usualNoise = () => catalogEntry(lab, "shapes", data(lab).shape).noise;
  const noiseAt = (/** @type {number} */ times) => rounded(times * usualNoise(), 3);
  return h(
    "div",
    { class: "columns" },
    h(
      "div",
      { class: "group" },
      sliderField({
        label: "Size",
        min: 1,
        max: SLIDER_ROWS,
        step: 0.05,
        log: true,
        format: (rows) => counted(Math.round(rows), "row"),
        get: () => data(lab).rows,
        set: (rows) => lab.adjust(withData({ rows: Math.round(rows) })),
        when: () => isSynthetic(lab),
      }),
      sliderField({
        label: "Noise",
        min: 0,
        max: 3,
        step: 0.05,
        // The slider counts in multiples of the shape's usual noise, since shapes differ widely.
        format: (times) => String(noiseAt(times)),
        get: () => data(lab).noise / usualNoise(),
        set: (times) => lab.adjust(withData({ noise: noiseAt(times) })),
        when: () => isSynthetic(lab),
      }),
      sliderField({
        label: "Drift of the slope",
        min: -6,
        max: 6,
        step: 0.5,
        format: (drift) => (drift ? String(drift).replace("-", "−") : "none"),
        get: () => data(lab).drift ?? 0,
        set: (drift) => lab.adjust(withData({ drift })),
        when: () => isSynthetic(lab) && state.run?.problem.task === "regression",
      }),
      toggleField({
        label: "Standardize x",
        about: "Centres and scales each feature, which rounds the bowl.",
        get: () => Boolean(lab.wanted().standardize ?? state.run?.experiment.standardize),
        set: (on) => lab.changeExperiment((draft) => Object.assign(draft, scaling(on))),
        when: () => hasData(lab) && state.run?.experiment.model.kind !== "formula",
      }),
    ),
    h(
      "div",
      { class: "group" },
      numberField({
        label: "Rows",
        get: () => data(lab).rows,
        set: (rows) => lab.changeExperiment(withData({ rows }), { playback: "play" }),
        when: () => isSynthetic(lab),
      }),
      numberField({
        label: "Features",
        get: () => data(lab).features,
        set: (features) => changeProblem(lab, { data: { ...data(lab), features } }),
        when: () =>
          isSynthetic(lab) && catalogEntry(lab, "shapes", data(lab).shape).features === null,
      }),
      numberField({
        label: "Seed of the data",
        get: () => data(lab).seed,
        set: (seed) => lab.changeExperiment(withData({ seed })),
        when: () => isSynthetic(lab),
      }),
      numberField({
        label: "Seed of the run",
        get: () => lab.wanted().seed ?? state.run?.experiment.seed,
        set: (seed) => lab.changeExperiment((draft) => Object.assign(draft, { seed })),
      }),
    ),
  );
}

/** @param {Lab} lab */
export function mountMadeUpData(lab) {
  lab.menus.addSection("data", () => lab.state.run && [...shapes(lab), recipe(lab)], 10);
}
