/** The way in: an address that phones can reach, its QR code, and the room's code in large type. */

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { spaced } from "./room.js";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/**
 * The addresses under which other devices may reach this page, best first, or why there is none.
 * @returns {Promise<{ bases: string[], advice: string }>}
 */
export async function reachable() {
  const { public_url, loopback_only, network_hosts } = await get("api/address");
  const here = location.origin + location.pathname;
  if (public_url) return { bases: [public_url.replace(/\/?$/, "/")], advice: "" };
  if (!LOOPBACK.test(location.hostname)) return { bases: [here], advice: "" };
  if (!loopback_only && network_hosts.length) {
    const at = (/** @type {string} */ hostname) => Object.assign(new URL(here), { hostname }).href;
    return { bases: network_hosts.map(at), advice: "" };
  }
  const advice = loopback_only
    ? "Phones cannot reach this server yet: it listens on this computer only. Start it again with:\ndescent-lab serve --host 0.0.0.0"
    : "Phones cannot reach “localhost”. Open this page by the computer’s network address, or set DESCENT_LAB_PUBLIC_URL.";
  return { bases: [here], advice };
}

/** @param {string} url A link to this page, as another device would have to write it. */
export async function reachableUrl(url) {
  const { search, hash } = new URL(url);
  const { bases, advice } = await reachable();
  return { url: bases[0] + search + hash, advice };
}

/**
 * @param {{ code: string, key: string }} opened
 * @param {Node} count Shown under the code.
 */
export async function invitation({ code, key }, count) {
  const { bases, advice } = await reachable();
  const qr = h("img", { class: "room-qr", alt: "QR code of the room’s link" });
  const link = h("a", { target: "_blank", rel: "noopener" });
  let shown = 0;
  function show() {
    const base = bases[shown++ % bases.length];
    link.href = `${base}?${new URLSearchParams({ room: code, key })}`;
    fill(link, base.replace(/^http:\/\/|\/$/g, ""));
    qr.src = `api/qr?${new URLSearchParams({ text: link.href })}`;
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
      h("p", { class: "room-code" }, spaced(code)),
      count,
      advice && h("p", { class: "mistake" }, advice),
      bases.length > 1 && h("button", { onclick: show }, "Try this computer’s other address"),
    ),
  );
}
