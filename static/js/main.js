/** Puts the page together. Each part sets itself up when it is imported. */

import "./panels/index.js";
import "./controls/cards.js";
import "./controls/compare.js";
import "./controls/data-menu.js";
import "./controls/model-menu.js";
import "./controls/plane.js";
import "./controls/transport.js";
import "./controls/waiting.js";
import "./data/index.js";
import "./teach/index.js";
import "./overlays/index.js";
import "./rooms/index.js";
import "./share/index.js";
import { catalogReady } from "./core/catalog.js";
import { followAddress } from "./core/link.js";
import { notifyError } from "./ui/notices.js";

catalogReady.then(followAddress, notifyError);
