/** The update of one parameter: its formula, over numbers that come out right on a calculator. */

import { parameterSymbol } from "../panels/names.js";
import { term } from "../terms/index.js";
import { h } from "../ui/dom.js";
import { asRead, digitsWithin, exact, magnitude, number, subscript } from "../util/format.js";
import { isPlain } from "./choices.js";

const MOST_DIGITS = 15;

/**
 * @typedef {object} Update before + the sum of some products = after.
 * @property {(digits: number) => number} change That sum, from factors as they are read.
 * @property {(digits: number) => HTMLElement[]} pieces
 *
 * @typedef {object} Factor
 * @property {Parameters<typeof term>[0]} key
 * @property {string} symbol
 * @property {number} value
 * @property {string} [more]
 */

/**
 * A number under its symbol. The style sheet writes the symbol, so a copy holds only the numbers.
 * @param {Omit<Factor, "value">} factor
 * @param {string} text
 */
const under = ({ key, symbol, more }, text) =>
  term(key, text, { "data-symbol": symbol, "data-more": more });

/** @param {string} text */
const sign = (text, symbol = text) => h("span", { "data-symbol": symbol }, text);

/**
 * A rate that was chosen has all its digits. One that a schedule or chance made is rounded.
 * @param {FilledOptimizer} optimizer
 * @param {number} rate
 * @param {number} digits
 */
export function rateAsRead({ learning_rate, rate_changes }, rate, digits) {
  const changes = rate_changes.map((change) => change.learning_rate);
  return [learning_rate, ...changes].includes(rate) ? rate : asRead(rate, digits);
}

/**
 * @param {FilledOptimizer} optimizer
 * @param {number} rate
 * @param {Factor[]} factors Of the gradient.
 * @returns {Update}
 */
const plainUpdate = (optimizer, rate, factors) => ({
  change: (digits) =>
    factors.reduce(
      (total, { value }) => total * asRead(value, digits),
      -rateAsRead(optimizer, rate, digits),
    ),
  pieces: (digits) => [
    sign("−"),
    under({ key: "rate", symbol: "α" }, exact(rateAsRead(optimizer, rate, digits))),
    ...factors.flatMap((factor) => {
      const text = number(factor.value, digits);
      return [sign("×"), under(factor, factor.value < 0 ? `(${text})` : text)];
    }),
  ],
});

/**
 * @param {number} carried
 * @param {number} fresh
 * @returns {Update}
 */
const updateInParts = (carried, fresh) => ({
  change: (digits) => asRead(carried, digits) + asRead(fresh, digits),
  pieces(digits) {
    /** @type {(key: "carried" | "fresh", symbol: string, v: number) => HTMLElement[]} */
    const signed = (key, symbol, v) => [
      sign(v < 0 ? "−" : "+", "+"),
      under({ key, symbol }, number(Math.abs(v), digits)),
    ];
    return [
      ...(carried ? signed("carried", "carried", carried) : []),
      ...signed("fresh", "new", fresh),
    ];
  },
});

/** The slope of one example's loss, by the name of the cost. */
const ERRORS = /** @type {Record<string, string>} */ ({
  half_mse: "(ŷ − y)",
  mse: "2(ŷ − y)",
  log_loss: "(ŷ − y)",
  absolute: "sign(ŷ − y)",
  huber: "clip(ŷ − y)",
});

/**
 * @param {Run} run
 * @param {number} index Of the optimizer.
 * @param {Step} step
 * @param {number} j
 */
function updateOf(run, index, { gradient, learning_rate, batch, parts }, j) {
  const { optimizers, penalty, standardize, cost, model } = run.experiment;
  // What has overflowed arrives as null.
  const known = (/** @type {number | null} */ value) => value ?? Number.NaN;
  if (parts && !isPlain(run, index))
    return updateInParts(known(parts.carried[j]), known(parts.fresh[j]));
  const isAltered = penalty || optimizers[index].noise || optimizers[index].clip;
  const basis = batch?.size === 1 && !isAltered && !batch.probabilities && batch.basis?.[0];
  const error = ERRORS[cost ?? ""];
  if (!basis || !error) {
    const [symbol, value] = [run.problem.own_names ? "g" : `g${subscript(j)}`, known(gradient[j])];
    return plainUpdate(optimizers[index], learning_rate, [{ key: "gradient", symbol, value }]);
  }
  const ones = model.intercept ? 1 : 0;
  const input = j < ones ? "1" : basis.length === ones + 1 ? "x" : `x${subscript(j)}`;
  const more = j >= ones && standardize ? "Here it is standardized." : undefined;
  return plainUpdate(optimizers[index], learning_rate, [
    { key: "error", symbol: error, value: known(batch.error[0]) },
    { key: "input", symbol: input, value: known(basis[j]), more },
  ]);
}

/**
 * The fewest digits that show the move, and with which the sum rounds to the result as written.
 * @param {number} before
 * @param {number} after
 * @param {Update} update
 */
function digitsThatAddUp(before, after, update) {
  const size = Math.max(Math.abs(before), Math.abs(after));
  const move = Math.abs(after - before);
  const coarsest = magnitude(size) - 3;
  // A move in the last digits that a double holds is rounding, and is not shown.
  const first = move > 1e-12 * size ? Math.min(coarsest, magnitude(move) - 1) : coarsest;
  for (let place = first; place >= first - 2; place--) {
    const error = Number(`0.5e${place}`);
    const [from, to] = [Math.max(digitsWithin(before, error), 3), digitsWithin(after, error)];
    const result = to < 1 ? 0 : asRead(after, to);
    for (let factors = 3; factors <= MOST_DIGITS; factors++) {
      const miss = Math.abs(asRead(before, from) + update.change(factors) - result);
      // A whole number keeps all its units, and then they have to be right too.
      const allowed = Math.abs(after) < 1e6 ? Math.min(error, 0.5) : error;
      if (miss < 0.98 * allowed) return { from, factors, to };
    }
  }
  return { from: 4, factors: 4, to: 4 };
}

/**
 * Of two parameters it is the slope, and of more the one that moved most.
 * @param {Run} run
 * @param {number} optimizer
 * @param {Step} step
 * @returns {{ element: HTMLElement, digits: number }} With the digits that its factors have.
 */
export function arithmetic(run, optimizer, step) {
  /** @type {number[]} */
  const moves = step.before.map((v, k) => Math.abs(step.after[k] - v));
  const j = moves.length === 2 ? 1 : Math.max(moves.indexOf(Math.max(...moves)), 0);
  const [before, after] = [step.before[j], step.after[j]];
  const update = updateOf(run, optimizer, step, j);
  const { from, factors, to } = digitsThatAddUp(before, after, update);
  const stopped = run.experiment.penalty?.kind === "l1" && after === 0 && before !== 0;
  const theta = parameterSymbol(run.problem, j);
  const result = under({ key: "after", symbol: `new ${theta}` }, to < 1 ? "0" : number(after, to));
  const pieces = [
    sign(theta),
    sign("←"),
    under({ key: "before", symbol: theta }, number(before, from)),
    ...update.pieces(factors),
    ...(stopped ? ["passes 0, where L1 stops it"] : [sign("=", ""), result]),
  ];
  const spaced = pieces.flatMap((piece, k) => (k ? [" ", piece] : piece));
  const element = h("span", { class: "arithmetic" }, spaced);
  return { element, digits: factors };
}
