/** The editor. It stands beside the panels, so that a student sees the race as they write. */

import { withRules } from "../state/run.js";
import { fill, h, iconButton, setText } from "../ui/dom.js";
import { kept } from "../util/kept.js";
import { codeBox } from "./code-box.js";
import { FORMS, given } from "./forms.js";
import { createWork } from "./work.js";

/** Work that ends sooner comes and goes without a sign. */
const PATIENCE_MS = 400;
const PRIVATE = "Your code stays in this browser. A link holds only its path.";
const UNKEPT = "This browser will not keep your code, so copy it before you leave.";

/**
 * @param {Lab} lab
 * @param {OwnPython} python
 */
export function createEditor(lab, python) {
  const store = kept("localStorage", "python");
  /** @type {{ form: OwnCode["form"], like: number, rule: string, loop: string }} */
  const draft = {
    form: "rule",
    like: 0,
    rule: FORMS.rule.example,
    loop: FORMS.loop.example,
    ...store.get(),
  };
  let slowTimer = 0;

  const work = createWork(lab, python, { began, printed: (text) => output.append(text), ended });
  const written = () => ({ form: draft.form, like: draft.like, code: draft[draft.form] });
  const box = codeBox({
    changed: (code) => edit({ [draft.form]: code }),
    run: race,
    leave: () => runButton.focus(),
  });
  const tabs = Object.entries(FORMS).map(([form, { title }]) =>
    h("button", { "data-form": form, onclick: () => chooseForm(form) }, title),
  );
  const like = h("select", { onchange: chooseLike });
  const likeRow = h("label", { class: "python-row" }, "With the settings of", like);
  const runButton = h("button", { class: "primary", onclick: race }, "Run");
  const checkButton = h("button", { onclick: check }, "Check as homework");
  const stopButton = h("button", { class: "danger", hidden: true, onclick: work.stop }, "Stop");
  const example = h("button", { onclick: showExample }, "Show the example");
  const status = h("p", { class: "busy", role: "status" });
  const fault = h("p", { class: "mistake", role: "alert" });
  const output = h("pre", { role: "group", "aria-label": "What it printed", tabindex: 0 });
  const names = h("dl");
  const privacy = h("small", {}, PRIVATE);
  const keys = "Ctrl+Enter runs it. Tab indents, and Escape leaves the box.";
  const pane = h(
    "section",
    { id: "python", "aria-label": "Your own Python" },
    h("header", {}, h("h2", {}, "Your own Python"), iconButton("close", "Close the editor", close)),
    h("div", { class: "python-tabs", role: "group", "aria-label": "What you write" }, tabs),
    likeRow,
    box.element,
    h("div", { class: "python-row" }, runButton, checkButton, stopButton, example),
    h("div", {}, status, fault),
    output,
    h("details", { class: "more" }, h("summary", {}, "What your code is given"), names),
    h("footer", {}, h("small", { id: "python-keys" }, keys), privacy),
  );

  /** @param {object} change */
  function edit(change) {
    Object.assign(draft, change);
    setText(privacy, store.set(draft) ? PRIVATE : UNKEPT);
    example.hidden = Boolean(draft[draft.form].trim());
  }

  /** @param {string} form */
  function chooseForm(form) {
    edit({ form });
    showCode();
  }

  function chooseLike() {
    edit({ like: like.selectedIndex });
    showScene();
  }

  function showExample() {
    edit({ [draft.form]: FORMS[draft.form].example });
    showCode();
    box.input.focus();
  }

  function showCode() {
    for (const tab of tabs) tab.ariaPressed = String(tab.dataset.form === draft.form);
    box.show(draft[draft.form]);
    example.hidden = Boolean(draft[draft.form].trim());
    fill(fault);
    fill(output);
    showScene();
  }

  function showScene() {
    const { run } = lab.state;
    if (!run || !pane.isConnected) return;
    const places = withRules(run);
    fill(
      like,
      places.map((i) => h("option", {}, run.paths[i].label)),
    );
    like.selectedIndex = draft.like < places.length ? draft.like : 0;
    likeRow.hidden = checkButton.hidden = !places.length;
    fill(names, places.length > 0 && given(draft.form, run, places[like.selectedIndex]));
  }

  async function race() {
    const isShown = await work.race(written());
    // On a phone the panels are below. What was printed is worth staying for, too.
    if (isShown && getComputedStyle(lab.body).getPropertyValue("--stacked"))
      runButton.scrollIntoView({ block: "start" });
  }

  function check() {
    work.check(written(), check);
  }

  function began() {
    fill(fault);
    fill(output);
    fill(status);
    box.mark(null);
    clearTimeout(slowTimer);
    slowTimer = setTimeout(showBusy, PATIENCE_MS);
  }

  function showBusy() {
    stopButton.hidden = false;
    const words = python.isReady() ? "Running…" : "Starting Python…";
    if (status.textContent !== words) {
      fill(status, h("span", { class: "spinner" }), words);
      const action = { label: "Stop", run: work.stop };
      if (!pane.isConnected)
        lab.notify("Running your Python on this scene…", { key: "python", sticky: true, action });
    }
    slowTimer = setTimeout(showBusy, PATIENCE_MS);
  }

  /** @type {import("./work.js").Watcher["ended"]} */
  function ended(error, { code }, lostPath) {
    clearTimeout(slowTimer);
    if (stopButton.matches(":focus")) runButton.focus();
    stopButton.hidden = true;
    lab.dismiss("python");
    const isStopped = error?.name === "AbortError";
    fill(status, isStopped && "Stopped.");
    if (!error) return;
    const { line } = Object(error).details ?? {};
    const words = isStopped ? "" : `${line ? `Line ${line}: ` : ""}${error.message}`;
    const lost = lostPath ? "Your path is taken out, since it was made for another scene. " : "";
    if (pane.isConnected) setText(fault, lost + words);
    else if (lost + words) lab.notify(lost + words, { key: "python", kind: "error" });
    if (code === draft[draft.form]) box.mark(line);
  }

  function open() {
    if (!lab.state.run) return;
    python.prepare();
    lab.byId("banner").append(pane);
    lab.root.classList.add("with-python");
    showCode();
    box.input.focus();
  }

  function close() {
    work.stop();
    pane.remove();
    lab.root.classList.remove("with-python");
    lab.byId("slot-lessons").querySelector("button")?.focus();
  }

  lab.on("run", showScene);
  // Or else this tab's next key would write its older code over another's.
  store.watch(() => {
    const { rule, loop } = { ...draft, ...store.get() };
    Object.assign(draft, { rule, loop });
    if (box.input.value !== draft[draft.form]) showCode();
  }, lab.signal);

  return { open };
}
