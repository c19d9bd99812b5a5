import doctest
import functools
import io
import re
from urllib.parse import unquote, urlsplit

import matplotlib.pyplot as plt
import pytest
from inspection import SITE, page_faults, parsed
from playwright.sync_api import expect
from pypdf import PdfReader

ALL = sorted(
    p for p in SITE.rglob("*.html") if not p.relative_to(SITE).parts[0].startswith(("_", "lite"))
)
REDIRECTS = {SITE / "index.html", SITE / "prf-prf.html"}
PAGES = [path for path in ALL if path.parent.name != "slides" and path not in REDIRECTS]
CHAPTER = SITE / "book" / "paper" / "06b-new-algorithm.html"


def name(path):
    return path.relative_to(SITE).as_posix()


@functools.cache
def ids(path):
    return {node["id"] for node in parsed(path).find_all(id=True)}


def broken_links(path):
    for link in parsed(path).select("a[href]"):
        url = urlsplit(link["href"])
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if not url.scheme and not (
            target.is_file() and (not url.fragment or unquote(url.fragment) in ids(target))
        ):
            yield link["href"]


def test_the_book_is_built():
    assert CHAPTER in PAGES and sum(bool(parsed(path).select(".slider")) for path in PAGES) >= 10


@pytest.mark.parametrize("path", PAGES, ids=name)
def test_page_on_a_phone_with_no_network(path, visit):
    page = visit(path, width=390)
    page.evaluate("""() => {
      document.querySelectorAll("details").forEach(node => node.open = true);
      document.querySelectorAll(".toggle-hidden").forEach(node => node.classList.remove("toggle-hidden"));
    }""")  # noqa: E501
    assert page_faults(page) == []
    for slider in page.locator(".slider").all():
        frame, control = slider.locator("img:visible"), slider.locator("input")
        before = frame.get_attribute("title")
        control.press("ArrowRight" if control.input_value() == "0" else "ArrowLeft")
        assert frame.get_attribute("title") != before and page.url == path.as_uri()


@pytest.mark.parametrize("path", ALL, ids=name)
def test_internal_links(path):
    assert list(broken_links(path)) == []


def test_the_checks_catch_faults(visit, tmp_path):
    (path := tmp_path / "bad.html").write_text(
        f'<script src="{(SITE / "_static/mathjax/tex-chtml.js").as_uri()}"></script>'
        r'<p style="width: 900px">$x$ and \(\nosuchmacro\) <a href="#nowhere">link</a>'
        '<img src="http://localhost:9/blocked.png"><script>undefinedName</script>'
        '<article><pre style="overflow: auto; width: 9px">wide</pre><div class="proof" id="lemma">'
        '<pre style="overflow: auto; width: 9px">wide</pre></div></article>'
    )
    found = " ".join(page_faults(visit(path, width=400)))
    faults = (
        "request: http, broken TeX, raw TeX, no alt text, sideways, script, unannounced, not fit"
    )
    for fault in faults.split(", "):
        assert fault in found
    assert list(broken_links(path)) == ["#nowhere"]


def test_numbers_are_the_documents_own():
    def texts(page, selector):
        return [node.get_text(" ", strip=True) for node in parsed(page).select(selector)]

    assert texts(CHAPTER, ".theorem .caption-number") == ["Theorem 6.1", "Theorem 6.2"]
    numbers = [text.split()[0] for text in texts(CHAPTER, ".eqno")]
    assert [number for number in numbers if "." not in number] == [
        "(10)",
        "(11)",
        "(12)",
        "(13)",
    ]
    note = texts(SITE / "book" / "note" / "10-martingale.html", ".eqno")
    assert [text.split()[0] for text in note] == ["(N1)", "(N2)"]


