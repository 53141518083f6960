/** Flat figures. Margins and ranges are ours, so the canvas knows where Plotly puts each point. */

import { clamp, magnitude, plotText, shortened, superscript } from "../util/format.js";

/**
 * @typedef {object} Axis
 * @property {Pair} range In the data's units, also on a log axis.
 * @property {string} title
 * @property {boolean} [log]
 * @property {string} [origin] Its values are days since this ISO date, and show as dates.
 * @property {boolean} [wholeDays] Its dates have no time of day.
 * @property {string[]} [labels] What its values 0 and 1 stand for.
 * @property {PlotAxis} [extra] More of Plotly's axis settings.
 */

/** @typedef {{ width: number, height: number, font: number }} Size Of a panel and its text. */

const MOST_TICKS = 9;
const DIGIT_EMS = 0.65;
const DAY_MS = 86_400_000;
/** By the longest step between ticks, in milliseconds. Plotly's own formats take two lines. */
const DATE_FORMATS = [
  [999, "%H:%M:%S.%L"],
  [59_999, "%H:%M:%S"],
  [DAY_MS - 1, "%b %-d, %H:%M"],
  [27 * DAY_MS, "%b %-d"],
  [360 * DAY_MS, "%b %Y"],
  [null, "%Y"],
].map(([step, value]) => ({ dtickrange: [null, step], value }));

/**
 * A value as Plotly takes it on this axis: as it is, or as a date's text.
 * @param {Pick<Axis, "origin">} axis
 * @param {number} value
 */
export function plotted({ origin }, value) {
  if (!origin) return value;
  const start = Date.parse(origin.includes("T") ? `${origin}Z` : origin);
  // A break in a line is NaN, which is no date.
  const text = new Date(Math.round(start + value * DAY_MS)).toJSON();
  return text?.replace("T", " ").replace(/( 00:00:00)?(\.000)?Z$/, "") ?? null;
}

/**
 * About how many digits a tick's label has. A narrow range far from zero needs many.
 * @param {{ range: number[], log?: boolean }} axis
 */
function tickDigits({ range: [low, high], log }) {
  const [size, gap] = [Math.max(Math.abs(low), Math.abs(high)), (high - low) / MOST_TICKS];
  return log || !(gap > 0) ? 1 : Math.min(magnitude(size) - magnitude(gap) + 1, 16) || 1;
}

/**
 * The plotting area in a panel of this size, with room for the labels of this y axis.
 * @param {Size} size
 * @param {{ range: Pair, log?: boolean }} y
 * @returns {Box}
 */
export function plotBox({ width, height, font }, y) {
  const ems = (/** @type {number} */ n) => Math.round(n * font);
  const left = ems(4.5 + DIGIT_EMS * Math.max(tickDigits(y) - 3, 0));
  return { left, top: ems(0.3), right: width - ems(1.3), bottom: height - ems(3.35) };
}

/**
 * @param {Axis} axis
 * @param {number} from The pixel at the start of its range.
 * @param {number} to
 */
function scale({ range, log }, from, to) {
  // Zero and below lie far off the end of a log axis.
  const warp = log ? (/** @type {number} */ v) => Math.log10(Math.max(v, 1e-300)) : Number;
  const [low, high] = range.map(warp);
  const slope = (to - from) / (high - low);
  return {
    range: [low, high],
    toPixel: (/** @type {number} */ value) => from + (warp(value) - low) * slope,
    toData(/** @type {number} */ pixel) {
      const warped = low + (pixel - from) / slope;
      return log ? 10 ** warped : warped;
    },
  };
}

/**
 * @param {number[]} range Of the powers.
 * @param {number} room
 */
function powersOfTen([low, high], room) {
  const every = Math.ceil((high - low) / Math.max(room + 0.5, 2));
  const powers = [];
  for (let power = every * Math.ceil(low / every); power <= high; power += every)
    powers.push(power);
  return {
    tickvals: powers.map((power) => 10 ** power),
    ticktext: powers.map((n) => (n >= 0 && n < 3 ? String(10 ** n) : `10${superscript(n)}`)),
  };
}

/**
 * Dates and labels need more room than numbers, so they are written along their axis.
 * @param {Axis} axis
 * @param {number} length In pixels.
 * @param {number} font
 * @param {number} tickangle
 */
function wordTicks({ range, origin, wholeDays, labels }, length, font, tickangle) {
  const ems = length / font;
  if (labels) {
    const ticktext = labels.map((label) =>
      plotText(shortened(label, Math.max(Math.floor(ems), 4))),
    );
    return { tickvals: [0, 1], ticktext, tickangle };
  }
  if (!origin) return {};
  const nticks = clamp(Math.floor(ems / (wholeDays ? 5.5 : 7)), 2, MOST_TICKS);
  return {
    type: "date",
    range: range.map((days) => plotted({ origin }, days)),
    nticks,
    tickangle,
    tickformatstops: DATE_FORMATS,
    ...(wholeDays && range[1] - range[0] < nticks && { dtick: DAY_MS }),
  };
}

/**
 * @param {Axis} axis
 * @param {number[]} range
 * @param {number} length In pixels.
 * @param {number} font
 * @param {number} tickEms The space that one tick label needs.
 * @param {number} [most] Ticks.
 */
function axisLayout({ title, log, extra }, range, length, font, tickEms, most = MOST_TICKS) {
  const ems = length / font;
  const room = ems / tickEms;
  const text = plotText(shortened(title, Math.max(Math.floor(2 * ems) + 2, 6)));
  return {
    type: log ? "log" : "linear",
    range,
    title: { text, standoff: font / 3, font: { size: font } },
    nticks: Math.min(Math.round(room) + 2, most),
    ...(log && powersOfTen(range, room)),
    exponentformat: "SI",
    tickangle: 0,
    ticklabelstandoff: 3,
    zeroline: false,
    fixedrange: true,
    automargin: false,
    ...extra,
  };
}

/**
 * @param {Size} size
 * @param {Axis} x
 * @param {Axis} y
 * @returns {Figure}
 */
export function flatFigure(size, x, y, box = plotBox(size, y)) {
  const { font } = size;
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  // Beside its digits, a label may have a sign, a point and a prefix such as k.
  const labels = width / (font * DIGIT_EMS * (tickDigits(x) + 3));
  const mostTicks = clamp(Math.floor(labels), 2, MOST_TICKS);
  const [across, up] = [scale(x, box.left, box.right), scale(y, box.bottom, box.top)];
  return {
    traces: [],
    stamp: [x, y],
    layout: {
      margin: { l: box.left, t: box.top, r: size.width - box.right, b: size.height - box.bottom },
      dragmode: false,
      xaxis: {
        ...axisLayout(x, across.range, width, font, 6, mostTicks),
        ...wordTicks(x, width, font, 0),
      },
      yaxis: { ...axisLayout(y, up.range, height, font, 3), ...wordTicks(y, height, font, -90) },
    },
    mapping: () => ({
      box,
      toPixel: (a, b) => [across.toPixel(a), up.toPixel(b)],
      toData: (px, py) => [across.toData(px), up.toData(py)],
    }),
  };
}

/**
 * The smallest and largest of the finite values.
 * @param {Iterable<number | null>} values
 * @returns {Pair}
 */
export function extent(values) {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) {
    if (value === null || !Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : [0, 1];
}

/**
 * Widens a range by a share of its length at each end. A single value gets some room too.
 * @param {Pair} range
 * @param {number} share
 * @returns {Pair}
 */
export function padded([low, high], share) {
  const margin = (high - low) * share || Math.abs(low) / 2 || 1;
  return [low - margin, high + margin];
}
