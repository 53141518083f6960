/** Which columns to fit: a first guess, and the scene that a choice leads to. */

import { setScene } from "../core/scene.js";
import { state } from "../core/store.js";
import { raceScene } from "./race.js";

/**
 * @param {string | undefined} id
 * @returns {Json | undefined}
 */
export const builtInTable = (id) =>
  state.catalog.datasets.find((/** @type {Json} */ set) => set.id === id);

/** @param {TableColumn} column */
export const canBeX = (column) => column.type === "number";

/** @param {TableColumn} column */
export const canBeY = (column) => canBeX(column) || (column.labels?.length ?? 0) > 1;

/**
 * The likely class 1, or null if the column looks like a quantity.
 * @param {TableColumn} column
 */
export function usualPositive({ type, labels }) {
  if (type === "number") return String(labels) === "0,1" ? 1 : null;
  const denials = /^(no|not|non|false|fail|neg)|^[nf]$/i;
  return labels?.find((label) => !denials.test(String(label))) ?? labels?.[0] ?? null;
}

/**
 * y is the column of that name, or the last. x is the first that is not a mere row number, and if
 * possible has many different values.
 * @param {Table} table
 * @returns {ColumnChoice}
 */
export function guessColumns({ columns, preview }) {
  const named = (/** @type {string} */ name) =>
    columns.find((column) => column.name.toLowerCase() === name && canBeY(column));
  const countsRows = (/** @type {TableColumn} */ column) =>
    column === columns[0] && preview.every(([cell], row) => cell === Number(preview[0][0]) + row);
  const outcomes = columns.filter((column) => canBeX(column) || column.labels?.length === 2);
  const y = named("y") ?? outcomes.at(-1) ?? columns[0];
  const features = columns.filter((column) => canBeX(column) && column !== y);
  const varied = features.filter((column) => !countsRows(column) && column.labels?.length !== 1);
  const measured = varied.find(({ labels }) => !labels || labels.length > 4);
  const x =
    features.find((column) => column === named("x")) ?? measured ?? varied[0] ?? features[0];
  return { x: x ? [x.name] : [], y: y.name, positive: usualPositive(y) };
}

/**
 * Whether a choice still makes sense in a table that was read another way, or from another sheet.
 * @param {ColumnChoice} choice
 * @param {Table} table
 */
export function suits({ x, y, positive }, { columns }) {
  const target = columns.find(({ name }) => name === y);
  const features = columns.filter(canBeX).map(({ name }) => name);
  if (!target || !x.every((name) => features.includes(name))) return false;
  return positive === null ? canBeX(target) : Boolean(target.labels?.includes(positive));
}

/**
 * Starts afresh, since the server's defaults are what give the right fit on unknown data.
 * @param {string} id
 * @param {ColumnChoice} choice
 * @param {number} [rows]
 * @param {import("../core/scene.js").Options} [options]
 */
export function fitTable(id, { x, y, positive }, rows = 0, options = {}) {
  const experiment = {
    data: { kind: "table", id, x, y, positive },
    model: { kind: positive === null ? "linear" : "logistic" },
  };
  const huge = rows * (x.length + 1) > state.catalog.limits.held_cells;
  return setScene(huge ? raceScene(experiment) : { experiment }, options);
}
