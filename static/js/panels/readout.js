/** A step's exact values, beside its point. It follows the mouse, and a click or a tap pins it. */

import { dot, inside } from "../draw/ink.js";
import { fill, h } from "../ui/dom.js";
import { clamp } from "../util/format.js";
import { valuesAt } from "./lines.js";
import { PATHS_ORDER } from "./panel.js";

/** @typedef {import("./lines.js").Pick} Pick */

const GAP = 12;

/**
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {import("./lines.js").Lines} lines
 */
export function mountReadout(lab, panel, lines) {
  const card = h("div", { class: "readout", role: "status", hidden: true });
  panel.body.append(card);
  /** @type {Pick | undefined} */
  let pinned;
  /** @type {Pick | undefined} */
  let hovered;
  /** @type {Pick | undefined} */
  let written;

  /** @param {PointerEvent} event */
  function pickAt(event) {
    const reach = (event.pointerType === "mouse" ? 7 : 16) * lab.theme.scale;
    return panel.sight && lines.pick(panel.pixelAt(event), reach);
  }

  /** @param {Pick | undefined} pick */
  function hover(pick) {
    if (pick?.path === hovered?.path && pick?.step === hovered?.step) return;
    hovered = pick;
    panel.body.classList.toggle("over-path", Boolean(pick));
    panel.repaint();
  }
  panel.body.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse") hover(event.buttons ? undefined : pickAt(event));
  });
  panel.body.addEventListener("pointerleave", () => hover(undefined));

  function clear() {
    pinned = undefined;
    hover(undefined);
    card.hidden = true;
    panel.repaint();
  }
  lab.on("run", clear);
  lab.keys.add({
    keys: ["Escape"],
    label: "Hide the step’s values",
    when: () => Boolean(pinned),
    run: clear,
  });

  panel.addLayer((pen) => {
    const pick = pinned ?? hovered;
    const at = pick && lines.pixelOf(pick);
    const shown = at && inside(at, pen.box);
    if (pen.exporting) return;
    if (card.hidden === Boolean(shown)) card.hidden = !shown;
    if (!shown) return;
    dot(pen, at, 5, null, pen.theme.ink);
    if (pick !== written) {
      const k = pick.path.trace.step.indexOf(pick.step);
      const [name, ...rest] = valuesAt(pen.run, pick.path, k);
      fill(card, h("b", {}, name), ["", ...rest].join("\n"));
      card.style.borderColor = pick.color;
      written = pick;
    }
    const { offsetWidth: width, offsetHeight: height } = card;
    const top = at[1] > height + GAP ? at[1] - height - GAP : at[1] + GAP;
    card.style.translate = `${clamp(at[0] - width / 2, 0, panel.width - width)}px ${top}px`;
  }, PATHS_ORDER + 50);

  return {
    /** @param {PointerEvent} event True if the click pinned a step, or put one away. */
    click(event) {
      const wasShown = pinned && !card.hidden;
      pinned = pickAt(event);
      panel.repaint();
      return Boolean(wasShown || pinned);
    },
  };
}
