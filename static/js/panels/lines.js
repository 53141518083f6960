/**
 * Draws paths up to the playhead. Each keeps its trail on a canvas of its own, so a frame costs
 * only the segments that are new, however long the path is.
 */

import { faded, sizeCanvas } from "../draw/canvas.js";
import { arrowhead, between, clipSegment, dot, inside, polyline } from "../draw/ink.js";
import { drawLabels, planLabels } from "../draw/labels.js";
import { nearestOn, runsAlong, samplesOf } from "../draw/nearness.js";
import { lastUpTo } from "../state/run.js";
import { number, plotText } from "../util/format.js";
import { thetaText } from "./names.js";

/** A canvas strokes many short lines far faster than one long line that crosses itself. */
const CHUNK = 24;
const DOTTED_STEPS = 150;
/** A line that another would hide is this much wider than that one, and shows on both sides. */
const CASING = 3;

/**
 * @typedef {object} Line
 * @property {Path} path
 * @property {string} label Empty for a line that goes unnamed.
 * @property {string} color
 * @property {number[][]} points [x, y] or [x, y, z], in the plot's units.
 * @property {number[]} [vertexOf] Each trace point's index among the points, where they differ.
 * @property {boolean} [faint]
 * @property {(k: number) => string} [says] Its own value at a trace point, where that is not J.
 * @property {number[]} [tops] The middles of hops, as indices among the points. Each gets an arrow.
 */

/** @typedef {{ path: Path, step: number, color: string }} Pick A step that was pointed at. */

/** @param {Line} line Lines that jitter are thinner, so that they leave the smooth ones visible. */
const widthOf = ({ path, faint }) => (faint ? 1.2 : path.budget.reads_everything ? 2.6 : 1.7);

/**
 * @param {Lab} lab
 * @param {Line} line The playhead as a fractional index into its points.
 */
function reach(lab, { path, points, vertexOf }) {
  const place = Math.min(lab.player.placeOf(path), (vertexOf ?? points).length - 1);
  if (!vertexOf || place < 0) return place;
  const [from, to] = [vertexOf[Math.floor(place)], vertexOf[Math.ceil(place)]];
  return from + (to - from) * (place % 1);
}

/**
 * Leaves out points too near the last one kept to change the picture, as a converged path's are.
 * @param {Pair[]} pixels
 */
function apart(pixels) {
  let kept = pixels[0];
  return pixels.filter((pixel, k) => {
    const near = Math.abs(pixel[0] - kept[0]) + Math.abs(pixel[1] - kept[1]) < 0.4;
    if (near && k > 0 && k < pixels.length - 1) return false;
    kept = pixel;
    return true;
  });
}

/**
 * The order in which to draw lines. The smallest batches go underneath, since their scribble would
 * hide the other paths.
 * @param {Line[]} lines
 */
const bottomUp = (lines) =>
  [...lines.keys()].sort(
    (a, b) => lines[a].path.budget.batch_rows - lines[b].path.budget.batch_rows,
  );

/**
 * How much wider than usual each line has to be, to show from under those that coincide with it.
 * @param {Line[]} lines
 * @param {Pair[][]} pixels
 * @param {Box} box
 */
function casings(lines, pixels, box) {
  const extra = lines.map(() => 0);
  const topDown = bottomUp(lines)
    .filter((i) => !lines[i].faint)
    .reverse();
  for (const [rank, i] of topDown.entries()) {
    const samples = rank ? samplesOf(pixels[i], box) : [];
    for (const above of topDown.slice(0, rank)) {
      const needed = widthOf(lines[above]) + extra[above] + CASING - widthOf(lines[i]);
      if (needed > extra[i] && runsAlong(samples, pixels[above])) extra[i] = needed;
    }
  }
  return extra;
}

export class Lines {
  /** @type {{ ctx: CanvasRenderingContext2D, drawn: number }[]} */
  #trails = [];
  /** @type {Line[]} */
  #lines = [];
  /** @type {Pair[][]} */
  #pixels = [];
  /** @type {import("../draw/labels.js").Plan[]} */
  #plans = [];
  /** @type {number[]} */
  #casings = [];
  /** @type {unknown[]} */
  #builtFor = [];
  /** @type {unknown} */
  #mappedFor = null;

  /**
   * @param {Lab} lab
   * @param {import("./panel.js").Panel} panel
   * @param {(run: Run) => Line[]} build
   * @param {object} [options]
   * @param {boolean} [options.dots] Marks each of the first steps.
   * @param {boolean} [options.arrows] Marks where a path leaves the frame.
   * @param {boolean} [options.ahead] Keeps labels to the right of their lines.
   * @param {(pen: Pen) => Pair[]} [options.avoid] Places that labels keep clear of.
   * @param {(point: number[], pen: Pen) => boolean} [options.hidden] Where a line is drawn faintly.
   */
  constructor(lab, panel, build, options = {}) {
    this.lab = lab;
    this.panel = panel;
    this.build = build;
    this.options = options;
  }

