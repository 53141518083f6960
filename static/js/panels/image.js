/** A panel as a picture, with its paths in it. */

import { h } from "../core/dom.js";
import { sizeCanvas } from "./panel.js";

/**
 * @param {import("./panel.js").Panel} panel
 * @param {Json[]} traces
 * @param {Json} options
 * @returns {Promise<string>} A data URL.
 */
function render({ figure, width, height }, traces, { layout, ...options }) {
  const data = figure?.traces.concat(traces);
  return Plotly.toImage(
    { data, layout: { ...figure?.layout, ...layout } },
    { width, height, ...options },
  );
}

/**
 * Returns a function that draws the panel as it then stands, quickly enough for each frame of a
 * video. Only the backdrop is fixed at this moment. The panel must be on screen.
 * @param {import("./panel.js").Panel} panel
 * @param {number} [scale] Image pixels to each CSS pixel.
 */
export async function panelPainter(panel, scale = 2) {
  await panel.refresh();
  const backdrop = h("img", { src: await render(panel, [], { format: "png", scale }) });
  await backdrop.decode();
  const ctx = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));
  return () => {
    sizeCanvas(ctx, panel.width, panel.height, scale);
    ctx.drawImage(backdrop, 0, 0, panel.width, panel.height);
    panel.paintOn(ctx, true);
    return ctx.canvas;
  };
}

/**
 * A flat panel as SVG text. It has the paths and a legend, but no canvas layers.
 * @param {import("./panel.js").Panel} panel
 */
export async function panelSvg(panel) {
  await panel.refresh();
  const layout = { showlegend: true, legend: { x: 1, xanchor: "right", y: 1 } };
  const url = await render(panel, panel.pathTraces(), { format: "svg", layout });
  return decodeURIComponent(url.slice(url.indexOf(",") + 1));
}
