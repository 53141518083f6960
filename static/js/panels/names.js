/** How parameters and their axes are named. */

import { number, subscript, vector } from "../util/format.js";

/**
 * "θ₁", or the name that a formula gave it.
 * @param {Problem} problem
 * @param {number} i
 */
export const parameterSymbol = ({ parameters, own_names }, i) =>
  own_names ? parameters[i] : `θ${subscript(i)}`;

/**
 * "θ₁ (slope)".
 * @param {Problem} problem
 * @param {number} i
 */
export function parameterName(problem, i) {
  const [{ parameters, task, own_names }, symbol] = [problem, parameterSymbol(problem, i)];
  if (own_names) return symbol;
  const name = parameters[i] === "x" && task === "regression" ? "slope" : parameters[i];
  return /^(θ|t|theta)[\d₀-₉]+$/.test(name) ? symbol : `${symbol} (${name})`;
}

/**
 * "θ = (1.090, −2.670)", or "(w, b) = …", or "x = 1.090".
 * @param {Problem} problem
 * @param {number[]} theta
 */
export function thetaText(problem, theta, digits = 4) {
  if (theta.length === 1) return `${parameterSymbol(problem, 0)} = ${number(theta[0], digits)}`;
  const isNamed = problem.own_names && theta.length <= 4;
  return `${isNamed ? `(${problem.parameters.join(", ")})` : "θ"} = ${vector(theta, digits)}`;
}

/**
 * @param {Run} run
 * @param {Landscape} landscape
 * @param {number} axis One along which θ changes.
 */
export const axisTitle = ({ experiment }, { plane }, axis) =>
  plane.labels[axis] + (experiment.standardize ? ", standardized" : "");
