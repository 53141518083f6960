/** The 3D panel's opening view: where to look from, and how large a box then fits. */

import { clamp } from "../util/format.js";
import { extent } from "./axes.js";

/** Plotly's camera sees 45° from top to bottom. */
const HALF_FIELD = Math.tan(Math.PI / 8);

/** @typedef {{ x: number, y: number, z: number }} Vector */

/**
 * Looks from the side opposite the start, so that the paths come down towards the viewer.
 * @param {Pair} start From the middle of the frame, as shares of its sides.
 * @param {boolean} steep A narrow valley can only be seen into from higher up.
 * @returns {Vector}
 */
export function openingEye([a, b], steep) {
  const [x, y] = Math.abs(b) > 2 * Math.abs(a) ? [0.82, 1.62] : [1.62, 0.82];
  const reach = steep ? 0.8 : 1;
  return { x: reach * (a < 0 ? x : -x), y: reach * (b <= 0 ? y : -y), z: steep ? 1.65 : 1.22 };
}

/**
 * An eye as a link keeps it. From straight above, it would not say which way the surface is turned.
 * @param {Vector} eye
 * @returns {Vector}
 */
function tidyEye(eye) {
  const [angle, away] = [Math.atan2(eye.y, eye.x), Math.hypot(eye.x, eye.y)];
  const around = [Math.cos(angle), Math.sin(angle)].map((part) => part * Math.max(away, 0.03));
  const [x, y, z] = [...around, eye.z].map((value) => Number(value.toFixed(3)));
  return { x, y, z };
}

/**
 * Moves an eye around the surface, no lower than level with it and no further than straight above.
 * @param {Vector} eye
 * @param {number} around
 * @param {number} up
 * @param {number} nearer
 */
export function orbit({ x, y, z }, around, up, nearer) {
  const bearing = Math.atan2(y, x) + around;
  const above = clamp(Math.atan2(z, Math.hypot(x, y)) + up, 0, Math.PI / 2);
  const distance = clamp(Math.hypot(x, y, z) / nearer, 0.5, 8);
  const [level, height] = [distance * Math.cos(above), distance * Math.sin(above)];
  return tidyEye({ x: level * Math.cos(bearing), y: level * Math.sin(bearing), z: height });
}

/**
 * Scales a box, and aims the camera, so that the box and its labels fill a panel.
 * @param {Vector} shape The box's sides, in proportion.
 * @param {Vector} eye
 * @param {{ width: number, height: number }} panel
 * @param {number} font
 */
export function fitBox(shape, eye, { width, height }, font) {
  const room = { across: width - 8 * font, top: 0.3 * font, bottom: height - 1.2 * font };
  let [zoom, aim] = [1, 0];
  // Perspective makes this non-linear, but a few corrections settle it.
  for (let round = 0; round < 6; round++) {
    const pixels = corners(shape, zoom).map((corner) => seen(corner, eye, aim, height));
    const [[left, right], [top, bottom]] = [0, 1].map((i) => extent(pixels.map((p) => p[i])));
    const fill = Math.max(
      (2 * Math.max(-left, right)) / room.across,
      (bottom - top) / (room.bottom - room.top),
    );
    zoom /= Math.max(fill, 0.8) ** 0.85;
    aim -= (top + bottom + height - room.top - room.bottom) / height;
  }
  return {
    aspectratio: { x: shape.x * zoom, y: shape.y * zoom, z: shape.z * zoom },
    center: { x: 0, y: 0, z: aim },
  };
}

/**
 * @param {Vector} shape
 * @param {number} zoom
 */
function corners({ x, y, z }, zoom) {
  const ends = [-zoom / 2, zoom / 2];
  return ends.flatMap((a) =>
    ends.flatMap((b) => ends.map((c) => ({ x: a * x, y: b * y, z: c * z }))),
  );
}

/**
 * A point's pixels from the middle of the picture, for an upright camera aimed at (0, 0, aim).
 * @param {Vector} point
 * @param {Vector} eye
 * @param {number} aim
 * @param {number} height
 */
function seen({ x, y, z }, eye, aim, height) {
  const level = Math.hypot(eye.x, eye.y);
  const distance = Math.hypot(level, eye.z - aim);
  const [cos, sin] = [level / distance, (eye.z - aim) / distance];
  const [sideways, nearer] = [(y * eye.x - x * eye.y) / level, (x * eye.x + y * eye.y) / level];
  const scale = height / 2 / HALF_FIELD / (distance - nearer * cos - (z - aim) * sin);
  return [sideways * scale, (nearer * sin - (z - aim) * cos) * scale];
}
