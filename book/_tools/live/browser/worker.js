// Runs a page's cells, away from the page, so that Stop can end an endless loop.
importScripts("loader.js");

const send = (kind, content) => postMessage({ kind, content });

async function openPage() {
  const { pyodide } = await startPython(location.href, text => send("status", text), {
    env: { MPLBACKEND: "agg" },
    stdin: () => { throw new Error("a cell on the page cannot ask for input"); },
  });
  // Importing makes many objects and no garbage, so looking for some only slows it down.
  pyodide.runPython("import gc; gc.set_threshold(50_000)");
  return pyodide.pyimport("live.page").Page(send);
}

let page;
onmessage = async ({ data: cells }) => {
  try {
    (await (page ??= openPage())).run(cells);
    send("done");
  } catch (error) { // Python could not start, or has crashed
    send("error", String(error.message).trim().split("\n").pop());
    send("broken");
  }
};
