"""Each "Your turn" is tried with three ideas, and one is a cheat.

A wrong idea must fail, a challenge must be winnable, and nothing may seem to refute a theorem.
The one for your own data is in test_your_data.py.
"""

import ast
import contextlib
import io
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

from book._tools.live.needs import names_in, needed

BOOK = Path(__file__).parents[2] / "book"
FOLDED = {"hide-input", "remove-input", "remove-cell"}


@cache
def visible(chapter):
    """The cells' sources, and the place of the reader's."""
    [path] = BOOK.glob(f"**/{chapter}*.ipynb")
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    cells = [cell for cell in cells if not FOLDED & {*cell.metadata.get("tags", [])}]
    [place] = [i for i, cell in enumerate(cells) if "your-turn" in cell.metadata.get("tags", [])]
    return [cell.source for cell in cells], place


def edited(source, idea):
    """The cell, with each of the idea's statements in place of the first that sets its names."""
    statements = [ast.unparse(statement) for statement in ast.parse(source).body]
    for new in map(ast.unparse, ast.parse(idea).body):
        names = names_in(new).assigned
        place = next(i for i, old in enumerate(statements) if names_in(old).assigned & names)
        statements[place] = new
    return statements


def tried(chapter, idea, then=""):
    """The names after the reader's cell has run, with its last value as `shown`.

    `then` is a line of a later cell to run too.
    """
    sources, place = visible(chapter)
    names = {}
    with contextlib.redirect_stdout(io.StringIO()), plt.rc_context():
        for earlier in needed(sources, place):
            exec(sources[earlier], names)
        *steps, last = edited(sources[place], idea)
        exec("\n".join([*steps, f"shown = {last}"]), names)
        if then:
            exec(next(source for source in sources if then in source), names)
    plt.close("all")
    return names


def shown_numbers(names):
    """The body of the table that the cell ends with."""
    rows = [line.split("|")[2:-1] for line in names["shown"].data.splitlines()[2:] if "|" in line]
    return np.array(
        [[float(cell.replace("−", "-").replace(",", "")) for cell in row] for row in rows]
    )


def ratio(chapter, body, arguments="X, y, queries"):
    return tried(chapter, f"def mine({arguments}): return {body}")["shown"].ratio


def test_a_readers_cell_needs_no_simulation_above_it():
    chapters = [path.stem for path in BOOK.glob("*/*.ipynb") if path.stem != "appendix"]
    for chapter in chapters:
        sources, place = visible(chapter)
        for earlier in needed(sources, place):
            statements = ast.parse(sources[earlier]).body
            run = "\n".join(ast.unparse(s) for s in statements if type(s) is not ast.FunctionDef)
            assert "runs" not in run and ".sample(" not in run and "worst_case" not in run, chapter
    assert len(chapters) > 20


def test_convexity():
    def dips(formula):
        names = tried("convexity", f"def mine(u): return {formula}")
        return np.any(names["middles"] < names["mine"](names["u"]) - 1e-9)

    assert not dips("u**4") and dips("np.minimum(u**2, 4)") and dips("-abs(u)")


def test_probability():
    def broken(steps, odds):
        names = tried("probability", f"steps, odds = np.array({steps}), np.array({odds})")
        return np.any(names["observed"] > names["tail"]["bound"]), names["is_bounded"]

    assert broken([0.5, -1], [2, 1]) == (False, True)
    assert broken([10, -0.1], [1, 100]) == (True, False)
    assert broken([1, 0.9], [1, 1]) == (False, True)  # a drift is taken out


def test_leverages():
    for rows, rank in (([[1, 0], [0, 1]], 2), ([[1, 2], [2, 4], [3, 6]], 1), ([[1e6], [1]], 1)):
        leverages = tried("least-squares", f"mine = np.array({rows})")["leverages"]
        assert leverages.max() <= 1 + 1e-9 and leverages.sum() == pytest.approx(rank)


def test_1_a_guess_pays_on_one_of_the_sequences():
    def wins(body):
        lines = tried("01", f"def mine(past_x, past_y, x): return {body}")["lines"]
        assert np.all(lines["Vovk"] <= lines["bound on Vovk's mean"])
        return lines["Mine"][-1] < lines["bound on Vovk's mean"][-1]

    assert wins("np.clip(x * (past_y @ past_x) / (past_x @ past_x + 1), -1, 1)")
    assert not wins("0") and not wins("0.6") and not wins("-0.6")


