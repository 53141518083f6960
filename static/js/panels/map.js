/**
 * The flat picture of parameter space, with its paths and its starts. It has two faces: the
 * contours, and for one parameter the curve. Links know the panel as "contours" in both.
 */

import { between, inside, label, labelSize } from "../draw/ink.js";
import { pointsOf } from "../draw/labels.js";
import { isCurve } from "../state/run.js";
import { contourFace } from "./contours.js";
import { curveFace } from "./curve.js";
import { dragOrClick } from "./gestures.js";
import { drawLandmarks, landmarksOf, startColor } from "./landmarks.js";
import { limited, mountZoom } from "./limits.js";
import { Lines } from "./lines.js";
import { PATHS_ORDER, Panel } from "./panel.js";
import { mountReadout } from "./readout.js";
import { canMoveStart, mountGrips } from "./starts.js";

/**
 * @typedef {Figure & { title: string, notes: (string | false)[] }} Headed
 * @typedef {object} Face
 * @property {(run: Run, landscape: Landscape) => Promise<Headed>} figure
 * @property {(run: Run) => string} summary
 * @property {(path: Path) => Pick<import("./lines.js").Line, "points" | "vertexOf" | "tops">} course
 * @property {(pen: Pen, marks: () => Pair[]) => void} drawGround Its words keep off the marks.
 * @property {(pen: Pen) => Pair[]} occupied What the paths' labels keep clear of.
 */

/** The radius of a start's ring and of a minimum's star. */
const LANDMARK = 8;

/** @param {Lab} lab */
export function createMap(lab) {
  const { state, theme } = lab;
  const map = new Panel(lab, "contours", { figure, summary: (run) => face.summary(run) });
  const [contours, curve] = [contourFace(lab, map), curveFace(lab, map)];

  /** @type {Face} What is on screen, which trails the store while a grid is on the way. */
  let face = contours;
  /** @type {Landscape} */
  let landscape;

  /**
   * @param {Run} run
   * @returns {Promise<Figure | null>}
   */
  async function figure(run) {
    const whole = state.landscape;
    if (whole?.key !== run.key) return null;
    const [next, within] = [isCurve(run) ? curve : contours, limited(lab, whole)];
    const { title, notes, ...made } = await next.figure(run, whole);
    const several = run.experiment.optimizers.some(({ start }) => start) && run.paths.length > 1;
    const drag = canMoveStart(lab, run) && (several ? "drag a start" : "drag the start");
    function onShown() {
      made.onShown?.();
      [face, landscape] = [next, within];
      map.setHeading(title, [...notes, drag].filter(Boolean).join(" · "));
    }
    return { ...made, stamp: [made.stamp, drag], key: run.key, onShown };
  }

  /** @type {Lines} */
  const lines = new Lines(
    lab,
    map,
    (run) =>
      run.paths.map((path, i) => ({
        path,
        label: path.label,
        color: theme.paths[i],
        ...face.course(path),
      })),
    { dots: true, arrows: true, avoid: (pen) => [...marks(pen), ...face.occupied(pen)] },
  );

  /** @param {Sight} sight */
  const landmarks = ({ run, toPixel }) =>
    landmarksOf(run, landscape.plane, (point, cost) => toPixel(...point, cost));

  /**
   * On the side away from the middle, where the paths are not heading.
   * @param {Pen} pen
   * @param {Pair} at
   * @returns {Pair}
   */
  function startLabelAt({ box: { left, right, top, bottom } }, [x, y]) {
    const gap = 9 * theme.scale + 0.8 * theme.font;
    if (face === curve) return curve.outside([x, y], [gap + 0.8 * theme.font, gap]);
    const side = (x < (left + right) / 2 ? 1 : -1) * (gap + 1.2 * theme.font);
    const outwards = y > (top + bottom) / 2 ? gap : -gap;
    const edge = 0.6 * theme.font;
    const fits = y + outwards > top + edge && y + outwards < bottom - edge;
    return fits ? [x, y + outwards] : [x + side, y];
  }

  /**
   * The landmarks and the starts' labels.
   * @param {Pen} pen
   * @returns {Pair[]}
   */
  function marks(pen) {
    const half = labelSize(pen, "Start");
    return landmarks(pen).flatMap(({ at, start }) =>
      start ? [at, ...pointsOf({ centre: startLabelAt(pen, at), half }, theme.font)] : [at],
    );
  }

  /** Whoever draws fine marks among the paths may have the trails step back. */
  const trails = { opacity: () => 1 };

  // The landmarks are drawn over some overlays, so their places are kept from the outset.
  map.addLayer((pen) => {
    const reach = LANDMARK * theme.scale;
    for (const { at } of landmarks(pen)) pen.taken.push({ centre: at, half: [reach, reach] });
  }, 0);
  map.addLayer((pen) => face.drawGround(pen, () => marks(pen)), 1);
  map.addLayer((pen) => {
    lines.draw(pen, trails.opacity());
    const starts = landmarks(pen).filter(({ at, start }) => start && inside(at, pen.box));
    for (const mark of starts) {
      // Starts that stand close together share one label.
      const [x, y] = mark.at;
      const near = starts.filter(({ at }) => Math.hypot(at[0] - x, at[1] - y) < 4 * theme.font);
      if (!mark.start || near[0] !== mark) continue;
      if (near.length === 1) {
        label(pen, startLabelAt(pen, mark.at), "Start", startColor(pen, mark.start));
      } else {
        const middle = between(mark.at, near[1].at, 0.5);
        label(pen, startLabelAt(pen, middle), "Starts", theme.ink);
      }
    }
  }, PATHS_ORDER);
  map.addLayer((pen) => drawLandmarks(pen, landmarks(pen), LANDMARK), PATHS_ORDER + 1);

  const { moveStart, startAt } = mountGrips(lab, map, {
    landmarks,
    landscape: () => landscape,
    shifted(point, [right, down]) {
      const { toPixel, toData } = /** @type {Required<Mapping>} */ (map.mapping);
      const [px, py] = toPixel(...point);
      return toData(px + right, py + down);
    },
  });

  /** @param {import("./pointer.js").Spot} spot A click on the ground fetches the nearest start. */
  function fetchStart({ x, y, px, py }) {
    const gap = (/** @type {Pair} */ [a, b]) => Math.hypot(a - px, face === curve ? 0 : b - py);
    const starts = map.sight
      ? landmarks(map.sight).filter(({ start }) => start && !start.fixed)
      : [];
    const [{ start } = {}] = starts.sort((a, b) => gap(a.at) - gap(b.at));
    if (start) moveStart(start.owner, () => [x, y]);
  }

  const readout = mountReadout(lab, map, lines);
  const { pan } = mountZoom(lab, map);

  // One finger on the ground is left to scroll the page, and a stray tap must not move a start.
  map.addPointer(
    dragOrClick(lab, {
      drag({ event }) {
        const start = startAt(event.target);
        if (start) return ({ x, y }) => moveStart(start.owner, () => [x, y]);
        return event.pointerType === "mouse" ? (_, moved) => pan(moved) : undefined;
      },
      click(spot, press) {
        const onGround = !readout.click(spot.event) && !startAt(press.event.target);
        if (onGround && spot.event.pointerType === "mouse") fetchStart(spot);
      },
    }),
  );

  return Object.assign(map, { trails, curve });
}
