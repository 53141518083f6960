/** A lab that has only a recording: its lesson, or its one slider. */

import { labelOf } from "../backend/labels.js";
import { h, setText } from "../ui/dom.js";
import { live, rangeInput } from "../ui/fields.js";
import { same } from "../util/same.js";

/**
 * @param {Lab} lab
 * @param {NonNullable<Recording["slider"]>} slider
 */
function sliderOf(lab, { optimizer, setting, stops }) {
  const name = labelOf(setting);
  const { input, show } = rangeInput({ min: 0, max: stops.length - 1, step: 1 }, (place) =>
    lab.adjust((draft) => draft.optimizers.splice(optimizer, 1, stops[place][1])),
  );
  const [owner, value] = [h("b", { class: "swatched" }), h("output")];
  const style = `--accent: var(--path-${optimizer})`;
  return live(h("div", { id: "recorded-slider", style }, owner, name, input, value), () => {
    const wanted = lab.wanted().optimizers?.[optimizer];
    const place = stops.findIndex(([, each]) => same(each, wanted));
    if (!wanted || place < 0) return;
    const isAll = setting === "batch_size" && wanted.batch_size === "all";
    setText(owner, wanted.label ?? "");
    setText(value, isAll ? "all" : String(stops[place][0]));
    input.ariaLabel = `${name} of ${wanted.label}`;
    show(place, value.value);
  });
}

/**
 * @param {Lab} lab
 * @param {Recording} recording
 */
export function mountRecording(lab, { lesson, slider }) {
  lab.root.classList.add("recorded");
  lab.loadStyles(new URL("recording.css", import.meta.url));
  if (slider) lab.byId("banner").append(sliderOf(lab, slider));
  if (!lesson) return;
  lab.shelf.lessons.served = [lesson];
  lab.router.add({ open: () => lab.lessons.open(lesson) });
}
