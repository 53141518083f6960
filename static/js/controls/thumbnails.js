/** Small pictures for the pickers. Those of data and surfaces are drawn from the real thing. */

import { extent, padded } from "../draw/axes.js";
import { dot, polyline } from "../draw/ink.js";
import { h } from "../ui/dom.js";
import { live } from "../ui/fields.js";
import { spaced } from "../util/format.js";

const [WIDTH, HEIGHT] = [128, 80];
const BOX = { left: 0, top: 0, right: WIDTH, bottom: HEIGHT };
const BANDS = 9;

/** @typedef {Pick<Pen, "ctx" | "box" | "theme">} Brush */

/**
 * @param {Lab} lab
 * @param {(brush: Brush) => void | Promise<void>} draw
 */
function thumbnail(lab, draw) {
  const canvas = h("canvas", { width: WIDTH, height: HEIGHT, "aria-hidden": "true" });
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // A tile works without its picture, so one that fails to load is left blank.
  Promise.resolve(draw({ ctx, box: BOX, theme: { ...lab.theme, scale: 2 } })).catch(() => {});
  return canvas;
}

/**
 * A choice in a picker.
 * @param {string} title
 * @param {HTMLElement} picture
 * @param {() => boolean} chosen
 * @param {() => void} onclick
 * @param {string} [about]
 */
export function tile(title, picture, chosen, onclick, about) {
  return live(h("button", { class: "tile", onclick, title: about }, picture, title), (button) => {
    button.ariaPressed = String(chosen());
  });
}

/** @type {(x: number, y: number) => Pair} The pixel of a point between −1 and 1 on both axes. */
const place = (x, y) => [WIDTH * (0.5 + 0.38 * x), HEIGHT * (0.5 - 0.36 * y)];

/** @type {Record<string, (t: number) => number>} A curve of each kind of model, over −1 to 1. */
const CURVES = {
  linear: (t) => 0.8 * t,
  logistic: (t) => 0.85 * Math.tanh(3.5 * t),
  formula: (t) => 0.8 * Math.sin(5.5 * t),
};

/**
 * @param {Lab} lab
 * @param {string} kind
 */
export function modelThumbnail(lab, kind) {
  const { theme } = lab;
  return thumbnail(lab, (brush) => {
    if (kind === "softmax") {
      for (const c of [0, 1, 2]) {
        const curve = spaced([-1, 1], 60).map((t) => {
          const odds = [-9 * t - 3.5, 0, 9 * t - 3.5].map(Math.exp);
          return place(t, (1.7 * odds[c]) / (odds[0] + odds[1] + odds[2]) - 0.85);
        });
        polyline(brush, curve, theme.classes[c], 2);
      }
      return;
    }
    if (kind !== "surface" && kind !== "network") {
      const curve = spaced([-1, 1], 60).map((t) => place(t, (CURVES[kind] ?? CURVES.formula)(t)));
      return polyline(brush, curve, theme.paths[0], 2);
    }
    if (kind === "surface") {
      Object.assign(brush.ctx, {
        font: `30px ${theme.family}`,
        textAlign: "center",
        fillStyle: theme.paths[0],
      });
      return brush.ctx.fillText("J = …", WIDTH / 2, HEIGHT / 2 + 10);
    }
    const layers = [[-0.5, 0.5], [-0.9, 0, 0.9], [0]].map((ys, i) =>
      ys.map((y) => place(0.9 * (i - 1), y)),
    );
    for (const [i, units] of layers.entries()) {
      for (const unit of units) {
        for (const next of layers[i + 1] ?? []) polyline(brush, [unit, next], theme.dot, 0.8);
        dot(brush, unit, 3.2, theme.paths[0]);
      }
    }
  });
}

/**
 * @param {Lab} lab
 * @param {(t: number) => number} sketch A height between −1 and 1, over −1 to 1.
 */
export function curveThumbnail(lab, sketch) {
  const onCurve = (/** @type {number} */ t) => place(t, sketch(t));
  return thumbnail(lab, (brush) => {
    polyline(brush, spaced([-1, 1], 60).map(onCurve), lab.theme.dot, 1.5);
    for (const t of [0.9, 0.62, 0.4]) dot(brush, onCurve(t), 2.6, lab.theme.paths[0]);
  });
}

/** @param {Lab} lab */
export function createThumbnails(lab) {
  const { theme } = lab;
  /** @type {Map<string, any>} */
  const answers = new Map();

  /**
   * @param {"sample" | "surface"} name
   * @param {Asking<"sample"> | Asking<"surface">} body
   */
  async function ask(name, body) {
    const key = name + JSON.stringify(body);
    if (!answers.has(key)) answers.set(key, await lab.backend.call(name, body));
    return answers.get(key);
  }

  /** @param {Catalog["shapes"][number]} shape */
  function shapeThumbnail({ name, task }) {
    const model = { kind: task === "classes" ? "logistic" : "linear" };
    const experiment = { data: { kind: "synthetic", shape: name, rows: 120 }, model };
    return thumbnail(lab, async (brush) => {
      /** @type {Sample} */
      const { x, y } = await ask("sample", { experiment });
      const points = x.map((row, k) => [row[0], row[1] ?? y[k]]);
      const [across, up] = [0, 1].map((axis) => {
        const [low, high] = padded(extent(points.map((point) => point[axis])), 0.12);
        return points.map((point) => (point[axis] - low) / (high - low));
      });
      for (const k of points.keys()) {
        const color = task === "regression" ? theme.dot : theme.classes[y[k]];
        dot(brush, [across[k] * WIDTH, (1 - up[k]) * HEIGHT], 1.1, color);
      }
    });
  }

  /** @param {Catalog["surfaces"][number]} surface */
  function surfaceThumbnail({ name, window: [x_range, y_range] }) {
    const experiment = { model: { kind: "surface", name } };
    return thumbnail(lab, async ({ ctx }) => {
      /** @type {Grid} */
      const { z } = await ask("surface", { experiment, x_range, y_range, size: 64 });
      // Bands of equal area show the shape of any surface, however steep.
      const sorted = Float64Array.from(z.flat(), Number).sort();
      const levels = spaced([0, 1], BANDS + 1).map(
        (part) => sorted[Math.floor(part ** 1.6 * (sorted.length - 1))],
      );
      ctx.fillStyle = theme.paths[0];
      for (const [j, row] of z.entries()) {
        for (const [i, value] of row.entries()) {
          ctx.globalAlpha =
            0.7 * (1 - levels.findIndex((level) => level >= Number(value)) / BANDS) ** 1.5;
          const [top, bottom] = [j + 1, j].map((edge) =>
            Math.round(HEIGHT * (1 - edge / z.length)),
          );
          ctx.fillRect((i * WIDTH) / row.length, top, WIDTH / row.length, bottom - top);
        }
      }
    });
  }

  return { ofShape: shapeThumbnail, ofSurface: surfaceThumbnail };
}
