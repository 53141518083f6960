/** One θ of a network or of softmax, drawn: its links, its units and their names. */

import { extent } from "../../draw/axes.js";
import { faded } from "../../draw/canvas.js";
import { forwardPass, layersOf, probabilities } from "../../draw/forward-pass.js";
import { dot } from "../../draw/ink.js";
import { colorOfClass, glyphOf } from "../../draw/marks.js";
import { shortened } from "../../util/format.js";
import { linkCurve, placeInRows, placeUnits } from "./layout.js";
import { Atlas, drawBars, drawCurve, imageSide } from "./responses.js";

/** @typedef {import("./layout.js").Unit} Unit */

const MOST_LINKS = 260; // In all. Beyond that only the strongest of each layer are drawn.
const MOST_INPUTS = 16; // More stand as one block.
const NAME_LENGTH = 13;

/** @param {Unit} unit */
const boxOf = ({ x, y, side }) => ({
  left: x - side / 2,
  top: y - side / 2,
  right: x + side / 2,
  bottom: y + side / 2,
});

export class Diagram {
  /** @type {Unit[][]} */
  columns = [];
  /** @type {number[]} */
  theta = [];
  /** @type {ArrayLike<number>[]} Each layer's responses to the probe. */
  #values = [];
  #painted = "";
  #forward;
  #maps;
  #images;

  /**
   * @param {Run} run
   * @param {import("./responses.js").Probe} probe
   * @param {number[][]} inputs What the model is given for the probe.
   */
  constructor({ problem, experiment: { model, cost } }, probe, inputs) {
    const sizes = problem.layers;
    this.problem = problem;
    this.probe = probe;
    this.cost = cost;
    this.activation = model.activation;
    this.layers = layersOf(sizes, model.intercept !== false);
    this.image = imageSide(problem);
    /** Softmax on images has no links worth drawing: each class is one large picture. */
    this.isGallery = this.image > 0 && sizes.length === 2;
    this.isBlock = sizes[0] > MOST_INPUTS;
    this.counts = this.isBlock ? [1, ...sizes.slice(1)] : sizes;
    this.#forward = forwardPass(this.layers, model.activation, inputs);
    const units = this.counts.reduce((sum, count) => sum + count);
    this.#maps = new Atlas(Math.round(Math.sqrt(probe.x.length)), probe.kind === "map" ? units : 0);
    this.#images = new Atlas(this.image || 1, 2 * sizes[1]);
  }

  /**
   * @param {Box} box
   * @param {number} font
   */
  arrange(box, font) {
    if (this.isGallery) {
      this.columns = [[], placeInRows(this.counts[1], box, 2.3 * font)];
      return;
    }
    const widths = [0, this.layers.length].map((depth) => {
      const names = Array.from({ length: this.counts[depth] }, (_, i) => this.nameOf(depth, i));
      const longest = Math.min(Math.max(...names.map(({ length }) => length)), NAME_LENGTH);
      return Math.min((0.56 * longest + 1) * font, 0.2 * (box.right - box.left));
    });
    this.nameLength = Math.max(Math.floor((Math.max(...widths) / font - 0.9) / 0.56), 3);
    const inner = { ...box, left: box.left + widths[0], right: box.right - widths[1] };
    const largest = Math.max(4.2 * font, (box.bottom - box.top) / 5);
    this.columns = placeUnits(this.counts, inner, this.layers.length > 1 ? largest : 1.3 * largest);
  }

  /**
   * @param {number} depth
   * @param {number} index
   */
  nameOf(depth, index) {
    const { layers, classes, y_name, x_names, parameters } = this.problem;
    if (depth === 0 && this.isBlock) return `${layers[0]} ${this.image ? "pixels" : "features"}`;
    if (depth === 0 && layers[0] === x_names.length) return x_names[index];
    if (depth === 0) {
      // Softmax on a polynomial, whose terms only its parameters name.
      const name = parameters[this.layers[0].weights + index * layers[1]];
      return name.slice(0, -` for ${classes?.[0]}`.length);
    }
    if (depth < this.layers.length) return `unit ${index + 1} of layer ${depth}`;
    if (layers[depth] > 1) return `${this.image ? "" : `${glyphOf(index)} `}${classes?.[index]}`;
    return y_name;
  }

  /**
   * @param {Unit} from
   * @param {Unit} to
   */
  weightOf(from, to) {
    const { weights, units, inputs } = this.layers[from.depth];
    if (from.depth > 0 || !this.isBlock) return this.theta[weights + from.index * units + to.index];
    let squares = 0; // A block has one link to each unit, as strong as all of its own together.
    for (let i = 0; i < inputs; i++) squares += this.theta[weights + i * units + to.index] ** 2;
    return Math.sqrt(squares / inputs);
  }

