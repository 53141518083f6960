/** The ways in for a table: dropped anywhere, chosen from a folder, or pasted. */

import { h } from "../core/dom.js";
import { openDialog } from "../ui/popups.js";
import { openFile } from "./dialog.js";

/** @param {string} text */
const openCells = (text) => openFile(new File([text], "Pasted cells"));

export function askForFile() {
  const input = h("input", { type: "file" });
  input.onchange = () => input.files?.length && openFile(input.files[0]);
  input.click();
}

/** A box to paste or type into, since a phone has no Ctrl+V. */
export function askForCells() {
  const box = h("textarea", {
    class: "cells",
    rows: 9,
    autofocus: true,
    spellcheck: "false",
    "aria-label": "Cells",
    placeholder: "area, price\n50, 180\n72, 240\n95, 310",
  });
  const read = () => [dialog.close(), openCells(box.value)];
  const dialog = openDialog("Paste cells", [
    h("p", {}, "Copy two or more columns from a spreadsheet, or type one row on each line."),
    box,
    h("div", { class: "table-foot" }, h("button", { class: "primary", onclick: read }, "Read")),
  ]);
}

addEventListener("paste", (event) => {
  const { target, clipboardData } = event;
  if (target instanceof Element && target.matches("input[type=text], textarea")) return;
  // A spreadsheet also offers a picture of its cells, so text comes before files.
  const text = clipboardData?.getData("text/plain") ?? "";
  if (/\d/.test(text) && text.trim().includes("\n")) openCells(text);
  else if (clipboardData?.files.length) openFile(clipboardData.files[0]);
});

/** @param {boolean} shown */
const showTarget = (shown) => document.body.classList.toggle("dropping", shown);

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  showTarget(true);
});
addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
addEventListener("drop", (event) => {
  showTarget(false);
  const file = event.dataTransfer?.files[0];
  if (!file || event.defaultPrevented) return;
  event.preventDefault();
  openFile(file);
});
