/** A map of two of an optimizer's settings, in the place of the 3D surface. */

import { editOptimizer, renamed } from "../controls/optimizer.js";
import { extent } from "../draw/axes.js";
import { fill, h, setText } from "../ui/dom.js";
import { arrowWay } from "../ui/keys.js";
import { clamp, count, counted, exact } from "../util/format.js";
import { choose, subject } from "./choices.js";
import { Feed } from "./feed.js";
import {
  cellPlace,
  chosenAxes,
  settingIn,
  settingsOf,
  ticksOf,
  withSetting,
} from "./sweep-axes.js";

/** @typedef {import("./sweep-axes.js").Setting} Setting */

/** No cell depends on these fields of its optimizer. */
const IGNORED = ["label", "steps", "epochs", "tolerance", "rate_changes"];

/**
 * A cell shows a hundredth of the legend's ramp.
 * @param {number} share From the least work, 0, to the most, 1.
 */
const shade = (share) =>
  `linear-gradient(var(--sweep-ramp)) 0 ${100 * share}% / 100% 10000% no-repeat`;

/**
 * @param {Answer<"sweep">} sweep
 * @param {Setting[]} settings
 * @param {number} j
 * @param {number} i
 */
function describe(sweep, settings, j, i) {
  /** @type {(name: string, value: number) => string} */
  const stated = (name, value) =>
    name === "batch_size"
      ? `batches of ${count(value)}`
      : `${settings.find((setting) => setting.name === name)?.symbol} = ${exact(value)}`;
  const [needed, onSurface] = [sweep.examples[j][i], sweep.unit === "steps"];
  let outcome = `does not stay near within ${count(sweep.epochs)} ${onSurface ? "steps" : "passes"}`;
  if (sweep.diverged[j][i]) outcome = "diverges";
  if (needed !== null) outcome = `near after ${counted(needed, onSurface ? "step" : "example")}`;
  return `${stated(sweep.x, sweep.x_values[i])}, ${stated(sweep.y, sweep.y_values[j])}: ${outcome}`;
}

