/** The header's menus. A menu appears once something has been added to it. */

import { sentence } from "../util/format.js";
import { fill, h, icon, setText } from "./dom.js";
import { attachPopover } from "./popups.js";

/**
 * @typedef {"lessons" | "data" | "model" | "room" | "overlays" | "compare" | "share" | "present"} Slot
 * @typedef {import("./dom.js").Child} Child
 * @typedef {{ order: number, build: (close: () => void) => Child }} Section
 */

/**
 * A row in a menu, with a line of explanation.
 * @param {string} title
 * @param {string} about
 * @param {() => void} onclick
 */
export function menuItem(title, about, onclick) {
  return h("button", { class: "menu-item", onclick }, title, about && h("small", {}, about));
}

/** @param {Lab} lab */
export function mountMenus(lab) {
  /** @type {Map<Slot, { sections: Section[], value: HTMLElement }>} */
  const menus = new Map();

  /** @param {Slot} slot A recording's data and model are named, and cannot be chosen. */
  const isFixed = (slot) => !lab.canRun && (slot === "data" || slot === "model");

  /** @param {Slot} slot */
  function menuAt(slot) {
    const existing = menus.get(slot);
    if (existing) return existing;
    const menu = { sections: /** @type {Section[]} */ ([]), value: h("span", { class: "value" }) };
    const name = h("span", { class: "name" }, sentence(slot));
    const button = h("button", { class: "menu-button" }, name, " ", menu.value, icon("chevron"));
    lab.byId(`slot-${slot}`).append(button);
    attachPopover(button, sentence(slot), (close) =>
      menu.sections.map(({ build }) => h("div", { class: "menu-section" }, build(close))),
    );
    menus.set(slot, menu);
    return menu;
  }

  /**
   * Adds a section to a menu. It is built each time the menu opens, and lower orders come first.
   * @param {Slot} slot
   * @param {Section["build"]} build
   */
  function addSection(slot, build, order = 50) {
    if (isFixed(slot)) return;
    const { sections } = menuAt(slot);
    sections.push({ order, build });
    sections.sort((a, b) => a.order - b.order);
  }

  /**
   * Shows the current choice on a menu's button.
   * @param {Slot} slot
   * @param {string} text
   */
  function setValue(slot, text) {
    if (isFixed(slot))
      return fill(lab.byId(`slot-${slot}`), h("span", { class: "menu-fact" }, text));
    const { value } = menuAt(slot);
    setText(value, text);
    value.parentElement?.classList.toggle("with-value", text !== "");
  }

  /**
   * Puts a plain button in a slot, in place of a menu.
   * @param {Slot} slot
   * @param {string} label
   * @param {() => void} onclick
   */
  function addButton(slot, label, onclick) {
    const button = h("button", { class: slot === "present" && "primary", onclick }, label);
    lab.byId(`slot-${slot}`).append(button);
    return button;
  }

  return { addSection, setValue, addButton };
}
