/** The Model picker: a model to fit to the data, or a surface with no data at all. */

import { catalogEntry } from "../state/catalog.js";
import { changeProblem, keptRows, returnTo } from "../state/problem.js";
import { READY_CURVES, readyCurve } from "../state/ready-curves.js";
import { isCurve, outputsOf } from "../state/run.js";
import { h } from "../ui/dom.js";
import { same } from "../util/same.js";
import { modelSettings } from "./model-settings.js";
import { curveThumbnail, modelThumbnail, tile } from "./thumbnails.js";

const OWN_SURFACE = "t0^2 + 3*t1^2 + 2*sin(3*t0)";

/**
 * What each model opens with: the made-up shapes that suit it, best first, and other settings.
 * A model that is not listed opens as the linear one does.
 * @type {Record<string, { shapes: string[], model?: Experiment["model"], rest?: Experiment }>}
 */
const OPENINGS = {
  linear: { shapes: ["line", "wave", "outliers"] },
  logistic: { shapes: ["classes", "moons", "circles", "xor", "spiral"] },
  softmax: { shapes: ["blobs", "pinwheel"] },
  network: { shapes: ["moons", "circles", "xor", "spiral", "wave", "blobs", "pinwheel"] },
  formula: { shapes: ["wave"], model: { expression: "t0*sin(t1*x)" }, rest: { start: [0.5, 1] } },
};

/** @param {Lab} lab The experiment on screen, unless it is a ready curve, which has its own tile. */
const shown = ({ state: { run } }) => (run && !readyCurve(run.experiment) ? run.experiment : null);

/** @param {Lab} lab */
const model = (lab) => /** @type {Model} */ (shown(lab)?.model ?? {});

/**
 * What a tile last had, if the visitor has been there.
 * @param {Lab} lab
 * @param {(model: Model) => boolean} isIts
 */
const lastOf = (lab, isIts) =>
  lab.state.left.findLast(({ filled }) => isIts(filled.model) && !readyCurve(filled));

/**
 * Softmax tells all of a table's classes apart. A model with one output singles one of them out.
 * @param {Lab} lab
 * @param {string} kind
 * @param {Data} data
 */
function classesFor({ state: { run, catalog } }, kind, data) {
  if (data.kind !== "table" || kind === "network") return data;
  const builtIn = catalog.datasets.find(({ id, y }) => id === data.id && y === data.y);
  if (kind === "softmax") {
    const x = (same(data.x, builtIn?.x) && builtIn?.x_for_softmax) || data.x;
    return { ...data, x, positive: null };
  }
  const last = outputsOf(run) > 1 && run?.problem.classes?.at(-1);
  const isQuantity = kind !== "logistic" && Number.isFinite(Number(last));
  return last && !isQuantity ? { ...data, positive: data.positive ?? last } : data;
}