  /** @param {Unit} unit */
  biasOf({ depth, index }) {
    const biases = this.layers[depth - 1]?.biases ?? -1;
    return biases < 0 ? undefined : this.theta[biases + index];
  }

  /** @param {Pick<Unit, "depth" | "index">} unit */
  responseOf({ depth, index }) {
    const [values, n] = [this.#values[depth], this.probe.x.length];
    return Float64Array.from({ length: n }, (_, k) => values[index * n + k]);
  }

  /**
   * @param {number[]} theta
   * @param {Theme} theme
   */
  update(theta, theme) {
    if (theta === this.theta && theme.panel === this.#painted) return;
    [this.theta, this.#painted] = [theta, theme.panel];
    const values = this.#forward(theta);
    const [outputs, scores] = [this.counts[this.layers.length], values[this.layers.length]];
    // For two classes it runs from −1, sure of the first, to 1, sure of the second.
    const squashed = this.cost === "log_loss" ? scores.map((z) => Math.tanh(z / 2)) : scores;
    this.#values = values.with(
      -1,
      outputs > 1 ? Float64Array.from(probabilities(scores, outputs)) : squashed,
    );
    this.reaches = this.#values.map((layer, depth) => this.#reachOf(layer, depth));
    if (this.probe.kind === "map") this.#paintMaps(theme);
    if (this.image) this.#paintImages(theme);
  }

  /**
   * @param {ArrayLike<number>} layer
   * @param {number} depth
   */
  #reachOf(layer, depth) {
    const isLast = depth === this.layers.length;
    const bounded = isLast ? this.cost === "log_loss" : depth > 0 && this.activation !== "relu";
    if (bounded || (isLast && this.cost === "hinge" && this.probe.kind === "map")) return 1;
    const [low, high] = extent(/** @type {Float64Array} */ (layer));
    return Math.max(-low, high) * (this.probe.kind === "map" ? 0.7 : 1) || 1;
  }

  /**
   * @param {Pick<Unit, "depth" | "index">} unit
   * @param {Theme} theme
   * @returns {import("./responses.js").Look}
   */
  lookOf({ depth, index }, theme) {
    const isClass = depth === this.layers.length && this.counts[depth] > 1;
    const color = isClass ? colorOfClass(theme, index) : undefined;
    return { reach: this.reaches?.[depth] ?? 1, color };
  }

  /** @param {Pick<Unit, "depth" | "index">} unit */
  #slotOf({ depth, index }) {
    return this.counts.slice(0, depth).reduce((sum, count) => sum + count, index);
  }

  /** @param {Theme} theme */
  #paintMaps(theme) {
    const [{ side }, n] = [this.#maps, this.probe.x.length];
    for (const [depth, count] of this.counts.entries()) {
      for (let index = 0; index < count; index++) {
        const [values, unit] = [this.#values[depth], { depth, index }];
        // The probe's rows go up, and an image's go down.
        const valueAt = (/** @type {number} */ k) =>
          values[(index + 1) * n - side - k + 2 * (k % side)];
        this.#maps.paint(this.#slotOf(unit), valueAt, this.lookOf(unit, theme), theme);
      }
    }
    this.#maps.finish();
  }

  /** @param {Theme} theme The first layer's weights, and after them examples. */
  #paintImages(theme) {
    const [{ weights, inputs, units }, { x, groups }] = [this.layers[0], this.probe];
    for (let c = 0; c < (this.isGallery ? units : 1); c++) {
      const example = x[groups.indexOf(c)] ?? [];
      const ink = { reach: Math.max(...example) || 1, color: theme.ink };
      this.#images.paint(units + c, (k) => example[k], ink, theme);
    }
    const all = this.theta.slice(weights, weights + inputs * units);
    const reach = 2.5 * Math.sqrt(all.reduce((sum, w) => sum + w * w, 0) / all.length) || 1;
    for (let u = 0; u < units; u++)
      this.#images.paint(u, (k) => all[k * units + u], { reach }, theme);
    this.#images.finish();
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {Unit} unit
   * @param {Box} box
   */
  drawMap(ctx, unit, box) {
    this.#maps.draw(ctx, this.#slotOf(unit), box, true);
  }

  /**
   * @param {Pen} pen
   * @param {Unit[]} picked A unit, the two ends of a link, or none.
   */
  draw(pen, picked) {
    if (!this.isGallery) this.#drawLinks(pen, picked);
    for (const unit of this.columns.flat()) this.#drawUnit(pen, unit, picked.includes(unit));
    this.#drawNames(pen);
  }

  /**
   * Links of the same colour and width make one stroke, which is far quicker than one each.
   * @param {Pen} pen
   * @param {Unit[]} picked
   */
  #drawLinks(pen, picked) {
    const { ctx, theme } = pen;
    /** @type {Map<string, { color: string, width: number, links: [Unit, Unit][] }>} */
    const strokes = new Map();
    for (const [depth, column] of this.columns.slice(0, -1).entries()) {
      const links = column.flatMap((from) =>
        this.columns[depth + 1].map((to) => {
          const isLit = picked.length > 0 && picked.every((unit) => unit === from || unit === to);
          return { from, to, isLit, weight: this.weightOf(from, to) || 0 };
        }),
      );
      links.sort((a, b) => +b.isLit - +a.isLit || Math.abs(b.weight) - Math.abs(a.weight));
      const thinning = Math.min(1, (24 / links.length) ** 0.25);
      for (const { from, to, isLit, weight } of links.slice(0, MOST_LINKS / this.layers.length)) {
        const strength = Math.round(8 * Math.tanh(Math.abs(weight) / 2.5)) / 8;
        const hue = depth === 0 && this.isBlock ? theme.dot : theme.classes[Number(weight > 0)];
        const alpha = isLit ? 1 : (0.3 + 0.6 * strength) * (picked.length ? 0.25 : thinning);
        const [color, width] = [faded(hue, alpha), 0.7 + 4.5 * strength * (isLit ? 1 : thinning)];
        const stroke = strokes.get(color + width) ?? { color, width, links: [] };
        strokes.set(color + width, stroke);
        stroke.links.push([from, to]);
      }
    }
    Object.assign(ctx, { lineCap: "butt", lineJoin: "bevel" });
    for (const { color, width, links } of strokes.values()) {
      ctx.beginPath();
      for (const [first, ...rest] of links.map((link) => linkCurve(...link))) {
        ctx.moveTo(...first);
        for (const point of rest) ctx.lineTo(...point);
      }
      Object.assign(ctx, { strokeStyle: color, lineWidth: width * theme.scale });
      ctx.stroke();
    }
  }

