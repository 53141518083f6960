/** Keeps the scene on screen and the widget's `experiment` and `view` the same. */

import { same } from "../util/same.js";
import { listenTo } from "./line.js";

/**
 * @param {Lab} lab
 * @param {WidgetModel} model
 */
export function shareScene(lab, model) {
  const { state, signal } = lab;
  const wantedView = () => (state.run ? state.scene.view : model.get("view"));
  /** What Python knows of the scene. */
  let told = { experiment: model.get("experiment"), view: model.get("view") };

  /** @param {Experiment} experiment */
  const showExperiment = (experiment) =>
    lab.setScene({ experiment, view: wantedView() }, { playback: "end" });

  /** @param {Experiment} experiment If this went back, it could overwrite Python's next one. */
  async function showPythons(experiment) {
    await lab.catalogReady;
    told.experiment = experiment;
    await showExperiment(experiment);
  }

  /** @type {Record<string, (value: any) => void>} */
  const follow = {
    experiment(experiment) {
      if (!same(experiment, lab.wanted())) showPythons(experiment);
    },
    view(view) {
      if (!same(view, state.scene.view)) lab.setView(view);
    },
  };
  for (const [name, apply] of Object.entries(follow))
    listenTo(model, `change:${name}`, () => apply(model.get(name)), signal);

  // Only what has changed here is written, since the rest may be older than what Python has.
  lab.on("history", () => {
    if (state.waiting) return;
    const changed = Object.entries(state.scene).filter(
      ([name, value]) => !same(value, Object(told)[name]) && !same(value, model.get(name)),
    );
    told = { ...state.scene };
    for (const [name, value] of changed) model.set(name, JSON.parse(JSON.stringify(value)));
    if (changed.length) model.save_changes();
  });

  return { showExperiment, showPythons };
}
