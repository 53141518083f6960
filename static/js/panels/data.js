/** The data, and what each optimizer's θ makes of it. */

import { flatFigure, plotted } from "../draw/axes.js";
import { faded, sizeCanvas } from "../draw/canvas.js";
import { colorOfClass, traceMark } from "../draw/marks.js";
import { outputsOf } from "../state/run.js";
import { h } from "../ui/dom.js";
import { rebuilt, selectField } from "../ui/fields.js";
import { count, counted, percent, plotText, vector, within } from "../util/format.js";
import { rememberLast } from "../util/pacing.js";
import { chooseClassesFit } from "./classes.js";
import { chooseFit } from "./fits.js";
import { addOtherCosts } from "./other-costs.js";
import { PATHS_ORDER, Panel } from "./panel.js";
import { predictor } from "./predictions.js";
import { addStartLine } from "./start-line.js";
import { canMoveStart } from "./starts.js";

const SAMPLE_ROWS = 500;

/**
 * @typedef {object} Shown
 * @property {Sample} sample
 * @property {import("./fits.js").Fit} fit
 * @property {import("./predictions.js").Predictor} predict
 */

/**
 * @param {import("../draw/axes.js").Axis} axis
 * @param {number} value
 */
function hoverText(axis, value) {
  if (axis.labels) return plotText(axis.labels[Number(value > 0.5)]);
  return axis.origin ? plotted(axis, value) : within(value, axis.range, 6);
}

/** @param {Lab} lab */
const labels = (lab) => lab.state.run?.paths.map((path) => path.label) ?? [];

/** @param {Lab} lab The index of the path whose regions are shaded and whose weights are shown. */
export const shadedPath = (lab) =>
  Math.min(lab.state.scene.view.shade ?? 0, labels(lab).length - 1);

/**
 * @param {Lab} lab
 * @param {string} label
 */
export const shadeField = (lab, label) =>
  rebuilt(
    () => labels(lab),
    () => [
      selectField({
        label,
        options: labels(lab).map((name, i) => [i, name]),
        get: () => shadedPath(lab),
        set: (shade) => lab.changeView({ shade }),
        when: () => labels(lab).length > 1,
      }),
    ],
  );

