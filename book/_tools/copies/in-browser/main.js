// What the book adds to JupyterLite.
import { followEdition } from "./editions.js";
import { showUploadsAsText } from "./files.js";
import { followLinks } from "./links.js";
import { keepSaved } from "./saving.js";
import { addStrip, showNotice, watch } from "./strip.js";

const asked = new URLSearchParams(location.search); // JupyterLite soon wipes it from the address
addStrip();

async function started() {
  while (!window.jupyterapp) await new Promise(done => setTimeout(done, 20));
  return window.jupyterapp;
}

const app = await started();
const documents = new WeakMap(); // each open file, and the promise that it is ready for the reader

function prepared(widget) {
  const { context } = widget;
  if (!documents.has(context)) {
    documents.set(context, context.ready.then(async () => {
      keepSaved(context, fault => showNotice(context, "saving", fault));
      showNotice(context, "edition", await followEdition(context));
    }));
  }
  return documents.get(context);
}

showUploadsAsText(app.serviceManager.contents);
await app.started;
watch(app);
const prepareAll = () => [...app.shell.widgets("main")].filter(widget => widget.context).forEach(prepared);
app.shell.currentChanged.connect(prepareAll);
await app.restored;
prepareAll();

// On a phone, the list of files would leave the notebook a sliver.
const makeRoom = () => innerWidth < 760 && app.shell.currentWidget?.context && !app.shell.leftCollapsed && app.shell.collapseLeft();
app.shell.currentChanged.connect(makeRoom);
app.shell.layoutModified.connect(makeRoom); // opening the first file brings the list back
addEventListener("pointerdown", () => app.shell.layoutModified.disconnect(makeRoom), { capture: true, once: true });
makeRoom();
await followLinks(app, asked, prepared);
