/** Live rooms. `?room=CODE` follows one, and the Room button joins or opens one. */

import { byId, loadStyles } from "../core/dom.js";
import { openFirst } from "../core/link.js";
import { projectorSlot } from "../teach/projector.js";
import "./cloud.js";
import { roomButton, showDesk, showDoor } from "./desk.js";
import { follow } from "./follower.js";
import { mountPhone } from "./phone.js";
import { resume } from "./presenter.js";

loadStyles(new URL("rooms.css", import.meta.url));
byId("slot-room").append(roomButton("Room", showDoor));
projectorSlot.append(roomButton("Open a room", showDesk));

const query = new URLSearchParams(location.search);
const code = query.get("room");
if (code) {
  loadStyles(new URL("phone.css", import.meta.url));
  mountPhone();
  const joined = follow(code, query.get("key") ?? "", (reason) => showDoor(reason, code));
  openFirst(async () => {
    await joined;
    // A scene left in the address by an earlier visit must not replace the presenter's.
    history.replaceState(null, "", location.pathname + location.search);
  });
} else openFirst(resume);