def test_a_chapter_leads_to_the_formula_in_the_source(visit):
    page = visit(CHAPTER)
    page.locator("article").get_by_role("link", name="ForsterWarmuth", exact=True).click()
    page.locator("[id='lossbounds.ForsterWarmuth'] a:has(.viewcode-link)").click()
    formula = "return center + (p - center) / (1 + h) ** 2"
    expect(page.locator("#ForsterWarmuth")).to_contain_text(formula)


def test_the_keyboard_stops_only_at_formulas_that_scroll(visit):
    page = visit(SITE / "book/paper/03-gaussian.html")
    stops = page.locator("article :is(.math, mjx-container)[tabindex='0']")
    expect(stops).to_have_count(0)
    page.set_viewport_size({"width": 300, "height": 720})
    expect(stops.first).to_be_visible()
    assert stops.evaluate_all("nodes => nodes.every(node => node.scrollWidth > node.clientWidth)")


def test_every_header_button_shows_the_focus(visit):
    page = visit(CHAPTER)
    page.keyboard.press("Tab")
    buttons = page.locator(".bd-header-article button:visible").all()
    assert len(buttons) >= 3
    for button in buttons:
        button.focus()
        expect(button).to_have_css("outline-style", "solid")


def test_the_examples_of_the_package_run_as_they_are_shown():
    entries = parsed(SITE / "book/reference/api.html").select("dl.py")
    ran = 0
    for entry in entries:
        blocks = entry.select(":scope > dd > .doctest, :scope > dd > section .doctest")
        test = doctest.DocTestParser().get_doctest("\n".join(b.text for b in blocks), {}, "", "", 0)
        failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
        assert not failed
        ran += tried
        if {"function", "method"} & {*entry["class"]}:
            assert entry.dt.select(".viewcode-link"), entry.dt["id"]
    assert ran > 100


def test_the_copy_button_gives_code_that_runs(tab, site_address):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.goto(f"{site_address}/book/reference/api.html")
    assert tab.request.get(tab.get_by_text("its wheel").evaluate("link => link.href")).ok
    copied = tab.evaluate("""async () => {
      const texts = [];
      document.addEventListener("copy", () => texts.push(document.activeElement.value));
      document.querySelectorAll("article button.copybtn").forEach(button => button.click());
      return texts;
    }""")
    assert len(copied) == tab.locator("article pre").count() > 50
    for code in copied:
        with plt.rc_context():
            exec(code, {})


def test_a_phone_shows_a_figure_whole_and_a_tap_enlarges_it(visit):
    page = visit(CHAPTER, width=390)
    rights = "images => images.map(image => image.getBoundingClientRect().right)"
    assert max(page.locator("figure img:visible").evaluate_all(rights)) <= 390
    image = page.locator("figure img").first
    for is_large in (True, False):
        image.click()
        assert (image.bounding_box()["width"] > 600) == is_large
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_pages_source_is_saved_and_not_shown(tab, site_address):
    tab.goto(f"{site_address}/book/reference/claims.html")
    tab.locator(".dropdown-download-buttons > button").hover()
    with tab.expect_download() as saved:
        tab.locator(".btn-download-source-button").click()
    assert "Sherman–Morrison" in saved.value.path().read_text("utf-8")


def place_of(path):
    """What the book calls a page, from its title."""
    title = parsed(path).select("article h1")[0].text
    if named := re.match(r"Primer \d|Appendix", title):
        return named[0]
    number = title.split()[0].rstrip(".")
    return f"Section {number}" if "." in number else f"Chapter {number}"


def test_a_link_lands_on_the_place_that_it_names():
    named = []
    for path in PAGES:
        for link in parsed(path).select("article a[href]"):
            text, url = " ".join(link.text.split()), urlsplit(link["href"])
            if re.fullmatch(r"(Chapter|Section|Primer) [\d.]+|Appendix", text) and not url.scheme:
                target = (path.parent / url.path).resolve() if url.path else path
                named.append((name(path), text, place_of(target)))
    assert len(named) > 150 and [each for each in named if each[1] != each[2]] == []


