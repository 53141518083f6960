/**
 * A panel is a Plotly backdrop, drawn rarely, under a canvas of layers, drawn on every frame. When
 * playback rests, a flat panel may also give Plotly unseen traces, for hovering.
 */

import { ApiError } from "../backend/errors.js";
import { sizeCanvas } from "../draw/canvas.js";
import { fill, h, icon, iconButton, setText } from "../ui/dom.js";
import { latestWins, sleep } from "../util/pacing.js";
import { purge } from "./plotly.js";
import { routePointer } from "./pointer.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
/** The order of the paths among a panel's layers. */
export const PATHS_ORDER = 50;

/**
 * @typedef {object} Source
 * @property {(run: Run) => Promise<Figure | null>} figure Null leaves the last one up.
 * @property {(run: Run) => PlotTrace[]} [traces] The paths up to the playhead, for Plotly.
 * @property {(run: Run) => string} summary What the finished picture shows, for a screen reader.
 */

export class Panel {
  /** @type {{ order: number, draw: (pen: Pen) => void }[]} */
  #layers = [];
  #frame = 0;
  #source;
  /** What Plotly has on screen. */
  #drawn = { stamp: "", withPaths: false };
  #wantsPaths = false;
  #isAsleep = false;
  /** @type {PlotlyLibrary | undefined} */
  #plotly;

  /** @type {Figure | null} */
  figure = null;
  /** @type {Mapping | null} A new object whenever points would land on other pixels. */
  mapping = null;
  /** True while its data is being edited, so that it stays up between one change and the next. */
  steady = false;
  width = 0;
  height = 0;

