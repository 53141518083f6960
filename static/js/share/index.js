/** The Share menu: every way to take a scene away, and the homework check. */

import { send } from "../core/api.js";
import { download, h, loadStyles } from "../core/dom.js";
import { state } from "../core/store.js";
import { addMenuSection, menuItem } from "../ui/menus.js";
import { notify, notifyError } from "../ui/notices.js";
import { openEmbed } from "./embed.js";
import { openFigures } from "./figures.js";
import { openHomework } from "./homework.js";
import { linkSection } from "./links.js";

loadStyles(new URL("share.css", import.meta.url));

/**
 * @param {string} format
 * @param {string} extension
 */
async function exportRun(format, extension) {
  const done = notify("Preparing the file…", { key: "export", sticky: true });
  try {
    const response = await send(`api/runs?format=${format}`, state.run?.experiment);
    download(await response.blob(), `descent.${extension}`);
  } catch (error) {
    notifyError(error);
  }
  done();
}

/** @param {() => void} close */
function exportSection(close) {
  /** @type {typeof menuItem} */
  const item = (title, about, act) =>
    menuItem(title, about, () => {
      close();
      act();
    });
  const hasScript = ["linear", "logistic"].includes(state.run?.experiment.model.kind);
  const script = item(
    "NumPy script",
    hasScript ? "Repeats this run, shuffling included" : "For linear and logistic models",
    () => exportRun("python", "py"),
  );
  script.disabled = !hasScript;
  return [
    item("Embed…", "Put this scene in a course page", openEmbed),
    item("Figure or video…", "PNG, SVG or the playback, at the size of a slide", openFigures),
    item("Trace as CSV", "θ and the cost along each path", () => exportRun("csv", "csv")),
    item("Trace as JSON", "The experiment and its whole result", () => exportRun("json", "json")),
    script,
    item("Check my homework…", "Find where your own code leaves the path", openHomework),
  ];
}

const waiting = () => h("p", {}, "There is no scene to share yet.");
addMenuSection("share", (close) => (state.run ? linkSection(close) : waiting()), 10);
addMenuSection("share", (close) => state.run && exportSection(close), 20);
