// The browser stores a copy of each notebook that is opened. An unedited copy follows the site.
const address = path => new URL(path, import.meta.url);

// in_browser.py works out the same digest, and writes it into each notebook as its edition.
async function digest(notebook) {
  const sources = notebook.cells.filter(cell => cell.id !== "install").map(cell => [cell.source].flat().join(""));
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(sources.join("\0")));
  return [...new Uint8Array(bytes)].map(byte => byte.toString(16).padStart(2, "0")).join("").slice(0, 16);
}

export async function original(context) {
  const response = await fetch(address(`../files/${encodeURIComponent(context.path)}`), { cache: "no-cache" });
  return response.ok && context.path.endsWith(".ipynb") ? response.json() : undefined;
}

export async function replace(context, notebook) {
  context.model.fromJSON(notebook);
  await context.save();
}

// It returns what the reader must be told, if anything.
export async function followEdition(context) {
  const editions = await (await fetch(address("editions.json"), { cache: "no-cache" })).json();
  const { current, unmarked } = editions[context.path] ?? {};
  const edition = current && (context.model.getMetadata("edition") ?? unmarked);
  if (edition === current) return "";
  const notebook = await original(context), copy = context.model.toJSON();
  const isUnedited = await digest(copy) === edition;
  const hasJustTyped = JSON.stringify(copy.cells.map(cell => cell.source)) !== JSON.stringify(context.model.toJSON().cells.map(cell => cell.source));
  if (notebook && isUnedited && !hasJustTyped) {
    await replace(context, notebook);
    return "";
  }
  return "The book has a newer edition of this notebook. You see your own copy, with your edits. To switch, download your work, and then go back to the original.";
}
