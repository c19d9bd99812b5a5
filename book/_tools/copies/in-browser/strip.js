// A strip below JupyterLite: the state of this notebook's Python, and the ways to keep or drop one's work.
import { original, replace } from "./editions.js";
import { download } from "./files.js";

const strip = Object.assign(document.createElement("div"), { id: "book-strip" });
strip.innerHTML = `<style>
  #main { bottom: var(--strip-height, 44px) !important; }
  #book-strip { position: fixed; inset: auto 0 0; z-index: 9999; box-sizing: border-box; display: flex; flex-wrap: wrap;
    gap: 4px 8px; align-items: center; padding: 6px 10px; background: #f0f6fa; color: #1a1a1a; font: 14px system-ui, sans-serif; }
  #book-strip span { flex: 1 1 16em; }
  #book-strip p { flex: 1 0 100%; margin: 0; font-weight: 600; }
  #book-strip button { min-height: 28px; font-size: 13px; }
  #book-strip.failed { background: #fde3d5; }
</style><p role="alert" hidden></p><progress></progress><span role="status">Starting…</span>
<button id="run" title="Run the cells above the selected one, and then that one">Run down to here</button>
<button id="restart">Restart Python</button><button id="upload">Upload</button>
<button id="download">Download my work</button><button id="restore">Back to the original</button>`;
const part = selector => strip.querySelector(selector);
const notices = new WeakMap(); // for each open file: that of its edition, and that of its last save
let loading = { text: "Starting…" }; // the last word from a Python of this tab

export function addStrip() {
  document.body.append(strip);
  new ResizeObserver(() => {
    document.body.style.setProperty("--strip-height", `${strip.offsetHeight}px`);
    dispatchEvent(new Event("resize"));
  }).observe(strip);

  // JupyterLite starts Python in a worker, and offers no way to listen to it.
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", event => {
        if (!event.data?.loading) return;
        event.stopImmediatePropagation();
        loading = event.data.loading;
      });
    }
  };
}

export function showNotice(context, topic, text) {
  notices.set(context, { ...notices.get(context), [topic]: text });
}

function state(widget) {
  if (!widget?.sessionContext) return { text: "Double-click a notebook in the list of files to open it.", done: 1 };
  const status = widget.sessionContext.kernelDisplayStatus;
  if (loading.hasFailed && status !== "idle") return loading;
  if (status === "idle") return { text: "Python is ready. Select a cell, and press Run down to here.", done: 1 };
  if (status === "busy") return { text: "Python is working. If it never ends, press Restart Python.", done: 1 };
  return loading;
}

export function watch(app) {
  const current = () => app.shell.currentWidget;
  const setText = (node, text) => { if (node.textContent !== text) node.textContent = text; };
  setInterval(() => {
    const { text, done = 0, hasFailed = false } = state(current());
    const notice = Object.values(notices.get(current()?.context ?? {}) ?? {}).join(" ").trim();
    setText(part("span"), text);
    setText(part("p"), notice);
    part("p").hidden = !notice;
    Object.assign(part("progress"), { value: done, hidden: hasFailed || done === 1 });
    strip.classList.toggle("failed", hasFailed);
    for (const id of ["#run", "#restart", "#restore"]) part(id).hidden = !current()?.sessionContext;
    part("#download").hidden = !current()?.context;
  }, 200);

  part("#run").onclick = async () => {
    const notebook = current().content, place = notebook.activeCellIndex;
    const isFine = place === 0 || await app.commands.execute("notebook:run-all-above");
    if (isFine === false) return; // the reader is shown the cell that failed
    notebook.activeCellIndex = place;
    await app.commands.execute("notebook:run-cell");
    notebook.widgets[place].node.scrollIntoView({ block: "start" });
  };
  part("#restart").onclick = () => {
    loading = { text: "Starting…" };
    current().sessionContext.restartKernel();
  };
  part("#upload").onclick = () => {
    app.shell.activateById("filebrowser");
    document.querySelector("[title='Upload Files']").click();
  };
  part("#download").onclick = () => download(app, current().context);
  part("#restore").onclick = async () => {
    const { context } = current(), notebook = await original(context);
    if (!notebook) return alert("This file is not one of the book's, so it has no original.");
    if (!confirm(`Drop your edits to ${context.path}?`)) return;
    await replace(context, notebook);
    showNotice(context, "edition", "");
  };
}
