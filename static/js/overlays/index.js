/** The overlays. Each registers itself, and they appear in the menu in this order. */

import { loadStyles } from "../core/dom.js";
import "./explained.js";
import "./valley.js";
import "./uphill.js";
import "./arrows.js";
import "./field.js";
import "./curvature.js";
import "./inset.js";
import "./basins.js";
import "./wander.js";
import "./cloud.js";
import "./sweep.js";
import "./ghosts.js";
import "./menu.js";

loadStyles(new URL("overlays.css", import.meta.url));
