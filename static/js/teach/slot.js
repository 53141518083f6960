/** A place in the projector's bar for other features' buttons. */

import { h } from "../core/dom.js";

export const projectorSlot = h("span", { class: "projector-slot" });