def test_2_only_a_curve_beats_every_line():
    def excess(idea):
        return shown_numbers(tried("02", idea))

    assert excess("def mine(X, y, queries): return 0.1 * queries[:, 0]")[:, 2].min() >= 0
    cheat = "def mine(X, y, queries): return 1.0 * (queries[:, 0] < 5)\n"
    assert excess(cheat)[:, 2].max() < 0
    assert excess(cheat + "problem = lb.problems.lever(10, 0.1, far_outcome=10)")[:, 2].min() > 1
    rival = excess("mine = lb.LeastSquares(fit_intercept=True)")
    np.testing.assert_array_equal(rival[:, :2], excess(cheat)[:, :2])


def test_3_no_rule_beats_the_papers():
    assert ratio("03", "ys.sum() / 12", "ys") == pytest.approx(0.625)
    assert ratio("03", "ys.mean()", "ys") == pytest.approx(10 / 9)
    assert ratio("03", "0.6", "ys") == pytest.approx(25.6)


def test_4_the_bound_is_proved():
    def bound(body):
        return max(tried("04", f"def mine(total): return {body}")["gaps"])

    assert 1 / 16 < bound("total / 14.4") < 0.145 < bound("total / 9")
    assert bound("1") == 4


def test_5_add_half_can_be_beaten():
    hedged = "add(ys, c={0: 1, 1: 2}.get(min(sum(ys), len(ys) - sum(ys)), 1.3))"
    assert ratio("05", hedged, "ys") < 0.51 < ratio("05", "add(ys)", "ys")
    assert ratio("05", "ys.mean()", "ys") == np.inf


def test_6_1_the_regret_keeps_to_its_bound():
    def behind(idea):
        names = tried("06a", idea)
        assert names["behind"] <= names["limit"]
        return names["behind"]

    assert behind("xs = np.ones(100); ys = np.tile([1, -1], 50)") > 4
    assert behind("xs = 2.0 ** np.arange(100); ys = 50 * np.tile([1, -1], 50)") > 4
    with pytest.raises(ValueError, match="shape"):
        behind("xs = np.eye(100)")


@pytest.mark.parametrize("page", ["index", "06b"])
def test_6_2_the_opponent_breaks_lines_and_guesses(page):
    assert ratio(page, "queries @ np.linalg.solve(X.T @ X + 20, y @ X)") > 1e5
    assert ratio(page, "np.full(len(queries), y.mean())") > 20
    assert 1 < tried(page, "mine = lb.ForsterWarmuth()")["shown"].ratio < 2


def test_6_3_the_rule_can_leave_the_range():
    def papers(instances, query):
        return shown_numbers(tried("06c", f"instances, query = {instances}, {query}"))[2, 0]

    assert papers([[1]] * 100, [5]) > 1 > papers([[1]], [1e6])
    assert papers([[1, 0]], [1, 1]) == 0


def test_6_4_a_basis_can_suit_the_signal():
    def totals(idea):
        return shown_numbers(tried("06d", idea))[2]

    assert totals("functions = [np.ones(64), place]").argmin() == 3
    assert totals("signal = np.tile([0.8, -0.8], 32)").argmin() == 2
    lost, excess, _ = shown_numbers(tried("06d", "functions = [signal]"))[:, 3]
    assert lost == 0 < excess <= 2 / 200


def test_7_nothing_beats_the_bayes_rule():
    for body in ("(k + 2.1) / (K + 4.2)", "k / K if K else 0.5", "0.5"):
        mine, bayes = shown_numbers(tried("07", f"def mine(k, K): return {body}"))[:, 0]
        assert mine >= bayes


def test_8_the_opponent_keeps_to_the_bound():
    def regret(body):
        own, bound = shown_numbers(tried("08", f"def mine(t, w): return {body}"))[:, 0]
        assert own <= bound
        return own

    assert regret("-1 if w > 0 else 1") == regret("-1000 if w > 0 else 1000") > 0.1 > regret("1")


CAREFUL = """
def mine(examples, d):
    w, total = np.zeros(d), 4.0
    yield w
    for x, y in examples:
        gradient = 2 * (w @ x - y) * x
        total += gradient @ gradient
        w = w - 0.2 * gradient / np.sqrt(total)
        yield w
"""
RECKLESS = """
def mine(examples, d):
    yield np.zeros(d)
    for x, y in examples:
        yield 1000 * y * x
"""
PEEKING = """
def mine(examples, d):
    for x, y in examples:
        yield y * x / (x @ x)
"""


