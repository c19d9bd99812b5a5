"""The lectures, as a lecturer and a room meet them."""

import base64
import io
import re

import pytest
from bs4 import BeautifulSoup
from inspection import CONTENT_FAULTS, LETTERING, SITE, SLIDE_FAULTS, fonts
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

BOOK = SITE.parents[1] / "book"
LECTURES = sorted(path.stem for path in BOOK.glob("course/lectures/*.md"))
CHAPTERS = [p.stem for p in BOOK.glob("*/[0-9]*.ipynb") if p.stem != "17-open-problems"]
PLACE = "[Reveal.getIndices().h, Reveal.getIndices().f ?? -1]"
PATIENCE = 60_000  # milliseconds, for typesetting three decks at once
SMALLEST_LETTERS = 15  # pixels at 1024 × 768, not counting a formula's subscripts


def open_deck(visit, name, width=1280, height=720):
    page = visit(SITE / "slides" / f"{name}.html", width, height)
    page.wait_for_function("Reveal.isReady()")
    return page


def go_to(page, selector):
    index = page.evaluate(
        "s => Reveal.getSlides().findIndex(x => x.matches(s) || x.querySelector(s))", selector
    )
    page.evaluate(f"Reveal.slide({index}, 0, -1)")
    return index


def drag_to_the_end(page, slider):
    box = slider.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 1, middle, steps=4)
    page.mouse.up()
    assert slider.input_value() == slider.get_attribute("max")


def small_lettering(page):
    for number, (text, pictures) in enumerate(page.evaluate(LETTERING), start=1):
        sizes = [text]
        for address, width in pictures:
            if address.startswith("data:"):
                source = io.BytesIO(base64.b64decode(address.partition(",")[2]))
            else:
                source = SITE / "slides" / address
            sizes.append(width * float(Image.open(source).text["lettering"]))
        if min(sizes) < SMALLEST_LETTERS:
            yield f"slide {number} has letters of {min(sizes):.1f} pixels"


def check_the_handout(page):
    printed = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    slides = page.evaluate("""() => Reveal.getSlides().map(slide => {
      const copy = slide.cloneNode(true), hasBrace = !!copy.querySelector("mjx-stretchy-h.mjx-c23DF");
      copy.querySelectorAll(".math, aside").forEach(node => node.remove());
      return [copy.textContent.match(/[a-z]{3,}/g).filter(word => !/f[fil]/.test(word)).pop(), hasBrace];
    })""")  # noqa: E501
    for number, (sheet, (last_word, has_brace)) in enumerate(zip(printed, slides, strict=True), 1):
        assert last_word in re.sub(r"\s", "", sheet.extract_text())
        assert sheet.extract_text().endswith(str(number))
        assert not has_brace or "MathJax_Size4" in fonts(sheet)


@pytest.mark.parametrize("name", LECTURES)
def test_a_fresh_deck_prints_whole_and_every_slide_can_be_read(name, visit):
    page = open_deck(visit, name)
    page.keyboard.press("PageDown")
    check_the_handout(page)
    assert page.evaluate(SLIDE_FAULTS) + page.evaluate(CONTENT_FAULTS) == []
    page.set_viewport_size({"width": 1024, "height": 768})
    page.wait_for_function("Reveal.getScale() === 0.8")
    assert [*page.evaluate(SLIDE_FAULTS), *small_lettering(page), *page.problems] == []


def test_a_deck_prints_at_full_size_from_the_overview(visit):
    page = open_deck(visit, "lecture-1")
    assert "Loading the formulas" not in page.inner_text("body")
    page.keyboard.press("Escape")
    check_the_handout(page)
    assert not page.evaluate("Reveal.isOverview()")


def test_the_index_lists_every_lecture_in_plain_words(visit):
    page = visit(SITE / "slides" / "index.html")
    assert page.locator("a[href^=lecture-]").count() == len(LECTURES)
    assert page.evaluate(CONTENT_FAULTS) + page.problems == []


def test_the_check_catches_faults(visit):
    page = open_deck(visit, "lecture-1")
    page.evaluate("""() => {
      const [first, second] = document.querySelectorAll(".body");
      first.innerHTML = "";
      second.innerHTML = "<p class='fragment' style='font-size: 14px'>line</p>".repeat(30);
    }""")
    assert list(small_lettering(page)) == ["slide 2 has letters of 14.0 pixels"]
    assert [fault.split()[-1] for fault in page.evaluate(SLIDE_FAULTS)] == ["empty", "overflows"]


@pytest.mark.parametrize("name", LECTURES)
def test_a_lecture_fits_its_time_and_its_slides_have_their_parts(name):
    deck = BeautifulSoup((SITE / "slides" / f"{name}.html").read_text("utf-8"), "html.parser")
    slides = deck.select(".slides > section")
    kinds = [slide["class"][0].removeprefix("slide-") for slide in slides]
    assert not deck.select(".slides a:not([target=_blank])")  # so no click leaves the deck

    elapsed = 0
    for kind, slide in zip(kinds, slides, strict=True):
        elapsed += {"proof": 4, "exercise": 6}.get(kind, 2)
        time, *notes = slide.select("aside.notes p")
        assert f"minute {elapsed}." in time.text and notes
        assert kind != "proof" or (slide.select(".goal") and slide.select(".fragment"))
        assert kind != "question" or len(slide.select(".fragment")) == 1
        cited = {ref.text for ref in slide.select(".reference") if ref.text.startswith("(")}
        assert cited == {number.text for number in slide.select(".eqno")}
    assert elapsed <= 70  # of 75, so that there is time for questions


