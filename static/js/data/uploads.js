/** Sending a file to the server, and taking it back. */

import { ApiError, request } from "../core/api.js";
import { state } from "../core/store.js";

/** A whole class may upload at once, and the server takes a few at a time. */
const RETRIES = 20;

/** @param {string} id */
const keyOf = (id) => `descent-lab.table.${id}`;

/** @type {Map<string, string>} Stands in where the browser forbids storage. */
const tokens = new Map();

/** @param {string} id The token that deletes a table, if this browser uploaded it. */
export function tokenOf(id) {
  try {
    return tokens.get(id) ?? localStorage.getItem(keyOf(id));
  } catch {
    return null;
  }
}

/**
 * @param {File} file
 * @param {Record<string, string>} answers decimal, sheet, header and encoding.
 * @param {AbortSignal} signal
 * @returns {Promise<Table>}
 */
export async function upload(file, answers, signal) {
  // A browser reports a refusal that comes mid-upload as a lost connection.
  const megabytes = state.catalog.limits.upload_mb;
  if (file.size > megabytes * 2 ** 20) {
    const advice = "On the server, “descent-lab import FILE” takes a file of any size.";
    throw new ApiError({ message: `An upload can be at most ${megabytes} MB. ${advice}` }, 413);
  }
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...answers, file })) body.append(name, value);
  const response = await request("api/tables", { method: "POST", body, signal }, RETRIES);
  const { token, ...table } = await response.json();
  tokens.set(table.id, token);
  return table;
}

/** @param {string} id Lets this browser delete the table on a later visit too. */
export function keep(id) {
  try {
    if (tokens.has(id)) localStorage.setItem(keyOf(id), String(tokens.get(id)));
  } catch {}
}

/** @param {string} id */
export function remove(id) {
  const headers = { Authorization: `Bearer ${tokenOf(id)}` };
  return request(`api/tables/${id}`, { method: "DELETE", headers, keepalive: true });
}