/** @param {Lab} lab */
export function mountSweep(lab) {
  const { panels } = lab;
  lab.overlays.add({
    key: "sweep",
    needsRule: true,
    operation: "sweep",
    group: "Many runs",
    title: "Sweep",
    about: `A map of two settings, such as α and β.${lab.canRun ? " Click to run." : ""}`,
  });

  const settingsFor = (/** @type {Run} */ run) => settingsOf(lab, run, subject(lab, run));

  /** Running a cell changes only what the map already covers. */
  const feed = new Feed(lab, "sweep", {
    arrived: update,
    about(run) {
      const { start, seed, optimizers } = run.experiment;
      const { x, y } = chosenAxes(lab, settingsFor(run));
      /** @type {Optimizer} */
      let kept = optimizers[subject(lab, run)];
      for (const name of [x, y, ...IGNORED]) kept = withSetting(kept, name, undefined);
      return JSON.stringify([run.key, start, seed, kept]);
    },
  });

  /**
   * Choosing the other axis's setting swaps the two.
   * @param {"x" | "y"} axis
   * @param {"x" | "y"} other
   * @param {string} name
   */
  function axisPicker(axis, other, name) {
    const select = h("select", { "aria-label": name });
    select.addEventListener("change", () => {
      const axes = chosenAxes(lab, settingsFor(/** @type {Run} */ (lab.state.run)));
      if (axes[other] === select.value) axes[other] = axes[axis];
      choose(lab, { sweep: { ...axes, [axis]: select.value } });
    });
    return select;
  }

  const pickers = {
    x: axisPicker("x", "y", "Setting across the map"),
    y: axisPicker("y", "x", "Setting up the map"),
  };
  const grid = h("div", { class: "sweep-cells", onkeydown: moveFocus });
  const map = h(
    "div",
    { class: "sweep-map", role: "group", "aria-label": "A map of two settings" },
    h("span", { class: "y-title" }, pickers.y),
    grid,
    h("span", { class: "x-title" }, pickers.x),
  );
  const [legend, reading] = [h("p", { class: "sweep-legend" }), h("p", { class: "sweep-reading" })];
  const body = h("div", { id: "sweep", hidden: true }, map, legend, reading);
  const title = h("h2", { class: "sweep-title", hidden: true });
  panels.surface.title.before(title);
  panels.surface.element.append(body);

  /** @type {Answer<"sweep"> | undefined} */
  let drawn;
  let offered = "";
  /** @type {HTMLButtonElement[][]} Row by row, from the bottom. */
  let cells = [];

  /** @param {KeyboardEvent} event */
  function moveFocus(event) {
    const way = arrowWay(event);
    const target = /** @type {HTMLButtonElement} */ (event.target);
    const j = cells.findIndex((row) => row.includes(target));
    if (!way || j < 0) return;
    event.preventDefault();
    cells[j - way[1]]?.[cells[j].indexOf(target) + way[0]]?.focus();
  }

  /**
   * @param {Answer<"sweep">} sweep
   * @param {number} j
   * @param {number} i
   */
  function runCell({ asked, x, y, x_values, y_values, steps, epochs }, j, i) {
    if (!lab.canRun) return;
    const run = /** @type {Run} */ (lab.state.run);
    // These are stated, since an automatic rate would be worked out afresh for the new settings.
    const { learning_rate, rule, schedule } = run.experiment.optimizers[asked.optimizer];
    /** @type {Optimizer} */
    let fields = { learning_rate, rule, schedule, rate_changes: [], steps: steps[j][i] };
    fields = withSetting(withSetting(fields, x, x_values[i]), y, y_values[j]);
    if (Number(fields.batch_size) >= run.rows) fields.batch_size = "all";
    fields.epochs = run.rows ? epochs : undefined;
    // A new batch size could otherwise make another optimizer the one that is explained.
    if (run.paths.length > 1) choose(lab, { path: asked.optimizer });
    editOptimizer(lab, asked.optimizer, renamed(lab, asked.optimizer, fields));
  }

  /**
   * @param {Answer<"sweep">} sweep
   * @param {Setting[]} settings
   */
  function build(sweep, settings) {
    const [fewest, most] = extent(sweep.examples.flat());
    const way = Number((100 - 100 * sweep.near).toFixed(6));
    const summary = [
      ...(lab.canRun ? ["Click a cell to run it."] : []),
      `Near is ${way}% of the way from the start’s J to the lowest.`,
      ...sweep.notes,
    ].join(" ");
    cells = sweep.examples.map((row, j) =>
      row.map((needed, i) => {
        const words = describe(sweep, settings, j, i);
        const share = Math.log(needed / fewest) / Math.log(most / fewest);
        const say = () => setText(reading, words);
        return h("button", {
          class: sweep.diverged[j][i] ? "diverged" : needed === fewest && "best",
          style: needed !== null && `background: ${shade(share || 0)}`,
          "aria-label": words,
          tabindex: -1,
          onclick: () => runCell(sweep, j, i),
          onpointerenter: say,
          onfocus: say,
        });
      }),
    );
    const beside = ticksOf(sweep.y_values, 8);
    map.style.cssText = `--columns: ${sweep.x_values.length}; --rows: ${cells.length}`;
    map.onpointerleave = () => setText(reading, summary);
    fill(
      grid,
      cells.map((row, j) => [h("span", { class: "y-tick" }, beside[j]), row]).reverse(),
      ticksOf(sweep.x_values, sweep.x_values.length > 8 ? 6 : 8).map(
        (text, i) => text && h("span", { class: "tick", style: `grid-column: ${i + 3}` }, text),
      ),
    );
    const key = (/** @type {string} */ kind, /** @type {string} */ text) =>
      h("span", {}, h("i", { class: kind }), text);
    const arrives = sweep.examples.flat().some((n) => n !== null);
    fill(
      legend,
      arrives && h("span", {}, count(fewest), h("i", { class: "ramp" }), count(most)),
      key("slow", "too slow or noisy"),
      key("diverged", "diverges"),
    );
    setText(reading, summary);
  }

  /**
   * Tab enters the map at the cell nearest to the optimizer, which is ringed if that is on the map.
   * @param {Answer<"sweep">} sweep
   * @param {Run} run
   */
  function markCurrent({ asked, x, y, x_values, y_values }, run) {
    const optimizer = run.experiment.optimizers[asked.optimizer];
    // No cell stands for a run whose rate is changed along the way.
    let onMap = !optimizer.rate_changes.length;
    /** @type {(name: string, values: number[]) => number} */
    const nearest = (name, values) => {
      const most = name === "batch_size" ? run.rows : Number.POSITIVE_INFINITY;
      const place = cellPlace(values, Math.min(settingIn(optimizer, name), most));
      const cell = clamp(Math.round(place), 0, values.length - 1);
      onMap &&= Math.abs(place - cell) < 0.9;
      return cell;
    };
    const marked = cells[nearest(y, y_values)][nearest(x, x_values)];
    for (const cell of cells.flat()) {
      cell.ariaCurrent = onMap && cell === marked ? "true" : null;
      cell.tabIndex = cell === marked ? 0 : -1;
    }
  }

  function update() {
    const { run } = lab.state;
    const shown = run !== null && lab.overlays.isOn("sweep");
    body.hidden = title.hidden = !shown;
    panels.surface.element.classList.toggle("sweeping", shown);
    if (!shown) return;
    const [optimizer, settings] = [subject(lab, run), settingsFor(run)];
    const axes = chosenAxes(lab, settings);
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const options = () => settings.map(({ name, title }) => h("option", { value: name }, title));
      if (offered !== JSON.stringify(settings)) fill(pickers[axis], options());
      pickers[axis].value = axes[axis];
    }
    offered = JSON.stringify(settings);
    const unit = run.rows ? "Examples" : "Steps";
    setText(title, `${unit} that ${run.paths[optimizer].label} needs to get near`);
    feed.ask(run, { optimizer, ...axes });
    const latest = feed.answer(run);
    const sweep = latest?.x === axes.x && latest.y === axes.y ? latest : undefined;
    body.classList.toggle("stale", feed.busy);
    if (!sweep) {
      for (const part of [grid, legend]) fill(part);
      map.onpointerleave = null;
      setText(reading, feed.error || "Working it out…");
    } else if (sweep !== drawn) build(sweep, settings);
    drawn = sweep;
    if (sweep) markCurrent(sweep, run);
  }

  lab.on(["run", "done", "view", "online"], update);
}
