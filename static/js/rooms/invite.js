/** The way in: an address that phones can reach, its QR code, and the room's code in large type. */

import { reachable } from "../state/reachable.js";
import { fill, h } from "../ui/dom.js";
import { spacedCode } from "./room.js";

/**
 * @param {Lab} lab
 * @param {{ code: string, key: string }} opened
 * @param {Node} count Shown under the code.
 */
export async function invitation(lab, { code, key }, count) {
  const { bases, advice } = await reachable(lab);
  const qr = h("img", { class: "room-qr", alt: "QR code of the room’s link" });
  const link = h("a", { target: "_blank", rel: "noopener" });
  let shown = 0;
  function show() {
    const base = bases[shown++ % bases.length];
    link.href = `${base}?${new URLSearchParams({ room: code, key })}`;
    fill(link, base.replace(/^http:\/\/|\/$/g, ""));
    qr.src = lab.backend.qrUrl(link.href);
  }
  show();
  return h(
    "div",
    { class: "room-invitation" },
    qr,
    h(
      "div",
      { class: "group" },
      h("p", {}, "Scan, or go to ", link, ", choose Room and type"),
      h("p", { class: "room-code" }, spacedCode(code)),
      count,
      advice && h("p", { class: "mistake" }, advice),
      bases.length > 1 && h("button", { onclick: show }, "Try this computer’s other address"),
    ),
  );
}
