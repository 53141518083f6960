/** A network's forward pass, as the server lays θ out, so that its pictures keep up with playback. */

/** @typedef {{ inputs: number, units: number, biases: number, weights: number }} Layer Places in θ. */

/** @type {Record<string, (z: number) => number>} */
const ACTIVATIONS = {
  tanh: (z) => 1 - 2 / (Math.exp(2 * z) + 1), // Several times as fast as Math.tanh.
  relu: (z) => Math.max(z, 0),
  sigmoid: (z) => 1 / (1 + Math.exp(-z)),
};

/**
 * The weight from input i to unit u is θ[weights + i × units + u].
 * @param {number[]} sizes The inputs, then each layer's units.
 * @param {boolean} [biased]
 * @returns {Layer[]} `biases` is −1 if there are none.
 */
export function layersOf(sizes, biased = true) {
  let at = 0;
  return sizes.slice(1).map((units, depth) => {
    const [inputs, biases] = [sizes[depth], biased ? at : -1];
    const weights = at + (biased ? units : 0);
    at = weights + inputs * units;
    return { inputs, units, biases, weights };
  });
}

/**
 * Returns a function from θ to what the inputs and each layer's units are at every point, the last
 * layer before any squashing. Unit u's value at point k is at u × points + k. The lists are reused.
 * @param {Layer[]} layers
 * @param {string | undefined} activation
 * @param {number[][]} points
 */
export function forwardPass(layers, activation, points) {
  const n = points.length;
  const first = Float64Array.from({ length: n * layers[0].inputs }, (_, at) => {
    return points[at % n][Math.floor(at / n)];
  });
  const values = [first, ...layers.map(({ units }) => new Float64Array(n * units))];
  const activate = ACTIVATIONS[activation ?? "tanh"];
  return (/** @type {number[]} */ theta) => {
    for (const [depth, { inputs, units, biases, weights }] of layers.entries()) {
      const [before, z] = [values[depth], values[depth + 1]];
      for (let u = 0; u < units; u++) {
        const sums = z.subarray(u * n, u * n + n).fill(biases < 0 ? 0 : theta[biases + u]);
        for (let i = 0; i < inputs; i++) {
          const weight = theta[weights + i * units + u];
          for (let k = 0, from = i * n; k < n; k++) sums[k] += weight * before[from + k];
        }
      }
      if (depth < layers.length - 1) for (let k = 0; k < z.length; k++) z[k] = activate(z[k]);
    }
    return values;
  };
}

/**
 * Softmax at each point.
 * @param {Float64Array} scores Class c's at point k is at c × points + k, as its probability is.
 * @param {number} classes
 */
export function probabilities(scores, classes) {
  const n = scores.length / classes;
  /** @type {number[]} */
  const p = new Array(scores.length).fill(0);
  for (let k = 0; k < n; k++) {
    const top = scores[likeliest(scores, n, k) * n + k];
    let total = 0;
    for (let at = k; at < p.length; at += n) {
      p[at] = Math.exp(scores[at] - top);
      total += p[at];
    }
    for (let at = k; at < p.length; at += n) p[at] /= total;
  }
  return p;
}

/**
 * The class with the most at point k of n, leaving one out if asked to.
 * @param {ArrayLike<number>} values
 * @param {number} n
 * @param {number} k
 */
export function likeliest(values, n, k, except = -1) {
  let best = except === 0 ? 1 : 0;
  for (let c = best + 1; c * n < values.length; c++) {
    if (c !== except && values[c * n + k] > values[best * n + k]) best = c;
  }
  return best;
}
