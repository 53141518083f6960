/** The 3D camera. Its eye is the view's, and a drag, the wheel, a pinch and the keys change that. */

import { orbit } from "../draw/viewpoint.js";
import { same } from "../util/same.js";
import { addWayBack, dragOrClick, onKeys, onZoom } from "./gestures.js";
import { cameraMapping, moveCamera, onSceneRender } from "./plotly.js";

/** How far an arrow key turns the surface, and a drag of one pixel. */
const KEY_TURN = Math.PI / 12;
const PIXEL_TURN = Math.PI / 400;

/**
 * @param {Lab} lab
 * @param {import("./panel.js").Panel} panel
 * @param {() => Vector} openingEye
 * @param {(event: PointerEvent) => void} onClick
 * @typedef {import("../draw/viewpoint.js").Vector} Vector
 */
export function mountCamera(lab, panel, openingEye, onClick) {
  const eye = () => lab.state.scene.view.eye ?? openingEye();

  /** @type {(way: number[], angle: number, nearer?: number) => void} */
  const turn = ([right, down], angle, nearer = 1) =>
    lab.adjustView({ eye: orbit(eye(), -angle * right, angle * down, nearer) });
  const zoom = (/** @type {number} */ factor) => turn([0, 0], 0, factor);

  onZoom(lab, panel, zoom);
  onKeys(lab, panel, {
    arrow: (way) => turn(way, KEY_TURN),
    zoom,
    reset: addWayBack(lab, panel, "eye", "Reset view"),
  });
  panel.addPointer(
    dragOrClick(lab, {
      drag: () => (_, moved) => turn(moved, PIXEL_TURN),
      click: ({ event }) => onClick(event),
    }),
  );

  /** The figure's layout keeps the eye too, for exports. */
  function aim() {
    const camera = panel.figure?.layout.scene?.camera;
    if (!camera || same(camera.eye, eye())) return;
    camera.eye = eye();
    moveCamera(panel.plot, camera);
  }
  lab.on("view", () => panel.mapping && aim());

  /** Keeps the canvas in step with the camera from now on, and gives the mapping as it stands. */
  function follow() {
    const mapping = () => cameraMapping(panel.plot, panel.width, panel.height);
    onSceneRender(panel.plot, () => {
      panel.mapping = mapping();
      panel.paintNow();
    });
    aim();
    return mapping();
  }

  return { follow };
}
