/** What this page knows of the room that it is in, as its presenter or as a follower. */

import { project, slide } from "../draw/plane.js";

/**
 * @typedef {object} Question
 * @property {number} id
 * @property {"choice" | "point" | "seed" | "challenge"} kind
 * @property {string} text
 * @property {string[]} choices
 * @property {number} optimizer
 * @property {number} step
 * @property {Axes} [plane] The one that its points lie on.
 * @property {boolean} [lesson] True for a lesson's own question, and for a challenge.
 * @property {Challenge} [challenge]
 * @property {Score["rank"][]} [ranks] Every player's, once a challenge has closed.
 * @property {boolean} revealed
 * @property {any} truth The right choice or point, once it has been revealed.
 * @property {any[]} [results] Counts, points, seeds or a board, once revealed.
 */

/**
 * This follower's answer to the question on screen, as the server has it, or null.
 * @param {Lab} lab
 */
export const myAnswer = ({ state: { room } }) => room.answers[room.question?.id ?? 0] ?? null;

/**
 * A later answer to it that is still to be sent, or null.
 * @param {Lab} lab
 */
export function myWaiting({ state: { room } }) {
  const unsent = room.unsent[room.question?.id ?? 0];
  return unsent && !unsent.late && !room.question?.revealed ? unsent.value : null;
}

/**
 * The challenge that this follower can play just now, or null.
 * @param {Lab} lab
 */
export const openChallenge = ({ state: { room } }) =>
  (room.role === "follower" && !room.question?.revealed && room.question?.challenge) || null;

/**
 * Where a point of one plane is drawn on another.
 * @param {Pair} point
 * @param {Axes | undefined} from
 * @param {Axes | undefined} to
 * @returns {Pair}
 */
export function carry(point, from, to) {
  if (!from || !to || from.origin.length !== to.origin.length) return point;
  return project(to, slide(from, from.origin, point));
}

/** @param {string} code In two halves, which are easier to read from the back row. */
export const spacedCode = (code) => `${code.slice(0, 3)} ${code.slice(3)}`;

/**
 * The room that someone means by a code, however it is typed, or by a pasted link.
 * @param {string} text
 */
export function readInvitation(text) {
  /** @param {string} name */
  const parameter = (name) => text.match(new RegExp(`[?&]${name}=([\\w-]+)`))?.[1];
  // Anything else could not be part of the socket's address, and the server would never be asked.
  const room = (parameter("room") ?? text).replace(/[^a-z\d]/gi, "").slice(0, 12);
  return { room: room.toUpperCase() || "0", key: parameter("key") };
}