def test_a_chapters_address_leads_to_its_lecture(visit):
    for chapter in CHAPTERS:
        page = (SITE / "slides" / f"{chapter}.html").read_text("utf-8")
        lecture = re.search(r'href="(lecture-\d+)\.html"', page)[1]
        assert chapter in (BOOK / "course" / "lectures" / f"{lecture}.md").read_text("utf-8")
    page = visit(SITE / "slides" / "index.html")
    page.goto((SITE / "slides" / "06b-new-algorithm.html").as_uri(), wait_until="commit")
    expect(page).to_have_url(re.compile(r"lecture-4\.html"))


def test_no_click_leaves_a_talk_but_its_ends_lead_to_the_book(visit):
    page = open_deck(visit, "lecture-4")
    page.keyboard.press("PageDown")
    for x in (640, 1250):
        page.mouse.click(x, 718)
    assert page.evaluate(PLACE)[0] == 1 and page.locator("nav").is_hidden()
    page.keyboard.press("End")
    expect(page.get_by_role("link", name="All lectures")).to_have_attribute("href", "index.html")
    page.get_by_role("link", name="Section 6.2").click(no_wait_after=True)
    expect(page).to_have_url(re.compile("06b-new-algorithm"))


def test_a_proof_appears_line_by_line_under_its_goal(visit):
    page = open_deck(visit, "lecture-1")
    go_to(page, ".slide-proof")
    rows, shown = page.locator("section.present .fragment mjx-mtr:visible"), []
    for _ in range(3):
        expect(page.locator("section.present .goal")).to_be_visible()
        shown.append(rows.count())
        page.keyboard.press("Space")
    assert shown == [0, 1, 2]


def test_an_answer_comes_on_the_next_key(visit):
    page = open_deck(visit, "lecture-1")
    go_to(page, ".slide-question")
    expect(answer := page.locator("section.present .fragment")).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(answer).to_be_visible()


def test_keys_move_the_deck_after_a_slider_is_dragged(visit):
    page = open_deck(visit, "lecture-1")
    moves = {"ArrowRight": 1, "ArrowLeft": -1, "Space": 1, "PageDown": 1, "Escape": 0}
    for key, move in moves.items():
        index, slider = go_to(page, ".slider"), page.locator(".slider input").first
        expect(page.locator(".slider label").first).to_contain_text(" = ")
        drag_to_the_end(page, slider)
        page.keyboard.press(key)
        assert page.evaluate("Reveal.getIndices().h") == index + move
        assert page.evaluate("Reveal.isOverview()") == (key == "Escape")
        assert slider.input_value() == slider.get_attribute("max")


def open_speaker(page):
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.locator(".speaker-controls-notes .time").wait_for()  # it first typesets two decks
    for frame in popup.value.main_frame.child_frames:
        frame.wait_for_function("typeof isWelcome === 'boolean' && isWelcome")
    return popup.value, popup.value.frame_locator("#current-slide iframe")


def test_the_speakers_window_has_the_notes_and_shares_the_slider(visit):
    page = open_deck(visit, "lecture-1")
    index, slider = go_to(page, ".slider"), page.locator(".slider input").first
    speaker, shown = open_speaker(page)
    notes = speaker.locator(".speaker-controls-notes .value")
    expect(notes).to_contain_text(page.locator("section.present aside p").last.text_content())
    copy, first = shown.locator("section.present .slider input"), int(slider.input_value())
    expect(copy).to_be_visible()
    speaker.keyboard.press("+")  # before any click
    expect(slider).to_have_value(str(first + 1))
    drag_to_the_end(speaker, copy)
    expect(slider).to_have_value(last := slider.get_attribute("max"))
    expect(page.locator("section.present .slider img").last).to_be_visible()
    page.keyboard.press("-")
    expect(copy).to_have_value(str(int(last) - 1))

    page.reload()
    expect(copy).to_have_value(str(first), timeout=PATIENCE)
    expect(slider).to_have_value(str(first))
    upcoming = speaker.locator("#upcoming-slide").bounding_box()
    speaker.mouse.click(upcoming["x"] + 100, upcoming["y"] + 100)
    speaker.keyboard.press("PageDown")
    page.wait_for_function(f"Reveal.getIndices().h === {index + 1}")


def test_the_speakers_window_joins_a_proof_midway_and_follows_to_another_lecture(visit):
    page = open_deck(visit, "lecture-1")
    index = go_to(page, ".slide-proof")
    page.evaluate("Reveal.next()")
    speaker, shown = open_speaker(page)
    steps = "section.present .fragment.visible"
    expect(shown.locator(steps)).to_have_count(1)
    expect(speaker.frame_locator("#upcoming-slide iframe").locator(steps)).to_have_count(2)
    assert page.evaluate(PLACE) == [index, 0]

    page.goto((SITE / "slides/lecture-2.html").as_uri())
    expect(shown.locator("section.present h2")).to_contain_text("Lecture 2", timeout=PATIENCE)
    for deck in (page, shown):
        expect(deck.locator(".reveal.ready")).to_be_visible(timeout=PATIENCE)
    expect(speaker.locator(".speaker-controls-notes .time")).to_contain_text("minute 2.")
    speaker.keyboard.press("PageDown")
    page.wait_for_function("Reveal.getIndices().h === 1")
    expect(speaker.locator(".speaker-controls-notes .time")).to_contain_text("minute 4.")