def test_9_any_learners_record_bounds_its_risk():
    for learner, wins in ((CAREFUL, True), (RECKLESS, False)):
        names = tried("09", learner, then="def in_the_ball")
        notes, mine = shown_numbers(names)
        assert np.all(mine < notes) == wins
        risk, _, bound = names["sides"].values()
        assert risk < bound
    with pytest.raises(ValueError, match="read example 1 before"):
        tried("09", PEEKING)


def test_10_the_gambler_keeps_to_azumas_bound():
    def share(body):
        return np.mean(tried("10", f"def mine(t, totals): return {body}")["totals"] >= 25)

    assert 0.01 < share("totals < 25") <= 0.05
    assert share("100") < 0.01 and share("totals.__iadd__(100)") < 0.01


def test_11_the_bound_can_be_nearly_tight():
    assert 0.05 < tried("11", "problem = lb.problems.coin(0.52)")["share"] < 1
    assert abs(tried("11", "problem = lb.problems.coin(0.5)")["share"]) < 1e-9
    with pytest.raises(ValueError, match="derivative must match"):
        tried("11", "def slope(prediction, y): return 0 * y")


def test_11_any_learners_record_bounds_its_risk():
    sources, _ = visible("11")
    [record] = [source for source in sources if "def in_the_ball" in source]
    for learner in (CAREFUL, RECKLESS, PEEKING):
        names = {}
        with plt.rc_context():
            exec(sources[0] + learner.replace("mine", "my_learner"), names)
        if learner is PEEKING:
            with pytest.raises(ValueError, match="read example 1 before"):
                exec(record, names)
        else:
            exec(record, names)
            risk, _, bound = names["sides"].values()
            assert risk < bound


def test_12_only_a_smaller_scale_breaks_the_bound():
    def regret(scale, size):
        return tried("12", f"scale, outcomes = {scale}, {size} * np.tile([1, -1], 50)")["own"]

    assert regret(8, 1) == regret(8, 50) < 8 * np.log(2)
    hard = tried("12", "scale, outcomes = 0.01, np.r_[0.1, np.tile([-1, 1], 50)]")["own"]
    assert hard > 8 * np.log(2)


def test_13_the_scores_are_against_one_comparator():
    def scores(idea):
        return shown_numbers(tried("13", idea))

    constant = scores("def mine(X, y, queries): return np.full(len(queries), y.mean())")
    with_intercept = scores("mine = lb.Vovk(fit_intercept=True, center='mean')")
    np.testing.assert_array_equal(constant[:, 0], with_intercept[:, 0])
    assert constant[-1, 1] > with_intercept[-1, 1] > 0
    best_line = "def mine(X, y, queries): return queries @ data.best_weights()"
    assert not scores(best_line)[:, 1].any()


def test_15_only_the_new_rule_stays_below_one():
    for times in (1, 1.15):
        rule = f"(x := queries[:, 0]) * (y @ X) / (A := np.sum(X**2)) / (1 + x**2 / A) ** {times}"
        assert ratio("15", rule) > (1.033 if times == 1 else 1)
    assert tried("15", "mine = lb.ReweightedVovk()")["shown"].ratio < 1
    assert ratio("15", "np.where(queries[:, 0] > 1.5, 1, -1)") > 100  # it knows the levers


def test_16_the_readers_average_is_scored_beside_the_others():
    def medians(idea):
        return shown_numbers(tried("16", idea))[:, 0]

    everything, _, mine = medians("mine = all_the_rules")
    assert mine == everything
    assert medians("mine = lambda X, y, queries: queries @ lever.best_weights()")[2] == 0
    with pytest.raises(ValueError, match="k must be between 1 and 199"):
        medians("mine = lambda X, y, queries: suffix_average(X, y, queries, k=200)")


def test_17_no_rule_gets_below_three_quarters():
    assert ratio("17", "np.where(queries[:, 0] == X[0, 0], y[0], 0)") == pytest.approx(2)
    assert ratio("17", "y[0] * X[0, 0] * queries[:, 0] / (X[0, 0] ** 2 + queries[:, 0] ** 2)") == (
        pytest.approx(0.75, abs=1e-4)
    )
    assert ratio("17", "0.5 * y[0] * np.sign(queries[:, 0] * X[0, 0])") > 0.75
