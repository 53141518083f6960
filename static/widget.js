/**
 * The module of `notebook/widget.py`. Every widget carries a copy, so it is small: it only waits for
 * the page's files, which all labs on a page share, and for the result to draw.
 */

/** What Python sends unasked has this long to arrive. After a reload it has to be asked for. */
const UNASKED_MS = 400;

/** A promise that is settled from outside. */
function deferred() {
  /** @type {{ promise: Promise<any>, give: (value: any) => void, isGiven: boolean }} */
  const slot = { promise: Promise.resolve(), give() {}, isGiven: false };
  slot.promise = new Promise((resolve) => {
    slot.give = (value) => {
      slot.isGiven = true;
      resolve(value);
    };
  });
  return slot;
}

/**
 * @param {WidgetModel} model
 * @returns {ReturnType<typeof deferred> & { page: string }}
 */
function sharedFiles(model) {
  const key = Symbol.for(`descent-lab ${model.get("_edition")}`);
  Object(window)[key] ??= Object.assign(deferred(), { page: `${Math.random()}` });
  return Object(window)[key];
}

/** @param {{ unpacker: string, bundle: string }} files */
async function open({ unpacker, bundle }) {
  const address = URL.createObjectURL(new Blob([unpacker], { type: "text/javascript" }));
  const { unpack, fromBase64 } = await import(address);
  return unpack(fromBase64(bundle));
}

/**
 * anywidget drops every message to a Jupyter model whose module took two seconds to load, as it can
 * on a page that is busy drawing. This hands them to the handler underneath its own.
 * @param {WidgetModel} model
 */
async function restoreMessages(model) {
  const inner = await model.widget_manager.get_model(model.get("_id"));
  const plain = Object.getPrototypeOf(Object.getPrototypeOf(inner));
  inner.comm?.on_msg(plain._handle_comm_msg.bind(inner));
}

export default function widget() {
  const first = deferred();
  let picture = "";
  return {
    /** @param {{ model: WidgetModel }} context */
    initialize({ model }) {
      const files = sharedFiles(model);
      model.on("msg:custom", (message) => {
        if (message.files && !files.isGiven) files.give(open(message.files));
        picture = message.picture ?? picture;
        if (picture) first.give(null);
      });
    },
    /** @param {{ model: WidgetModel, el: HTMLElement }} context */
    render({ model, el }) {
      const [files, lifetime] = [sharedFiles(model), new AbortController()];
      const { signal } = lifetime;
      const timer = setTimeout(async () => {
        if (!picture) await restoreMessages(model).catch(() => {}); // Other notebooks have no such fault.
        if (!files.isGiven) model.send({ lacks: "files", page: files.page });
        if (!picture) model.send({ lacks: "picture" });
      }, UNASKED_MS);
      el.textContent =
        "Descent Lab opens when Python is free. If the kernel has restarted, run this cell again.";
      Promise.all([files.promise, first.promise])
        .then(async ([addresses]) => {
          const { mountCell } = await import(addresses["js/notebook.js"]);
          const plotlyUrl = addresses["vendor/plotly.min.js"];
          if (!signal.aborted) await mountCell(el, model, { picture, plotlyUrl, signal });
        })
        .catch((error) => el.replaceChildren(`Descent Lab could not open. ${error}`));
      return () => {
        clearTimeout(timer);
        lifetime.abort();
      };
    },
  };
}
