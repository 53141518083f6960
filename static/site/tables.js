/** A visitor's own tables, which never leave the device. `site/tables.py` is the other end. */

import { tableStore } from "./table-store.js";

const PASSING = "This browser would not store the table, so it is gone once the page is reloaded.";

/** @param {import("./pieces.js").Pieces} pieces */
export function siteTables(pieces) {
  const store = tableStore();
  /** @type {Map<string, File>} The files that are being read. */
  const files = new Map();
  let opened = 0;

  /** The archive of the libraries that only reading a file needs. */
  const getReader = () =>
    pieces.get("reader").catch((error) => {
      throw new Error(`The reader of tables could not load. ${error.message}`);
    });

  /** @type {Record<string, (key: string, content: Uint8Array) => Promise<unknown>>} */
  const services = {
    get: store.get,
    put: store.put,
    delete: store.delete,
    reader: getReader,
    async file(key) {
      const content = await files
        .get(key)
        ?.arrayBuffer()
        .catch(() => null);
      if (!content) throw new Error("This file cannot be opened. It may have moved or changed.");
      return new Uint8Array(content);
    },
  };

  /** A port on which a worker can ask for those services. */
  function openPort() {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: { number, service, key, content } }) =>
      services[service](key, content).then(
        (result) => port1.postMessage({ number, result }),
        (error) => port1.postMessage({ number, fault: String(error?.message ?? error) }),
      );
    return port2;
  }

  /**
   * @param {Backend} backend
   * @returns {Backend}
   */
  function addTo(backend) {
    const call = /** @type {(...given: unknown[]) => Promise<any>} */ (backend.call);
    /** @type {Backend["tables"]} */
    const tables = {
      async upload(file, options, signal) {
        const key = String(++opened);
        files.set(key, file);
        try {
          await getReader(); // Or else the worker would spin while it waited.
          const table = await call("tables/read", { key, name: file.name, options }, signal);
          if (!store.willLast(table.id)) table.notes.push(PASSING);
          return { ...table, token: "none is needed" };
        } finally {
          files.delete(key);
        }
      },
      describe: (id) => call("tables/describe", { id }),
      remove: (id) => call("tables/remove", { id }),
    };
    /** @type {Backend["can"]} */
    const can = (ability) => ability === "tables" || backend.can(ability);
    return { ...backend, can, tables, hasTablesOnDevice: true };
  }

  return { store, openPort, addTo };
}
