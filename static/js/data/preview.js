/** A table's first rows under its choice of columns, and the rows that will be left out. */

import { h } from "../ui/dom.js";
import { count, counted, rounded } from "../util/format.js";
import { canBeX, canBeY } from "./choice.js";

/**
 * The table is built once, since it may have thousands of columns. `mark` shows a choice in it.
 * @param {Table} table
 * @param {(role: "x" | "y", column: TableColumn) => void} pick
 */
export function previewTable({ columns, preview }, pick) {
  /**
   * @param {"x" | "y"} role
   * @param {TableColumn} column
   */
  const picker = (role, column) =>
    h(
      "button",
      {
        class: "small",
        "aria-label": `${column.name} as ${role}`,
        "aria-pressed": "false",
        disabled: !(role === "x" ? canBeX : canBeY)(column),
        onclick: () => pick(role, column),
      },
      role,
    );
  // A sheet's table often starts some columns in.
  const margin = columns.findIndex(({ named, type }) => type !== "empty" || named);
  const parts = columns.slice(margin).map((column, at) => {
    const [x, y] = [picker("x", column), picker("y", column)];
    const title = h("span", { title: column.name }, column.name);
    const heading = h("th", { scope: "col" }, title, h("small", {}, typeOf(column)), x, y);
    const body = preview.map((row) => h("td", {}, written(row[margin + at])));
    return { name: column.name, x, y, cells: [heading, ...body] };
  });
  const row = (/** @type {number} */ at) =>
    h(
      "tr",
      {},
      parts.map(({ cells }) => cells[at]),
    );
  const rows = preview.map((_, at) => row(at + 1));

  /** @param {ColumnChoice} choice */
  function mark(choice) {
    for (const { name, x, y, cells } of parts) {
      const [isX, isY] = [choice.x.includes(name), choice.y === name];
      x.ariaPressed = String(isX);
      y.ariaPressed = String(isY);
      for (const cell of cells) cell.classList.toggle("chosen", isX || isY);
    }
  }
  return { element: h("table", {}, h("thead", {}, row(0)), h("tbody", {}, rows)), mark };
}

/** @param {number | string | null} cell */
const written = (cell) => (typeof cell === "number" ? rounded(cell, 10) : (cell ?? "–"));

/** @param {TableColumn} column */
function typeOf({ type, labels, missing, ambiguity }) {
  const kind = type === "text" && labels ? counted(labels.length, "label") : type;
  return [ambiguity ? "unclear" : kind, missing && `${count(missing)} missing`]
    .filter(Boolean)
    .join(", ");
}

/**
 * @param {Table} table
 * @param {TableColumn[]} chosen Gaps matter only in these.
 */
export function leftOutList(table, chosen) {
  const gaps = chosen.flatMap(({ name, gaps }) =>
    gaps.map((gap) => ({ ...gap, reason: `${name}: ${gap.reason}` })),
  );
  const rows = [...table.left_out, ...gaps].sort((a, b) => a.line - b.line);
  if (!rows.length) return null;
  const complete =
    rows.length === chosen.reduce((sum, { missing }) => sum + missing, table.left_out_count);
  const lines = counted(new Set(rows.map(({ line }) => line)).size, "line");
  return h(
    "details",
    { class: "left-out", open: rows.length <= 3 },
    h("summary", {}, complete ? `${lines} left out` : `The first ${lines} of those left out`),
    h(
      "ul",
      { tabindex: 0, "aria-label": "Lines left out" },
      rows.map(({ line, reason, text }) =>
        h("li", {}, `Line ${count(line)}, ${reason}`, text && h("code", {}, text)),
      ),
    ),
  );
}
