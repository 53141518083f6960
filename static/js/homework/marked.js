/** A student's path, drawn over the right one until the scene changes. */

import {
  arrowhead,
  between,
  clipSegment,
  dashed,
  dot,
  inside,
  label,
  polyline,
} from "../draw/ink.js";
import { project } from "../draw/plane.js";
import { fill, h, iconButton } from "../ui/dom.js";
import { attachPopover } from "../ui/popups.js";
import { exact } from "../util/format.js";
import { howItWasRead } from "./read.js";

const DRAWN_STEPS = 1000;
const DOTTED_STEPS = 60;

/** @param {() => unknown} onclick */
export const asPathButton = (onclick) =>
  h("button", { title: "For a rule of your own", onclick }, "Show it as a path");

/**
 * @param {Lab} lab
 * @param {Pen} pen
 * @param {Pair} point
 * @returns {Pair}
 */
function onSurface(lab, pen, point) {
  const { x, y } = /** @type {Landscape} */ (lab.state.landscape);
  const over = inside(point, { left: x[0], right: x[1], top: y[0], bottom: y[1] });
  return over
    ? pen.toPixel(...point, lab.panels.surface.heightOver(point))
    : [Number.NaN, Number.NaN];
}

/**
 * Gives the place where the path leaves the frame, if it does.
 * @param {Pen} pen
 * @param {Pair[]} pixels
 */
function drawPath(pen, pixels) {
  const { theme, box } = pen;
  dashed(pen, pixels, theme.ink, 1.8);
  for (const pixel of pixels.slice(0, DOTTED_STEPS)) {
    if (inside(pixel, box)) dot(pen, pixel, 2.4, theme.panel, theme.ink, 1.2);
  }
  const left = pixels.findLastIndex((pixel) => inside(pixel, box));
  const [from, to] = pixels.slice(left, left + 2);
  const part = to && clipSegment(from, to, box);
  if (!part) return null;
  const exit = between(from, to, part[1]);
  arrowhead(pen, from, exit, theme.ink, 13);
  return exit;
}

/**
 * @param {Pen} pen
 * @param {Pair} yours
 * @param {Pair} right
 * @param {string} text
 */
function markDifference(pen, yours, right, text) {
  const { danger, font, scale } = pen.theme;
  polyline(pen, [yours, right], danger, 1);
  dot(pen, yours, 7, null, danger, 2);
  label(pen, [yours[0] + 3.5 * font, yours[1] + 7 * scale + 0.9 * font], text, danger);
}

/** @param {Lab} lab */
export function mountMarked(lab) {
  const verdict = h("div", { id: "homework-verdict", role: "status" });
  lab.byId("banner").append(verdict);

  /** @type {(() => void)[]} */
  let removers = [];

  function clear() {
    for (const remove of removers) remove();
    removers = [];
    fill(verdict);
  }

  /**
   * @param {Reply<"homework">} marked
   * @param {number} optimizer
   * @param {() => void} again
   * @param {() => Promise<void>} asPath Adds it to the scene, unmarked.
   */
  function showMarked(marked, optimizer, again, asPath) {
    clear();
    const wrong = marked.step.indexOf(marked.first_difference ?? -1);
    const every = Math.ceil(marked.step.length / DRAWN_STEPS);
    const rows = [...marked.step.keys()].filter(
      (k) => k < DRAWN_STEPS || k % every === 0 || k === wrong,
    );
    const thetas = rows.map((k) => marked.yours[k].map((value) => value ?? Number.NaN));
    const start = lab.state.run?.paths[optimizer].trace.theta[0];
    const lead = start && marked.step[0] === 1 ? [start] : [];

    /** @type {(place: (pen: Pen, point: Pair) => Pair) => (pen: Pen) => void} */
    const layer = (place) => (pen) => {
      const plane = lab.state.landscape?.plane;
      if (!plane) return;
      const pixel = (/** @type {number[]} */ theta) => place(pen, project(plane, theta));
      const exit = drawPath(pen, [...lead, ...thetas].map(pixel));
      if (wrong < 0) return;
      const [yours, right] = [thetas[rows.indexOf(wrong)], marked.expected[wrong]].map(pixel);
      if (inside(yours, pen.box))
        markDifference(pen, yours, right, `Your step ${exact(marked.step[wrong])}`);
      else if (exit) label(pen, [exit[0] - 2.5 * pen.theme.font, exit[1]], "Yours", pen.theme.ink);
    };
    removers = [lab.on("run", clear)];
    if (!marked.costs_only)
      removers.push(
        lab.panels.contours.addLayer(layer((pen, point) => pen.toPixel(...point))),
        lab.panels.surface.addLayer(layer((pen, point) => onSurface(lab, pen, point))),
      );
    const read = h("button", {}, "How it was read");
    const small = marked.costs_only ? marked.notes : ["Yours is dashed.", ...marked.notes];
    verdict.classList.toggle("wrong", !marked.correct);
    fill(
      verdict,
      h("b", { "aria-hidden": "true" }, marked.correct ? "✓" : "✗"),
      h(
        "p",
        {},
        marked.message,
        " ",
        marked.advice && [h("strong", {}, marked.advice), " "],
        h("small", {}, small.join(" ")),
      ),
      !marked.correct && !marked.costs_only && asPathButton(() => asPath().catch(lab.notifyError)),
      read,
      h("button", { onclick: again }, "Check again"),
      iconButton("close", "Clear my homework", clear),
    );
    attachPopover(read, "How your text was read", () => howItWasRead(marked));
    verdict.scrollIntoView({ block: "nearest" });
  }

  return showMarked;
}
