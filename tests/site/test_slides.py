"""The lectures, as a lecturer and a room meet them."""

import io
import re
import sys

import prose_numbers
import pytest
from bs4 import BeautifulSoup
from inspection import CONTENT_FAULTS, SITE, SLIDE_FAULTS, WORDS
from playwright.sync_api import expect
from pypdf import PdfReader

BOOK = SITE.parents[1] / "book"
sys.path.insert(0, str(BOOK / "_ext"))
import lectures  # noqa: E402
import pieces  # noqa: E402

LECTURES = sorted(path.stem for path in BOOK.glob("course/lectures/*.md"))
CHAPTERS = [p.stem for p in BOOK.glob("*/[0-9]*.ipynb") if p.stem != "15-your-data"]
PLACE = "[Reveal.getIndices().h, Reveal.getIndices().f ?? -1]"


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


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)], ids=str)
@pytest.mark.parametrize("name", LECTURES)
def test_every_slide_fits_at_its_last_step(name, size, visit):
    page = open_deck(visit, name, *size)
    assert page.evaluate(SLIDE_FAULTS) + page.evaluate(CONTENT_FAULTS) + page.problems == []


def test_the_index_lists_every_lecture_in_plain_words(visit):
    page = visit(SITE / "slides" / "index.html")
    assert page.locator("a[href^=lecture-]").count() == len(LECTURES)
    assert page.evaluate(CONTENT_FAULTS) + page.problems == []


def test_the_check_catches_faults(visit):
    page = open_deck(visit, "lecture-1")
    page.evaluate("""() => {
      const [first, second] = document.querySelectorAll(".body");
      first.innerHTML = "";
      second.innerHTML = "<p class='fragment'>line</p>".repeat(30);
    }""")
    assert [fault.split()[-1] for fault in page.evaluate(SLIDE_FAULTS)] == ["empty", "overflows"]


@pytest.mark.parametrize("name", LECTURES)
def test_a_lecture_has_the_shape_of_one(name, visit):
    deck = BeautifulSoup((SITE / "slides" / f"{name}.html").read_text("utf-8"), "html.parser")
    slides = deck.select(".slides > section")
    kinds = [slide["class"][0].removeprefix("slide-") for slide in slides]
    assert len(slides) <= 30 and "?" in slides[0].h2.text and "recap" in kinds[1:3]
    assert kinds.count("question") == 2 and kinds[kinds.index("exercise") + 1] == "solution"
    assert 4 * sum(slide.img is not None for slide in slides) >= len(slides)
    assert not deck.select(".slides a")  # so no click leaves the deck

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

    words = open_deck(visit, name).evaluate(WORDS)
    assert sum(count > 40 for count in words) <= 3 and max(words) <= 55


@pytest.mark.parametrize("name", LECTURES)
def test_a_typed_number_is_checked_by_a_chapter(name):
    text = (BOOK / "course" / "lectures" / f"{name}.md").read_text("utf-8")
    slides = re.sub(r"(?m)^(>|Chapters:).*|\{\{.*?\}\}", "", text).split("\n## ")
    for slide in slides:
        *quoted, rest = prose_numbers.passages(slide)
        assert {passage.notebook for passage in quoted} <= set(CHAPTERS)
        assert list(prose_numbers.faults(rest, [], given=set())) == []


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapters_address_leads_to_its_lecture(chapter, visit):
    page = visit(SITE / "slides" / "index.html")
    page.goto((SITE / "slides" / f"{chapter}.html").as_uri(), wait_until="commit")
    expect(page).to_have_url(re.compile(r"lecture-\d+\.html"))
    lecture = re.search(r"lecture-\d+", page.url)[0]
    assert chapter in (BOOK / "course" / "lectures" / f"{lecture}.md").read_text("utf-8")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("{{ theorem-9-9 }}", "no label 'theorem-9-9'"),
        ("Chapters: 99-nothing", "no chapter '99-nothing'"),
        ("See {{ tab-one }}.", "needs a line to itself"),
        ("{{ tab-one 2 }}", "no frame 2"),
    ],
)
def test_a_fault_names_the_file_and_line(line, cause, tmp_path):
    book = pieces.labelled([BeautifulSoup('<table id="tab-one"></table>', "html.parser").table])
    (path := tmp_path / "lecture-1.md").write_text(f"# Title\n<!-- a\nremark -->\n{line}\n")
    with pytest.raises(lectures.LectureError, match=f"lecture-1.md:4: .*{cause}"):
        lectures.read(path, book, set())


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


@pytest.mark.parametrize(
    "key, move",
    [("ArrowRight", 1), ("ArrowLeft", -1), ("Space", 1), ("PageDown", 1), ("Escape", 0)],
)
def test_keys_move_the_deck_after_a_slider_is_dragged(key, move, visit):
    page = open_deck(visit, "lecture-1")
    index, slider = go_to(page, ".slider"), page.locator(".slider input").first
    drag_to_the_end(page, slider)
    page.keyboard.press(key)
    assert page.evaluate("Reveal.getIndices().h") == index + move
    assert page.evaluate("Reveal.isOverview()") == (key == "Escape")
    assert slider.input_value() == slider.get_attribute("max")


def test_the_speakers_window_has_the_notes_and_shares_the_slider(visit):
    page = open_deck(visit, "lecture-1")
    index, slider = go_to(page, ".slider"), page.locator(".slider input").first
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    speaker = popup.value
    notes = speaker.locator(".speaker-controls-notes .value")
    notes.locator(".time").wait_for()  # the window first typesets two copies of the deck
    expect(notes).to_contain_text(page.locator("section.present aside p").last.text_content())
    copy = speaker.frame_locator("#current-slide iframe").locator("section.present .slider input")
    expect(copy).to_be_visible()
    drag_to_the_end(speaker, copy)
    expect(slider).to_have_value(last := slider.get_attribute("max"))
    expect(page.locator("section.present .slider img").last).to_be_visible()
    page.keyboard.press("-")
    expect(copy).to_have_value(str(int(last) - 1))
    speaker.keyboard.press("PageDown")
    page.wait_for_function(f"Reveal.getIndices().h === {index + 1}")


@pytest.mark.parametrize("name", LECTURES)
def test_a_deck_prints_as_a_handout(name, visit):
    page = open_deck(visit, name)
    page.keyboard.press("PageDown")
    printed = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert len(printed) == page.evaluate("Reveal.getTotalSlides()")
    last_words = page.evaluate("""() => Reveal.getSlides().map(slide => {
      const copy = slide.cloneNode(true);
      copy.querySelectorAll(".math, aside").forEach(node => node.remove());
      return copy.textContent.match(/[a-z]{3,}/g).filter(word => !/f[fil]/.test(word)).pop();
    })""")
    for sheet, word in zip(printed, last_words, strict=True):
        assert word in re.sub(r"\s", "", sheet.extract_text())
