/** The link: `#v1.` and then the scene as JSON, deflated and in URL-safe base64. */

import { notify, notifyError } from "../ui/notices.js";
import { debounce } from "./pacing.js";
import { FIRST_SCENE } from "./problem.js";
import { setScene } from "./scene.js";
import { on, state } from "./store.js";

const VERSION = 1;
const LINK = /^#v(\d+)\.(.*)$/;

/**
 * @param {BlobPart} input
 * @param {CompressionStream | DecompressionStream} transform
 */
const through = (input, transform) =>
  new Response(new Blob([input]).stream().pipeThrough(transform));

/**
 * The address of a scene. With `view.at` it opens paused there.
 * @param {Scene} [scene]
 */
export async function linkTo(scene = state.scene) {
  const packed = await through(
    JSON.stringify(scene),
    new CompressionStream("deflate"),
  ).arrayBuffer();
  const text = btoa(
    Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""),
  );
  const safe = text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${location.origin}${location.pathname}#v${VERSION}.${safe}`;
}

/**
 * The scene in an address's hash, or null if it holds none. Throws if it is damaged.
 * @param {string} hash
 * @returns {Promise<Scene | null>}
 */
export async function readLink(hash) {
  const [, version, text] = hash.match(LINK) ?? [];
  if (!version) return null;
  if (Number(version) > VERSION) {
    throw new Error(`This link is from a newer Descent Lab (link version ${version}).`);
  }
  try {
    const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
    const { experiment = {}, view } = await through(
      packed,
      new DecompressionStream("deflate"),
    ).json();
    return { experiment, view };
  } catch {
    throw new Error("This link is damaged. It may have been cut short when it was copied.");
  }
}

/** Opens the scene in the address. If there is none to show, the first scene stands in. */
async function openAddress() {
  let fault = "";
  try {
    const scene = await readLink(location.hash);
    const error = scene && (await setScene(scene, { quiet: true })).error;
    if (error) fault = `This link cannot be opened. ${error.named}`;
  } catch (error) {
    fault = /** @type {Error} */ (error).message;
  }
  if (!state.run && !state.waiting) await setScene(FIRST_SCENE);
  if (fault) notify(fault, { key: "refusal", kind: "error" });
}

let needsNoHash = () => false;

/** @param {() => boolean} when True while the query alone opens the scene on screen. */
export function leaveOutOfAddress(when) {
  needsNoHash = when;
}

async function writeAddress() {
  if (!state.run) return;
  const { scene } = state;
  const untouched = JSON.stringify(scene) === JSON.stringify(FIRST_SCENE);
  const hash = untouched || needsNoHash() ? "" : new URL(await linkTo(scene)).hash;
  if (scene !== state.scene) return;
  history.replaceState(null, "", location.pathname + location.search + hash);
}

/** @type {(() => Promise<unknown>)[]} */
const openers = [];

/** @param {() => Promise<unknown>} opener Gets the chance to set the scene that the page opens on. */
export function openFirst(opener) {
  openers.push(opener);
}

/** Opens the scene in the address, and keeps the two in step from then on. */
export async function followAddress() {
  on(["scene", "view"], debounce(0.25, writeAddress));
  addEventListener("hashchange", openAddress);
  for (const opener of openers) await opener().catch(notifyError);
  return openAddress();
}