def test_the_syllabus_has_the_primers_and_no_empty_column():
    page = parsed(SITE / "book/reference/syllabus.html")
    assert {"Primer 1", "Primer 2", "Primer 3"} <= {link.text for link in page.select("td a")}
    for table in page.select("article table"):
        rows = [
            [cell.text.strip() for cell in row.select("td")] for row in table.select("tbody tr")
        ]
        assert all(any(column) for column in zip(*rows, strict=True))


def test_phone_menu(visit):
    page = visit(CHAPTER, width=400)
    page.locator("button.primary-toggle:visible").click()
    page.get_by_role("link", name="7. Lower bounds").first.click()
    expect(page).to_have_url(re.compile("07-lower-bounds"))


def test_the_contents_drawer_closes_after_a_tap(visit):
    page = visit(CHAPTER, width=390)
    page.locator("button.secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="On real data").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#on-real-data > h2")).to_be_in_viewport()


def test_any_click_on_a_bar_unfolds_that_box_alone(visit):
    page = visit(SITE / "book/paper/03-gaussian.html")
    unfolded = page.locator(".admonition.toggle:not(.toggle-hidden)")
    for box in page.locator(".solution, .hint").all()[:4]:
        bar = box.locator(".admonition-title")
        for x in (15, 60, 170, 350, 600, bar.bounding_box()["width"] - 22):
            bar.click(position={"x": x, "y": 20})
            assert [one.get_attribute("id") for one in unfolded.all()] == [box.get_attribute("id")]
            bar.locator("button").press("Enter")
            assert unfolded.count() == 0 and not page.url.partition("#")[2]


def test_a_dark_page_prints_dark_on_white_without_controls(visit):
    page = visit(CHAPTER, color_scheme="dark")
    text = page.locator("#theorem-6-2 p").last

    def brightness():
        color = text.evaluate("node => getComputedStyle(node).color")
        return max(map(int, re.findall(r"\d+", color)[:3]))

    assert brightness() > 180
    printed = PdfReader(io.BytesIO(page.pdf())).pages
    words = " ".join(sheet.extract_text() for sheet in printed)
    assert re.search(r"6\.2\.\s+The", printed[0].extract_text()) and "Exercise 6.5" in words
    assert not re.search("Click to|Show the code|Hint|Solution to", words)
    ink, inks = 0, []  # one for each piece of text
    for operands, operator in printed[0].get_contents().operations:
        ink = max(operands) if operator == b"rg" else ink
        inks += [ink] * (operator in (b"Tj", b"TJ"))
    assert sorted(inks)[len(inks) // 2] < 0.4 and brightness() > 180


@pytest.mark.parametrize("served", [False, True], ids=["from a folder", "from a server"])
def test_both_notebooks_download(served, browser, site_address):
    page = browser.new_page()
    page.goto(f"{site_address if served else SITE.as_uri()}/{name(CHAPTER)}")
    page.locator(".dropdown-download-buttons > button").hover()
    for link, file in (
        (".btn-download-source-button", "full/06b-new-algorithm-full.ipynb"),
        ("text=Student notebook", "student/06b-new-algorithm.ipynb"),
    ):
        with page.expect_download() as saved:
            page.locator(link).click()
        assert saved.value.suggested_filename == (SITE / file).name
        assert saved.value.path().read_bytes() == (SITE / file).read_bytes()
    page.close()


def test_figures_keep_their_colours_in_the_dark_theme(visit):
    page = visit(CHAPTER, color_scheme="dark")
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    images = page.locator("figure img").all()
    assert len(images) >= 3
    for image in images:
        expect(image).to_have_css("filter", "none")
        expect(image).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_slider_prints_one_frame(visit):
    slider = visit(CHAPTER, media="print").locator(".slider").first
    assert slider.locator("img:visible").count() == 1 and slider.locator("input").is_hidden()