/** @param {Lab} lab */
function createChoosers(lab) {
  const { state } = lab;
  /** @type {Data | undefined} Made-up data that came with a model, and so may go with it. */
  let cameWithModel;

  /** @param {string} kind The visitor's own data stays. Made-up data changes to suit the model. */
  async function chooseModel(kind) {
    if (model(lab).kind === kind) return;
    const { shapes, ...opening } = OPENINGS[kind] ?? OPENINGS.linear;
    const before = /** @type {Data} */ (
      shown(lab)?.data ??
        lastOf(lab, (other) => other.kind !== "surface")?.filled.data ?? { kind: "synthetic" }
    );
    const stays = before.kind !== "synthetic" || shapes.includes(before.shape);
    const earlier = lastOf(lab, (other) => other.kind === kind);
    const data = stays
      ? classesFor(lab, kind, before)
      : { kind: "synthetic", shape: shapes[0], rows: keptRows(before) };
    const returns =
      earlier && (!stays || same(before, cameWithModel) || same(before, earlier.filled.data));
    // Classes that are numbered would otherwise be a quantity to a network.
    const cost = stays && kind === "network" && outputsOf(state.run) > 1 && { cost: "log_loss" };
    const { ok } = await (returns
      ? returnTo(lab, earlier.asked)
      : changeProblem(lab, { data, model: { kind, ...opening.model }, ...cost, ...opening.rest }));
    const now = state.run?.experiment.data;
    if (ok && now?.kind === "synthetic" && !same(now, before)) cameWithModel = now;
  }

  /**
   * @param {string | null} name Null for the visitor's own.
   * @param {Experiment} opening
   */
  function chooseSurface(name, opening) {
    const isIt = (/** @type {Model} */ other) =>
      other.kind === "surface" && (other.name ?? null) === name;
    if (isIt(model(lab))) return;
    const earlier = lastOf(lab, isIt);
    if (earlier) returnTo(lab, earlier.asked);
    else changeProblem(lab, opening);
  }

  /** @param {import("../state/ready-curves.js").Curve} curve */
  function chooseCurve(curve) {
    if (state.run && readyCurve(state.run.experiment) === curve) return;
    const earlier = state.left.findLast(({ filled }) => readyCurve(filled) === curve);
    if (earlier) returnTo(lab, earlier.asked);
    else changeProblem(lab, { penalty: undefined, holdout: undefined, ...curve.experiment });
  }

  return { chooseModel, chooseSurface, chooseCurve };
}

/**
 * @param {Lab} lab
 * @param {ReturnType<typeof createChoosers>} choosers
 */
function pickers(lab, { chooseModel, chooseSurface, chooseCurve }) {
  const models = lab.state.catalog.models
    .filter(({ kind }) => kind !== "surface")
    .map(({ kind, title, about }) =>
      tile(
        title,
        modelThumbnail(lab, kind),
        () => model(lab).kind === kind,
        () => chooseModel(kind),
        about,
      ),
    );
  const surfaces = lab.state.catalog.surfaces.map((surface) =>
    tile(
      surface.title,
      lab.thumbnails.ofSurface(surface),
      () => model(lab).name === surface.name,
      () => chooseSurface(surface.name, { model: { kind: "surface", name: surface.name } }),
      surface.about,
    ),
  );
  const own = tile(
    "Your own",
    modelThumbnail(lab, "surface"),
    () => model(lab).kind === "surface" && !model(lab).name,
    () =>
      chooseSurface(null, {
        model: { kind: "surface", expression: OWN_SURFACE },
        start: [2.5, 1.5],
      }),
  );
  const curves = READY_CURVES.map((curve) =>
    tile(
      curve.title,
      curveThumbnail(lab, curve.sketch),
      () => Boolean(lab.state.run && readyCurve(lab.state.run.experiment) === curve),
      () => chooseCurve(curve),
      curve.about,
    ),
  );
  return h(
    "div",
    { class: "group pickers" },
    h("h3", {}, "Fit a model to the data"),
    h("div", { class: "tiles five" }, models),
    h("h3", {}, "Or descend a surface"),
    h("div", { class: "tiles four" }, surfaces, own),
    h("h3", {}, "Or follow one parameter down a curve"),
    h("div", { class: "tiles four" }, curves),
  );
}

/** @param {Lab} lab */
function describe(lab) {
  const { run } = lab.state;
  const curve = run && readyCurve(run.experiment);
  if (curve) return curve.title;
  const { kind, name, degree, hidden } = model(lab);
  if (kind === "surface" && isCurve(run)) return "Your own curve";
  if (kind === "surface")
    return name ? catalogEntry(lab, "surfaces", name).title : "Your own surface";
  const { title } = catalogEntry(lab, "models", kind);
  if (hidden) return `${title}, ${hidden.join(" + ")} units`;
  return degree > 1 ? `${title}, degree ${degree}` : title;
}

/** @param {Lab} lab */
export function mountModelMenu(lab) {
  const choosers = createChoosers(lab);
  lab.menus.addSection(
    "model",
    () =>
      lab.state.run && h("div", { class: "columns" }, pickers(lab, choosers), modelSettings(lab)),
    10,
  );
  lab.on("run", () => lab.menus.setValue("model", describe(lab)));
}
