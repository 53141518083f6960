/** The fifth panel, for softmax and networks: the weights, and what each unit responds to. */

import { label, polyline } from "../../draw/ink.js";
import { clamp, counted, number } from "../../util/format.js";
import { rememberLast } from "../../util/pacing.js";
import { shadedPath, shadeField } from "../data.js";
import { PATHS_ORDER, Panel } from "../panel.js";
import { skippingFrames, thetaOf } from "../predictions.js";
import { Diagram } from "./diagram.js";
import { layerButtons } from "./editing.js";
import { linkAt, linkCurve, unitAt } from "./layout.js";
import { chooseProbe } from "./responses.js";

/** @typedef {import("./layout.js").Unit} Unit */

const SQUARES = {
  map: "each square maps a unit’s output",
  curve: "each square plots a unit’s output",
  bars: "bars are a unit’s mean output",
};

/**
 * @param {Diagram} diagram
 * @returns {[title: string, hint: string]}
 */
function headingOf({ isGallery, image, layers, probe, problem }) {
  const signs = "gold +, purple −";
  if (isGallery) return ["Each class’s weights", signs];
  const groups = problem.classes ? " for each class" : ` as ${problem.y_name} rises`;
  const squares = image
    ? "the first layer’s weights are images"
    : SQUARES[probe.kind] + (probe.kind === "bars" ? groups : "");
  return [layers.length > 1 ? "Network" : "Weights", `${signs} · ${squares}`];
}

/**
 * @param {Lab} lab
 * @param {Lab["panels"]["data"]} data
 */
