/** The controls that every lab has: the cards, the model, playback and undo. */

import { mountCards } from "./cards.js";
import { mountConditions } from "./conditions.js";
import { mountPlaneChoice, mountStartAndAxes } from "./contour-buttons.js";
import { mountLead } from "./lead.js";
import { mountModelMenu } from "./model-menu.js";
import { mountOutcomes } from "./outcomes.js";
import { mountPinned } from "./pinned.js";
import { createThumbnails } from "./thumbnails.js";
import { mountTransport } from "./transport.js";
import { mountUndo } from "./undo.js";
import { mountWaiting } from "./waiting.js";

/** @param {Lab} lab */
export function mountControls(lab) {
  lab.thumbnails = createThumbnails(lab);
  mountOutcomes(lab);
  mountLead(lab);
  mountCards(lab);
  mountConditions(lab);
  mountModelMenu(lab);
  if (lab.canRun) {
    mountPlaneChoice(lab);
    mountStartAndAxes(lab);
    mountPinned(lab);
  }
  mountTransport(lab);
  if (lab.canRun) mountUndo(lab);
  mountWaiting(lab);
}
