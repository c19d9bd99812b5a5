"""Search, the index of results, and previews."""

from urllib.parse import quote

import pytest
from inspection import CONTENT_FAULTS, SITE, parsed
from playwright.sync_api import expect

CHAPTER = SITE / "book/paper/06b-new-algorithm.html"


def numbered(selector):
    """The label and the address of everything with such a number, from the pages themselves."""
    for path in sorted(SITE.glob("book/*/*.html")):
        for number in parsed(path).select(selector):
            address = f"{path.relative_to(SITE).as_posix()}#{number.find_parent('div')['id']}"
            yield " ".join(number.contents[0].split()), address


def search(visit, query):
    page = visit(SITE / "search.html", query=f"?q={quote(query)}")
    expect(page.locator(".search-summary")).not_to_be_empty()
    return page


def hits(page, query):
    page.evaluate("query => (Search.output.replaceChildren(), Search.query(query))", query)
    return page.locator("ul.search > li > a").evaluate_all("links => links.map(a => a.href)")


def test_everything_numbered_is_the_first_hit_for_its_number(visit):
    items = list(numbered(":is(.proof, .exercise) > p > .caption-number, .eqno"))
    assert len(dict(items)) == len(items) > 200
    first_hits = search(visit, "start").evaluate(
        """async queries => {
          const hits = [];
          MathJax.typesetPromise = async () => {};  // the order of the hits needs no formulas
          for (const query of queries) {
            Search.output.replaceChildren();
            await Search.query(query);
            hits.push(Search.output.querySelector("a")?.getAttribute("href"));
          }
          return hits;
        }""",
        [label for label, _ in items],
    )
    assert first_hits == [address for _, address in items]


@pytest.mark.parametrize(
    "queries, anchor",
    [
        (["(12)", "eq. 12", "inequality (12)"], "equation-paper-12"),
        (["equation (N2)"], "equation-note-2"),
        ([" thm 6.2 ", "6.2", '"Theorem 6.2"', "proof of Theorem 6.2", "Lemma 6.2"], "theorem-6-2"),
        (["lemma A1"], "lemma-a-1"),
        (["Solution to Exercise 3.1"], "ex-four-outcomes"),
        (["Section 7.5"], "choosing-the-prior > h2"),
        (["Chapter 15"], "the-best-constant > h1"),
        (["Ville's inequality"], "lemma-ville"),
    ],
)
def test_a_hit_lands_on_its_target(queries, anchor, visit):
    page = search(visit, queries[0])
    assert len({hits(page, query)[0] for query in queries}) == 1
    if "equation" in anchor:  # on a phone, notes about scrolling move the target as well
        page.set_viewport_size({"width": 390, "height": 720})
    page.locator("ul.search a").first.click()
    page.wait_for_load_state()
    page.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready }")
    page.wait_for_timeout(500)  # typesetting moves everything above it
    expect(page.locator(f"#{anchor}")).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("width", [390, 1280])
def test_search_from_a_chapter(visit, width):
    page = visit(CHAPTER, width=width)
    page.locator("button.search-button__button:visible").last.click()
    page.locator("input[type=search]:visible").fill("Azuma")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("The martingale step")


@pytest.mark.parametrize("query", ["leverage", "excess risk", "certify"])
def test_excerpts_are_typeset(query, visit):
    page = search(visit, query)
    assert page.locator(".context mjx-container").count() > 0
    assert page.locator(".context .highlighted").count() > 0
    assert page.evaluate(CONTENT_FAULTS) + page.problems == []


def test_numbered_hits_come_first_and_the_text_follows(visit):
    page = search(visit, "start")
    assert any("15-best-constant" in hit for hit in hits(page, "1.38"))
    assert any("14-certificates" in hit for hit in hits(page, "442"))
    regret = hits(page, "O(1) regret")
    assert len(regret) > 3 and "equation" not in regret[0]
    first, *rest = hits(page, "Theorem 6.2")
    assert first.endswith("#theorem-6-2") and any("15-best-constant" in hit for hit in rest)
    figure, anchor = hits(page, "Figure 16.2")[0].rpartition("/book/")[2].split("#")
    assert "Fig. 16.2" in parsed(SITE / "book" / figure).find(id=anchor).text
    assert "least-squares" in hits(page, "Primer 3")[0]
    assert "07-lower-bounds" in hits(page, "Appendix B")[0]
    assert hits(page, "99.123") == []


def test_the_index_has_every_result_in_order_of_name():
    page = parsed(SITE / "book/reference/results.html")
    rows = [row.select("td") for row in page.select("article tbody tr")]
    download = (SITE / "_sources/book/reference/results.md").read_text("utf-8")
    assert all(row[1].text in download for row in rows)
    listed = {(row[1].text, row[1].a["href"].replace("../", "book/")) for row in rows}
    assert listed == set(numbered(".proof > p > .caption-number"))
    names = [row[0].text.casefold().replace("’", "'") for row in rows]
    assert names == sorted(set(names))


@pytest.mark.parametrize(
    "text, shown", [("Theorem 4.1", "The leave-one-out gap"), ("(6.2)", "(6.2)")]
)
def test_a_reference_shows_its_target_in_place(text, shown, visit):
    page = visit(SITE / "book/beyond/appendix.html" if text == "(6.2)" else CHAPTER)
    link, box = page.locator(f"article a:text-is('{text}'):visible").first, page.locator("#preview")
    link.hover()
    expect(box).to_contain_text(shown)
    expect(box.locator("mjx-container[display]").first).to_be_visible()
    expect(box).to_be_in_viewport(ratio=1)
    assert page.evaluate(CONTENT_FAULTS) + page.problems == []
    page.mouse.move(0, 0)
    expect(box).to_be_hidden()
    link.focus()
    expect(box).to_be_visible()
    page.evaluate("scrollBy(0, 200)")
    expect(box).to_be_hidden()
