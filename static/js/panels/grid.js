/** Fetches the grid of costs over a landscape, for the contours and the surface. */

import { extent } from "../draw/axes.js";
import { latestWins, rememberLast } from "../util/pacing.js";

/**
 * @typedef {Grid & { low: number, high: number, steep: boolean }} Relief
 *   A steep one rises so fast that its heights have to be compressed for its floor to show.
 */

/** @typedef {import("./panel.js").Panel} Panel */

/** In a panel narrower than this, such as a phone's, a coarse grid is sharp enough. */
const WIDE = 420;
/** The side of a recorded network's first grid. The finer a grid, the more costs it takes. */
const FIRST_SLICED = 21;

/**
 * Under a hand that is zooming, the last picture serves until the next has come.
 * @template T
 * @param {Lab} lab
 * @param {(panel: Panel, run: Run, landscape: Landscape, size: number) => Promise<T>} fetchFor
 * @returns {typeof fetchFor}
 */
export function staleWhileZooming(lab, fetchFor) {
  /** @type {{ of: string, value: T } | undefined} */
  let last;
  let fetchWanted = async () => {};
  const catchUp = latestWins(() => fetchWanted());

  return async (panel, run, landscape, size) => {
    const of = JSON.stringify([run.key, landscape.plane]);
    const update = async () => {
      last = { of, value: await fetchFor(panel, run, landscape, size) };
      return last.value;
    };
    if (!lab.state.adjustingView || last?.of !== of) {
      fetchWanted = async () => {};
      await catchUp();
      return update();
    }
    const { value } = last;
    fetchWanted = () =>
      update().then(
        (fresh) => void (fresh !== value && panel.refresh()),
        () => {}, // It is asked for again when the hand lets go.
      );
    catchUp();
    return value;
  };
}

/**
 * Returns a function that fetches a panel's grid, and asks again only when it would differ. A
 * network's is slow to work out, so it comes coarse first and the panel is refreshed to sharpen it.
 * @param {Lab} lab
 */
export function gridFetcher(lab) {
  const remembered = rememberLast();
  let sharpening = new AbortController();

  /**
   * @param {Panel} panel
   * @param {Run} run
   * @param {Landscape} landscape
   * @param {number} size
   * @returns {Promise<Relief>}
   */
  async function gridFor(panel, run, landscape, size) {
    const { x, y } = landscape;
    const { origin, u, v } = landscape.plane;
    const plane = origin.length === 2 ? undefined : { origin, u, v };
    const area = { x_range: x, y_range: y, plane };
    const fetchGrid = async (/** @type {number} */ size, signal = new AbortController().signal) =>
      survey(
        await lab.backend.call("surface", { experiment: run.experiment, ...area, size }, signal),
        run,
      );

    async function coarseThenSharp() {
      sharpening.abort();
      sharpening = new AbortController();
      const slow = run.experiment.model.kind === "network" || run.problem.layers[0] > 16;
      const rough = lab.backend.roughGrid?.(run, landscape);
      const { sliced } = run.problem;
      const first = sliced ? FIRST_SLICED : slow ? Math.round(size / 2) : size;
      const best = { grid: rough ? survey(rough, run) : await fetchGrid(first) };
      if (rough ? rough.x.length < size : sliced || (slow && panel.width > WIDE)) {
        fetchGrid(size, sharpening.signal).then(
          (grid) => {
            best.grid = grid;
            panel.refresh();
          },
          () => {}, // The coarse one stays up.
        );
      }
      return best;
    }
    const best = /** @type {{ grid: Relief }} */ (
      await remembered([run.key, area], coarseThenSharp)
    );
    return best.grid;
  }

  return staleWhileZooming(lab, gridFor);
}

/**
 * @param {Grid} grid
 * @param {Run} run
 * @returns {Relief}
 */
function survey(grid, run) {
  const heights = Float64Array.from(grid.z.flat().filter((z) => z !== null)).sort();
  const [lowest, high] = extent(heights);
  const least = Math.min(lowest, run.optimum?.cost ?? lowest);
  // A frame far from the minimum spends all of its levels on its own costs.
  const low = lowest - least < 0.05 * (high - lowest) ? least : lowest;
  const median = heights[heights.length >> 1];
  return {
    ...grid,
    low,
    high: high > low ? high : low + 1,
    steep: high - low > 14 * (median - low),
  };
}
