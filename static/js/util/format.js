/** Numbers and names as people read them. */

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n A count: 24,000, or 300M where it would not fit. */
export const count = (n) => (n < 1e7 ? whole : short).format(n);

/**
 * "1 row", "200 rows".
 * @param {number} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * @param {number} n
 * @param {string} digits
 */
const rewrite = (n, digits) => String(n).replace(/\d/g, (digit) => digits[Number(digit)]);

/** @param {number} n */
export const subscript = (n) => rewrite(n, "₀₁₂₃₄₅₆₇₈₉");

/** @param {number} n */
export const superscript = (n) => rewrite(n, "⁰¹²³⁴⁵⁶⁷⁸⁹").replace("-", "⁻");

/** @param {number} value The power of ten of its first digit: 2 for 314, and −2 for 0.0314. */
export const magnitude = (value) => Number(value.toExponential().split("e")[1]);

/**
 * How many significant digits write a value to within an error.
 * @param {number} value
 * @param {number} error
 */
export const digitsWithin = (value, error) =>
  value && error < Number.POSITIVE_INFINITY ? magnitude(value) - magnitude(2 * error) + 1 : 1;

/**
 * Below a million, no digit before the decimal point is rounded away.
 * @param {number} value
 * @param {number} digits
 */
const digitsShown = (value, digits) =>
  clamp(Math.abs(value) < 1e6 ? Math.max(digits, magnitude(value) + 1) : digits, 1, 17);

/**
 * A measured value to so many significant digits: 1.090, −2.67, 12,554, 3.142×10⁻⁷.
 * @param {number | null | undefined} value
 */
export function number(value, digits = 4) {
  if (value == null || !Number.isFinite(value)) return "–";
  if (value === 0) return "0";
  const [sign, size, shown] = [value < 0 ? "−" : "", Math.abs(value), digitsShown(value, digits)];
  const [mantissa, power] = size.toExponential(shown - 1).split("e");
  if (Number(power) < -3 || Number(power) >= Math.max(shown, 6)) {
    return `${sign}${mantissa}×10${superscript(Number(power))}`;
  }
  const decimals = Math.max(shown - 1 - Number(power), 0);
  return sign + size.toFixed(decimals).replace(/^\d+/, (units) => whole.format(BigInt(units)));
}

/**
 * The value that someone reads who is shown `number(value, digits)`.
 * @param {number} value
 * @param {number} digits
 */
export const asRead = (value, digits) => rounded(value, digitsShown(value, digits));

/**
 * Every digit of a value that was chosen, and no more: 0.000125, 1.244, 24,921,962, 5×10⁻⁸.
 * @param {number} value
 */
export function exact(value) {
  const [size, digits] = [Math.abs(value), value.toExponential().replace(/e.*|\D/g, "").length];
  if (size >= 1e-6 && size < 1) return String(value).replace("-", "−");
  return number(value, size < 1e15 ? Math.max(digits, magnitude(value) + 1) : digits);
}

/**
 * A value with as many more digits as keep it on its own side of each of the others.
 * @param {number} value
 * @param {number[]} others
 */
export function beside(value, others, digits = 3) {
  const misleads = (/** @type {number} */ other) =>
    Math.sign(asRead(value, digits) - other) !== Math.sign(value - other);
  while (digits < 17 && others.some(misleads)) digits += 1;
  return number(value, digits);
}

/**
 * A value among others in a range, to so many digits of that range's length, or of its own.
 * @param {number} value
 * @param {Pair} range
 */
export function within(value, [low, high], digits = 4) {
  const needed = high > low ? digitsWithin(value, (high - low) / 10 ** digits) : digits;
  return number(value, clamp(needed, digits, 15)).replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");
}

/**
 * "93%". Only none is 0%, and only all is 100%.
 * @param {number} share
 */
export function percent(share, decimals = 0) {
  const written = () => (100 * share).toFixed(decimals);
  while (share > 0 && share < 1 && decimals < 15 && Number(written()) % 100 === 0) decimals += 1;
  return `${written()}%`;
}

/**
 * "(1.090, −2.670)". Of more than four values, the rest become an ellipsis.
 * @param {number[]} values
 */
export function vector(values, digits = 4) {
  const shown = values.slice(0, 4).map((value) => number(value, digits));
  return `(${shown.join(", ")}${values.length > shown.length ? ", …" : ""})`;
}

/**
 * Rounds to significant digits, for a value that a hand chose.
 * @param {number} value
 */
export const rounded = (value, digits = 2) => Number(value.toPrecision(digits));

/**
 * Plotly reads tags, entities and %{…} in labels. This keeps a user's text as text.
 * @param {string} text
 */
export const plotText = (text) => text.replace(/[&<>%]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * Cuts a name to so many letters, the last of them an ellipsis.
 * @param {string} text
 * @param {number} most
 */
export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** @param {string} name "shuffle_once" becomes "Shuffle once". */
export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {string} text Its size as it is sent. */
export const byteLength = (text) => new TextEncoder().encode(text).length;

/** @type {(ends: number[], n: number) => number[]} Evenly spaced numbers, with both ends. */
export const spaced = ([low, high], n) =>
  Array.from({ length: n }, (_, i) => low + ((high - low) * i) / (n - 1));
