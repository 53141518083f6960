/** The visitor's own tables, packed as `tables/held.py` describes, in the browser's database. */

/** @typedef {ReturnType<typeof tableStore>} TableStore */

export function tableStore() {
  /** @type {Map<string, Uint8Array>} Stands in where the database is full or forbidden. */
  const unstored = new Map();

  /**
   * Each use has a connection of its own, since a browser may close one that is left idle.
   * @param {IDBTransactionMode} mode
   * @param {(store: IDBObjectStore) => IDBRequest} act
   * @returns {Promise<any>}
   */
  const use = (mode, act) =>
    new Promise((resolve, reject) => {
      const opening = indexedDB.open("descent-lab-tables", 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore("tables");
      opening.onerror = () => reject(opening.error);
      opening.onsuccess = () => {
        const transaction = opening.result.transaction("tables", mode);
        const request = act(transaction.objectStore("tables"));
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = () => reject(transaction.error);
        opening.result.close();
      };
    });

  return {
    /** @type {(id: string) => Promise<Uint8Array | undefined>} */
    get: async (id) =>
      unstored.get(id) ?? use("readonly", (store) => store.get(id)).catch(() => undefined),
    /** @type {(id: string, packed: Uint8Array) => Promise<void>} */
    async put(id, packed) {
      await use("readwrite", (store) => store.put(packed, id)).catch(() =>
        unstored.set(id, packed),
      );
    },
    /** @param {string} id */
    async delete(id) {
      if (!unstored.delete(id)) await use("readwrite", (store) => store.delete(id));
    },
    /** @param {string} id */
    willLast: (id) => !unstored.has(id),
  };
}
