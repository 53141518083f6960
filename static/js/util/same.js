/** Comparing JSON values. */

/** @type {(a: unknown, b: unknown) => boolean} */
export const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
