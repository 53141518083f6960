/** An embed may be one of many on a page, so it loads Python only for a reader who wants it. */

import { readLink } from "../js/state/link.js";

/** Settles at once, unless this page is an embed. Then it waits to be touched. */
export async function pythonWanted() {
  const touched = new Promise((resolve) => {
    // A finger that only scrolls past goes down, but is then cancelled.
    for (const type of ["mousedown", "pointerup", "click", "keydown", "input"])
      addEventListener(type, resolve, { capture: true, once: true });
  });
  const scene = await readLink(location.hash).catch(() => null);
  if (window !== parent || scene?.view?.embed) await touched;
}
