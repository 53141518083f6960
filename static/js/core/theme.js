/** The colours and sizes in theme.css, for code that draws. */

import { h } from "./dom.js";
import { emit } from "./store.js";

const root = document.documentElement;
const probe = h("span", { hidden: true, style: "font-size: var(--plot-font)" });
document.body.append(probe);

/** @param {string} name A CSS variable, without its dashes. */
export function cssColor(name) {
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color;
}

/**
 * @param {string} color As rgb(…), which all of the theme's colours are.
 * @param {number} alpha
 */
export const faded = (color, alpha) => color.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);

/** @returns {Theme} */
function read() {
  const style = getComputedStyle(probe);
  return {
    ink: cssColor("ink"),
    muted: cssColor("muted"),
    grid: cssColor("grid"),
    panel: cssColor("panel"),
    dot: cssColor("dot"),
    danger: cssColor("danger"),
    low: cssColor("surface-low"),
    middle: cssColor("surface-middle"),
    high: cssColor("surface-high"),
    contour: cssColor("contour"),
    paths: [0, 1, 2, 3, 4, 5].map((i) => cssColor(`path-${i}`)),
    classes: [0, 1].map((i) => cssColor(`class-${i}`)),
    family: style.fontFamily,
    font: Number.parseFloat(style.fontSize),
    scale: Number(style.getPropertyValue("--line-scale")),
  };
}

const dark = matchMedia("(prefers-color-scheme: dark)");

export const theme = read();

/** Reads the variables again. It runs by itself on a resize or a change to <html>'s attributes. */
export function refreshTheme() {
  const fresh = read();
  if (JSON.stringify(fresh) === JSON.stringify(theme)) return;
  Object.assign(theme, fresh);
  emit("theme");
}

export function toggleTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : dark.matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

dark.addEventListener("change", refreshTheme);
addEventListener("resize", refreshTheme);
new MutationObserver(refreshTheme).observe(root, { attributes: true });
