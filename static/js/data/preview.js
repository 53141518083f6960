/** A table's first rows under its choice of columns, and the rows that will be left out. */

import { h } from "../core/dom.js";
import { count, counted } from "../core/format.js";
import { canBeX, canBeY } from "./choice.js";

/**
 * @param {Table} table
 * @param {ColumnChoice} choice
 * @param {(role: "x" | "y", column: TableColumn) => void} pick
 */
export function previewTable({ columns, preview }, choice, pick) {
  /**
   * @param {"x" | "y"} role
   * @param {TableColumn} column
   */
  const picker = (role, column) =>
    h(
      "button",
      {
        class: `small role-${role}`,
        "aria-label": `${column.name} as ${role}`,
        "aria-pressed": `${roleOf(column) === role}`,
        disabled: !(role === "x" ? canBeX : canBeY)(column),
        onclick: () => pick(role, column),
      },
      role,
    );
  const roleOf = (/** @type {TableColumn} */ { name }) =>
    name === choice.y ? "y" : choice.x.includes(name) && "x";
  const styleOf = (/** @type {TableColumn} */ column) => roleOf(column) && `is-${roleOf(column)}`;
  // A sheet's table often starts some columns in.
  const margin = columns.findIndex(({ name, type }) => type !== "empty" || !/^column /.test(name));
  const headings = columns
    .slice(margin)
    .map((column) =>
      h(
        "th",
        { scope: "col", class: styleOf(column) },
        h("span", { title: column.name }, column.name),
        h("small", {}, typeOf(column)),
        picker("x", column),
        picker("y", column),
      ),
    );
  const rows = preview.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, at) => h("td", { class: styleOf(columns[at]) }, written(cell))).slice(margin),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

/** @param {number | string | null} cell */
const written = (cell) => (typeof cell === "number" ? Number(cell.toPrecision(10)) : (cell ?? "–"));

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
