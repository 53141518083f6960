/** A scene inside another site's page. `view.embed` is `{ panels: [ids], controls: boolean }`. */

import { byId, h } from "../core/dom.js";
import { linkTo, readLink } from "../core/link.js";
import { on, state } from "../core/store.js";
import { PANEL_IDS } from "../core/view.js";
import { panels } from "../panels/index.js";
import { notifyError } from "../ui/notices.js";
import { openDialog } from "../ui/popups.js";
import { publicLink } from "./links.js";
import { checkbox, copyButton } from "./parts.js";

const available = () => Object.values(panels).filter(({ element }) => !element.hidden);

const wayOut = h("a", { id: "embed-link", target: "_blank", rel: "noopener" }, "Descent Lab ↗");
byId("transport").append(wayOut);

/** @param {View | undefined} view */
function dress(view) {
  const { embed } = view ?? {};
  const asked = Array.isArray(embed?.panels) ? embed.panels : PANEL_IDS;
  // A frame is never left empty, as it would be if it asked only for 3D and there is none.
  const chosen = available().filter(({ id }) => asked.includes(id));
  const shown = chosen.length ? chosen : [panels.contours];
  document.documentElement.classList.toggle("embedded", Boolean(embed));
  document.body.classList.toggle("bare", Boolean(embed) && embed.controls !== true);
  for (const panel of Object.values(panels)) {
    panel.element.classList.toggle("left-out", Boolean(embed) && !shown.includes(panel));
  }
}

// The link is read early, so that the header does not flash by while the first run computes.
readLink(location.hash).then(
  (scene) => state.run || dress(scene?.view),
  () => {}, // The page itself says what is wrong with a damaged link.
);
on(["scene", "view"], async () => {
  const { experiment, view } = state.scene;
  if (state.run) dress(view);
  if (view.embed) wayOut.href = await linkTo({ experiment, view: { ...view, embed: undefined } });
});

export function openEmbed() {
  const code = h("textarea", { readonly: true, rows: 4, "aria-label": "HTML to paste" });
  const copy = copyButton("Copy the HTML", code);
  const preview = h("a", { target: "_blank", rel: "noopener" }, "Preview");
  const advised = h("p", { class: "mistake" });
  const choices = available().map(({ id, title }) => ({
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
      const { url, advice } = await publicLink({ embed, focus: undefined });
      if (mine !== updates) return;
      const size = { width: "100%", height: ids.length > 2 ? 640 : 440, style: "border: 0" };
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
      notifyError(error);
    }
  }
  const dialog = openDialog("Embed this scene", [
    h(
      "div",
      { class: "share-row" },
      choices.map(({ element }) => element),
    ),
    controls.element,
    code,
    advised,
    h("div", { class: "share-row" }, copy, preview),
  ]);
  update();
}
