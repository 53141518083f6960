/** The Model picker: a model to fit to the data, or a surface with no data at all. */

import { catalogEntry } from "../core/catalog.js";
import { h } from "../core/dom.js";
import { changeProblem } from "../core/problem.js";
import { on, state } from "../core/store.js";
import { addMenuSection, setMenuValue } from "../ui/menus.js";
import { modelSettings } from "./model-settings.js";
import { modelThumbnail, surfaceThumbnail, tile } from "./thumbnails.js";

const OWN_SURFACE = "t0^2 + 3*t1^2 + 2*sin(3*t0)";

/**
 * What each model opens with: the made-up shapes that suit it, best first, and other settings.
 * @type {Record<string, { shapes: string[], model?: Json, rest?: Experiment }>}
 */
const OPENINGS = {
  linear: { shapes: ["line", "wave"] },
  logistic: { shapes: ["classes", "moons", "circles", "xor", "spiral"] },
  network: { shapes: ["moons", "circles", "xor", "spiral", "wave"] },
  formula: { shapes: ["wave"], model: { expression: "t0*sin(t1*x)" }, rest: { start: [0.5, 1] } },
};

const model = () => state.run?.experiment.model ?? {};

/** @param {string} kind The visitor's own data stays. Made-up data changes to suit the model. */
function chooseModel(kind) {
  const { shapes, ...opening } = OPENINGS[kind];
  const before = state.run?.experiment.data ?? { kind: "synthetic" };
  const stays = before.kind !== "synthetic" || shapes.includes(before.shape);
  const data = stays ? before : { kind: "synthetic", shape: shapes[0], rows: before.rows };
  changeProblem({ data, model: { kind, ...opening.model }, ...opening.rest });
}

function pickers() {
  const models = state.catalog.models
    .filter((/** @type {Json} */ { kind }) => kind in OPENINGS)
    .map((/** @type {Json} */ { kind, title, about }) =>
      tile(
        title,
        modelThumbnail(kind),
        () => model().kind === kind,
        () => chooseModel(kind),
        about,
      ),
    );
  const surfaces = state.catalog.surfaces.map((/** @type {Json} */ surface) =>
    tile(
      surface.title,
      surfaceThumbnail(surface),
      () => model().name === surface.name,
      () => changeProblem({ model: { kind: "surface", name: surface.name } }),
      surface.about,
    ),
  );
  const own = tile(
    "Your own",
    modelThumbnail("surface"),
    () => model().kind === "surface" && !model().name,
    () => changeProblem({ model: { kind: "surface", expression: OWN_SURFACE }, start: [2.5, 1.5] }),
  );
  return h(
    "div",
    { class: "group" },
    h("h3", {}, "Fit a model to the data"),
    h("div", { class: "tiles four" }, models),
    h("h3", {}, "Or descend a surface"),
    h("div", { class: "tiles four" }, surfaces, own),
  );
}

function describe() {
  const { kind, name, degree, hidden } = model();
  if (kind === "surface") return name ? catalogEntry("surfaces", name).title : "Your own surface";
  const { title } = catalogEntry("models", kind);
  if (hidden) return `${title}, ${hidden.join(" + ")} units`;
  return degree > 1 ? `${title}, degree ${degree}` : title;
}

addMenuSection(
  "model",
  () => state.run && h("div", { class: "columns" }, pickers(), modelSettings()),
  10,
);
on("run", () => setMenuValue("model", describe()));
