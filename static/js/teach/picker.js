/** Picks one of the run's numbers, and writes its placeholder where the cursor was. */

import { fill, h } from "../ui/dom.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextBox */

/**
 * @param {Lab} lab
 * @param {TextBox[]} boxes Until one has had the focus, it writes at the end of the last.
 */
export function placeholderPicker(lab, boxes) {
  /** @type {Reply<"lessons/placeholders">} */
  let subjects = [];
  /** @type {TextBox | undefined} */
  let target;
  for (const box of boxes) {
    box.addEventListener("focus", () => {
      target = box;
    });
  }
  const subject = h("select", { "aria-label": "Whose number", onchange: listQuantities });
  const quantity = h("select", { "aria-label": "Which number", onchange: showMoment });
  const moments = { "": "at the end", steps: "after steps:", examples: "after examples:" };
  const unit = h(
    "select",
    { "aria-label": "When", onchange: showMoment },
    Object.entries(moments).map(([value, text]) => h("option", { value }, text)),
  );
  const amount = h("input", { type: "text", inputmode: "numeric", "aria-label": "How many" });
  amount.value = "10";
  const button = h("button", { type: "button", disabled: true, onclick: insert }, "Insert");
  const quantities = () => subjects[subject.selectedIndex]?.quantities ?? [];

  /**
   * @param {HTMLSelectElement} select
   * @param {{ name: string, title: string }[]} entries
   */
  function list(select, entries) {
    const { value } = select;
    fill(
      select,
      entries.map(({ name, title }) =>
        h("option", { value: name, selected: name === value }, title),
      ),
    );
  }

  function listQuantities() {
    list(quantity, quantities());
    showMoment();
  }

  function showMoment() {
    unit.hidden = !quantities()[quantity.selectedIndex]?.moves;
    amount.hidden = unit.hidden || !unit.value;
  }

  function insert() {
    const when = amount.hidden ? "" : ` after ${amount.value.replace(/[\s,]/g, "")} ${unit.value}`;
    const box = target ?? boxes[boxes.length - 1];
    if (!target) box.selectionStart = box.value.length;
    const [from, to] = [box.selectionStart ?? 0, box.selectionEnd ?? 0];
    box.setRangeText(`{${subject.value}.${quantity.value}${when}}`, from, to, "end");
    box.focus();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  let requests = 0;
  /** @param {Partial<Lesson>} lesson A fault in its scene is the preview's to report. */
  async function offerFor({ experiment, before }) {
    const asked = { title: "Draft", experiment, before };
    const request = ++requests;
    const offered = await lab.backend.call("lessons/placeholders", asked).catch(() => []);
    if (request !== requests) return;
    subjects = offered;
    list(subject, subjects);
    listQuantities();
    button.disabled = !subjects.length;
  }

  showMoment();
  const legend = h("legend", {}, "A number from the run, put in at the cursor");
  const controls = [subject, quantity, unit, amount, button];
  return { element: h("fieldset", { class: "lesson-picker" }, legend, controls), offerFor };
}
