/** Panels laid out on a 1920 × 1080 slide, whatever the size of the window. */

import { sizeCanvas } from "../draw/canvas.js";
import { panelPainter } from "../panels/image.js";
import { h } from "../ui/dom.js";

/**
 * @typedef {import("../panels/panel.js").Panel} Panel
 * @typedef {{ panel: Panel, x: number, y: number, width: number, height: number }} Place
 */

const [WIDTH, HEIGHT] = [1920, 1080];
/** The slide's width in units of the plots' text, for one panel and for several. */
const [ALONE, TOGETHER] = [64, 88];

export class Slide {
  /**
   * @param {Lab} lab
   * @param {Panel[]} panels
   */
  constructor(lab, panels) {
    this.lab = lab;
    const em = lab.theme.font;
    this.width = Math.round((em * (panels.length > 1 ? TOGETHER : ALONE)) / 16) * 16;
    this.height = (this.width * HEIGHT) / WIDTH;
    this.scale = WIDTH / this.width;
    this.margin = Math.round(em / 2);
    this.heading = Math.round(2 * em);
    const rows = [panels.slice(0, 2), panels.slice(2)].filter((row) => row.length);
    const cuts = rows.length > 1 ? [0, 0.6, 1] : [0, 1];
    const [across, down] = [this.width - 2 * this.margin, this.height - 2 * this.margin];
    /** @type {Place[]} */
    this.places = rows.flatMap((row, j) =>
      row.map((panel, i) => ({
        panel,
        x: this.margin + Math.round((i * across) / row.length),
        y: this.margin + Math.round(cuts[j] * down) + this.heading,
        width: Math.floor(across / row.length),
        height: Math.floor((cuts[j + 1] - cuts[j]) * down) - this.heading,
      })),
    );
  }

  /**
   * Gives the page's own panels their sizes on the slide, for as long as some work takes.
   * @template T
   * @param {() => Promise<T>} work
   */
  async staged(work) {
    for (const { panel, width, height } of this.places) {
      Object.assign(panel.body.style, { flex: "none", width: `${width}px`, height: `${height}px` });
    }
    try {
      await Promise.all(this.places.map(({ panel }) => panel.refresh()));
      await this.lab.panels.cost.arrived();
      // The 3D camera learns of its new size on the next frame.
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      await this.lab.ground.answersArrived(); // Overlays have asked again, to cover the slide's wider view.
      return await work();
    } finally {
      for (const { panel } of this.places) {
        Object.assign(panel.body.style, { flex: "", width: "", height: "" });
      }
    }
  }

  /**
   * The background, each panel's title with any warning that goes with it, and the playhead.
   * @param {CanvasRenderingContext2D} ctx
   */
  paintFrame(ctx) {
    const { theme } = this.lab;
    ctx.fillStyle = theme.panel;
    ctx.fillRect(0, 0, this.width, this.height);
    const [plain, bold] = [400, 600].map((weight) => `${weight} ${theme.font}px ${theme.family}`);
    Object.assign(ctx, { textAlign: "left", textBaseline: "middle" });
    const line = (/** @type {Place} */ { y }) => y - this.heading / 2.5;
    for (const place of this.places) {
      const { id, title, hint } = place.panel;
      const notes = `${hint.textContent}`.split(" · ").filter((note) => !/^drag/.test(note));
      // Fits have no labels of their own, so without the other panels they need a key.
      const key =
        id === "data" && this.places.length === 1 ? (this.lab.state.run?.paths ?? []) : [];
      let x = place.x + theme.font;
      for (const [text, font, fillStyle] of [
        [`${title.textContent}`, bold, theme.ink],
        ...key.map(({ label }, i) => [label, bold, theme.paths[i]]),
        [notes.join(" · "), plain, theme.muted],
      ]) {
        Object.assign(ctx, { font, fillStyle });
        ctx.fillText(text, x, line(place));
        x += ctx.measureText(text).width + 0.8 * theme.font;
      }
    }
    ctx.textAlign = "right";
    const playhead = `${this.lab.byId("readout").textContent}`;
    ctx.fillText(playhead, this.width - 1.5 * theme.font, line(this.places[0]));
  }

  /** While staged: a function that draws the slide as it then stands, and gives its canvas. */
  async painter() {
    const painters = await Promise.all(
      this.places.map(({ panel }) => panelPainter(panel, this.scale)),
    );
    const ctx = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));
    return () => {
      sizeCanvas(ctx, this.width, this.height, this.scale);
      this.paintFrame(ctx);
      for (const [i, { x, y }] of this.places.entries()) {
        // Whole pixels, so that nothing is blurred.
        const [image, unit] = [painters[i](), 1 / this.scale];
        const [left, top] = [x, y].map((at) => Math.round(at / unit) * unit);
        ctx.drawImage(image, left, top, image.width * unit, image.height * unit);
      }
      return ctx.canvas;
    };
  }
}
