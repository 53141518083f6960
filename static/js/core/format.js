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

/**
 * A measured value to so many significant digits: 1.090, −2.67, 3.1×10⁻⁷.
 * @param {number | null | undefined} value
 */
export function number(value, digits = 4) {
  if (value == null || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size === 0) return "0";
  const sign = value < 0 ? "−" : "";
  if (size < 1e-3 || size >= 1e6) {
    const [mantissa, power] = size.toExponential(Math.max(digits - 3, 1)).split("e");
    return `${sign}${mantissa}×10${superscript(Number(power))}`;
  }
  const rounded = size.toPrecision(digits);
  if (rounded.includes("e")) return sign + count(Math.round(size));
  return sign + rounded.replace(/^\d{4,}/, (units) => count(Number(units)));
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
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