  /** Has the lines built again, though the run and the figure are as they were. */
  forget() {
    this.#builtFor = [];
  }

  /** @param {Run} run */
  current(run) {
    const inputs = [run, run.revision, this.panel.figure];
    if (inputs.some((input, i) => input !== this.#builtFor[i])) {
      this.#lines = this.build(run).filter((line) => line.points.length);
      [this.#builtFor, this.#mappedFor, this.#plans] = [inputs, null, []];
    }
    return this.#lines;
  }

  /**
   * @param {Pen} pen
   * @param {number} [opacity] Of the trails.
   */
  draw(pen, opacity = 1) {
    const lines = this.current(pen.run);
    if (this.#mappedFor !== pen.toPixel) {
      this.#mappedFor = pen.toPixel;
      this.#pixels = lines.map(({ points }) => points.map(([x, y, z]) => pen.toPixel(x, y, z)));
      // Like the labels, these hold still while the camera turns.
      if (!this.#plans.length) this.#casings = casings(lines, this.#pixels, pen.box);
      for (const trail of this.#trails) trail.drawn = Number.POSITIVE_INFINITY;
    }
    const places = lines.map((value) => reach(this.lab, value));
    const tips = this.#pixels.map((pixels, i) => {
      const last = Math.floor(places[i]);
      return between(pixels[last], pixels[last + 1], places[i] % 1);
    });
    const order = bottomUp(lines);
    pen.ctx.globalAlpha = opacity;
    for (const i of order) {
      const last = Math.floor(places[i]);
      if (pen.exporting) this.#stroke(pen, i, 0, last);
      else this.#blit(pen, i, last);
      polyline(pen, [this.#pixels[i][last], tips[i]], lines[i].color, this.#width(i));
    }
    pen.ctx.globalAlpha = 1;
    for (const i of order) {
      const radius = (lines[i].faint ? 2.5 : 4.5) + 0.8 * this.#casings[i];
      if (inside(tips[i], pen.box)) dot(pen, tips[i], radius, lines[i].color, pen.theme.panel);
      else if (this.options.arrows) this.#markExit(pen, i, Math.floor(places[i]));
    }
    const avoid = this.options.avoid?.(pen) ?? [];
    if (!this.#plans.length) {
      this.#plans = planLabels(pen, lines, this.#pixels, avoid, this.options.ahead);
    }
    drawLabels(pen, lines, this.#plans, avoid, (i, anchor) =>
      places[i] < anchor ? tips[i] : this.#pixels[i][anchor],
    );
  }

  /** @param {number} i */
  #width(i) {
    return widthOf(this.#lines[i]) + this.#casings[i];
  }

  /**
   * The step, of those drawn, whose part of a line is nearest to a pixel.
   * @param {Pair} pixel
   * @param {number} within
   * @returns {Pick | undefined}
   */
  pick(pixel, within) {
    let pick;
    for (const i of bottomUp(this.#lines).reverse()) {
      const { path, color, vertexOf } = this.#lines[i];
      const last = Math.floor(reach(this.lab, this.#lines[i]));
      const near = this.#pixels[i] && nearestOn(this.#pixels[i], pixel, within, last);
      if (!near) continue;
      let k = Math.round(near.place);
      if (vertexOf) {
        k = Math.max(lastUpTo(vertexOf, near.place), 0);
        if (vertexOf[k + 1] - near.place < near.place - vertexOf[k]) k += 1;
      }
      within = near.distance;
      pick = { path, color, step: path.trace.step[Math.min(k, this.lab.player.indexOf(path))] };
    }
    return pick;
  }

  /** @param {Pick} pick Where it is, unless the playhead has gone back before it. */
  pixelOf({ path, step }) {
    const i = this.#lines.findIndex((line) => line.path === path);
    const k = lastUpTo(path.trace.step, step);
    if (i < 0 || k > this.lab.player.indexOf(path)) return undefined;
    return this.#pixels[i][this.#lines[i].vertexOf?.[k] ?? k];
  }

  /**
   * Extends a line's trail to a point, and copies it to the panel.
   * @param {Pen} pen
   * @param {number} i
   * @param {number} last
   */
  #blit(pen, i, last) {
    const { width, height } = this.panel;
    this.#trails[i] ??= {
      ctx: /** @type {CanvasRenderingContext2D} */ (
        document.createElement("canvas").getContext("2d")
      ),
      drawn: Number.POSITIVE_INFINITY,
    };
    const trail = this.#trails[i];
    if (trail.drawn > last) {
      sizeCanvas(trail.ctx, width, height, devicePixelRatio);
      // Round joins are slower to draw, and look the same at this width.
      Object.assign(trail.ctx, { lineJoin: "bevel", lineCap: "round" });
      trail.drawn = 0;
    }
    this.#stroke({ ...pen, ctx: trail.ctx }, i, trail.drawn, last);
    trail.drawn = last;
    const { canvas } = trail.ctx;
    const ratio = devicePixelRatio;
    pen.ctx.drawImage(canvas, 0, 0, canvas.width / ratio, canvas.height / ratio);
  }

  /**
   * @param {Pen} pen
   * @param {number} i
   * @param {number} first
   * @param {number} last
   */
  #stroke(pen, i, first, last) {
    const [line, pixels] = [this.#lines[i], this.#pixels[i]];
    const width = this.#width(i);
    const { hidden: test } = this.options;
    // A line of sight is slow to follow, so one serves all the points within a few pixels.
    let seen = { at: [Number.NaN, Number.NaN], hidden: false };
    const isHidden = (/** @type {number} */ k) => {
      const at = pixels[k];
      if (test && !(Math.abs(at[0] - seen.at[0]) + Math.abs(at[1] - seen.at[1]) < 5))
        seen = { at, hidden: test(line.points[k], pen) };
      return seen.hidden;
    };
    for (let from = first, to = first + 1; from < last; from = to++) {
      const hidden = isHidden(to);
      while (to < last && isHidden(to + 1) === hidden) to += 1;
      const points = apart(pixels.slice(from, to + 1));
      const color = hidden ? faded(line.color, 0.3) : line.color;
      for (let k = 0; k < points.length - 1; k += CHUNK) {
        polyline(pen, points.slice(k, k + CHUNK + 1), color, width);
      }
    }
    if (!this.options.dots || this.#casings[i]) return;
    const { vertexOf = [...pixels.slice(0, DOTTED_STEPS + 1).keys()], tops } = line;
    const isNew = (/** @type {number} */ k) => k > first && k <= last && inside(pixels[k], pen.box);
    for (let n = 1; n < Math.min(vertexOf.length, DOTTED_STEPS + 1); n++) {
      const [from, to] = [pixels[vertexOf[n - 1]], pixels[vertexOf[n]]];
      const isApart = Math.hypot(to[0] - from[0], to[1] - from[1]) > 4 * this.lab.theme.scale;
      if (isApart && isNew(vertexOf[n])) dot(pen, to, width / 2 + (tops ? 2.2 : 1.1), line.color);
    }
    for (const k of tops ?? [])
      if (isNew(k)) arrowhead(pen, pixels[k - 1], pixels[k], line.color, 5 + 2.4 * width);
  }

  /**
   * An arrow where a path last left the frame.
   * @param {Pen} pen
   * @param {number} i
   * @param {number} last
   */
  #markExit(pen, i, last) {
    const pixels = this.#pixels[i];
    const from = pixels.findLastIndex((pixel, k) => k < last && inside(pixel, pen.box));
    const part = from >= 0 && clipSegment(pixels[from], pixels[from + 1], pen.box);
    if (!part) return;
    const exit = between(pixels[from], pixels[from + 1], part[1]);
    arrowhead(pen, pixels[from], exit, this.#lines[i].color, 14);
  }

  /**
   * The lines up to the playhead as Plotly traces, with exact values on hover.
   * @param {Run} run
   */
  traces(run) {
    return this.current(run).map((line) => {
      const { path, vertexOf } = line;
      const points = line.points.slice(0, Math.floor(reach(this.lab, line)) + 1);
      const text = points.map(() => "");
      // Points that were added between two steps speak for the step that they lead to.
      for (let k = 0, last = this.lab.player.indexOf(path); k <= last; k++) {
        const [before, at] = vertexOf ? [vertexOf[k - 1] ?? -1, vertexOf[k]] : [k - 1, k];
        const [name, ...rest] = valuesAt(run, path, k)
          .concat(line.says?.(k) ?? [])
          .map(plotText);
        text.fill([`<b>${name}</b>`, ...rest].join("<br>"), before + 1, at + 1);
      }
      const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
      return {
        type: "scatter",
        x,
        y,
        text,
        name: plotText(line.label),
        mode: "lines",
        line: { color: line.color, width: widthOf(line) * this.lab.theme.scale },
        hoverinfo: "text",
        hoverlabel: { bordercolor: line.color },
      };
    });
  }
}

/**
 * The lines of text that describe a point of a path.
 * @param {Run} run
 * @param {Path} path
 * @param {number} k
 */
export const valuesAt = ({ problem }, { label, trace }, k) => [
  `${label}, step ${trace.step[k]}`,
  thetaText(problem, trace.theta[k], 7),
  `J = ${number(trace.cost[k], 7)}`,
  ...(trace.true_cost.length ? [`true cost = ${number(trace.true_cost[k], 7)}`] : []),
  ...(trace.held_out_cost.length ? [`held-out J = ${number(trace.held_out_cost[k], 7)}`] : []),
];
