/** Mounts a lab in a notebook's cell, as `main.js` does on the server's page. */

import { mount } from "./mount.js";
import { notebookBackend } from "./notebook/ahead.js";
import { listenTo, widgetLine } from "./notebook/line.js";
import { followTheme, keepKeys, shareWebGL } from "./notebook/manners.js";
import { shareScene } from "./notebook/traits.js";
import { h } from "./ui/dom.js";
import { menuItem } from "./ui/menus.js";
import { same } from "./util/same.js";

/** A cell is narrow, but cannot scroll as a phone does, so it keeps the full layout down to this. */
const PHONE_WIDTH = 639;
const BUSY =
  "Python is busy, and this change will follow when it is free. " +
  "If the kernel has restarted, run this cell again.";

/**
 * @param {HTMLElement} el
 * @param {WidgetModel} model
 * @param {{ picture: string, plotlyUrl: string, signal: AbortSignal }} given
 */
export async function mountCell(el, model, { picture, plotlyUrl, signal }) {
  /** @type {Picture} */
  let latest = JSON.parse(picture);
  let showLatest = () => {};
  let isStalled = false;
  let sayIfStalled = () => {};

  /** @param {{ picture?: string }} message */
  function receive(message) {
    if (!message.picture || message.picture === picture) return;
    picture = message.picture;
    latest = JSON.parse(picture);
    showLatest();
  }
  listenTo(model, "msg:custom", receive, signal);

  const host = h("div", { class: "descent-lab" });
  const setHeight = () => host.style.setProperty("height", `${model.get("height")}px`);
  setHeight();
  listenTo(model, "change:height", setHeight, signal);
  host.dataset.phoneWidth = String(PHONE_WIDTH);
  keepKeys(host, signal);
  el.replaceChildren(host);
  await attached(host, signal);

  const line = widgetLine(model, signal, (stalled) => {
    isStalled = stalled;
    sayIfStalled();
  });
  const backend = notebookBackend(line, () => latest, plotlyUrl);
  const scene = { experiment: model.get("experiment"), view: model.get("view") };
  const lab = await mount(host, backend, { scene });
  if (signal.aborted) return lab.unmount();
  signal.addEventListener("abort", lab.unmount);
  Object.assign(host, { lab });
  lab.loadStyles(new URL("notebook/notebook.css", import.meta.url));
  followTheme(lab);
  shareWebGL(lab, host);

  const { showExperiment, showPythons } = shareScene(lab, model);
  showLatest = () => {
    lab.state.catalog = latest.catalog;
    showPythons(latest.experiment);
  };
  // Python may have moved on while the lab was being mounted.
  setTimeout(() => {
    lab.state.catalog = latest.catalog;
    if (!same(model.get("experiment"), lab.wanted())) showPythons(model.get("experiment"));
  });

  sayIfStalled = () => {
    if (isStalled && lab.state.waiting) lab.notify(BUSY, { key: "connection", sticky: true });
    else lab.dismiss("connection");
    // The first playback waits for every panel, and the data's needs an answer.
    if (isStalled && lab.player.isPlaying() && !lab.player.position()) lab.player.cue("end");
  };
  lab.on("waiting", sayIfStalled);

  /** @param {() => void} close */
  const wayBack = (close) =>
    !same(lab.wanted(), latest.experiment) &&
    menuItem("Back to your result", "As it came from Python", () => {
      close();
      showExperiment(latest.experiment);
    });
  for (const slot of /** @type {const} */ (["data", "model"]))
    lab.menus.addSection(slot, wayBack, 0);
}

/**
 * A notebook may render a cell before it is in the document, where its styles would not load.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
function attached(element, signal) {
  return new Promise((resolve) => {
    const observer = new ResizeObserver(
      () => element.clientWidth && resolve(observer.disconnect()),
    );
    observer.observe(element);
    signal.addEventListener("abort", () => observer.disconnect());
  });
}