export function createNetwork(lab, data) {
  const { state } = lab;
  const remembered = rememberLast();
  /** @type {Diagram} */
  let diagram;
  /** @type {Unit[]} The unit under the pointer, or the two ends of the link that is. */
  let picked = [];

  const panel = new Panel(lab, "network", { figure, summary });
  const buttons = layerButtons(lab);
  panel.element.hidden = true;
  panel.tools.append(buttons.tools, shadeField(lab, "Show"));
  panel.body.append(buttons.element);
  lab.loadStyles(new URL("network.css", import.meta.url));

  /** @param {Run} run */
  async function figure(run) {
    if (!run.problem.layers.length) return null;
    const { key, experiment } = run;
    const next = /** @type {Diagram} */ (
      await remembered([key], async () => {
        const probe = chooseProbe(run.problem, await data.sampleOf(run));
        const answer = await lab.backend.call("predictions", {
          experiment,
          x: probe.x,
          thetas: [],
        });
        return new Diagram(run, probe, answer.inputs ?? []);
      })
    );
    const { width, height, font } = panel;
    const box = { left: 0, top: 0, right: width, bottom: height };
    const onShown = () => {
      [diagram, picked] = [next, []];
      const top = next.layers.length > 1 ? Math.max(2.1 * font, 26) : font / 2;
      next.arrange(
        { left: font / 2, top, right: width - font / 2, bottom: height - font / 2 },
        font,
      );
      buttons.place(next.columns);
      panel.setHeading(...headingOf(next));
    };
    const blank = { visible: false, fixedrange: true };
    return {
      traces: [],
      layout: { xaxis: { ...blank }, yaxis: { ...blank }, dragmode: false },
      mapping: () => ({ box, toPixel: (/** @type {Pair} */ ...point) => point }),
      stamp: null,
      key,
      onShown,
    };
  }

  /** @param {Run} run */
  function summary({ problem: { layers, parameters } }) {
    const hidden = layers.slice(1, -1).map((units) => `a layer of ${counted(units, "unit")}`);
    const parts = [counted(layers[0], "input"), ...hidden, counted(layers.at(-1) ?? 1, "output")];
    return `${parts.join(", then ")}, with ${counted(parameters.length, "parameter")} in all.`;
  }

  const update = skippingFrames(
    lab,
    () => panel.repaint(),
    (/** @type {number[]} */ theta) => diagram.update(theta, lab.theme),
  );

  panel.addLayer((pen) => {
    const { paths, problem } = pen.run;
    const theta = thetaOf(lab, paths[shadedPath(lab)]);
    if (!theta || problem.parameters.length !== diagram.problem.parameters.length) return;
    update(theta, pen.exporting || !diagram.theta.length);
    const shown = pen.exporting ? [] : picked;
    diagram.draw(pen, shown);
    if (shown.length === 2) tellWeight(pen, shown[0], shown[1]);
    if (shown.length === 1) tellUnit(pen, shown[0]);
  }, PATHS_ORDER);

  /** @type {(pen: Pen, from: Unit, to: Unit) => void} */
  function tellWeight(pen, from, to) {
    const curve = linkCurve(from, to);
    const [x, y] = curve[curve.length >> 1];
    const words = `weight ${number(diagram.weightOf(from, to), 3)}`;
    label(pen, [x, y - pen.theme.font], words, pen.theme.ink);
  }

  /** @type {(pen: Pen, unit: Unit) => void} */
  function tellUnit(pen, unit) {
    const { ctx, theme, box } = pen;
    let { x, y, side } = unit;
    const towards = unit.depth === diagram.layers.length ? -1 : 1;
    // The data panel shows a map or a curve at full size. Any other picture grows where it is.
    if (!showsOnData() && side < 7 * theme.font && !(unit.depth === 0 && diagram.isBlock)) {
      side = Math.min(7 * theme.font, 0.6 * box.bottom);
      x += towards * (unit.side / 2 + side / 2 + 6);
      y = clamp(y, side / 2 + 2, box.bottom - side / 2 - 2);
      const [left, top] = [x - side / 2, y - side / 2];
      diagram.drawResponse(pen, unit, { left, top, right: left + side, bottom: top + side });
      ctx.beginPath();
      ctx.rect(left, top, side, side);
      Object.assign(ctx, { strokeStyle: theme.ink, lineWidth: theme.scale });
      ctx.stroke();
    }
    const bias = diagram.biasOf(unit);
    const at = /** @type {Pair} */ ([x + towards * (side / 2 + 3 * theme.font), y + side / 2]);
    if (bias !== undefined) label(pen, at, `bias ${number(bias, 3)}`, theme.ink);
  }

  const showsOnData = () =>
    data.width > 0 && ["regions", "curve"].includes(data.shown()?.kind ?? "");

  /** @param {Pen} pen The data panel's. Gives the picked unit, if that panel should show it. */
  const unitOnData = (pen) =>
    picked.length === 1 && !pen.exporting && showsOnData() && panel.suits(pen.run) && picked[0];

  data.addLayer((pen) => {
    const unit = unitOnData(pen);
    if (!unit) return;
    const { ctx, box, theme, toPixel } = pen;
    const [across, up] = diagram.probe.ranges;
    if (up) {
      const [[left, bottom], [right, top]] = [0, 1].map((end) => toPixel(across[end], up[end]));
      ctx.fillStyle = theme.panel;
      ctx.fillRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
      ctx.globalAlpha = 0.45;
      diagram.drawMap(ctx, unit, { left, top, right, bottom });
      ctx.globalAlpha = 1;
    } else {
      const { reach } = diagram.lookOf(unit, theme);
      const points = Array.from(diagram.responseOf(unit), (value, k) => {
        const [x] = toPixel(diagram.probe.x[k][0], 0);
        const y = (box.top + box.bottom) / 2 - (0.42 * (box.bottom - box.top) * value) / reach;
        return /** @type {Pair} */ ([x, y]);
      });
      polyline(pen, points, theme.ink, 2.6);
    }
  }, 22);
  data.addLayer((pen) => {
    const unit = unitOnData(pen);
    if (!unit) return;
    const name = diagram.nameOf(unit.depth, unit.index);
    const words = diagram.probe.kind === "map" ? name : `${name}, on its own scale`;
    label(pen, [(pen.box.left + pen.box.right) / 2, pen.box.top], words, pen.theme.ink);
  });

  /** @param {PointerEvent} event A finger's choice stays when it lifts, until the next. */
  function point(event) {
    const { type, pointerType } = event;
    if (!panel.sight || (type === "pointerleave" && pointerType === "touch")) return;
    const at = panel.pixelAt(event);
    const unit = unitAt(diagram.columns, at);
    const link = linkAt(diagram.columns, at, pointerType === "touch" ? 12 : 5);
    const isWeight = link && !(link[0].depth === 0 && diagram.isBlock);
    const next = type === "pointerleave" ? [] : unit ? [unit] : isWeight ? link : [];
    if (next.length === picked.length && next.every((each, k) => each === picked[k])) return;
    picked = next;
    panel.repaint();
    data.repaint();
  }
  for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerleave"]))
    panel.body.addEventListener(type, point);
  lab.on(["view", "theme"], () => panel.repaint());
  lab.on("view", () =>
    panel.element.classList.toggle("fixed-model", Boolean(state.scene.view.challenge)),
  );

  return Object.assign(panel, { shown: () => ({ diagram, picked }) });
}