/** @param {Lab} lab */
export function createData(lab) {
  const { state, theme } = lab;
  const rememberPredictor = rememberLast();
  /** @type {{ key: string, sample: Promise<any> } | undefined} */
  let asked;

  /** @type {Shown} */
  let shown;
  /** The examples, drawn once for each mapping. */
  const scatter = { canvas: h("canvas"), mapping: /** @type {unknown} */ (null) };
  /** @type {(number[] | undefined)[]} Each path's predictions, for the frame being drawn. */
  let values = [];

  const data = new Panel(lab, "data", { figure, summary, traces });

  /** The rows on show, and how they are drawn: "curve", "curves", "regions" or "agreement". */
  const dataShown = () => shown && { ...shown, values, kind: shown.fit.kind };

  /**
   * The rows that stand for a run's data.
   * @param {Run} run
   * @returns {Promise<Sample>}
   */
  function sampleOf({ experiment, key }) {
    if (asked?.key !== key) {
      const sample = lab.backend.call("sample", { experiment, size: SAMPLE_ROWS });
      asked = { key, sample };
      sample.catch(() => {
        if (asked?.sample === sample) asked = undefined;
      });
    }
    return asked.sample;
  }

  /** @param {Run} run */
  async function figure(run) {
    if (run.problem.task === "surface") return null;
    const { key } = run;
    const sample = await sampleOf(run);
    const held = state.adjusting || data.element.classList.contains("editing");
    const [last, several] = [held ? shown?.fit : undefined, outputsOf(run) > 1];
    const fit = several
      ? chooseClassesFit(lab, run.problem, sample, last)
      : chooseFit(lab, run, sample, last);
    const predict = /** @type {import("./predictions.js").Predictor} */ (
      await rememberPredictor([key, fit.x, fit.y], () =>
        predictor(lab, run, fit.inputs, () => data.repaint()),
      )
    );
    const hasStartLine = fit.kind === "curve" && predict.basis?.[0].length === 2;
    const notes = [
      fit.hint,
      hasStartLine && canMoveStart(lab, run) && "drag a ring",
      sample.index.length < sample.rows &&
        `${count(sample.index.length)} of ${count(sample.rows)} rows`,
      run.problem.held_out_rows > 0 && fit.examples.length > 0 && "hollow points are held out",
    ];
    const onShown = () => {
      shown = { sample, fit, predict };
      // The network's panel has this choice, where there is one.
      shading.hidden = fit.kind !== "regions" || run.problem.layers.length > 0;
      data.setHeading(fit.title, notes.filter(Boolean).join(" · "));
    };
    const flat = flatFigure(data, fit.x, fit.y);
    return { ...flat, stamp: [flat.stamp, notes], key, onShown };
  }

  /** @param {Run} run */
  function summary({ problem, paths }) {
    const { x_names, y_name } = problem;
    const features =
      x_names.length > 2 ? counted(x_names.length, "feature") : x_names.join(" and ");
    const fits = paths.flatMap(({ label, result }) => {
      if (!result) return [];
      if (result.status === "diverged") return `${label} diverges.`;
      return result.accuracy == null
        ? `${label} ends with coefficients ${vector(result.coefficients)}.`
        : `${label} ends ${percent(result.accuracy, 1)} right.`;
    });
    return [
      `${y_name} against ${features}, for ${counted(shown.sample.rows, "row")}.`,
      ...fits,
    ].join(" ");
  }

  /** @param {number} k */
  const colorOf = (k) =>
    state.run?.problem.classes ? colorOfClass(theme, shown.sample.y[k]) : theme.dot;

  /** @param {Pen} pen */
  function drawExamples({ ctx, toPixel, run }) {
    const { sample, fit } = shown;
    const radius = (sample.y.length > 60 ? 2.3 : 3.6) * theme.scale;
    ctx.lineWidth = 1.2 * theme.scale;
    for (const [k, place] of fit.examples.entries()) {
      traceMark(ctx, run.problem.classes ? sample.y[k] : 0, toPixel(...place), radius);
      ctx.fillStyle = ctx.strokeStyle = faded(colorOf(k), 0.85);
      if (sample.held_out[k]) ctx.stroke();
      else ctx.fill();
    }
  }

  data.addLayer((pen) => {
    values = shown.predict.values(pen.run, pen.exporting);
    const i = shadedPath(lab);
    shown.fit.shade?.(pen, values[i], theme.paths[i]);
  }, 10);

  data.addLayer((pen) => {
    if (pen.exporting) return drawExamples(pen);
    if (scatter.mapping !== pen.toPixel) {
      const ctx = /** @type {CanvasRenderingContext2D} */ (scatter.canvas.getContext("2d"));
      sizeCanvas(ctx, data.width, data.height, devicePixelRatio);
      drawExamples({ ...pen, ctx });
      scatter.mapping = pen.toPixel;
    }
    pen.ctx.drawImage(scatter.canvas, 0, 0, data.width, data.height);
  }, 30);

  data.addLayer((pen) => {
    for (const [i, predicted] of values.entries()) {
      if (predicted) shown.fit.draw(pen, predicted, theme.paths[i]);
    }
    shown.fit.write?.(pen);
  }, PATHS_ORDER);

  /** @param {Run} run */
  function traces(run) {
    const { sample, fit, predict } = shown;
    const examples = {
      x: fit.examples.map(([x]) => x),
      y: fit.examples.map(([, y]) => y),
      text: fit.examples.map(([x, y], k) => {
        const place = [hoverText(fit.x, x), hoverText(fit.y, y)];
        if (fit.kind === "curves") place.pop();
        if (outputsOf(run) > 1) place.push(plotText(run.problem.classes?.[sample.y[k]] ?? ""));
        return `row ${sample.index[k] + 1}: ${place.join(", ")}`;
      }),
      mode: "markers",
      marker: { size: 5 * theme.scale, color: fit.examples.map((_, k) => colorOf(k)) },
      hoverinfo: "text",
      showlegend: false,
    };
    const fits = predict.values(run).flatMap((predicted, i) => {
      const [name, color] = [plotText(run.paths[i].label), theme.paths[i]];
      return predicted ? [{ ...fit.trace(predicted, color), name, hoverinfo: "skip" }] : [];
    });
    return [examples, ...fits].map((trace) => ({
      ...trace,
      x: trace.x.map((value) => plotted(fit.x, value)),
      y: trace.y.map((value) => plotted(fit.y, value)),
    }));
  }

  addStartLine(lab, data, dataShown);
  addOtherCosts(lab, data, dataShown);

  const shading = h("div", { hidden: true }, shadeField(lab, "Shading"));
  data.tools.append(shading);
  lab.on("view", () => data.repaint());
  lab.on(["run", "playhead", "framed"], () => {
    const { sight } = data;
    if (sight) shown.predict.follow?.(sight.run);
  });

  return Object.assign(data, { shown: dataShown, sampleOf });
}
