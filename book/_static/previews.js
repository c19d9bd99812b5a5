// Shows a theorem, an equation or an exercise beside any link to it.
(() => {
  const root = new URL(document.documentElement.dataset.content_root, location).href;
  const box = Object.assign(document.createElement("div"), { id: "preview", role: "tooltip", hidden: true });
  const article = document.querySelector("article.bd-article");
  article.append(box);

  function place(link) {
    const { left, top, bottom } = link.getBoundingClientRect(), margin = 8;
    const fitsBelow = bottom + box.offsetHeight + 2 * margin <= innerHeight;
    const rightmost = document.documentElement.clientWidth - box.offsetWidth - margin;
    box.style.top = `${Math.max(margin, fitsBelow ? bottom + margin : top - box.offsetHeight - margin)}px`;
    box.style.left = `${Math.max(margin, Math.min(left, rightmost))}px`;
  }

  let shownAt = scrollY;

  // Tabbing to a link may scroll the page, which must not close the link's own preview.
  async function scrollingEnds() {
    for (let before; before !== scrollY; await new Promise(done => setTimeout(done, 60))) before = scrollY;
  }

  async function show(link, item) {
    await MathJax.startup.promise;
    await scrollingEnds();
    shownAt = scrollY;
    MathJax.typesetClear([box]);
    box.innerHTML = item.html;
    box.hidden = false;
    await MathJax.typesetPromise([box]);
    place(link);
    box.hidden = !link.matches(":hover, :focus"); // the pointer may have left meanwhile
  }

  const hide = () => (box.hidden = true);
  for (const link of article.querySelectorAll("a.reference")) {
    const item = NUMBERED[link.href.slice(root.length)];
    if (!item?.html) continue;
    link.addEventListener("pointerenter", event => event.pointerType === "touch" || show(link, item));
    link.addEventListener("focus", () => link.matches(":focus-visible") && show(link, item));
    for (const name of ["pointerleave", "blur", "click"]) link.addEventListener(name, hide);
  }
  addEventListener("scroll", () => scrollY === shownAt || hide());
  addEventListener("keydown", event => event.key === "Escape" && hide());
})();
