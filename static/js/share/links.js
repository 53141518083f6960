/** The scene's link, and its QR code. */

import { fill, h } from "../core/dom.js";
import { linkTo } from "../core/link.js";
import { position } from "../core/player.js";
import { state } from "../core/store.js";
import { reachableUrl } from "../rooms/invite.js";
import { lessonNow } from "../teach/script.js";
import { notifyError } from "../ui/notices.js";
import { openDialog } from "../ui/popups.js";
import { checkbox, copyButton } from "./parts.js";

/** @param {View} patch Changes to the view. */
export async function publicLink(patch) {
  const { experiment, view } = state.scene;
  return reachableUrl(await linkTo({ experiment, view: { ...view, ...patch } }));
}

/** The link to a served lesson that is on screen as it was written. */
function lessonLink() {
  const lesson = new URLSearchParams(location.search).get("lesson");
  if (!lesson || lesson.startsWith("own:") || !lessonNow()?.onScript) return null;
  return reachableUrl(`${location.origin}?${new URLSearchParams({ lesson })}`);
}

/** @param {() => void} close */
export function linkSection(close) {
  const field = h("input", { type: "text", readonly: true, "aria-label": "Link to this scene" });
  const paused = checkbox("Open paused at this moment", false, update);
  const copy = copyButton("Copy link", field);
  const qr = h("button", {}, "QR code");

  async function update() {
    copy.disabled = qr.disabled = true;
    const at = paused.input.checked ? Math.floor(position()) : undefined;
    try {
      const { url, advice } = await ((at === undefined && lessonLink()) || publicLink({ at }));
      if (paused.input.checked !== (at !== undefined)) return; // A later call has the answer.
      field.value = url;
      qr.onclick = () => {
        close();
        openDialog("Scan to open this scene", qrCode(url, advice));
      };
      copy.disabled = qr.disabled = false;
    } catch (error) {
      notifyError(error);
    }
  }
  update();
  return [h("div", { class: "share-link" }, field, copy, qr), paused.element];
}

/**
 * @param {string} url
 * @param {string} advice
 */
function qrCode(url, advice) {
  const box = h("div", { class: "group" });
  if (url.length > state.catalog?.limits.qr_bytes) {
    fill(box, "This scene holds too much for a QR code. Copy its link, or open a room.");
  } else {
    const src = `api/qr?${new URLSearchParams({ text: url })}`;
    const image = h("img", { class: "share-qr", src, alt: "QR code of this scene’s link" });
    fill(box, image, advice ? h("p", { class: "mistake" }, advice) : null);
  }
  return box;
}
