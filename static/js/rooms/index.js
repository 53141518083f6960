/** Live rooms. `?room=CODE` follows one, and the Room button joins or opens one. */

import { mountBoard } from "./board.js";
import { mountClassCloud } from "./cloud.js";
import { createDesk } from "./desk.js";
import { mountEntrant } from "./entrant.js";
import { createFollower } from "./follower.js";
import { followLesson } from "./lesson.js";
import { mountPhone } from "./phone.js";
import { mountPoll } from "./poll.js";
import { createPresenter } from "./presenter.js";
import { mountStrip } from "./strip.js";

/** @param {Lab} lab */
export function mountRooms(lab) {
  lab.loadStyles(new URL("rooms.css", import.meta.url));
  lab.loadStyles(new URL("board.css", import.meta.url));
  lab.presenter = createPresenter(lab);
  lab.follower = createFollower(lab);
  followLesson(lab);
  mountPoll(lab);
  mountClassCloud(lab);
  mountStrip(lab);
  mountBoard(lab);
  lab.desk = createDesk(lab);
  lab.byId("slot-room").append(lab.desk.roomButton("Room", lab.desk.showJoinDialog));
  lab.projector.slot.append(lab.desk.roomButton("Open a room", lab.desk.offerRoom));

  const { query } = lab.router;
  const code = query.get("room");
  if (code) {
    query.delete("lesson"); // It was opened while exploring.
    lab.loadStyles(new URL("phone.css", import.meta.url));
    mountPhone(lab);
    mountEntrant(lab);
    const joined = lab.follower.follow(code, query.get("key") ?? "", (reason) =>
      lab.desk.showJoinDialog(reason, code),
    );
    lab.router.add({
      open: () => joined,
      // A scene left in the address by an earlier visit must not replace the presenter's.
      ignoresLink: true,
      query: () => (lab.state.room.role === "follower" ? {} : { room: null, key: null }),
    });
  } else {
    const route = {
      ignoresLink: false,
      async open() {
        route.ignoresLink = await lab.presenter.resume();
      },
    };
    lab.router.add(route);
  }
}
