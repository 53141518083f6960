/** The gallery: ready problems, each with a thumbnail of its run and a line on what it shows. */

import { fill, h } from "../ui/dom.js";
import { openDialog } from "../ui/popups.js";
import { HEIGHT, paint, WIDTH } from "./thumbnail.js";

/** @typedef {Reply<"gallery">[number]["scenes"][number]} ReadyScene */

/** So few thumbnails are asked for at once that a chosen scene does not wait behind them. */
const AT_ONCE = 2;

/**
 * @param {Lab} lab
 * @param {ReadyScene} scene
 */
async function openScene(lab, scene) {
  const { ok } = await lab.setScene(scene);
  // At once, so that leaving a lesson is part of the same undo step.
  if (ok && lab.state.script.lesson) lab.lessons.close();
  if (ok) lab.notify(scene.about, { key: "gallery" });
}

/** @param {Lab} lab */
export function mountGallery(lab) {
  lab.loadStyles(new URL("gallery.css", import.meta.url));
  /** @type {Map<string, Reply<"gallery/thumbnail">>} */
  const thumbnails = new Map();
  /** The scene last chosen, where the gallery opens again. */
  let chosen = "";

  /**
   * Paints each canvas as it comes into view.
   * @param {HTMLDialogElement} dialog
   */
  function painter(dialog) {
    /** @type {HTMLCanvasElement[]} */
    const waiting = [];
    let working = 0;

    async function work() {
      working += 1;
      for (let canvas = waiting.shift(); canvas && dialog.open; canvas = waiting.shift()) {
        const id = String(canvas.dataset.id);
        // A card works without its picture, so one that fails is left blank until the next time.
        const found =
          thumbnails.get(id) ??
          (await lab.backend.call("gallery/thumbnail", { id }).catch(() => {}));
        if (!found) continue;
        thumbnails.set(id, found);
        paint(canvas, found, lab.theme);
      }
      working -= 1;
    }

    const watcher = new IntersectionObserver(
      (entries) => {
        const seen = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
        for (const canvas of seen) watcher.unobserve(canvas);
        waiting.unshift(.../** @type {HTMLCanvasElement[]} */ (seen));
        for (let free = AT_ONCE - working; free > 0; free--) work();
      },
      { root: dialog, rootMargin: "200px" },
    );
    dialog.addEventListener("close", () => watcher.disconnect());
    return watcher;
  }

  async function openGallery() {
    const body = h("div", { class: "gallery" }, h("p", {}, "Loading…"));
    const dialog = openDialog(lab, "Gallery", body, { wide: true });
    const watcher = painter(dialog);

    /** @param {ReadyScene} scene */
    function card(scene) {
      const size = { width: WIDTH, height: HEIGHT };
      const canvas = h("canvas", { ...size, "data-id": scene.id, "aria-hidden": "true" });
      watcher.observe(canvas);
      function onclick() {
        chosen = scene.id;
        dialog.close();
        openScene(lab, scene);
      }
      const props = { onclick, "aria-current": scene.id === chosen ? "true" : null };
      return h("button", props, canvas, h("b", {}, scene.title), " ", h("small", {}, scene.about));
    }

    async function list() {
      try {
        const groups = await lab.backend.call("gallery");
        fill(
          body,
          groups.map(({ title, scenes }) => [h("h3", {}, title), scenes.map(card)]),
        );
        /** @type {HTMLElement | null} */ (body.querySelector("[aria-current]"))?.focus();
      } catch (error) {
        fill(body, h("p", { class: "mistake" }, /** @type {Error} */ (error).message));
        await lab.next("online");
        if (dialog.open) await list();
      }
    }
    await list();
  }

  const about = "Ready problems to open and play with";
  lab.lessonTools.addFirst({ title: "Gallery…", about, run: openGallery }, "model");
}
