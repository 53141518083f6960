/** Controls for dialogs that offer a text to copy. */

import { h, setText } from "./dom.js";

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
export function copyButton(label, field) {
  const button = h("button", { class: "primary", onclick: copy }, label);
  field.addEventListener("focus", () => field.select());
  function copy() {
    field.focus();
    // Unlike navigator.clipboard, this also works on a classroom's server without HTTPS.
    setText(button, document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
    setTimeout(() => setText(button, label), 2000);
  }
  return button;
}

/**
 * A checkbox that is not part of the scene.
 * @param {string} label
 * @param {boolean} checked
 * @param {() => void} onchange
 */
export function checkbox(label, checked, onchange) {
  const input = h("input", { type: "checkbox", checked, onchange });
  return { input, element: h("label", { class: "share-check" }, input, label) };
}
