// An upload is stored as its bytes, so that Python can tell its encoding.
const bytesOf = base64 => Uint8Array.from(atob(base64), character => character.charCodeAt(0));

// JupyterLite would hand those bytes to the editor and the viewer in base64.
export function showUploadsAsText(contents) {
  const get = contents.get.bind(contents);
  contents.get = async (path, options) => {
    const file = await get(path, options);
    if (options?.format !== "text" || file.format !== "base64" || !file.content) return file;
    const text = new TextDecoder().decode(bytesOf(file.content));
    // Saving this view would lose every letter that is not UTF-8.
    return { ...file, format: "text", content: text, writable: !text.includes("\ufffd") };
  };
}

export async function download(app, context) {
  const stored = context.model.dirty ? {} : await app.serviceManager.contents.get(context.path, { content: true });
  const content = stored.format === "base64" ? bytesOf(stored.content) : context.model.toString();
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: context.path.split("/").pop() }).click();
}
