/** The notebook's backend. It draws Python's latest result from what came with it, unaided. */

import { messageBackend } from "../backend/messages.js";
import { REPLIERS } from "../backend/replies.js";
import { same } from "../util/same.js";

/** Fewer points a side than any panel asks for, so that the true grid follows. */
const ROUGH_SIZE = 51;

/**
 * The very answer to a request, if that came with the picture.
 * @param {Picture | undefined} picture
 * @param {string | undefined} name
 * @param {any} request
 */
function held(picture, name, request) {
  const answers = picture?.answers.filter((answer) => answer.name === name && answer.result);
  if (!answers?.length) return undefined;
  const results = answers.map(({ result }) => result);
  if (name === "predictions")
    return request.thetas?.length ? undefined : REPLIERS.predictions?.(results, request, false);
  const { experiment, ...asked } = request;
  return answers.find((answer) => same(answer.request, asked))?.result;
}

/**
 * @param {Picture} picture
 * @param {Landscape} landscape
 * @returns {any} Nothing for a view that is zoomed in, of which these grids say too little.
 */
function roughGrid({ frame, grids }, { plane, x, y }) {
  if (!grids.length || !same(plane, frame.plane)) return undefined;
  if (same([x, y], [frame.x, frame.y])) return grids[0];
  /** @type {(side: number[], framed: number[]) => boolean} */
  const spans = ([low, high], [from, to]) => high - low > 0.99 * (to - from);
  if (!spans(x, frame.x) || !spans(y, frame.y)) return undefined;
  return REPLIERS.surface?.(grids, { x_range: x, y_range: y, size: ROUGH_SIZE }, true);
}

/**
 * @param {import("../backend/messages.js").Line} line
 * @param {() => Picture} latest
 * @param {string} plotlyUrl
 * @returns {Backend}
 */
export function notebookBackend(line, latest, plotlyUrl) {
  /** @type {(message: any) => void} */
  let hear;
  /** @type {WeakMap<object, Picture>} By a run's experiment, as the screen may lag behind Python. */
  const pictures = new WeakMap();

  /** @param {{ id?: string, name?: string, request?: any }} message */
  function send(message) {
    const [{ id, name, request }, picture] = [message, latest()];
    const result =
      name === "catalog" ? picture.catalog : held(pictures.get(request?.experiment), name, request);
    if (result) queueMicrotask(() => hear({ id, result }));
    else if (name === "stream" && same(request, picture.experiment)) {
      const parts = picture.stream.map((text) => JSON.parse(text));
      pictures.set(parts[0].experiment, picture);
      queueMicrotask(() => {
        for (const part of parts) hear({ id, part });
      });
    } else line.send(message);
  }

  /** @param {typeof hear} listener */
  function listen(listener) {
    hear = listener;
    line.listen(listener);
  }

  const backend = messageBackend({ send, listen }, { home: "", plotlyUrl });
  return {
    ...backend,
    // No server is there to open a link, and the kernel's own data could not travel in one.
    can: (ability) => ability !== "link" && backend.can(ability),
    roughGrid(run, landscape) {
      const picture = pictures.get(run.experiment);
      return picture && roughGrid(picture, landscape);
    },
  };
}
