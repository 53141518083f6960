/** A challenge on the presenter's screen: the board of nicknames, and the best paths on the contours. */

import { dot, label, polyline } from "../draw/ink.js";
import { project } from "../draw/plane.js";
import { fill, h, setText, singly } from "../ui/dom.js";
import { latestWins } from "../util/pacing.js";
import { same } from "../util/same.js";
import { turnout } from "./strip.js";

/** The presenter's own path has the first colour, and these leaders the next. */
const PATHS = 4;

/** @param {BoardRow} row */
const nameOf = ({ nickname, hidden }) => (hidden ? "Hidden" : nickname);

/**
 * A nickname is isolated, so that a right-to-left one does not reorder its row.
 * @param {BoardRow[]} rows
 * @param {(row: BoardRow, i: number) => { score?: Node, more?: Node, colour?: string }} [extras]
 */
export function boardList(rows, extras = () => ({})) {
  const items = rows.map((row, i) => {
    const { score, more, colour } = extras(row, i);
    return h(
      "li",
      { class: row.met && "met", style: colour && `--mark: ${colour}` },
      h("b", { class: "board-place" }, row.place),
      h("bdi", { class: row.hidden && "board-hidden" }, nameOf(row)),
      score ?? h("span", { class: "board-score" }, scoreWords(row)),
      more,
    );
  });
  return h("ol", { class: "board" }, items);
}

/** @param {Pick<BoardRow, "met" | "summary">} score */
export const scoreWords = ({ met, summary }) =>
  met ? `✓ ${summary.replace(/^There after /, "")}` : summary;

/** @param {Lab} lab */
export function mountBoard(lab) {
  const { state, panels } = lab;
  const { room } = state;
  const counter = h("span", { class: "room-progress" });
  const list = h("div");
  const element = h(
    "section",
    { id: "room-board", class: "panel", "aria-label": "Board", hidden: true },
    h("div", { class: "board-head" }, h("h2", {}, "Board"), counter),
    list,
  );
  lab.byId("panels").after(element);

  /** @type {Map<string, Score | null>} The runs of the leading entries, or null for a refusal. */
  let runs = new Map();

  const question = () =>
    room.role === "presenter" && room.question?.challenge ? room.question : null;

  /** @returns {BoardRow[]} */
  const rows = () => (room.tally.question === question()?.id ? room.tally.results : []);

  /** @param {BoardRow} row */
  const keyOf = ({ entry }) => JSON.stringify([room.question?.id, entry]);

  /** @param {BoardRow} row Its θ, if those mean the same on the contours that are on screen. */
  function pathOf(row) {
    const [{ run }, score] = [state, runs.get(keyOf(row))];
    if (!run || score?.path[0].length !== run.problem.parameters.length) return null;
    return same(score.experiment.standardize, run.experiment.standardize) ? score.path : null;
  }

  const fetchRuns = latestWins(async () => {
    const keys = rows().slice(0, PATHS).map(keyOf);
    runs = new Map([...runs].filter(([key]) => keys.includes(key)));
    const row = rows().find((row, i) => i < PATHS && !runs.has(keyOf(row)));
    if (!row) return;
    const [key, request] = [keyOf(row), { challenge: question()?.challenge, entry: row.entry }];
    try {
      runs.set(key, /** @type {Score} */ (await lab.backend.call("challenge", Object(request))));
    } catch (error) {
      if (Object(error).mayPass) return;
      runs.set(key, null);
    }
    draw();
  });

  /**
   * @param {BoardRow} row
   * @param {number} i
   */
  function extras(row, i) {
    const { player, hidden, entry } = row;
    const hide = singly(() => lab.presenter.tell("hide", { player, hidden: !hidden }));
    const canPlay = same(lab.challenges.play.challenge, question()?.challenge);
    const play = { title: "Play this entry", onclick: () => lab.challenges.try(entry) };
    const [word, whose] = [hidden ? "Show" : "Hide", hidden ? "this nickname" : row.nickname];
    const toggle = { "aria-label": `${word} ${whose}`, "data-player": player, onclick: hide };
    return {
      colour: i < PATHS && pathOf(row) ? `var(--path-${i + 1})` : undefined,
      score: canPlay
        ? h("button", { class: "board-score quiet", ...play }, scoreWords(row))
        : undefined,
      more: h("button", { class: "board-hide quiet", ...toggle }, word),
    };
  }

  let drawn = "";
  function draw() {
    element.hidden = !question();
    lab.root.classList.toggle("with-board", !element.hidden);
    const { focus = "contours" } = state.scene.view;
    const main = panels[/** @type {keyof typeof panels} */ (focus)];
    for (const panel of Object.values(panels)) {
      const isMain = panel === (main.element.hidden ? panels.contours : main);
      panel.element.classList.toggle("by-board", isMain);
    }
    setText(counter, turnout(lab));
    const shown = rows().map((row) => [row, Boolean(pathOf(row))]);
    const content = JSON.stringify([shown, question()?.revealed, !lab.challenges.play.challenge]);
    if (content !== drawn) {
      drawn = content;
      const focused = list.querySelector(":focus")?.getAttribute("data-player");
      const empty = question()?.revealed ? "Nobody entered." : "Play on your phone to appear here.";
      fill(list, shown.length ? boardList(rows(), extras) : h("p", {}, empty));
      /** @type {HTMLElement | null} */ (list.querySelector(`[data-player="${focused}"]`))?.focus();
      panels.contours.repaint();
    }
    fetchRuns();
  }
  lab.on(["room", "view", "run", "challenge", "online"], draw);

  panels.contours.addLayer((pen) => {
    const plane = state.landscape?.plane;
    const leaders = rows()
      .slice(0, PATHS)
      .flatMap((row, i) => {
        const path = pathOf(row)?.filter((theta) => theta.every(Number.isFinite));
        if (!plane || path?.[0]?.length !== plane.origin.length) return [];
        const pixels = path.map((theta) => pen.toPixel(...project(plane, theta)));
        return [{ name: nameOf(row), pixels, colour: pen.theme.paths[i + 1] }];
      });
    for (const { pixels, colour } of leaders.toReversed()) {
      polyline(pen, pixels, colour, 1.6);
      dot(pen, pixels[pixels.length - 1], 3.5, colour, pen.theme.panel, 1);
    }
    // The best paths all end in one spot, so each is named where it is furthest from the others.
    for (const { name, pixels, colour } of leaders) {
      const others = leaders.flatMap((other) => (other.pixels === pixels ? [] : other.pixels));
      const gap = (/** @type {Pair} */ [x, y]) =>
        Math.min(...others.map(([a, b]) => Math.hypot(x - a, y - b)));
      const [x, y] = pixels.reduce((a, b) => (gap(b) >= gap(a) ? b : a));
      label(pen, [x, y - pen.theme.font], name, colour);
    }
  }, 56);
}
