// Makes the page's visible cells editable, and runs them. Python is fetched only at the first Run.
(() => {
  const folder = document.currentScript.src;
  const element = (tag, properties = {}, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  // An edit is kept under the cell's id, with the text that it started from.
  const prefix = `lossbounds cell ${location.pathname} `;
  const edits = {
    all() {
      try {
        const keys = Object.keys(localStorage).filter(key => key.startsWith(prefix));
        return new Map(keys.map(key => [key.slice(prefix.length), JSON.parse(localStorage[key])]));
      } catch { return new Map(); }
    },
    keep(id, edit) { // returns whether it could
      try {
        if (edit) localStorage.setItem(prefix + id, JSON.stringify(edit));
        else localStorage.removeItem(prefix + id);
        return true;
      } catch { return false; }
    },
  };

  // One cell runs at a time, and the others wait their turn.
  const python = {
    waiting: [],
    run(cell) {
      if (!this.waiting.includes(cell)) this.waiting.push(cell);
      cell.setBusy(true, "Waiting for another cell…");
      if (this.waiting.length === 1 && !this.isRunning) this.next();
    },
    next() {
      const [cell] = this.waiting;
      this.isRunning = Boolean(cell);
      if (!cell) return;
      if (!this.worker) {
        this.worker = new Worker(new URL("worker.js", folder));
        this.worker.onmessage = ({ data }) => this.receive(data.kind, data.content);
        this.worker.onerror = () => {
          this.receive("error", "Could not start Python. Check your connection, and try again.");
          this.receive("broken");
        };
      }
      cell.begin();
      this.worker.postMessage(JSON.stringify(cells.slice(0, cells.indexOf(cell) + 1).map(each => each.forPython())));
    },
    receive(kind, content) {
      if (kind === "broken") this.end();
      if (kind !== "done" && kind !== "broken") return this.waiting[0]?.show(kind, content);
      this.waiting.shift().finish();
      this.next();
    },
    stop(cell) {
      const wasRunning = this.waiting[0] === cell;
      this.waiting = this.waiting.filter(each => each !== cell);
      cell.setBusy(false, wasRunning ? "Stopped. The next Run starts Python afresh." : "");
      if (!wasRunning) return;
      this.end();
      this.next();
    },
    end() {
      if (this.worker) this.worker.onmessage = null;
      this.worker?.terminate();
      this.worker = undefined;
    },
  };

  // Each kind of output, in the markup that the saved outputs have.
  const text = (content, kind) => element("div", { className: `output ${kind} notranslate` },
    element("div", { className: "highlight" }, element("pre", {}, content)));
  const drawn = {
    text: content => text(content, "stream"),
    error: content => text(content, "live-error"),
    verdict: content => element("p", { className: `live-verdict ${content.startsWith("Right") ? "right" : ""}` }, content),
    figure(content) {
      const { png, width } = JSON.parse(content);
      const image = element("img", { src: `data:image/png;base64,${png}`, width, alt: "The figure that this cell drew." });
      return element("figure", { className: "align-default" }, element("div", { className: "pictures" }, image));
    },
    table(content) {
      const { rows: [head = [], ...body], areText, note } = JSON.parse(content);
      const row = (cells, tag, place) => element("tr", { className: place % 2 ? "row-even" : "row-odd" },
        ...cells.map((cell, column) => element(tag, { className: areText[column] ? "text-left" : "text-right" }, element("p", {}, cell))));
      const table = element("table", { className: "table" }, element("thead", {}, row(head, "th", 0)),
        element("tbody", {}, ...body.map((cells, place) => row(cells, "td", place + 1))));
      const parts = new DocumentFragment();
      parts.append(element("div", { className: "pst-scrollable-table-container" }, table), ...note ? [element("p", {}, note)] : []);
      return parts;
    },
  };

  class Cell {
    constructor(data, edit) {
      Object.assign(this, { data, node: document.querySelector(`.cell[class~="tag_live-${data.id}"]`) });
      this.input = this.node.querySelector(".cell_input");
      this.saved = this.node.querySelector(".cell_output");
      this.output = element("div", { className: "cell_output docutils container live-output", hidden: true });
      this.output.setAttribute("aria-live", "polite");
      this.button = element("button", { className: "live-run", onclick: () => this.isBusy ? python.stop(this) : this.run() }, "Run");
      this.reset = element("button", { onclick: () => this.restore(), title: "Bring back the book's code and its output" }, "Reset");
      this.status = element("span", { role: "status" });
      this.wheel = element("progress", { hidden: true, ariaLabel: "Working" });
      this.notice = element("p", { className: "live-notice", hidden: true });
      const opener = element("button", { className: "live-edit", onclick: () => this.edit().focus() }, "Edit");
      this.input.after(element("div", { className: "live-bar" }, this.button, opener, this.reset, this.wheel, this.status), this.notice);
      this.node.append(this.output);
      this.node.classList.add("live");
      this.node.classList.toggle("live-prominent", data.isProminent);

      this.input.querySelector("pre").addEventListener("click", event => {
        if (String(getSelection())) return; // the reader is copying
        const editor = this.edit();
        editor.setCursor(editor.coordsChar({ left: event.clientX, top: event.clientY }, "window"));
        editor.focus();
      });
      this.original = edit?.original ?? data.source;
      if (data.isProminent || edit) this.edit(edit?.text);
      this.describe();
    }

    get source() { return this.editor?.getValue() ?? this.data.source; }

    edit(value = this.data.source) {
      if (this.editor) return this.editor;
      let isTyping = false; // until then Tab moves on, so that it is no trap for the keyboard
      this.editor = CodeMirror(this.input, {
        value, mode: "python", indentUnit: 4, viewportMargin: Infinity, inputStyle: "contenteditable",
        spellcheck: false, screenReaderLabel: "Python code. Shift and Enter runs it, and Escape leaves it.",
        extraKeys: {
          "Shift-Enter": () => this.run(),
          "Esc": () => this.button.focus(),
          "Tab": false,
          "Shift-Tab": false,
        },
      });
      this.editor.on("keydown", (editor, event) => {
        if (event.key !== "Tab" || !isTyping) return;
        event.preventDefault();
        editor.execCommand(event.shiftKey ? "indentLess" : "indentMore");
      });
      this.editor.on("blur", () => { isTyping = false; });
      this.editor.on("mousedown", () => { isTyping = true; });
      this.editor.on("change", () => {
        isTyping = true;
        this.keep();
      });
      // The theme turns the page on an arrow key, and opens the search on others.
      this.input.addEventListener("keydown", event => event.stopPropagation());
      this.node.classList.add("live-editing");
      return this.editor;
    }

    keep() {
      const isEdited = this.source !== this.data.source;
      if (!isEdited) this.original = this.data.source;
      const isKept = edits.keep(this.data.id, isEdited && { text: this.source, original: this.original });
      this.isLost = isEdited && !isKept;
      this.describe();
    }

    describe() {
      const isEdited = this.source !== this.data.source;
      this.node.classList.toggle("live-edited", isEdited);
      this.reset.hidden = !isEdited && this.output.hidden;
      const isOutdated = isEdited && this.original !== this.data.source;
      this.notice.hidden = !isOutdated && !this.isLost;
      this.notice.textContent = this.isLost
        ? "This browser will not store your edit, so copy it before you leave the page."
        : "A new edition of the book has changed this cell. You see your own text, and Reset shows the new one.";
      const isStale = this.source !== (this.ran ?? this.data.source) && Boolean(this.saved || !this.output.hidden);
      this.node.classList.toggle("live-stale", isStale);
      if (this.isBusy) return;
      this.status.textContent = isStale ? "Run it to see your result." : this.data.isProminent && !this.ran ? "Edit the code, and press Run or Shift+Enter." : "";
    }

    restore() {
      if (this.isBusy) python.stop(this);
      this.ran = undefined;
      this.output.hidden = true;
      this.output.replaceChildren();
      if (this.saved) this.saved.hidden = false;
      this.editor?.setValue(this.data.source); // Undo brings the reader's text back
      this.keep();
      this.button.focus();
    }

    forPython() {
      const { id, check, answer } = this.data;
      return { id, source: this.source, check, answer };
    }

    run() { if (!this.isBusy) python.run(this); }

    setBusy(isBusy, status) {
      this.isBusy = isBusy;
      this.button.textContent = isBusy ? "Stop" : "Run";
      this.wheel.hidden = !isBusy;
      this.node.classList.toggle("live-busy", isBusy);
      this.describe();
      if (status) this.status.textContent = status;
    }

    begin() {
      this.running = this.source;
      this.hasOutput = false;
      this.status.textContent = "Starting…";
    }

    // The earlier output stays until there is a new one, so that the page does not jump.
    replaceOutput() {
      this.hasOutput = true;
      this.ran = this.running;
      this.output.replaceChildren();
      this.output.hidden = false;
      if (this.saved) this.saved.hidden = true;
      this.describe();
    }

    show(kind, content) {
      if (kind === "status") return void (this.status.textContent = content);
      if (!this.hasOutput) this.replaceOutput();
      const printed = kind === "text" && this.output.querySelector(":scope > .stream:last-child pre");
      if (printed) return printed.append(content);
      this.output.append(drawn[kind](content));
      const caption = kind === "figure" && this.ran === this.data.source && this.saved?.querySelector("figcaption");
      if (caption) this.output.lastChild.append(caption.cloneNode(true));
    }

    finish() {
      const wasSilent = !this.hasOutput;
      if (wasSilent) this.replaceOutput();
      this.setBusy(false, wasSilent ? "Done. This cell shows nothing." : "");
    }
  }

  const kept = edits.all();
  const cells = JSON.parse(document.querySelector("#live-cells").textContent).map(data => new Cell(data, kept.get(data.id)));

  // A new edition may have dropped a cell that the reader had edited.
  for (const [id, edit] of kept) {
    if (cells.some(cell => cell.data.id === id)) continue;
    const box = element("div", { className: "live-notice" },
      element("p", {}, "You edited a cell that this edition of the page no longer has. Here is your text."),
      element("pre", {}, edit.text),
      element("button", { onclick() { edits.keep(id); box.remove(); } }, "Forget it"));
    document.querySelector("article h1").after(box);
  }

  // Another tab has the same page open, and each would overwrite the other's edit.
  addEventListener("storage", ({ key, newValue }) => {
    const cell = cells.find(each => key === prefix + each.data.id);
    const value = cell && (JSON.parse(newValue)?.text ?? cell.data.source);
    if (cell && value !== cell.source) cell.edit().setValue(value);
  });

  // The slides link here. The formulas above the cell change their size as they are set.
  if (location.hash === "#your-cell") {
    Promise.resolve(window.MathJax?.startup?.promise).then(() => document.querySelector(location.hash).scrollIntoView({ behavior: "instant" }));
  }
})();
