/** The contours' buttons: the start and the limits, and with more than two parameters, the plane. */

import { chosenAxes } from "../panels/landscape.js";
import { parameterName } from "../panels/names.js";
import { h } from "../ui/dom.js";
import { refreshLive, selectField } from "../ui/fields.js";
import { attachPopover } from "../ui/popups.js";
import { pinFields } from "./pinned.js";
import { limitFields, startFields } from "./start-and-limits.js";

/** @param {Lab} lab */
export function mountStartAndAxes(lab) {
  const button = h("button", { class: "quiet small" }, "Start and axes");
  lab.panels.contours.tools.append(button);
  // The frame changes after the scene does. The boxes of the limits follow it, pinned ones too.
  lab.on("framed", () => {
    for (const limits of lab.body.querySelectorAll(".limits")) refreshLive(limits);
  });
  attachPopover(button, "Start and axes", () =>
    h(
      "div",
      { class: "group narrow" },
      startFields(lab),
      h("h3", {}, "Limits"),
      limitFields(lab),
      h("small", {}, "You can also drag the picture, and scroll or pinch to zoom."),
      pinFields(lab, [
        ["start", "Start"],
        ["limits", "Limits"],
      ]),
    ),
  );
}

/** @param {Lab} lab */
export function mountPlaneChoice(lab) {
  const { state } = lab;
  const button = h("button", { class: "quiet small", hidden: true }, "Plane");
  lab.panels.contours.tools.append(button);
  lab.on("run", () => {
    button.hidden = (state.run?.problem.parameters.length ?? 0) <= 2;
  });

  const axes = () => state.run && chosenAxes(lab, state.run);

  /**
   * @param {Problem} problem
   * @param {0 | 1} axis
   */
  function axisField(problem, axis) {
    return selectField({
      label: axis ? "Up" : "Across",
      options: problem.parameters.map((_, i) => [i, parameterName(problem, i)]),
      get: () => axes()?.[axis] ?? axis,
      set(/** @type {number} */ index) {
        const before = axes() ?? [0, 1];
        // Choosing the other axis's parameter swaps the two.
        const pair = before[1 - axis] === index ? before.toReversed() : before.with(axis, index);
        lab.changeView({ axes: /** @type {Pair} */ (pair), limits: undefined });
      },
      when: () => Boolean(axes()),
    });
  }

  attachPopover(button, "Plane", () => {
    const problem = state.run?.problem;
    if (!problem) return null;
    const about = `The model has ${problem.parameters.length} parameters, so the surface is a slice through them and the paths are shadows on it. The cost panel shows their true cost.`;
    return h(
      "div",
      { class: "group narrow" },
      selectField({
        label: "Draw",
        options: [
          [false, "where the paths move most"],
          [true, "two parameters"],
        ],
        get: () => Boolean(axes()),
        set: (chosen) => lab.changeView({ axes: chosen ? [0, 1] : undefined, limits: undefined }),
      }),
      axisField(problem, 0),
      axisField(problem, 1),
      h("small", {}, about),
    );
  });
}
