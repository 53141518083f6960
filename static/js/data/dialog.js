/** The dialog that shows how a table was read, settles what is unclear, and picks x and y. */

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { FIRST_SCENE } from "../core/problem.js";
import { setScene } from "../core/scene.js";
import { state } from "../core/store.js";
import { selectField, toggleField } from "../ui/fields.js";
import { notify } from "../ui/notices.js";
import { openDialog } from "../ui/popups.js";
import { builtInTable, fitTable, guessColumns, suits, usualPositive } from "./choice.js";
import { leftOutList, previewTable } from "./preview.js";
import { keep, remove, tokenOf, upload } from "./uploads.js";

/** @typedef {{ file: File, answers: Record<string, string> }} Origin */

/** @type {Map<string, Origin>} What this visit's tables were read from, to read them another way. */
const origins = new Map();

/** @type {[string, string][]} */
const MARKS = [
  [".", "Point (1.5)"],
  [",", "Comma (1,5)"],
];

/** @type {[string, string][]} */
const ENCODINGS = [
  ["windows-1252", "Western European"],
  ["mac-roman", "Western European (Mac)"],
  ["windows-1250", "Central European"],
  ["windows-1257", "Baltic"],
  ["windows-1251", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-874", "Thai"],
  ["windows-1258", "Vietnamese"],
  ["gbk", "Chinese, simplified"],
  ["big5", "Chinese, traditional"],
  ["shift-jis", "Japanese"],
  ["euc-kr", "Korean"],
  ["utf-8", "Unicode (UTF-8)"],
];

/** @param {File} file */
export const openFile = (file) => new TableDialog(file.name).read({ file, answers: {} });

/** @param {string} id */
export const openTable = (id) =>
  new TableDialog("Columns").load(() => get(`api/tables/${encodeURIComponent(id)}`));

/** @param {Table} table Its code page was a guess, or some of its bytes made no character. */
const mayBeGarbled = ({ encoding, columns }) =>
  encoding !== null && (!encoding.startsWith("utf") || JSON.stringify(columns).includes("\ufffd"));

class TableDialog {
  /** @type {Table | undefined} */
  #table;
  /** @type {ReturnType<typeof previewTable> | undefined} */
  #preview;
  /** @type {ColumnChoice} */
  #choice = { x: [], y: "", positive: null };
  /** True while x is only a guess, which the first pick replaces rather than joins. */
  #guessed = true;
  /** An upload that nothing uses yet, to be deleted unless it is fitted. */
  #draft = "";
  #closed = new AbortController();
  #grid = h("div", { class: "table preview" });
  #summary = h("p");
  #details = h("div", { class: "group" });
  #status = h("div", { role: "status" });
  #foot = h("div", { class: "table-foot" });
  #form = h("div", { class: "group" }, this.#summary, this.#grid, this.#details);

  /** @param {string} title */
  constructor(title) {
    for (const other of document.querySelectorAll("dialog")) other.close();
    this.dialog = openDialog(title, [this.#form, this.#status, this.#foot], { wide: true });
    this.dialog.classList.add("table-dialog");
    this.dialog.addEventListener("close", () => {
      this.#closed.abort();
      this.#discard();
    });
    // A tab that is closed must not leave a table that nobody can reach or delete.
    const leave = () => [this.#discard(), this.dialog.close()];
    addEventListener("pagehide", leave, { signal: this.#closed.signal });
  }

  /** @param {Origin} origin */
  read(origin) {
    return this.load(async () => {
      const table = await upload(origin.file, origin.answers, this.#closed.signal);
      this.#discard();
      this.#draft = table.id;
      origins.set(table.id, origin);
      return table;
    });
  }

  /** @param {() => Promise<Table>} fetchTable */
  async load(fetchTable) {
    await this.#working("Reading…", async () => {
      const table = await fetchTable();
      const inUse = state.run?.experiment.data;
      if (inUse?.id === table.id) {
        this.#choice = { x: inUse.x, y: inUse.y, positive: inUse.positive ?? null };
        this.#guessed = false;
      } else if (!suits(this.#choice, table)) {
        this.#choice = guessColumns(table);
        this.#guessed = true;
      }
      this.#table = table;
      this.#preview = previewTable(table, this.#pick);
      fill(this.#grid, this.#preview.element);
    });
    this.#draw();
    this.#grid.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    /** @type {HTMLElement | null} */ (this.#foot.querySelector(".primary"))?.focus();
  }

  /**
   * @param {string} doing
   * @param {() => Promise<void>} job
   */
  async #working(doing, job) {
    this.#form.inert = this.#foot.inert = true;
    fill(this.#status, h("p", { class: "busy" }, h("span", { class: "spinner" }), doing));
    try {
      await job();
      fill(this.#status);
    } catch (error) {
      fill(this.#status, h("p", { class: "mistake" }, /** @type {Error} */ (error).message));
    }
    this.#form.inert = this.#foot.inert = false;
  }

  #discard() {
    if (this.#draft) remove(this.#draft).catch(() => {});
    origins.delete(this.#draft);
    this.#draft = "";
  }

  #draw() {
    const table = this.#table;
    if (!table) return;
    const { x, y } = this.#choice;
    const chosen = table.columns.filter(({ name }) => name === y || x.includes(name));
    const doubt = chosen.find((column) => column.ambiguity)?.ambiguity;
    const size = `${counted(table.rows, "row")}, ${counted(table.columns.length, "column")}.`;
    const plan = ["Predict ", h("b", {}, y), " from ", h("b", {}, x.join(", ")), "."];
    fill(this.#summary, `${size} `, x.length && y ? plan : "Pick one or more x, and a y.");
    this.#preview?.mark(this.#choice);
    // The list of lines left out says what the first note would.
    const notes = [...table.notes, ...chosen.flatMap((column) => column.notes)].filter(
      (note) => !note.startsWith("Left out line"),
    );
    fill(
      this.#details,
      doubt && this.#question(table, doubt),
      h("div", { class: "choices" }, this.#classField(table), this.#readingFields(table)),
      notes.map((note) => h("small", {}, note)),
      leftOutList(table, chosen),
    );
    const fit = { class: "primary", disabled: !x.length || !y || Boolean(doubt) };
    const kept = !this.#draft && tokenOf(table.id);
    const privacy = "The table is kept on this server. Only those given its link can see it.";
    fill(
      this.#foot,
      h("small", {}, builtInTable(table.id)?.credit ?? privacy),
      kept && h("button", { class: "danger", onclick: () => this.#delete(table) }, "Delete table"),
      h("button", { ...fit, onclick: () => this.#fit(table) }, "Fit"),
    );
  }

  /** @type {(role: "x" | "y", column: TableColumn) => void} */
  #pick = (role, column) => {
    const { name } = column;
    const choice = this.#choice;
    const others = choice.x.filter((other) => other !== name);
    if (role === "y") {
      this.#choice = { x: others, y: name, positive: usualPositive(column) };
    } else {
      if (this.#guessed) choice.x = [name];
      else choice.x = choice.x.includes(name) ? others : [...others, name];
      if (choice.y === name) choice.y = "";
      this.#guessed = false;
    }
    fill(this.#status);
    this.#draw();
  };

  /** @param {Table} table */
  #classField(table) {
    const column = table.columns.find(({ name }) => name === this.#choice.y);
    if (!column?.labels || (column.type === "number" && column.labels.length !== 2)) return null;
    /** @type {[string | number | null, string][]} */
    const options = column.labels.map((label) => [label, String(label)]);
    if (column.type === "number") options.push([null, "None: fit a line"]);
    return selectField({
      label: "Class 1 is",
      options,
      get: () => this.#choice.positive,
      set: (positive) => Object.assign(this.#choice, { positive }),
    });
  }

  /** @param {Table} table */
  #readingFields(table) {
    const origin = origins.get(table.id);
    // A Parquet file has names, but no line that they could be mistaken for.
    const hasLines = table.header_line !== null || table.columns[0].name === "column 1";
    return (
      origin && [
        table.sheets.length > 1 &&
          selectField({
            label: "Sheet",
            options: table.sheets.map((sheet) => [sheet, sheet]),
            get: () => table.sheet,
            set: (sheet) => this.read({ file: origin.file, answers: { sheet: String(sheet) } }),
          }),
        toggleField({
          label: "Has a row of names",
          get: () => table.header_line !== null,
          when: () => hasLines,
          set: (header) => this.#answer(origin, { header: String(header) }),
        }),
        origin.answers.decimal && this.#decimalField(origin),
        (origin.answers.encoding || mayBeGarbled(table)) &&
          selectField({
            label: "Encoding",
            options: ENCODINGS,
            get: () => table.encoding,
            set: (encoding) => this.#answer(origin, { encoding: String(encoding) }),
          }),
      ]
    );
  }

  /** @param {Origin} origin */
  #decimalField(origin) {
    return selectField({
      label: "Decimal mark",
      options: MARKS,
      get: () => origin.answers.decimal,
      set: (decimal) => this.#answer(origin, { decimal }),
    });
  }

  /**
   * @param {Table} table
   * @param {string} doubt
   */
  #question(table, doubt) {
    const origin = origins.get(table.id);
    const answers =
      origin &&
      MARKS.map(([decimal, name]) =>
        h("button", { onclick: () => this.#answer(origin, { decimal }) }, name),
      );
    const ask = origin ? "Which is the decimal mark?" : "Bring the file again to settle this.";
    return h(
      "div",
      { class: "question" },
      h("p", {}, doubt),
      h("div", { class: "choices" }, h("b", {}, ask), h("div", { class: "choices" }, answers)),
    );
  }

  /**
   * @param {Origin} origin
   * @param {Record<string, string>} answer
   */
  #answer({ file, answers }, answer) {
    return this.read({ file, answers: { ...answers, ...answer } });
  }

  /** @param {Table} table */
  #fit({ id, rows }) {
    return this.#working("Fitting…", async () => {
      const draft = this.#draft;
      this.#draft = ""; // Closing the dialog now must not delete what is about to be shown.
      const { error } = await fitTable(id, this.#choice, rows, { quiet: true });
      if (error) {
        this.#draft = draft;
        throw error;
      }
      keep(id);
      this.dialog.close();
    });
  }

  /** @param {Table} table */
  #delete({ id }) {
    if (!confirm("Delete this table from the server? Links to it will stop working.")) return;
    return this.#working("Deleting…", async () => {
      if (state.run?.experiment.data?.id === id) await setScene(FIRST_SCENE);
      await remove(id);
      this.dialog.close();
      notify("The table is deleted.");
    });
  }
}
