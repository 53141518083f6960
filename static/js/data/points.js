/** Adding, moving and removing points in the data panel, by pointer or by keyboard. */

import { dot, polyline } from "../draw/ink.js";
import { changeProblem } from "../state/problem.js";
import { outputsOf } from "../state/run.js";
import { h, setText } from "../ui/dom.js";
import { arrowWay } from "../ui/keys.js";
import { clamp, within } from "../util/format.js";
import { numbersName } from "./notations.js";

/** As many as the panel shows. */
const MOST_POINTS = 500;
const STARTER = { kind: "inline", x: [0, 2, 5, 7, 10], y: [0.5, 4, 3.5, 8, 9.5] };
const HELP = "Click to add a point, drag to move it, click it to remove it.";
const KEY_HELP = "Arrows move, Enter adds or picks up, Delete removes, N goes to the next point.";

/** @param {Lab} lab */
export function mountPoints(lab) {
  const { state } = lab;
  const panel = lab.panels.data;

  /** @type {number[][] | null} While editing: each point's features, and then its y. */
  let points = null;
  /** @type {string[] | null} As editing began, since a class may lose its last point. */
  let classes = null;
  /** The `data` that these points were last sent as, or taken from. */
  let sent = "";
  /** @type {Experiment | undefined} The points that were last on show, and their model. */
  let placed;
  /** @type {number[] | undefined} The point that was last put, until the plot has it. */
  let latest;
  /** The index of the point in hand, or -1. */
  let held = -1;
  /** @type {Pair | null} The keyboard's place, in pixels. */
  let cursor = null;

  const toggle = h("button", {
    class: "small quiet",
    onclick: () => (points ? finish() : begin()),
  });
  const newClass = h("select", { "aria-label": "Class of new points", hidden: true });
  const help = h("p", { class: "point-help", role: "status", hidden: true });
  panel.tools.append(newClass, toggle);
  panel.element.append(help);

  /** Every row must be on show, in a plot whose axes are the data's own. */
  function editable() {
    const { run } = state;
    const features = run?.problem.x_names.length;
    const flat = features === 1 ? outputsOf(run) === 1 : features === 2 && run?.problem.classes;
    return Boolean(run && flat && run.rows + run.problem.held_out_rows <= MOST_POINTS);
  }

  /** Goes on with the points that were last placed, or else starts from a few of its own. */
  async function placePoints() {
    if (!editable() || lab.wanted().data?.kind !== "inline") {
      const suits = state.run?.problem.task === "regression";
      const model = (suits && lab.wanted().model) || { kind: "linear" };
      const fresh = { data: STARTER, model: model.kind === "formula" ? { kind: "linear" } : model };
      if (!(await changeProblem(lab, placed ?? fresh, { playback: "end" })).ok) return;
    }
    if (!points) await begin();
  }

  async function begin() {
    await panel.refresh();
    const { run } = state;
    if (!run || !editable() || !panel.suits(run)) return;
    const sample = await panel.sampleOf(run);
    if (run !== state.run) return;
    points = sample.x.map((row, k) => [...row, sample.y[k]]);
    classes = run.problem.classes;
    sent = JSON.stringify(lab.wanted().data);
    newClass.replaceChildren(
      ...(run.problem.classes ?? []).map((name) => h("option", {}, `Add: ${name}`)),
    );
    showControls();
    panel.body.focus({ preventScroll: true });
    panel.element.scrollIntoView({ block: "center" }); // A phone's controls cover the bottom.
  }

  function finish() {
    [points, held, cursor] = [null, -1, null];
    lab.settle();
    showControls();
    panel.refresh();
    panel.repaint();
  }

  function showControls() {
    const editing = points !== null;
    toggle.hidden = !lab.canRun || !editable() || Boolean(state.scene.view.challenge);
    setText(toggle, editing ? "Done" : "Edit points");
    newClass.hidden = !editing || state.run?.problem.x_names.length !== 2;
    help.hidden = !editing;
    setText(help, cursor ? KEY_HELP : HELP);
    panel.element.classList.toggle("editing", editing);
    panel.steady = editing;
    const roles = { tabindex: "0", role: "application", "aria-label": `Points. ${KEY_HELP}` };
    for (const [name, value] of Object.entries(roles)) {
      if (editing) panel.body.setAttribute(name, value);
      else panel.body.removeAttribute(name);
    }
  }

  lab.on("view", showControls);
  lab.on("scene", () => {
    const { data, model } = state.scene.experiment;
    if (data?.kind === "inline" && editable()) placed = { data, model };
    // Other data was chosen, or the server refused these points.
    if (points && JSON.stringify(lab.wanted().data) !== sent) finish();
    else if (!points) showControls();
  });

  // Whoever follows a room has its presenter's points.
  lab.on("room", () => points && state.inCrowd && finish());

  function send() {
    if (!points || !state.run) return;
    const { features, y_name } = state.run.problem;
    const x_names = features.map(numbersName);
    const x = points.map((point) => point.slice(0, -1));
    const y = points.map((point) => point[point.length - 1]);
    const positive = outputsOf(state.run) > 1 ? null : classes?.[1];
    const labels = classes && { y: y.map((value) => classes?.[value]), positive };
    const data = { kind: "inline", x, y, x_names, y_name, ...labels };
    sent = JSON.stringify(data);
    lab.adjust((draft) => Object.assign(draft, { data }));
    panel.repaint();
  }

  const mapping = () => /** @type {Required<Mapping>} */ (panel.mapping);

  /** @param {number[]} point */
  const pixelOf = (point) => mapping().toPixel(point[0], point[1]);

  /**
   * @param {Pair} pixel
   * @param {number} reach
   */
  function nearest([px, py], reach) {
    const gaps = (points ?? []).map(pixelOf).map(([x, y]) => Math.hypot(x - px, y - py));
    return gaps.indexOf(Math.min(reach, ...gaps));
  }

  /**
   * Puts a point at a pixel, with no more digits than a pixel can tell.
   * @param {number} index One past the end adds a point.
   * @param {Pair} pixel
   */
  function put(index, [px, py]) {
    if (!points || !state.run) return;
    const [here, next] = [mapping().toData(px, py), mapping().toData(px + 1, py + 1)];
    const [a, b] = here.map((value, axis) => {
      const decimals = Math.ceil(-Math.log10(Math.abs(next[axis] - value)));
      return Number(value.toFixed(clamp(decimals, 0, 100)));
    });
    const { x_names } = state.run.problem;
    if (x_names.length === 2) points[index] = [a, b, points[index]?.[2] ?? newClass.selectedIndex];
    else points[index] = [a, classes ? Number(b > 0.5) : b];
    latest = points[index];
    send();
  }

  /** @param {Pair} pixel Returns the new point's index, or -1 if there is no room for it. */
  function add(pixel) {
    const index = points?.length ?? 0;
    if (index < MOST_POINTS) put(index, pixel);
    else setText(help, `At most ${MOST_POINTS} points can be placed by hand.`);
    return index < MOST_POINTS ? index : -1;
  }

  /** @param {number} index */
  function remove(index) {
    if (!points || index < 0) return;
    if (points.length <= 2) return setText(help, "A fit needs at least two points.");
    points.splice(index, 1);
    latest = undefined;
    send();
  }

  /** @type {Pair | null} Where an existing point was pressed, until it is dragged away. */
  let pressed = null;

  panel.addPointer({
    down({ px, py, event }) {
      if (!points || event.button) return false;
      cursor = null;
      setText(help, HELP);
      held = nearest([px, py], event.pointerType === "touch" ? 18 : 8);
      pressed = held < 0 ? null : [px, py];
      if (held < 0) held = add([px, py]);
      return true;
    },
    move({ px, py }) {
      if (held < 0 || (pressed && Math.hypot(px - pressed[0], py - pressed[1]) < 4)) return;
      pressed = null;
      put(held, [px, py]);
    },
    up({ event }) {
      if (pressed && event.type === "pointerup") remove(held);
      held = -1;
      lab.settle();
      panel.repaint();
    },
  });

  panel.body.addEventListener("keydown", (event) => {
    if (!points || event.ctrlKey || event.metaKey || event.altKey) return;
    const { left, top, right, bottom } = mapping().box;
    const at = cursor ?? /** @type {Pair} */ ([(left + right) / 2, (top + bottom) / 2]);
    const under = held < 0 ? nearest(at, 6) : held;
    const [{ key }, way] = [event, arrowWay(event)];
    if (way) {
      const [across, down] = way.map((sign) => sign * (event.shiftKey ? 1 : 8));
      cursor = [clamp(at[0] + across, left, right), clamp(at[1] + down, top, bottom)];
      if (held >= 0) put(held, cursor);
    } else if (key === "Enter") {
      if (under < 0) add(at);
      [cursor, held] = [at, held < 0 ? under : -1];
    } else if (key === "Delete" || key === "Backspace") {
      remove(under);
      [cursor, held] = [at, -1];
    } else if (key.toLowerCase() === "n") {
      [cursor, held] = [pixelOf(points[(under + 1) % points.length]), -1];
    } else if (key === "Escape") {
      finish();
      toggle.focus();
    } else return;
    event.preventDefault();
    if (held < 0) lab.settle();
    if (cursor) {
      const { box, toData } = mapping();
      const [low, high] = [toData(box.left, box.bottom), toData(box.right, box.top)];
      const place = toData(...cursor).map((value, k) => within(value, [low[k], high[k]], 3));
      setText(help, `(${place.join(", ")}) ${KEY_HELP}`);
    }
    panel.repaint();
  });

  // The point in hand is drawn here at once, without waiting for the server.
  panel.addLayer((pen) => {
    if (!points || pen.exporting) return;
    const { ink, panel: ground } = pen.theme;
    const isPlotted = !state.waiting && panel.figure?.key === pen.run.key;
    if (isPlotted) latest = undefined;
    const marked = points[held] ?? latest;
    if (marked) dot(pen, pixelOf(marked), 5, ink, ground);
    if (!cursor) return;
    const [x, y] = cursor;
    for (const quarter of [0, 1, 2, 3]) {
      const [dx, dy] = [Math.cos, Math.sin].map((part) => part((quarter * Math.PI) / 2));
      const arm = [5, 13].map((far) => /** @type {Pair} */ ([x + far * dx, y + far * dy]));
      polyline(pen, arm, ink, 1.5);
    }
  });

  return { placePoints };
}
