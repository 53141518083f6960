/** The task, its data, and a place to paste what a student's code printed. */

import { addPastedPath } from "../controls/given.js";
import { withRules } from "../state/run.js";
import { download, fill, h, setText } from "../ui/dom.js";
import { openDialog } from "../ui/popups.js";
import { percent } from "../util/format.js";
import { kept } from "../util/kept.js";
import { asPathButton } from "./marked.js";
import { aboutLuck, task } from "./task.js";

const EXAMPLE = "Paste θ after each step, as your code printed it:\n[0.    0.  ]\n[0.41  0.95]\n…";
const DOWNLOAD = "Download the data";

/**
 * Saves the rows that a run trains on. Closing the dialog gives up.
 * @param {Lab} lab
 * @param {Run} run
 * @param {HTMLButtonElement} button
 */
async function saveData(lab, { experiment }, button) {
  /** @type {Blob[]} */
  const pieces = [];
  /** @type {number | null} */
  let first = 0;
  button.disabled = true;
  try {
    while (first !== null) {
      /** @type {Reply<"homework/data">} */
      const piece = await lab.backend.call("homework/data", { experiment, first });
      if (!button.isConnected) return;
      pieces.push(new Blob([piece.csv]));
      setText(button, `Fetching… ${percent(piece.share)}`);
      first = piece.next;
    }
    download(new Blob(pieces), "data.csv");
  } finally {
    setText(button, DOWNLOAD);
    button.disabled = false;
  }
}

/**
 * @param {Lab} lab
 * @param {ReturnType<typeof import("./marked.js").mountMarked>} showMarked
 */
export function mountDialog(lab, showMarked) {
  const { state } = lab;
  /** What was last typed, so that a student can come back to it, after a reload too. */
  const store = kept("sessionStorage", "homework");
  const last = { text: "", optimizer: 0, ...(lab.ownsPage && store.get()) };

  /**
   * Checks iterates against an optimizer's, and shows the verdict unless the scene has changed.
   * @param {Run} run
   * @param {{ optimizer: number, iterates: string | (number | null)[][] }} work
   * @param {{ again: () => void, asPath: () => Promise<void>, signal: AbortSignal }} then
   */
  async function mark(run, work, { again, asPath, signal }) {
    const { experiment } = run;
    const marked = await lab.backend.call("homework", { experiment, ...work }, signal);
    if (run !== state.run) return;
    lab.player.cue("end");
    showMarked(marked, work.optimizer, again, asPath);
  }

  function openHomework() {
    const { run } = state;
    if (!run) return;
    if (!withRules(run).length)
      return lab.notify("Add an optimizer to check your homework against.");
    const chosen = () => Number(optimizer.value);
    const fault = h("p", { class: "mistake", role: "alert" });
    const showFault = (/** @type {Error} */ error) => setText(fault, error.message);
    const luck = h("p", { class: "homework-luck" });
    const about = h("dl", { class: "glossary" });
    const describe = () => {
      fill(about, task(lab, run, chosen()));
      setText(luck, aboutLuck(run, chosen()));
    };
    const optimizer = h(
      "select",
      { onchange: describe },
      withRules(run).map((i) =>
        h("option", { value: i, selected: i === last.optimizer }, run.paths[i].label),
      ),
    );
    const props = { rows: 8, placeholder: EXAMPLE, spellcheck: "false", autofocus: true };
    const pasted = h(
      "textarea",
      { class: "iterates", "aria-label": "Your iterates", ...props },
      last.text,
    );
    function remember() {
      Object.assign(last, { text: pasted.value, optimizer: chosen() });
      if (lab.ownsPage) store.set(last);
    }
    pasted.oninput = optimizer.oninput = remember;
    const submit = h("button", { class: "primary", onclick: check }, "Check");
    /** @type {HTMLButtonElement} */
    const data = h(
      "button",
      { onclick: () => saveData(lab, run, data).catch(showFault) },
      DOWNLOAD,
    );

    // The task says whether x is standardized first.
    const asPath = () =>
      addPastedPath(lab, { text: last.text, standardized: Boolean(run.experiment.standardize) });
    function show() {
      remember();
      asPath().then(() => dialog.close(), showFault);
    }

    async function check() {
      remember();
      const work = { optimizer: last.optimizer, iterates: last.text };
      submit.disabled = true;
      try {
        const { signal } = closed;
        await mark(/** @type {Run} */ (run), work, { again: openHomework, asPath, signal });
        dialog.close();
      } catch (error) {
        showFault(/** @type {Error} */ (error));
      }
      submit.disabled = false;
    }

    describe();
    const dialog = openDialog(lab, "Check my homework", [
      h("label", { class: "homework-row" }, "My code should follow", optimizer),
      about,
      luck,
      pasted,
      fault,
      h("div", { class: "homework-row" }, submit, asPathButton(show), run.rows > 0 && data),
    ]);
    dialog.classList.add("homework");
    const closed = new AbortController();
    dialog.addEventListener("close", () => closed.abort());
  }

  return { open: openHomework, mark };
}