  /**
   * @param {Lab} lab
   * @param {string} id
   * @param {Source} source
   */
  constructor(lab, id, source) {
    this.lab = lab;
    this.id = id;
    this.#source = source;
    this.title = h("h2", { id: `title-${id}` });
    this.hint = h("span", { class: "hint" });
    /** Small controls in the panel's heading. */
    this.tools = h("div", { class: "tools" });
    this.plot = h("div", { class: "plot", "aria-hidden": "true" });
    this.summary = h("p", { id: `summary-${id}`, hidden: true });
    this.canvas = h("canvas", {
      class: "ink",
      role: "img",
      "aria-labelledby": this.title.id,
      "aria-describedby": this.summary.id,
    });
    this.message = h("p", { class: "panel-message" });
    this.body = h("div", { class: "panel-body" }, this.plot, this.canvas, this.message);
    const head = h("div", { class: "panel-head" }, this.title, this.hint, this.tools);
    head.append(this.#enlargeButton());
    this.element = h("div", { class: "panel", id: `panel-${id}` }, head, this.body, this.summary);
    this.addPointer = routePointer(this);

    lab.signal.addEventListener("abort", () => this.sleep());
    new ResizeObserver(() => this.refresh()).observe(this.body);
    lab.on(["run", "done", "landscape", "view", "theme", "settled", "online"], this.refresh);
    lab.on(["run", "playhead"], () => this.#stir());
    // Under a moving hand, drawing at once rather than at the next frame saves up to a frame.
    lab.on("run", () => lab.state.adjusting && queueMicrotask(() => this.paintNow()));
    lab.on("rest", () => {
      this.#wantsPaths = true;
      this.refresh();
    });
  }

  /** The size of its text, in pixels. */
  get font() {
    return this.lab.theme.font;
  }

  /** @returns {Sight | undefined} What it shows, if it is on screen and up to date with the run. */
  get sight() {
    const { run } = this.lab.state;
    if (!run || !this.width || !this.mapping || !this.suits(run)) return undefined;
    return { ...this.mapping, theme: this.lab.theme, run };
  }

  /** True once playback rests, and Plotly holds any traces of the paths as they stand. */
  get resting() {
    return this.#wantsPaths && this.#drawn.withPaths;
  }

  /**
   * Adds a drawing, and returns a function that removes it. Lower orders lie underneath.
   * @param {(pen: Pen) => void} draw
   */
  addLayer(draw, order = PATHS_ORDER + 10) {
    const layer = { order, draw };
    this.#layers = [...this.#layers, layer].sort((a, b) => a.order - b.order);
    this.repaint();
    return () => {
      this.#layers = this.#layers.filter((other) => other !== layer);
      this.repaint();
    };
  }

  /**
   * @param {string} title
   * @param {string} hint
   */
  setHeading(title, hint) {
    setText(this.title, title);
    setText(this.hint, hint);
    // A narrow panel cuts its title short, and may have no room left for its hint.
    this.title.title = this.hint.title = hint ? `${title}: ${hint}` : title;
  }

  /**
   * Where a pointer is, in the panel's own pixels.
   * @param {{ clientX: number, clientY: number }} pointer
   * @returns {Pair}
   */
  pixelAt({ clientX, clientY }) {
    const { left, top } = this.body.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** Gives up the backdrop, and any WebGL context with it, until `wake()`. */
  sleep() {
    this.#isAsleep = true;
    if (this.#plotly) purge(this.#plotly, this.plot);
    this.figure = this.mapping = null;
    this.#drawn = { stamp: "", withPaths: false };
    this.repaint();
  }

  wake() {
    this.#isAsleep = false;
    this.refresh();
  }

  /** Asks for the layers to be drawn on the next frame. */
  repaint() {
    this.#frame ||= requestAnimationFrame(() => this.paintNow());
  }

  paintNow() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.width || !this.height) return;
    const ctx = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    sizeCanvas(ctx, this.width, this.height, devicePixelRatio);
    this.paintOn(ctx);
  }

  /**
   * Draws the layers on any context whose units are the panel's CSS pixels.
   * @param {CanvasRenderingContext2D} ctx
   */
  paintOn(ctx, exporting = false) {
    const { run } = this.lab.state;
    if (!run || !this.mapping || !this.suits(run)) return;
    const { left, top, right, bottom } = this.mapping.box;
    /** @type {Patch[]} */
    const taken = [];
    for (const { draw } of this.#layers) {
      ctx.save();
      ctx.beginPath();
      ctx.rect(left, top, right - left, bottom - top);
      ctx.clip();
      ctx.beginPath();
      ctx.lineJoin = ctx.lineCap = "round";
      try {
        draw({ ...this.mapping, ctx, theme: this.lab.theme, run, exporting, taken });
      } finally {
        ctx.restore();
      }
    }
  }

  /**
   * A run is not drawn over another problem's backdrop, except for a moment under a moving hand.
   * @param {Run} run
   */
  suits(run) {
    return (
      this.figure !== null &&
      ((this.figure.key ?? run.key) === run.key || this.lab.state.adjusting || this.steady)
    );
  }

  /** Brings the backdrop up to date. It does no drawing if nothing has changed. */
  refresh = latestWins(async () => {
    const { run } = this.lab.state;
    if (!run || this.#isAsleep) return;
    [this.width, this.height] = [this.body.clientWidth, this.body.clientHeight];
    if (!this.width || !this.height) return;
    try {
      const figure = await this.#source.figure(run);
      if (figure) await this.#show(figure);
      setText(this.summary, run.done && this.suits(run) ? this.#source.summary(run) : "");
      setText(this.message, "");
      this.lab.emit("framed");
    } catch (error) {
      setText(this.message, /** @type {Error} */ (error).message);
      if (!(error instanceof ApiError)) throw error;
    }
  });

  /** @param {Figure} figure */
  async #show(figure) {
    const { width, height } = this;
    const stamp = JSON.stringify([figure.stamp, figure.key, width, height, this.lab.theme]);
    const changed = stamp !== this.#drawn.stamp;
    const wantsPaths = () => this.#wantsPaths && this.lab.player.isResting();
    if (!this.#source.traces) this.#drawn.withPaths = wantsPaths();
    if (!changed && wantsPaths() === this.#drawn.withPaths) return;
    this.#plotly = await this.lab.plotlyReady;
    // Plotly holds up the page as it draws, so requests, input and a pending resize go first.
    await sleep(0);
    if (this.#isAsleep) return;
    if (width !== this.body.clientWidth || height !== this.body.clientHeight) {
      return void this.refresh();
    }
    if (changed || !this.figure) {
      this.figure = figure;
      figure.onShown?.();
    }
    const [{ run }, { traces, layout, mapping }] = [this.lab.state, this.figure];
    const withPaths = wantsPaths();
    const paths = withPaths && run && this.suits(run) ? this.#source.traces?.(run) : [];
    Object.assign(layout, { width, height }, baseLayout(this.lab));
    for (const axis of [layout.xaxis, layout.yaxis]) if (axis) axis.gridcolor = this.lab.theme.grid;
    this.#drawn = { stamp, withPaths };
    await this.#plotly.react(this.plot, traces.concat(paths ?? []), layout, CONFIG);
    if (!this.figure) return; // It has been put to sleep meanwhile.
    if (changed) this.mapping = mapping();
    this.element.classList.toggle("resting", this.resting);
    this.paintNow();
  }

  /** The paths are on the move, so Plotly's copy of them is out of date. */
  #stir() {
    this.repaint();
    if (!this.#wantsPaths) return;
    this.#wantsPaths = this.#drawn.withPaths = false;
    this.element.classList.remove("resting");
  }

  #enlargeButton() {
    const enlarged = () => this.lab.state.scene.view.focus === this.id;
    const button = iconButton("enlarge", "Enlarge", () =>
      this.lab.changeView({ focus: enlarged() ? undefined : this.id }),
    );
    button.setAttribute("aria-describedby", `title-${this.id}`);
    this.lab.on("view", () => {
      fill(button, icon(enlarged() ? "shrink" : "enlarge"));
      button.title = button.ariaLabel = enlarged() ? "Show all panels" : "Enlarge";
    });
    return button;
  }
}

/** @param {Lab} lab */
function baseLayout(lab) {
  const { theme } = lab;
  const font = { family: theme.family, size: theme.font, color: theme.muted };
  return {
    font,
    paper_bgcolor: theme.panel,
    plot_bgcolor: theme.panel,
    showlegend: false,
    hovermode: "closest",
    hoverlabel: {
      bgcolor: theme.panel,
      font: { ...font, color: theme.ink },
      align: "left",
    },
  };
}
