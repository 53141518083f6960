/** The scene's link, and its QR code. */

import { reachableUrl } from "../state/reachable.js";
import { nameOf } from "../teach/names.js";
import { checkbox, copyButton } from "../ui/copying.js";
import { h } from "../ui/dom.js";
import { openDialog } from "../ui/popups.js";

/**
 * @param {Lab} lab
 * @param {View} patch Changes to the view.
 * @param {Scene} [scene]
 */
export async function publicLink(lab, patch, scene = lab.router.published(lab.state.scene)) {
  const { experiment, view } = scene;
  return reachableUrl(lab, await lab.router.linkTo({ experiment, view: { ...view, ...patch } }));
}

/**
 * The link to a served lesson that is on screen as it was written.
 * @param {Lab} lab
 */
function lessonLink(lab) {
  const { lesson, onScript } = lab.state.script;
  if (!lesson?.course || !onScript) return null;
  return reachableUrl(lab, `${lab.router.home}?${new URLSearchParams({ lesson: nameOf(lesson) })}`);
}

/** @param {Lab} lab Says so if the scene's table is one that no link can reach. */
export function deviceWarning(lab) {
  const id = lab.state.run?.experiment.data?.id;
  const isOwn = lab.backend.hasTablesOnDevice && id && lab.uploads.find(id);
  const words =
    "This scene’s table is only on this device, so the link opens only in this browser.";
  return isOwn ? h("p", { class: "mistake" }, words) : null;
}

/**
 * @param {Lab} lab
 * @param {() => void} close
 */
export function linkSection(lab, close) {
  const field = h("input", { type: "text", readonly: true, "aria-label": "Link to this scene" });
  const paused = checkbox("Open paused at this moment", false, update);
  const withTry = checkbox("Include my try at the challenge", false, update);
  const copy = copyButton("Copy link", field);
  const qr = h("button", { hidden: !lab.backend.can("qr") }, "QR code");

  let calls = 0;
  async function update() {
    copy.disabled = qr.disabled = true;
    const at = paused.input.checked ? Math.floor(lab.player.position()) : undefined;
    const scene = withTry.input.checked ? lab.state.scene : undefined;
    const call = ++calls;
    try {
      const { url, advice } = await ((at === undefined && !scene && lessonLink(lab)) ||
        publicLink(lab, { at }, scene));
      if (call !== calls) return; // A later call has the answer.
      field.value = url;
      qr.onclick = () => {
        close();
        openDialog(lab, "Scan to open this scene", qrCode(lab, url, advice));
      };
      copy.disabled = qr.disabled = false;
    } catch (error) {
      lab.notifyError(error);
    }
  }
  update();
  return [
    h("div", { class: "share-link" }, field, copy, qr),
    deviceWarning(lab),
    paused.element,
    lab.state.scene.view.entry && withTry.element,
  ];
}

/**
 * @param {Lab} lab
 * @param {string} url
 * @param {string} advice
 */
function qrCode(lab, url, advice) {
  if (url.length > lab.state.catalog.limits.qr_bytes)
    return h("p", {}, "This scene holds too much for a QR code. Copy its link, or open a room.");
  const src = lab.backend.qrUrl(url);
  const image = h("img", { class: "share-qr", src, alt: "QR code of this scene’s link" });
  return h("div", { class: "group" }, image, advice ? h("p", { class: "mistake" }, advice) : null);
}
