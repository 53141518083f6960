/** The Overlays menu. An overlay that does not apply is disabled, and says why. */

import { isCurve } from "../state/run.js";
import { h, setText } from "../ui/dom.js";
import { live, rebuilt, selectField } from "../ui/fields.js";
import { count } from "../util/format.js";
import { choose, isOnByDefault, isWanted, subject } from "./choices.js";
import { seedCount } from "./cloud.js";
import { pinnedRuns } from "./ghosts.js";

/**
 * @param {{ title: string, about: string }} words
 * @param {() => boolean} get
 * @param {(wanted: boolean) => void} set
 * @param {() => string} obstacle
 */
function toggle({ title, about }, get, set, obstacle) {
  const input = h("input", { type: "checkbox", onchange: () => set(input.checked) });
  const reason = h("small");
  return live(h("label", { class: "overlay-choice" }, input, h("span", {}, title), reason), () => {
    input.disabled = Boolean(obstacle());
    input.checked = get() && !input.disabled;
    setText(reason, obstacle() || about);
  });
}

/**
 * @param {Lab} lab
 * @param {import("./choices.js").Overlay} overlay
 */
function overlayToggle(lab, overlay) {
  const { key } = overlay;
  // The link holds only what differs from the default.
  const set = (/** @type {boolean} */ wanted) =>
    choose(lab, { [key]: wanted === isOnByDefault(key) ? undefined : wanted });
  const row = toggle(
    overlay,
    () => isWanted(lab, key),
    set,
    () => lab.overlays.obstacleTo(key),
  );
  return key === "cloud" ? [row, seedsField(lab)] : row;
}

/** @param {Lab} lab */
function seedsField(lab) {
  const sizes = [...new Set([20, 200, 1000, seedCount(lab)])].sort((a, b) => a - b);
  return selectField({
    label: "Seeds",
    options: sizes.map((n) => [n, count(n)]),
    get: () => seedCount(lab),
    set: (cloud) => choose(lab, { cloud }),
    when: () => lab.canRun && lab.overlays.isOn("cloud"),
  });
}

/** @param {Lab} lab */
const stabilityToggle = (lab) =>
  toggle(
    { title: "Stability limits", about: "Marks where each slider’s rate gets too large." },
    () => lab.state.scene.view.stability !== false,
    (wanted) => lab.changeView({ stability: wanted && undefined }),
    () =>
      lab.state.run?.paths.some((path) => path.budget.stable_below)
        ? ""
        : "The limit is known for plain descent at a constant rate on linear regression.",
  );

/** @param {Lab} lab */
function ghostButtons(lab) {
  const onclick = () => lab.state.run && lab.ghosts.pin(lab.state.run);
  const clear = h(
    "button",
    { class: "small", onclick: () => choose(lab, { ghosts: undefined }) },
    "Unpin",
  );
  return h(
    "div",
    { class: "overlay-ghosts" },
    h("button", { class: "small", onclick }, "Pin this run"),
    live(clear, () => {
      clear.hidden = !pinnedRuns(lab).length;
    }),
    h("small", {}, "Keep it as a ghost, change one thing, and compare."),
  );
}

/**
 * @param {Lab} lab
 * @param {string} name
 */
function group(lab, name) {
  const rows = [...lab.overlays.all.values()]
    .filter((overlay) => overlay.group === name && (!overlay.onlyOnCurve || isCurve(lab.state.run)))
    .map((overlay) => overlayToggle(lab, overlay));
  if (name === "Theory" && lab.canRun) rows.unshift(stabilityToggle(lab));
  return rows.length > 0 && [h("h3", {}, name), rows];
}

/** @param {Lab} lab */
const labels = (lab) => lab.state.run?.paths.map((path) => path.label) ?? [];
/** @param {Lab} lab */
const subjectField = (lab) =>
  rebuilt(
    () => labels(lab),
    () => [
      selectField({
        label: "Which optimizer",
        options: labels(lab).map((label, i) => [i, label]),
        get: () => (lab.state.run ? subject(lab, lab.state.run) : 0),
        set: (path) => choose(lab, { path }),
        when: () => labels(lab).length > 1,
      }),
    ],
  );

/** @param {Lab} lab */
export function mountOverlayMenu(lab) {
  lab.menus.addSection("overlays", () =>
    h(
      "div",
      { class: "columns overlay-menu" },
      h("div", { class: "group" }, subjectField(lab), group(lab, "One step"), group(lab, "Theory")),
      h(
        "div",
        { class: "group" },
        group(lab, "The data"),
        group(lab, "The surface"),
        group(lab, "Many runs"),
        ghostButtons(lab),
      ),
    ),
  );
}
