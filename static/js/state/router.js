/** The only code that reads or writes the address. A lab that lacks the page leaves it alone. */

import { latestWins, sleep } from "../util/pacing.js";
import { same } from "../util/same.js";
import { listTrail } from "./history.js";
import { readLink, writeLink } from "./link.js";
import { FIRST_SCENE } from "./problem.js";

/** Safari refuses more than a hundred writes in half a minute. */
const WRITE_SECONDS = 0.3;

/**
 * @typedef {object} Route A feature's part of the address.
 * @property {(query: URLSearchParams) => unknown} open Awaited before the link's scene is opened.
 * @property {() => Record<string, string | null | undefined>} [query] Null removes a parameter.
 * @property {() => boolean} [holdsScene] True while the query alone opens the scene on screen.
 * @property {(scene: Scene) => Scene} [published] Leaves out what a link must not give away.
 * @property {boolean} [ignoresLink] The scene that the address came with is not opened.
 */

/**
 * The browser's own history, so that Back and Forward undo and redo.
 * @param {() => Promise<unknown>} openAddress
 * @param {AbortSignal} signal
 */
function browserTrail(openAddress, signal) {
  let index = history.state?.index ?? 0;
  let last = index;
  /** Where the moves that were asked for lead. The browser makes them a little later. */
  let heading = index;
  /** @type {import("./history.js").Trail} */
  const trail = {
    push(entry) {
      history.pushState({ index: index + 1, entry }, "");
      last = heading = ++index;
    },
    replace: (entry) => history.replaceState({ index, entry }, ""),
    has: (by) => heading + by >= 0 && heading + by <= last,
    go(by) {
      heading += by;
      if (heading === index + by) history.go(by);
    },
    onMove() {},
  };
  /** @param {PopStateEvent} event */
  function arrive({ state }) {
    const [from, wasAsked] = [index, heading !== index];
    index = state?.index ?? from + 1;
    last = state ? Math.max(last, index) : index;
    if (!wasAsked || !state) heading = index;
    if (heading !== index) history.go(heading - index);
    else trail.onMove(state?.entry ?? openAddress);
  }
  addEventListener("popstate", arrive, { signal });
  return trail;
}

/**
 * @param {Lab} lab
 * @param {Scene} [given] The opening scene of a lab that lacks the page.
 */
export function createRouter(lab, given) {
  const { state, signal } = lab;
  // A file holds one scene, and in a sandboxed frame it may not touch its address at all.
  const ownsPage = lab.ownsPage && lab.canRun;
  /** @type {Route[]} */
  const routes = [];
  const home = ownsPage ? location.origin + location.pathname : lab.backend.home;
  const query = new URLSearchParams(ownsPage ? location.search : "");
  const linked = ownsPage ? readLink(location.hash) : Promise.resolve(given ?? null);
  linked.catch(() => {}); // Its fault is shown when it is opened.
  /** @type {{ hash: string, scene?: Scene }} What this tab showed here before a reload. */
  const earlier = {
    hash: location.hash,
    scene: ownsPage ? history.state?.entry?.scene : undefined,
  };
  /** While a link is being opened, the address is ahead of the screen and must be left alone. */
  let opening = 1;

  /** @param {Scene} scene */
  const published = (scene) => routes.reduce((so, route) => route.published?.(so) ?? so, scene);

  /** The address's scene. A reload also gets back what the address left out. */
  async function firstScene() {
    const { hash, scene } = earlier;
    const holdsMore = scene && published(scene) !== scene;
    return holdsMore && hash === (await writeLink(published(scene))) ? scene : linked;
  }

  /** @param {Promise<Scene | null>} link If it has no scene to show, the first scene stands in. */
  async function open(link) {
    let fault = "";
    opening += 1;
    try {
      const scene = await link;
      const error = scene && (await lab.setScene(scene, { quiet: true })).error;
      if (error) fault = `This link cannot be opened. ${error.named}`;
    } catch (error) {
      fault = /** @type {Error} */ (error).message;
    }
    if (!state.run && !state.waiting) await lab.setScene(FIRST_SCENE);
    if (fault) lab.notify(fault, { key: "refusal", kind: "error" });
    opening -= 1;
    write();
  }

  const write = latestWins(async () => {
    if (!ownsPage || !state.run || state.adjusting || state.adjustingView) return;
    const [{ scene }, before] = [state, location.href];
    const untouched = same(scene, FIRST_SCENE);
    const isImplied = untouched || routes.some((route) => route.holdsScene?.());
    const address = new URL(before);
    address.hash = isImplied ? "" : await writeLink(published(scene));
    for (const [name, value] of routes.flatMap((route) => Object.entries(route.query?.() ?? {}))) {
      if (value == null) address.searchParams.delete(name);
      else address.searchParams.set(name, value);
    }
    if (opening || scene !== state.scene || before !== location.href || address.href === before)
      return;
    history.replaceState(history.state, "", address);
    await sleep(WRITE_SECONDS);
  });
  lab.on(["history", "room"], write);

  const openAddress = () => open(readLink(location.hash));
  // A frame's steps would otherwise take over the Back button of the page around it.
  const hasBackButton = ownsPage && window === parent;
  if (ownsPage && !hasBackButton) addEventListener("hashchange", openAddress, { signal });

  return {
    /** The address of the lab's page, without a query or a scene. */
    home,
    /** The query and the scene that the lab was opened with. A damaged link rejects. */
    query,
    linked,
    trail: hasBackButton ? browserTrail(openAddress, signal) : listTrail(),
    /** @param {Route} route */
    add: (route) => void routes.push(route),
    published,
    /** @param {Scene} scene With `view.at` it opens paused there. */
    linkTo: async (scene) => home + (await writeLink(scene)),
    /** @param {Record<string, string>} query Loads the page afresh. */
    visit: (query) => location.assign(`${home}?${new URLSearchParams(query)}`),
    async start() {
      for (const route of routes) await Promise.resolve(route.open(query)).catch(lab.notifyError);
      opening -= 1;
      await open(routes.some((route) => route.ignoresLink) ? Promise.resolve(null) : firstScene());
    },
  };
}
