/** Under the data panel: the best fit in the data's own units and names, and the data's credit. */

import { fill, h } from "../core/dom.js";
import { number } from "../core/format.js";
import { on, state } from "../core/store.js";
import { panels } from "../panels/index.js";
import { builtInTable } from "./choice.js";

const footnote = h("div", { class: "footnote" });
panels.data.element.append(footnote);

/** @param {Run} run */
function bestFit({ experiment: { model }, optimum, problem }) {
  if (!optimum || !["linear", "logistic"].includes(model.kind)) return null;
  const terms = optimum.coefficients.map((value, j) => {
    const factor = model.intercept && j === 0 ? "" : ` × ${problem.parameters[j]}`;
    return j
      ? `${value < 0 ? "−" : "+"} ${number(Math.abs(value))}${factor}`
      : number(value) + factor;
  });
  const outcome = model.kind === "logistic" ? "log odds" : problem.y_name;
  return `Best fit: ${outcome} ${optimum.estimate ? "≈" : "="} ${terms.join(" ")}`;
}

on("run", () => {
  const { run } = state;
  const data = run?.experiment.data;
  const own = run && data && data.kind !== "synthetic";
  const lines = own ? [bestFit(run), builtInTable(data.id)?.credit] : [];
  fill(
    footnote,
    lines.map((line) => line && h("p", { title: line }, line)),
  );
});