  /**
   * @param {Pen} pen
   * @param {Unit} unit
   * @param {boolean} isPicked
   */
  #drawUnit(pen, unit, isPicked) {
    const { ctx, theme } = pen;
    const box = boxOf(unit);
    this.drawResponse(pen, unit, box);
    ctx.beginPath();
    ctx.rect(box.left, box.top, unit.side, unit.side);
    ctx.strokeStyle = isPicked ? theme.ink : theme.dot;
    ctx.lineWidth = (isPicked ? 2 : 0.8) * theme.scale;
    ctx.stroke();
    const bias = this.biasOf(unit);
    if (bias === undefined || this.isGallery || unit.side < 1.5 * theme.font) return;
    const radius = 1.2 + 2.4 * Math.tanh(Math.abs(bias) / 2.5);
    dot(pen, [box.left, box.bottom], radius, theme.classes[Number(bias > 0)], theme.panel, 1);
  }

  /**
   * @param {Pen} pen
   * @param {Unit} unit
   * @param {Box} box
   */
  drawResponse(pen, unit, box) {
    const { ctx, theme } = pen;
    const [{ depth, index }, { kind, groups }] = [unit, this.probe];
    if (this.image && depth <= 1)
      return this.#images.draw(ctx, depth ? index : this.counts[1], box, false);
    const isBlock = depth === 0 && this.isBlock;
    if (kind === "map" && !isBlock) return this.drawMap(ctx, unit, box);
    ctx.fillStyle = theme.panel;
    ctx.fillRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
    if (isBlock) {
      for (const part of [0.3, 0.5, 0.7])
        dot(pen, [unit.x, box.top + part * (box.bottom - box.top)], 1.5, theme.dot);
    } else if (kind === "curve")
      drawCurve(pen, box, this.responseOf(unit), this.lookOf(unit, theme));
    else drawBars(pen, box, this.responseOf(unit), this.lookOf(unit, theme), groups);
  }

  /** @param {Pen} pen */
  #drawNames({ ctx, theme }) {
    Object.assign(ctx, { fillStyle: theme.ink, textBaseline: "middle" });
    for (const { depth, index, x, y, side } of [
      this.columns[0],
      this.columns.at(-1) ?? [],
    ].flat()) {
      const font = Math.min(theme.font * (this.isGallery ? 1.15 : 1), 1.1 * side);
      const name = shortened(this.nameOf(depth, index), this.nameLength ?? NAME_LENGTH);
      ctx.font = `${font}px ${theme.family}`;
      ctx.textAlign = depth && !this.isGallery ? "left" : "right";
      const gap = side / 2 + 0.4 * font;
      if (this.isGallery) {
        // An example stands beside each name, to hold the weights against.
        const example = {
          depth,
          index,
          x: x + 0.8 * font,
          y: y + side / 2 + font,
          side: 1.4 * font,
        };
        this.#images.draw(ctx, this.counts[1] + index, boxOf(example), false);
        ctx.fillText(name, x - 0.3 * font, example.y);
      } else ctx.fillText(name, x + (depth ? gap : -gap), y);
    }
  }
}
