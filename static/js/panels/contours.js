/** The cost from above, at equal scale on both axes. */

import { flatFigure, plotBox } from "../draw/axes.js";
import { mixed } from "../draw/canvas.js";
import { madeOnce } from "../draw/grids.js";
import { pointsOf, scattered } from "../draw/labels.js";
import { BANDS, contourLevels, planValues } from "../draw/levels.js";
import { overlap } from "../draw/places.js";
import { project } from "../draw/plane.js";
import { hasPits, refined, unbroken } from "../draw/relief.js";
import { minimaOf } from "../state/run.js";
import { vector } from "../util/format.js";
import { gridFetcher } from "./grid.js";
import { framed, limited } from "./limits.js";
import { axisTitle } from "./names.js";

/**
 * A grid with its levels, and its costs counted in bands, since Plotly's levels are evenly spaced.
 * @param {import("./grid.js").Relief} grid
 */
function banded(grid) {
  const levels = contourLevels(grid);
  const z = grid.z.map((row) => row.map((cost) => (cost === null ? null : levels.bandOf(cost))));
  return { grid, levels, z };
}

/**
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} contours
 * @returns {import("./map.js").Face}
 */
export function contourFace(lab, contours) {
  const { state, theme } = lab;
  const fetchGrid = gridFetcher(lab);

  const quickGround = madeOnce(banded);
  const fineGround = madeOnce((grid) =>
    hasPits(grid) ? banded(unbroken(refined(grid, 3))) : quickGround(grid),
  );

  /** @type {Plane} The plane on screen, which trails the store's while its grid is on the way. */
  let plane;
  /** @type {ReturnType<typeof banded>} */
  let ground;
  /** The landscape that was last drawn at leisure. */
  let settledOn = "";

  /** @param {Path} path */
  const course = (path) => ({ points: path.trace.theta.map((theta) => project(plane, theta)) });

  /**
   * @param {Run} run
   * @param {Landscape} whole
   */
  async function figure(run, whole) {
    const box = plotBox(contours, { range: limited(lab, whole).y });
    const landscape = framed(lab, whole, box);
    const grid = await fetchGrid(contours, run, landscape, 101);
    // Under a hand, a picture that is already up stays, and a new one is drawn the quick way.
    const picture = JSON.stringify(landscape);
    const hurried = (state.adjusting || state.adjustingView) && picture !== settledOn;
    const fresh = hurried ? quickGround(grid) : fineGround(grid);
    if (!hurried) settledOn = picture;
    const extra = { showgrid: false, ticks: "outside", ticklen: 3, tickcolor: theme.dot };
    const [x, y] = [landscape.x, landscape.y].map((range, axis) => ({
      range,
      title: axisTitle(run, landscape, axis),
      extra,
    }));
    const flat = flatFigure(contours, x, y, box);
    flat.traces.push({
      type: "contour",
      x: fresh.grid.x,
      y: fresh.grid.y,
      z: fresh.z,
      contours: { start: 1, end: BANDS - 1, size: 1 },
      colorscale: [
        [0, theme.low],
        [1, theme.high],
      ],
      line: { color: theme.contour, width: 0.7 * theme.scale },
      connectgaps: false,
      showscale: false,
      hoverinfo: "skip",
    });
    const notes = [
      landscape.slice && "a slice",
      grid.estimate && (run.problem.sliced ? "interpolated" : "estimated from a sample"),
      !landscape.toScale && "axes not to scale",
    ];
    const onShown = () => {
      [plane, ground] = [landscape.plane, fresh];
    };
    const stamp = [landscape, fresh.z.length, grid.x[0], grid.x[1], grid.y[0], grid.y[1], notes];
    return { ...flat, stamp, onShown, title: "From above", notes };
  }

  /** @param {Run} run */
  function summary(run) {
    const place = (/** @type {number[]} */ theta) => vector(project(plane, theta));
    const ways = run.paths.flatMap(({ label, trace: { theta } }) =>
      theta.slice(-1).map((last) => `${label} goes from ${place(theta[0])} to ${place(last)}.`),
    );
    const minima = minimaOf(run).map((theta) => `A minimum is at ${place(theta)}.`);
    const whole = plane.u.length > 2 ? "a slice of J" : "J";
    return [`Contours of ${whole} over ${plane.labels.join(" and ")}.`, ...ways, ...minima].join(
      " ",
    );
  }

  /** The costs written on the contours. They keep off the paths, but hold still under a hand. */
  const values = {
    list: /** @type {import("../draw/levels.js").Value[]} */ ([]),
    plannedFor: /** @type {unknown[]} */ ([]),
  };

  /** @type {import("./map.js").Face["drawGround"]} */
  function drawGround(pen, marks) {
    const { ctx, run, toPixel } = pen;
    const font = `${0.85 * theme.font}px ${theme.family}`;
    const inputs = state.adjusting ? [toPixel] : [toPixel, run, run.done];
    if (inputs.some((input, i) => input !== values.plannedFor[i])) {
      const paths = run.paths.flatMap((path) => course(path).points.map(([x, y]) => toPixel(x, y)));
      const avoid = [...marks(), ...scattered(paths, pen.box, theme.font).map((k) => paths[k])];
      ctx.font = font;
      values.list = planValues(pen, ground.grid, ground.levels, avoid);
      values.plannedFor = inputs;
    }
    Object.assign(ctx, {
      font,
      textAlign: "center",
      textBaseline: "middle",
      lineWidth: theme.font / 3,
    });
    for (const { text, band, angle, patch } of values.list) {
      if (pen.taken.some((other) => overlap(other, patch))) continue;
      pen.taken.push(patch);
      // A halo in the ground's own colour breaks the line.
      const halo = mixed(theme.low, theme.high, band / BANDS);
      Object.assign(ctx, { strokeStyle: halo, fillStyle: mixed(halo, theme.ink, 0.75) });
      ctx.save();
      ctx.translate(...patch.centre);
      ctx.rotate(angle);
      ctx.strokeText(text, 0, 0);
      ctx.fillText(text, 0, 0);
      ctx.restore();
    }
  }

  const occupied = () => values.list.flatMap(({ patch }) => pointsOf(patch, theme.font));

  return { figure, summary, course, drawGround, occupied };
}
