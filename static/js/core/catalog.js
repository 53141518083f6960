/** What the server offers: its models, rules, schedules, data sets and limits. */

import { get } from "./api.js";
import { state } from "./store.js";

/** No scene may be set before this has settled. */
export const catalogReady = get("api/catalog").then((catalog) => {
  state.catalog = catalog;
});

/**
 * @param {"rules" | "schedules" | "models" | "surfaces" | "shapes" | "orders"} list
 * @param {string} kind
 * @returns {Json}
 */
export function catalogEntry(list, kind) {
  const matches = (/** @type {Json} */ entry) => (entry.kind ?? entry.name) === kind;
  return state.catalog[list]?.find(matches) ?? {};
}
