/** Loading Plotly, and the only code that reads its internals. A browser test checks them. */

import { h } from "../ui/dom.js";

/**
 * Plotly is large, so it loads beside the first run rather than before it. Labs share one copy,
 * which is never one that the page around them has loaded, since that may be of any version.
 * @param {Lab} lab
 * @returns {Promise<PlotlyLibrary>}
 */
export async function loadPlotly(lab) {
  // The server puts a version in this address, so that it can be cached for good.
  const preloaded = lab.ownsPage ? document.querySelector("link[rel=preload][href*=plotly]") : null;
  const src = preloaded?.getAttribute("href") ?? lab.backend.plotlyUrl;
  /** @type {any} */
  const script =
    [...document.scripts].find((each) => each.dataset.plotly === src) ??
    document.head.appendChild(h("script", { src, "data-plotly": src }));
  script.loaded ??= new Promise((resolve, reject) => {
    // The copy in a bundle leaves the global name alone.
    script.addEventListener("load", () => resolve(script.plotly ?? Object(window).Plotly));
    script.addEventListener("error", () =>
      reject(new Error("The plotting library did not load. Reload the page.")),
    );
  });
  const font = document.fonts.load("1em Inter").catch(() => {});
  const [plotly] = await Promise.all([script.loaded, font]);
  if (!lab.ownsPage) copyStyles(lab);
  return plotly;
}

/** @param {Lab} lab */
function copyStyles(lab) {
  // Plotly puts its styles in the document, from where they do not reach into a shadow root.
  const style = /** @type {HTMLStyleElement | null} */ (
    document.getElementById("plotly.js-style-global")
  );
  lab.root.before(
    h(
      "style",
      {},
      [...(style?.sheet?.cssRules ?? [])].map((rule) => rule.cssText),
    ),
  );
}

export function hasWebGL() {
  const context = h("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

/**
 * Takes a plot down. Plotly alone would keep its WebGL context until that is garbage collected.
 * @param {PlotlyLibrary} plotly
 * @param {any} plot
 */
export function purge(plotly, plot) {
  const context = plot._fullLayout?.scene?._scene?.glplot?.gl;
  plotly.purge(plot);
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}

/** @param {any} plot */
const sceneOf = (plot) => plot._fullLayout.scene._scene;

/**
 * @param {ArrayLike<number>} matrix 4 × 4, column by column.
 * @param {number[]} vector
 */
function transform(matrix, [x, y, z, w]) {
  return [0, 1, 2, 3].map(
    (row) => matrix[row] * x + matrix[row + 4] * y + matrix[row + 8] * z + matrix[row + 12] * w,
  );
}

/**
 * Where the 3D camera puts a point right now, in a scene that fills its plot.
 * @param {HTMLElement} plot
 * @param {number} width
 * @param {number} height
 * @returns {Mapping & { eye: number[] }}
 */
export function cameraMapping(plot, width, height) {
  const { dataScale, glplot } = sceneOf(plot);
  const { model, view, projection } = glplot.cameraParams;
  const [a, b, c, d] = [
    [dataScale[0], 0, 0, 0],
    [0, dataScale[1], 0, 0],
    [0, 0, dataScale[2], 0],
    [0, 0, 0, 1],
  ].map((column) => transform(projection, transform(view, transform(model, column))));
  return {
    eye: cameraPosition([a, b, c], d),
    box: { left: 0, top: 0, right: width, bottom: height },
    toPixel(x, y, z = 0) {
      const depth = a[3] * x + b[3] * y + c[3] * z + d[3];
      if (depth <= 0) return [Number.NaN, Number.NaN]; // Behind the camera.
      return [
        (0.5 + (0.5 * (a[0] * x + b[0] * y + c[0] * z + d[0])) / depth) * width,
        (0.5 - (0.5 * (a[1] * x + b[1] * y + c[1] * z + d[1])) / depth) * height,
      ];
    },
  };
}

/**
 * The camera is at the one point whose clip coordinates x, y and w are all 0 (Cramer's rule).
 * @param {number[][]} columns What x, y and z each add to a point's clip coordinates.
 * @param {number[]} constant
 */
function cameraPosition(columns, constant) {
  const determinant = (/** @type {number[][]} */ [a, b, c]) =>
    a[0] * (b[1] * c[3] - b[3] * c[1]) -
    a[1] * (b[0] * c[3] - b[3] * c[0]) +
    a[3] * (b[0] * c[1] - b[1] * c[0]);
  return [0, 1, 2].map(
    (axis) =>
      -determinant(columns.map((column, i) => (i === axis ? constant : column))) /
      determinant(columns),
  );
}

/**
 * Asked to move the camera, Plotly would work out the whole layout again.
 * @param {HTMLElement} plot
 * @param {Record<"eye" | "center", import("../draw/viewpoint.js").Vector>} camera
 */
export function moveCamera(plot, { eye, center }) {
  const [from, to] = [eye, center].map(({ x, y, z }) => [x, y, z]);
  sceneOf(plot).camera.lookAt(from, to, [0, 0, 1]);
}

/**
 * Calls the listener after each frame that the 3D scene draws, so that a canvas can keep up.
 * @param {HTMLElement} plot
 * @param {() => void} listener
 */
export function onSceneRender(plot, listener) {
  const { glplot } = sceneOf(plot);
  if (glplot.isWatched) return;
  glplot.isWatched = true;
  const original = glplot.onrender;
  let camera = "";
  glplot.onrender = () => {
    original();
    const { model, view, projection } = glplot.cameraParams;
    const now = [...model, ...view, ...projection].join();
    if (now !== camera) listener();
    camera = now;
  };
}
