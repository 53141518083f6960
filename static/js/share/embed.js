/** A scene inside another site's page. `view.embed` is `{ panels: [ids], controls: boolean }`. */

import { PANEL_IDS } from "../state/view.js";
import { checkbox, copyButton } from "../ui/copying.js";
import { h } from "../ui/dom.js";
import { openDialog } from "../ui/popups.js";
import { deviceWarning, publicLink } from "./links.js";

/** @param {Lab} lab */
const available = (lab) => Object.values(lab.panels).filter(({ element }) => !element.hidden);

/**
 * Hides the parts of the page that the view's `embed` leaves out.
 * @param {Lab} lab
 * @param {View | undefined} view
 */
function applyEmbed(lab, view) {
  const { embed } = view ?? {};
  const asked = Array.isArray(embed?.panels) ? embed.panels : PANEL_IDS;
  // A frame is never left empty, as it would be if it asked only for 3D and there is none.
  const chosen = available(lab).filter(({ id }) => asked.includes(id));
  const shown = chosen.length ? chosen : [lab.panels.contours];
  lab.root.classList.toggle("embedded", Boolean(embed));
  lab.body.classList.toggle("bare", Boolean(embed) && embed?.controls !== true);
  for (const panel of Object.values(lab.panels)) {
    panel.element.classList.toggle("left-out", Boolean(embed) && !shown.includes(panel));
  }
}

/** @param {Lab} lab */
export function openEmbed(lab) {
  const code = h("textarea", { readonly: true, rows: 4, "aria-label": "HTML to paste" });
  const copy = copyButton("Copy the HTML", code);
  const preview = h("a", { target: "_blank", rel: "noopener" }, "Preview");
  const advised = h("p", { class: "mistake" });
  const choices = available(lab).map(({ id, title }) => ({
    id,
    ...checkbox(title.textContent ?? id, true, update),
  }));
  const controls = checkbox("Let readers change the optimizers", false, update);

  let updates = 0;
  async function update() {
    const mine = ++updates;
    const ids = choices.filter(({ input }) => input.checked).map(({ id }) => id);
    for (const { input } of choices) input.disabled = input.checked && ids.length === 1;
    const embed = { panels: ids, controls: controls.input.checked };
    try {
      const { url, advice } = await publicLink(lab, { embed, focus: undefined });
      if (mine !== updates) return;
      const size = {
        width: "100%",
        height: (ids.length > 2 ? 640 : 440) + (embed.controls ? 100 : 0),
        style: "border: 0",
      };
      code.value = h("iframe", {
        title: "Descent Lab",
        loading: "lazy",
        ...size,
        src: url,
      }).outerHTML;
      preview.href = url;
      advised.textContent = advice && "Only this computer can reach the address in this frame.";
    } catch (error) {
      dialog.close();
      lab.notifyError(error);
    }
  }
  const dialog = openDialog(lab, "Embed this scene", [
    h(
      "div",
      { class: "share-row" },
      choices.map(({ element }) => element),
    ),
    controls.element,
    code,
    advised,
    deviceWarning(lab),
    h("div", { class: "share-row" }, copy, preview),
  ]);
  update();
}

/** @param {Lab} lab */
export function mountEmbed(lab) {
  const { state } = lab;
  lab.loadStyles(new URL("embed.css", import.meta.url));
  const fullPage = h("a", { id: "embed-link", target: "_blank", rel: "noopener" }, "Descent Lab ↗");
  lab.byId("transport").append(fullPage);
  lab.byId("main").prepend(h("h1", { id: "embed-title", class: "unseen" }, "Descent Lab"));

  // The link is read early, so that the header does not flash by while the first run computes.
  lab.router.linked.then(
    (scene) => state.run || applyEmbed(lab, scene?.view),
    () => {}, // The page itself says what is wrong with a damaged link.
  );
  lab.on(["scene", "view"], async () => {
    const { experiment, view } = state.scene;
    if (state.run) applyEmbed(lab, view);
    if (view.embed)
      fullPage.href = await lab.router.linkTo({ experiment, view: { ...view, embed: undefined } });
  });
}
