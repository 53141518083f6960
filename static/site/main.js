/** The static site's page: one lab, on recordings and on the library in a worker. */

import { mount } from "../js/mount.js";
import { sleep } from "../js/util/pacing.js";
import { siteBackend } from "./backend.js";
import { ownPython } from "./own-python.js";
import { mountProgress } from "./progress.js";
import { pythonLine } from "./python.js";
import { siteTables } from "./tables.js";
import { pythonWanted } from "./touch.js";

/** The longest wait for the first paths, since the contours may not be on show. */
const PATIENCE_SECONDS = 3;

/**
 * @param {import("./pieces.js").Pieces} pieces
 * @param {Record<string, string>} files The bundle's addresses.
 */
export async function mountSite(pieces, files) {
  document.querySelector("link[rel=icon]")?.setAttribute("href", files["icon.svg"]);
  const tables = siteTables(pieces);
  const python = pythonLine(pieces, pythonWanted(), tables.openPort);
  const backend = await siteBackend(pieces, python, files["vendor/plotly.min.js"]);
  const own = ownPython(python.archives, tables.store);
  const lab = await mount(document.body, { ...tables.addTo(backend), ownPython: own });
  mountProgress(lab, python);
  firstPaths(lab).then(() => {
    python.load();
    pieces.keep();
  });
  return Object.assign(lab, { python });
}

/** @param {Lab} lab Settles once they are drawn. Loading Python any sooner would slow them. */
async function firstPaths(lab) {
  await lab.next("run");
  const drawn = new Promise((resolve) => lab.panels.contours.addLayer(resolve));
  await Promise.race([drawn, sleep(PATIENCE_SECONDS)]);
}
