/** The colours and sizes in theme.css, for code that draws. */

import { kept } from "../util/kept.js";
import { same } from "../util/same.js";
import { h } from "./dom.js";

/** @param {Lab} lab */
export function mountTheme(lab) {
  const { root } = lab;
  const chosen = kept("localStorage", "theme");
  const dark = matchMedia("(prefers-color-scheme: dark)");
  let isChosen = ["light", "dark"].includes(chosen.get());
  if (isChosen) root.dataset.theme = chosen.get();

  function followSystem() {
    if (!isChosen) root.dataset.theme = dark.matches ? "dark" : "light";
  }
  followSystem();

  const probe = h("span", { hidden: true, style: "font-size: var(--plot-font)" });
  lab.body.append(probe);

  /** @param {string} name A CSS variable, without its dashes. */
  function cssColor(name) {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  }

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
      high: cssColor("surface-high"),
      contour: cssColor("contour"),
      paths: [0, 1, 2, 3, 4, 5].map((i) => cssColor(`path-${i}`)),
      classes: Array.from({ length: 10 }, (_, i) => cssColor(`class-${i}`)),
      family: style.fontFamily,
      font: Number.parseFloat(style.fontSize),
      scale: Number(style.getPropertyValue("--line-scale")),
    };
  }

  const theme = read();

  /** Reads the variables again. It runs by itself on a resize or a change to the root's attributes. */
  function refreshTheme() {
    const fresh = read();
    if (same(fresh, theme)) return;
    Object.assign(theme, fresh);
    lab.emit("theme");
  }

  /** @param {string} name "light" or "dark", whatever the system has. */
  function setTheme(name) {
    isChosen = true;
    root.dataset.theme = name;
  }

  function toggleTheme() {
    setTheme(root.dataset.theme === "dark" ? "light" : "dark");
    chosen.set(root.dataset.theme);
  }

  dark.addEventListener("change", followSystem, { signal: lab.signal });
  addEventListener("resize", refreshTheme, { signal: lab.signal });
  new MutationObserver(refreshTheme).observe(root, { attributes: true });

  return { theme, setTheme, toggleTheme };
}
