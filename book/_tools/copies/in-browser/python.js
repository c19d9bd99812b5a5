// JupyterLite takes this for Pyodide. It starts the real one with all that the book imports, so that no
// notebook needs a cell to install things, and it tells strip.js how that is going.
const LIBRARIES = ["numpy", "scipy", "pandas", "matplotlib", "scikit-learn", "ipython", "micropip", "ssl", "jedi"];

self.loadPyodide = async options => { // the real one replaces this
  const folder = new URL("../../python/", options.indexURL).href;
  const report = (text, done = 0) => postMessage({ loading: { text, done } });
  let step = "the loader";
  try {
    importScripts(`${folder}loader.js`);
    step = undefined; // it names its own failures
    const { pyodide, wheels } = await startPython(folder, report, options);
    const packages = [...LIBRARIES, ...wheels];
    for (const [place, name] of packages.entries()) {
      step = name.split("/").pop().replace(/-\d.*/, "");
      report(`Loading ${step}…`, (place + 1) / (packages.length + 1));
      await loadNow(pyodide, name);
    }
    report("Starting Python…", 1);
    return pyodide;
  } catch (error) {
    const text = step ? `Could not load ${step}. Check your connection, and try again.` : error.message;
    postMessage({ loading: { text, hasFailed: true } });
    throw error;
  }
};
