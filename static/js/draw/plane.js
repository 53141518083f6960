/** Between parameter space and the plane on which it is drawn. */

/** @type {(a: number[], b: number[]) => number} */
export function dotProduct(a, b) {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}

/**
 * Where θ is drawn.
 * @param {Axes} plane
 * @param {number[]} theta
 * @returns {Pair}
 */
export function project({ origin, u, v }, theta) {
  let [x, y] = [0, 0];
  for (let i = 0; i < theta.length; i++) {
    x += u[i] * (theta[i] - origin[i]);
    y += v[i] * (theta[i] - origin[i]);
  }
  return [x, y];
}

/**
 * Moves θ parallel to the plane, until it is drawn at a point.
 * @param {Axes} plane
 * @param {number[]} theta
 * @param {Pair} to
 */
export function slide(plane, theta, to) {
  const [x, y] = project(plane, theta);
  return theta.map((value, i) => value + (to[0] - x) * plane.u[i] + (to[1] - y) * plane.v[i]);
}

/**
 * True if one plane could stand in for another: turned by under 8°, and passing close to its origin.
 * @param {Axes} plane
 * @param {Axes} other
 * @param {number} close
 */
export function isNearly(plane, other, close) {
  const foot = slide(plane, plane.origin, project(plane, other.origin));
  const gap = foot.map((value, i) => value - other.origin[i]);
  const isTurned =
    dotProduct(plane.u, other.u) < 0.99 * dotProduct(plane.u, plane.u) ||
    dotProduct(plane.v, other.v) < 0.99 * dotProduct(plane.v, plane.v);
  return !isTurned && dotProduct(gap, gap) <= close ** 2;
}

/**
 * A range of this length, about the same middle.
 * @param {Pair} range
 * @param {number} length
 * @returns {Pair}
 */
export function widened([low, high], length) {
  return [(low + high - length) / 2, (low + high + length) / 2];
}

/** @param {number[]} theta False once a path has left for infinity. */
export const inSight = (theta) => theta.every((value) => value !== null && Math.abs(value) < 1e30);
