"""The faults that a page or a slide can have, as found in the browser."""
# ruff: noqa: E501

import functools
from pathlib import Path

from bs4 import BeautifulSoup

SITE = Path(__file__).resolve().parents[2] / "_build" / "html"

CONTENT_FAULTS = r"""() => {
  const faults = [];
  const broken = "mjx-merror, merror, [mathcolor=red], mjx-container [style*='color: red']";
  for (const node of document.querySelectorAll(broken)) faults.push("broken TeX: " + node.textContent);
  for (const image of document.images) {
    if (!image.alt.trim() || /\.(png|svg)$/.test(image.alt)) faults.push("no alt text: " + image.src.slice(-40));
    if (!image.naturalWidth) faults.push("broken image: " + image.src.slice(-40));
  }
  const copy = document.body.cloneNode(true);
  copy.querySelectorAll("script, style, pre, code, mjx-container, math").forEach(node => node.remove());
  for (const match of copy.textContent.matchAll(/.{0,20}(\\[a-zA-Z(\[]|\$|:::|\{(eq|ref|prf|cite)).{0,20}/g))
    faults.push("raw TeX or markup: " + match[0]);
  return faults;
}"""

SLIDE_FAULTS = """() => Reveal.getSlides().flatMap((slide, index) => {
  Reveal.slide(index, 0, 99);  // its last step
  const name = `slide ${index + 1} (${slide.querySelector("h2").textContent.trim()})`;
  const body = slide.querySelector(".body"), frame = body.getBoundingClientRect();
  if (!body.innerText.trim() && !body.querySelector("img")) return [`${name} is empty`];
  const boxes = [...body.querySelectorAll("p, li, img, table, label, mjx-math")].map(node => node.getBoundingClientRect());
  if (frame.right > innerWidth || frame.bottom > innerHeight || boxes.some(box => box.width &&
      (box.right > frame.right + 1 || box.left < frame.left - 1 || box.bottom > frame.bottom + 1)))
    return [`${name} overflows`];
  if ([...body.querySelectorAll("img")].some(image => image.offsetHeight > 0 && image.offsetHeight < 280))
    return [`${name} has its picture squeezed`];
  const collides = [...body.querySelectorAll(".eqno")].some(number =>
    number.parentNode.querySelector("mjx-math").getBoundingClientRect().right > number.getBoundingClientRect().left);
  return collides ? [`${name} overflows into an equation number`] : [];
})"""

# For each slide: its smallest text, and each picture's address and width, in pixels as shown.
LETTERING = """() => Reveal.getSlides().map((slide, index) => {
  Reveal.slide(index, 0, 99);
  const scale = Reveal.getScale(), nodes = [...slide.querySelectorAll(":not(mjx-math *), mjx-mtd")];
  const texts = nodes.filter(node => node.offsetWidth && (node.innerText?.trim() || node.matches("mjx-mtd")));
  const pictures = [...slide.querySelectorAll("img")].map(image => {
    const frame = image.parentElement.querySelector("img:not([style*=none])");
    const width = Math.min(frame.offsetWidth, frame.offsetHeight * image.naturalWidth / image.naturalHeight);
    return [image.getAttribute("src"), width * scale];
  });
  return [scale * Math.min(...texts.map(node => parseFloat(getComputedStyle(node).fontSize))), pictures];
})"""

STRAY_PUNCTUATION = """() => [...document.querySelectorAll("article span.math")].flatMap(formula => {
  const after = formula.nextSibling, mark = new Range();
  if (!/^[,.;:?)]/.test(after?.data ?? "") || !formula.offsetWidth) return [];
  mark.setStart(after, 0), mark.setEnd(after, 1);
  const hasDropped = mark.getBoundingClientRect().left < formula.getBoundingClientRect().right - 5;
  return hasDropped ? [`punctuation starts a line: ${after.data.slice(0, 30)}`] : [];
})"""

SCROLL_FAULTS = """async () => {
  await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  const width = node => node.querySelector("span.math:scope mjx-math")?.offsetWidth ?? node.scrollWidth;
  const scrolling = [...document.querySelectorAll("article :not(mjx-container *)")].filter(node =>
    width(node) > node.clientWidth + 2 && getComputedStyle(node).overflowX !== "visible");
  const notes = new Set(document.querySelectorAll(".scroll-note"));
  const faults = scrolling.flatMap(node => {
    const statement = node.closest(".proof:not(#proof)");
    if (statement) return [`${statement.id} does not fit`];
    if (getComputedStyle(node).overflowX === "hidden") return [`${node.className} is cut off`];
    return notes.delete((node.closest(".math") ?? node).previousElementSibling) ? [] : [`${node.tagName} scrolls unannounced`];
  });
  return notes.size ? [...faults, "a note announces scrolling where there is none"] : faults;
}"""


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def fonts(sheet):
    """The names of the fonts on one page of a PDF."""
    used = [font.get_object() for font in sheet["/Resources"]["/Font"].values()]
    return " ".join(font.get("/BaseFont") or font["/FontDescriptor"]["/FontName"] for font in used)


def page_faults(page):
    faults = page.problems + page.evaluate(CONTENT_FAULTS) + page.evaluate(SCROLL_FAULTS)
    faults += page.evaluate(STRAY_PUNCTUATION)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("sideways scrolling")
    return faults
