/** The addresses under which other devices can reach this page. */

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/**
 * The addresses under which other devices may reach this page, best first, or why there is none.
 * @param {Lab} lab
 * @returns {Promise<{ bases: string[], advice: string }>}
 */
export async function reachable(lab) {
  const here = lab.router.home;
  if (!lab.backend.can("address")) return { bases: [here], advice: "" };
  const { public_url, loopback_only, network_hosts } = await lab.backend.call("address");
  if (public_url) return { bases: [public_url.replace(/\/?$/, "/")], advice: "" };
  if (!LOOPBACK.test(new URL(here).hostname)) return { bases: [here], advice: "" };
  if (!loopback_only && network_hosts.length) {
    const at = (/** @type {string} */ hostname) => Object.assign(new URL(here), { hostname }).href;
    return { bases: network_hosts.map(at), advice: "" };
  }
  const advice = loopback_only
    ? "Phones cannot reach this server yet: it listens on this computer only. Start it again with:\ndescent-lab serve --host 0.0.0.0"
    : "Phones cannot reach “localhost”. Open this page by the computer’s network address, or set DESCENT_LAB_PUBLIC_URL.";
  return { bases: [here], advice };
}

/**
 * @param {Lab} lab
 * @param {string} url A link to this page, as another device would have to write it.
 */
export async function reachableUrl(lab, url) {
  const { search, hash } = new URL(url);
  const { bases, advice } = await reachable(lab);
  return { url: bases[0] + search + hash, advice };
}
