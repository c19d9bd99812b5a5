// Opens the linked notebook at the linked cell, and keeps the open notebook in the address.
const SETTLING = 8000; // milliseconds in which formulas and pictures above the cell may still grow

function reveal(widget, id) {
  const notebook = widget.content, place = notebook.widgets?.findIndex(cell => cell.model.id === id) ?? -1;
  if (place < 0) return;
  notebook.activeCellIndex = place;
  notebook.deselectAll();
  const cell = notebook.widgets[place].node;
  const timer = setInterval(() => cell.scrollIntoView({ block: "start" }), 100);
  const stop = () => clearInterval(timer);
  setTimeout(stop, SETTLING);
  for (const event of ["wheel", "pointerdown", "keydown"]) addEventListener(event, stop, { capture: true, once: true });
}

export async function followLinks(app, asked, prepared) {
  async function open(path, id) {
    const widget = await app.commands.execute("docmanager:open", { path });
    await prepared(widget);
    await widget.revealed;
    if (id) reveal(widget, id);
  }

  addEventListener("click", event => {
    const link = event.target.closest?.(".jp-RenderedMarkdown a[href]");
    const [, path, id] = link?.getAttribute("href").match(/([\w-]+\.ipynb)[^#]*#cell-id=([\w-]+)$/) ?? [];
    if (!id) return;
    event.preventDefault();
    event.stopPropagation();
    open(path, id);
  }, true);

  function keepInAddress() {
    const path = app.shell.currentWidget?.context?.path;
    if (path && new URLSearchParams(location.search).get("path") !== path) {
      history.replaceState(history.state, "", `${location.pathname}?${new URLSearchParams({ path })}`);
    }
  }
  setInterval(keepInAddress, 200); // JupyterLite's router rewrites the address, and says nothing
  if (asked.has("path")) await open(asked.get("path"), asked.get("cell"));
}
