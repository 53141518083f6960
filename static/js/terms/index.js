/** Words that explain themselves when they are hovered over, focused or tapped. */

import { h, setText } from "../ui/dom.js";
import { clamp } from "../util/format.js";
import { GLOSSARY } from "./glossary.js";

const GAP = 6;

/**
 * @param {keyof typeof GLOSSARY} key
 * @param {import("../ui/dom.js").Child} text
 * @param {import("../ui/dom.js").Props} [props] `data-more` adds a sentence that is true of this use only.
 */
export const term = (key, text, props) =>
  h("span", { class: "term", tabindex: 0, "data-term": key, ...props }, text);

/** @param {EventTarget | null} target */
const termAt = (target) =>
  target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest(".term")) : null;

/** @param {Lab} lab */
export function mountTerms(lab) {
  lab.loadStyles(new URL("terms.css", import.meta.url));
  const tip = h("p", { id: "term-tip", role: "tooltip", hidden: true });
  lab.byId("main").append(tip);
  /** @type {HTMLElement | null} */
  let current = null;

  /** @param {HTMLElement | null} element */
  function explain(element) {
    if (element === current) return;
    current?.removeAttribute("aria-describedby");
    current = element;
    tip.hidden = !element;
    if (element) {
      const { term: key, more = "" } = element.dataset;
      element.setAttribute("aria-describedby", tip.id);
      setText(tip, `${GLOSSARY[/** @type {keyof typeof GLOSSARY} */ (key)]} ${more}`.trim());
      place();
    }
    lab.emit("term");
  }

  /** Below the term if there is room, since the plots that a symbol lights up are above it. */
  function place() {
    if (!current) return;
    const { left, top, bottom, width } = current.getBoundingClientRect();
    const [across, down] = [tip.offsetWidth, tip.offsetHeight];
    // What is fixed is placed in the window or, in someone else's page, in the lab.
    const room = lab.ownsPage
      ? new DOMRect(0, 0, innerWidth, innerHeight)
      : lab.root.getBoundingClientRect();
    const below = bottom + GAP + down < room.bottom;
    const centred = left - room.left + (width - across) / 2;
    tip.style.left = `${clamp(centred, GAP, room.width - across - GAP)}px`;
    tip.style.top = `${(below ? bottom + GAP : top - GAP - down) - room.top}px`;
  }

  /** @param {Event} event */
  const follow = ({ target }) => explain(termAt(target));
  lab.listen("pointerover", (event) => event.pointerType === "touch" || follow(event));
  lab.listen("pointerleave", (event) => event.pointerType === "touch" || explain(null));
  lab.listen("pointerdown", follow);
  lab.listen("focusin", follow);
  lab.listen("focusout", ({ target }) => target === current && explain(null));
  addEventListener("scroll", place, { capture: true, passive: true, signal: lab.signal });
  // Words are written anew as a run changes or plays, and a removed one gets no event.
  lab.on(["playhead", "step"], () =>
    queueMicrotask(() => current && !current.isConnected && explain(null)),
  );
  lab.body.addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Escape" || !current) return;
      event.preventDefault(); // So that it closes nothing else.
      explain(null);
    },
    { signal: lab.signal },
  );

  return {
    /** The data attributes of the term that is being explained. */
    current: () => current?.dataset,
  };
}
