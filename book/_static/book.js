// Downloads. From a folder, a browser shows a linked notebook as text. There we load the notebook as
// a script, which calls saveNotebook.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
for (const link of document.querySelectorAll("a[href$='.ipynb']:not(.run)")) {
  link.download = "";
  link.removeAttribute("target");
  if (location.protocol !== "file:") continue;
  link.addEventListener("click", event => {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}
// Shown in a tab, a page's source has no declared encoding.
for (const link of document.querySelectorAll("a.btn-download-source-button[href$='.md']")) {
  link.download = "";
  link.removeAttribute("target");
}

// A browser lets Python run only in a page that a server has sent.
for (const link of location.protocol === "file:" ? document.querySelectorAll("a.run") : []) {
  link.addEventListener("click", event => {
    event.preventDefault();
    const folder = decodeURIComponent(new URL("../..", link.href).pathname).replace(/^\/(?=\w:)|\/$/g, "");
    const advice = Object.assign(document.createElement("p"), { role: "alert", id: "serve-first" });
    advice.innerHTML = "Python cannot run in a page that was opened from a disk. Run <code></code> and open <b>localhost:8000</b>.";
    advice.querySelector("code").textContent = `python3 -m http.server --bind 127.0.0.1 -d "${folder}"`;
    document.querySelector("#serve-first")?.remove();
    link.parentElement.after(advice);
  });
}

// So only a served page has live cells. Their scripts run in this order.
if (location.protocol !== "file:" && document.querySelector("#live-cells")) {
  const address = name => new URL(`../python/${name}`, document.currentScript.src).href;
  for (const name of ["codemirror.css", "cells.css"]) {
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: address(name) }));
  }
  for (const name of ["codemirror.js", "python.js", "cells.js"]) {
    document.head.append(Object.assign(document.createElement("script"), { src: address(name), async: false }));
  }
}

// On a phone a figure is shown whole. A tap enlarges it within this frame, which then scrolls.
for (const holder of new Set([...document.querySelectorAll("article .cell_output img")].map(image => image.parentElement))) {
  const frame = Object.assign(document.createElement("div"), { className: "pictures" });
  const images = holder.querySelectorAll(":scope > img");
  images[0].before(frame);
  frame.append(...images);
}
document.addEventListener("click", event => {
  const frame = event.target.closest(".pictures");
  if (!frame || !matchMedia("(max-width: 540px)").matches) return;
  event.preventDefault(); // on a wider screen, a picture is a link to its file
  const before = frame.getBoundingClientRect(), share = (event.clientX - before.left) / before.width;
  frame.classList.toggle("enlarged");
  frame.scrollLeft = share * frame.scrollWidth - before.width / 2; // to where the finger was
});

// On a phone, a drawer covers the page that its link has just scrolled.
for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
  drawer.addEventListener("click", event => event.target.closest("a[href]") && drawer.close());
}

// A phone hides scroll bars, so say when a formula, a table or code goes on to the right.
addEventListener("load", async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  const observer = new ResizeObserver(entries => {
    for (const { target } of entries) {
      // A formula's own width, since MathJax's hidden copy for screen readers can stick out too.
      const width = target.querySelector("span.math:scope mjx-math")?.offsetWidth ?? target.scrollWidth;
      const scrolls = width > target.clientWidth + 2 && getComputedStyle(target).overflowX !== "visible";
      const block = target.parentElement.closest(".math") ?? target;
      const note = block.previousElementSibling?.matches(".scroll-note") && block.previousElementSibling;
      if (block.matches(".math")) { // the keyboard needs to reach only a formula that scrolls
        block.removeAttribute("tabindex");
        if (scrolls) target.tabIndex = 0;
        else target.removeAttribute("tabindex");
      }
      if (note && !scrolls) note.remove();
      if (scrolls && !note) block.insertAdjacentHTML("beforebegin", '<span class="scroll-note">Scroll sideways →</span>');
    }
  });
  const wide = "article :is(span.math, div.math > mjx-container, pre, .output, .pictures, .pst-scrollable-table-container)";
  document.querySelectorAll(wide).forEach(element => observer.observe(element));
});

// Paper is white, whatever the theme.
let themeOnScreen;
function printing(now) {
  const settings = document.documentElement.dataset;
  themeOnScreen ??= settings.theme;
  settings.theme = now ? "light" : themeOnScreen;
  if (!now) themeOnScreen = undefined;
}
addEventListener("beforeprint", () => printing(true));
addEventListener("afterprint", () => printing(false));
matchMedia("print").addEventListener("change", query => printing(query.matches));
