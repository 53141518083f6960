/** The settings that the sweep can map, and how their values lie along an axis. */

import { catalogEntry } from "../state/catalog.js";
import { count, sentence, superscript } from "../util/format.js";
import { choices } from "./choices.js";

/**
 * @typedef {object} Setting
 * @property {string} name A field of the optimizer, or one of its parts', such as "rule.beta".
 * @property {string} title
 * @property {string} symbol
 */

/**
 * In the server's order, so the first two are the usual axes.
 * @param {Lab} lab
 * @param {Run} run
 * @param {number} i
 * @returns {Setting[]}
 */
export function settingsOf(lab, run, i) {
  const optimizer = run.experiment.optimizers[i];
  const { full_batch_only: whole, searches } = catalogEntry(lab, "rules", optimizer.rule.kind);
  const own = /** @type {const} */ (["rule", "schedule"]).flatMap((part) =>
    (catalogEntry(lab, `${part}s`, optimizer[part].kind).settings ?? []).map(({ name, symbol }) => {
      const word = /^(beta|epsilon)/.test(name) ? "" : sentence(name).toLowerCase();
      const owner = part === "schedule" ? "schedule’s" : "";
      return { name: `${part}.${name}`, title: `${owner} ${word} ${symbol}`.trim(), symbol };
    }),
  );
  const plain = (/** @type {string} */ name, title = name) => ({ name, title, symbol: title });
  return [
    { name: "learning_rate", title: "learning rate α", symbol: "α" },
    ...(run.rows && !whole ? [plain("batch_size", "batch size")] : []),
    ...own,
    ...(searches ? [] : [plain("noise"), plain("clip"), plain("warmup", "warm-up")]),
  ];
}

/**
 * The view's two settings. One that this optimizer lacks gives way to the usual one.
 * @param {Lab} lab
 * @param {Setting[]} settings
 */
export function chosenAxes(lab, settings) {
  const names = settings.map(({ name }) => name);
  const wanted = Object(choices(lab).sweep);
  /** @type {(name: string, other: string) => string} */
  const orUsual = (name, other) =>
    names.includes(name) ? name : names.filter((each) => each !== other)[0];
  const x = orUsual(wanted.x, wanted.y);
  return { x, y: orUsual(wanted.y === x ? "" : wanted.y, x) };
}

/**
 * @param {Optimizer} optimizer
 * @param {string} name
 * @returns {number} Infinity for whole batches, and for no clipping.
 */
export function settingIn(optimizer, name) {
  const value = name.split(".").reduce((part, key) => Object(part)[key], optimizer);
  return typeof value === "number" ? value : Number.POSITIVE_INFINITY;
}

/**
 * @param {Optimizer} optimizer
 * @param {string} name
 * @param {unknown} value
 * @returns {Optimizer}
 */
export function withSetting(optimizer, name, value) {
  const [part, own] = name.split(".");
  return { ...optimizer, [part]: own ? { ...Object(optimizer)[part], [own]: value } : value };
}

/**
 * Where a value lies among ascending ones, counted in cells. It may be beyond either end.
 * @param {number[]} values
 * @param {number} value
 */
export function cellPlace(values, value) {
  if (values.length < 2) return value === values[0] ? 0 : Number.POSITIVE_INFINITY;
  const after = values.findIndex((each) => each >= value);
  const k = after < 0 ? values.length - 1 : Math.max(after, 1);
  const scale = values[k - 1] > 0 && !isEven(values) ? Math.log : Number;
  return k - (scale(values[k]) - scale(value)) / (scale(values[k]) - scale(values[k - 1]));
}

/** @param {number[]} values */
const isEven = (values) =>
  Math.abs(
    (values[values.length - 1] - values[0]) / (values[1] - values[0]) / (values.length - 1) - 1,
  ) < 0.05;

/** @param {number} value */
function brief(value) {
  const [digits, exponent] = value.toExponential().split("e").map(Number);
  if (exponent >= -3 && exponent < 5) return Number.isInteger(value) ? count(value) : `${value}`;
  return `${digits === 1 ? "" : `${digits}·`}10${superscript(exponent)}`;
}

/**
 * The words under or beside each cell of an axis, most of which have none.
 * @param {number[]} values
 * @param {number} most
 */
export function ticksOf(values, most) {
  const every = Math.ceil(values.length / most);
  if (values.length < 25 || isEven(values)) {
    const first = values[0] && isEven(values) ? every - 1 : 0;
    return values.map((value, k) => (k % every === first ? brief(value) : ""));
  }
  // Each power of ten stands by the cell that is nearest to it.
  return values.map((value, k) => {
    const power = Number(`1e${Math.round(Math.log10(value))}`);
    return Math.round(cellPlace(values, power)) === k ? brief(power) : "";
  });
}
