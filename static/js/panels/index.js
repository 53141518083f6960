/** The four panels, and which of them are on show. */

import { byId } from "../core/dom.js";
import { addKey } from "../core/keys.js";
import { holdUntil } from "../core/player.js";
import { changeView } from "../core/scene.js";
import { on, state } from "../core/store.js";
import { PANEL_IDS } from "../core/view.js";
import { contours } from "./contours.js";
import { cost } from "./cost.js";
import { data } from "./data.js";
import { reframe } from "./landscape.js";
import { hasWebGL } from "./plotly.js";
import { surface } from "./surface.js";

export const panels = { surface, contours, data, cost };

const grid = byId("panels");
grid.append(...Object.values(panels).map((panel) => panel.element));
surface.element.hidden = !hasWebGL();
contours.setHeading("From above", "");
surface.setHeading("Cost surface", "");
data.setHeading("Data and fit", "");
cost.setHeading("Cost", "");
// The first steps are the ones that matter most, so they wait for something to be drawn on.
holdUntil(
  new Promise((resolve) => on("run", () => resolve(null)))
    .then(reframe)
    .then(() => Promise.allSettled(Object.values(panels).map((panel) => panel.refresh()))),
);

on(["run", "view"], () => {
  const { run, scene } = state;
  data.element.hidden = run?.problem.task === "surface";
  const focused = Object.values(panels).find(({ id }) => id === scene.view.focus);
  grid.dataset.focus = focused && !focused.element.hidden ? focused.id : "";
  const others = Object.values(panels).filter(
    (panel) => panel !== focused && !panel.element.hidden,
  );
  grid.style.setProperty("--others", String(others.length));
  for (const { id, element } of Object.values(panels)) {
    element.classList.toggle("enlarged", id === grid.dataset.focus);
  }
  // Decision regions need more height than a line through points does.
  grid.classList.toggle("even", Boolean(run?.problem.classes) && run?.problem.x_names.length === 2);
});

addKey({
  keys: ["1", "2", "3", "4"],
  label: "Enlarge a panel",
  run(key) {
    const id = PANEL_IDS[Number(key) - 1];
    changeView({ focus: state.scene.view.focus === id ? undefined : id });
  },
});
addKey({
  keys: ["Escape"],
  label: "Show all panels",
  when: () => Boolean(state.scene.view.focus),
  run: () => changeView({ focus: undefined }),
});
