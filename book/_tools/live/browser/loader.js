async function loadNow(pyodide, names) {
  const faults = []; // loadPackage reports them, and does not throw
  await pyodide.loadPackage(names, { errorCallback: fault => faults.push(fault), messageCallback() {} });
  if (faults.length) throw new Error(faults.join(" "));
}

// Starts Pyodide in a worker, for the pages' cells and for JupyterLite alike. `folder` is the address of
// this file's folder, and `report` is told each step, as a sentence.
async function startPython(folder, report, options = {}) {
  const address = path => new URL(path, folder).href;
  let step = "the list of packages";
  try {
    const places = await (await fetch(address("places.json"), { cache: "no-cache" })).json();
    const indexURL = address(places.pyodide);
    step = `Python from ${new URL(indexURL).host}`;
    report(`Loading ${step}…`);
    importScripts(`${indexURL}pyodide.js`);
    const pyodide = await self.loadPyodide({ ...options, indexURL });

    step = "the linear algebra"; // scipy's files link to it, so no import would fetch it
    report(`Loading ${step}…`);
    await loadNow(pyodide, ["openblas"]);

    step = "the list of libraries";
    pyodide.FS.mkdirTree("/book/live");
    for (const [name, text] of Object.entries(places.modules)) pyodide.FS.writeFile(`/book/live/${name}`, text);
    pyodide.runPython("import sys; sys.path.append('/book')");
    const lock = await (await fetch(`${indexURL}pyodide-lock.json`)).text();
    const wheels = places.wheels.map(address);
    // A library is fetched in the middle of an import, which cannot wait for a promise.
    const download = (url, name) => {
      report(`Loading ${name}…`);
      const request = new XMLHttpRequest();
      request.open("GET", url, false);
      request.responseType = "arraybuffer";
      try { request.send(); } catch { return undefined; }
      return request.status === 200 ? new Uint8Array(request.response) : undefined;
    };
    pyodide.pyimport("live.libraries").install(lock, indexURL, JSON.stringify(wheels), download);
    return { pyodide, wheels };
  } catch (error) {
    const cause = String(error.message).trim().split("\n").pop();
    throw new Error(`Could not load ${step} (${cause}). Check your connection, and try again.`);
  }
}
