/** The Data menu: files, pasted cells, built-in tables, placed points, made-up data and races. */

import { catalogEntry } from "../state/catalog.js";
import { outputsOf } from "../state/run.js";
import { h } from "../ui/dom.js";
import { live } from "../ui/fields.js";
import { counted, shortened } from "../util/format.js";
import { builtInTable, fitTable, shownTableId } from "./choice.js";
import { openTable } from "./dialog.js";
import { mountFootnote } from "./footnote.js";
import { askForFile, mountIntake } from "./intake.js";
import { mountMadeUpData } from "./made-up.js";
import { myTables } from "./my-tables.js";
import { mountPoints } from "./points.js";
import { mountRace, raceButtons } from "./race.js";
import { createUploads } from "./uploads.js";

/**
 * @param {Lab} lab
 * @param {Data} data
 */
function nameOf(lab, { kind, shape, id }) {
  if (kind === "synthetic") return catalogEntry(lab, "shapes", shape).title;
  if (kind !== "table") return kind === "inline" ? "Your points" : "Your data";
  return builtInTable(lab, id)?.title ?? shortened(lab.uploads.find(id)?.name || "Your table", 24);
}

/**
 * The words on the Data menu's button.
 * @param {Lab} lab
 * @param {Run} run
 */
function describe(lab, { experiment: { data }, rows, problem }) {
  if (!data) return lab.canRun ? "None" : "";
  return `${nameOf(lab, data)}, ${counted(rows + problem.held_out_rows, "row")}`;
}

/** @param {Lab} lab */
export function mountData(lab) {
  lab.loadStyles(new URL("data.css", import.meta.url));
  lab.uploads = createUploads(lab);
  mountMadeUpData(lab);
  mountRace(lab);
  mountFootnote(lab);
  const { askForCells } = mountIntake(lab);
  const { placePoints } = mountPoints(lab);
  const hasTables = lab.backend.can("tables");

  /** @param {() => void} close */
  function ownData(close) {
    /**
     * @param {string} label
     * @param {() => unknown} action
     */
    const button = (label, action, props = {}) =>
      h("button", { ...props, onclick: () => [close(), action()] }, label);
    const builtIn = lab.state.catalog.datasets.flatMap((set) => {
      const { id, x, y, positive, model, x_for_softmax, title_for_softmax } = set;
      /** @type {[string, ColumnChoice][]} */
      const ways = [[set.title, { x, y, positive, everyClass: model === "softmax" }]];
      if (title_for_softmax)
        ways.push([title_for_softmax, { x: x_for_softmax, y, positive: null, everyClass: true }]);
      const inUse = id === shownTableId(lab) && ways.at(outputsOf(lab.state.run) > 2 ? -1 : 0);
      return ways.map((way) =>
        button(way[0], () => fitTable(lab, id, way[1]), { "aria-pressed": `${way === inUse}` }),
      );
    });
    return [
      h(
        "h3",
        {},
        "Your data",
        hasTables && h("span", { class: "drop-hint" }, " (or drop a file anywhere)"),
      ),
      h(
        "div",
        { class: "choices" },
        hasTables && button("Choose a file…", () => askForFile(lab)),
        hasTables && button("Paste cells…", askForCells),
        button("Place points", placePoints),
        live(
          button("Columns…", () => openTable(lab, String(shownTableId(lab)))),
          (element) => Object.assign(element, { hidden: !hasTables || !shownTableId(lab) }),
        ),
      ),
      hasTables && myTables(lab, close),
      h("h3", {}, "Real data"),
      h("div", { class: "choices real-data" }, builtIn),
    ];
  }

  lab.menus.addSection("data", ownData, 5);
  lab.menus.addSection("data", (close) => raceButtons(lab, close), 20);
  lab.on("run", () => lab.state.run && lab.menus.setValue("data", describe(lab, lab.state.run)));

  // `descent-lab import` and `descent-lab census` print an address with ?table=.
  lab.router.add({
    open(query) {
      const id = query.get("table");
      if (id) openTable(lab, id);
    },
    query: () => ({ table: null }),
  });
}
