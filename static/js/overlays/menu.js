/** The Overlays menu. An overlay that does not apply is disabled, and says why. */

import { h, setText } from "../core/dom.js";
import { count } from "../core/format.js";
import { changeView } from "../core/scene.js";
import { state } from "../core/store.js";
import { live, rebuilt, selectField } from "../ui/fields.js";
import { addMenuSection } from "../ui/menus.js";
import { choose, isOn, isWanted, obstacleTo, overlays, subject } from "./choices.js";
import { seedCount } from "./cloud.js";
import { pin, pinned } from "./ghosts.js";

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

/** @param {import("./choices.js").Overlay} overlay */
function overlayToggle(overlay) {
  const { key } = overlay;
  // The link holds only what differs from the usual.
  const set = (/** @type {boolean} */ wanted) =>
    choose({ [key]: wanted === (key === "step") ? undefined : wanted });
  const row = toggle(
    overlay,
    () => isWanted(key),
    set,
    () => obstacleTo(key),
  );
  return key === "cloud" ? [row, seedsField()] : row;
}

function seedsField() {
  const sizes = [...new Set([20, 200, 1000, seedCount()])].sort((a, b) => a - b);
  return selectField({
    label: "Seeds",
    options: sizes.map((n) => [n, count(n)]),
    get: seedCount,
    set: (cloud) => choose({ cloud }),
    when: () => isOn("cloud"),
  });
}

const stabilityToggle = () =>
  toggle(
    { title: "Stability limits", about: "Marks where each slider’s rate gets too large." },
    () => state.scene.view.stability !== false,
    (wanted) => changeView({ stability: wanted && undefined }),
    () =>
      state.run?.paths.some((path) => path.budget.stable_below)
        ? ""
        : "The limit is known for plain descent at a constant rate on linear regression.",
  );

function ghostButtons() {
  const onclick = () => state.run && pin(state.run);
  const clear = h(
    "button",
    { class: "small", onclick: () => choose({ ghosts: undefined }) },
    "Unpin",
  );
  return h(
    "div",
    { class: "overlay-ghosts" },
    h("button", { class: "small", onclick }, "Pin this run"),
    live(clear, () => {
      clear.hidden = !pinned().length;
    }),
    h("small", {}, "Keep it as a ghost, change one thing, and compare."),
  );
}

/** @param {string} name */
const group = (name) => [
  h("h3", {}, name),
  name === "Theory" && stabilityToggle(),
  [...overlays.values()].filter((overlay) => overlay.group === name).map(overlayToggle),
];

const labels = () => state.run?.paths.map((path) => path.label) ?? [];
const subjectField = () =>
  rebuilt(labels, () => [
    selectField({
      label: "Which optimizer",
      options: labels().map((label, i) => [i, label]),
      get: () => (state.run ? subject(state.run) : 0),
      set: (path) => choose({ path }),
      when: () => labels().length > 1,
    }),
  ]);

addMenuSection("overlays", () =>
  h(
    "div",
    { class: "columns overlay-menu" },
    h("div", { class: "group" }, subjectField(), group("One step"), group("Theory")),
    h("div", { class: "group" }, group("The surface"), group("Many runs"), ghostButtons()),
  ),
);
