/** A place to paste a path's iterates, or to choose a file of them. */

import { parameterName } from "../panels/names.js";
import { h, setText } from "../ui/dom.js";
import { keepDraft } from "../ui/drafts.js";
import { openDialog } from "../ui/popups.js";
import { counted } from "../util/format.js";
import { addPastedPath, USUAL_LABEL } from "./given.js";
import { unusedLabel } from "./optimizer.js";

const MOST_NAMED = 4;

/** @param {Run} run */
function instruction({ problem }) {
  const { parameters } = problem;
  const names = parameters
    .slice(0, MOST_NAMED)
    .map((_, j) => parameterName(problem, j))
    .join(", ");
  const more = parameters.length > MOST_NAMED ? ", …" : ".";
  const theta = `${counted(parameters.length, "number")}: ${names}${more}`;
  return `Give θ at the start and after each step, from any code. Here θ is ${theta}`;
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
const base64Of = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",").at(-1) ?? "");
    reader.onerror = () => reject(new Error("This file cannot be opened."));
    reader.readAsDataURL(file);
  });

/** @param {Lab} lab */
export function askForPath(lab) {
  const { run, catalog } = lab.state;
  if (!run) return;
  const pasted = h("textarea", {
    class: "iterates",
    "aria-label": "Your iterates",
    rows: 8,
    placeholder: "A printed array, a list, CSV or the lines of a log",
    spellcheck: "false",
    autofocus: true,
  });
  const name = h("input", {
    type: "text",
    placeholder: unusedLabel(lab, USUAL_LABEL),
    maxlength: catalog.limits.label_length,
    autocomplete: "off",
  });
  const units = h("select", {}, h("option", {}, "x as it is"), h("option", {}, "standardized x"));
  const forget = keepDraft(lab, "given path", [pasted, name, units]);
  const fault = h("p", { class: "mistake", role: "alert" });

  /** @param {File} [file] In place of the text. */
  async function add(file) {
    if (submit.disabled) return;
    submit.disabled = choose.disabled = true;
    setText(fault, "");
    try {
      const most = catalog.limits.iterates_bytes;
      if ((file?.size ?? pasted.value.length) > most)
        throw new Error(`Up to ${most / 2 ** 20} MB can be read. Keep every tenth iterate, say.`);
      const source = file ? { file: await base64Of(file) } : { text: pasted.value };
      const standardized = units.selectedIndex === 1;
      const label = name.value.trim() || name.placeholder;
      await addPastedPath(lab, { ...source, standardized }, label, () => dialog.open);
      if (dialog.open && !file) forget();
      dialog.close();
    } catch (error) {
      setText(fault, `${file ? `${file.name}: ` : ""}${/** @type {Error} */ (error).message}`);
    }
    submit.disabled = choose.disabled = false;
  }

  function askForFile() {
    const input = h("input", { type: "file" });
    input.onchange = () => input.files?.length && add(input.files[0]);
    input.click();
  }

  const submit = h("button", { class: "primary", onclick: () => add() }, "Add path");
  const choose = h("button", { onclick: askForFile }, "Choose a file…");
  name.onkeydown = (event) => event.key === "Enter" && add();
  const dialog = openDialog(lab, "Add a path of your own", [
    h("p", {}, instruction(run)),
    pasted,
    h("label", { class: "field text" }, h("span", {}, "Name"), name),
    run.experiment.standardize &&
      h("label", { class: "field select" }, h("span", {}, "θ is for"), units),
    fault,
    h("div", { class: "given-buttons" }, submit, choose, h("small", {}, "Text, CSV or .npy")),
  ]);
  dialog.classList.add("given");
  // Anywhere else, a dropped file is taken for a table.
  dialog.addEventListener("drop", (event) => {
    const [file] = event.dataTransfer?.files ?? [];
    if (!file) return;
    event.preventDefault();
    add(file);
  });
}
