"""A counterexample is marked by computing it: any right one passes, and no other."""

import itertools
from fractions import Fraction
from pathlib import Path

import nbformat
import numpy as np
import pytest

import lossbounds as lb
from lossbounds.notebook import assert_counterexample, check_counterexample

BOOK = Path(__file__).parents[2] / "book"
CHECKS = {
    path.stem[:3]: cell
    for path in sorted(BOOK.glob("*/*.ipynb"))
    for cell in nbformat.read(path, 4).cells
    if "check_counterexample(" in cell.source
}


@pytest.fixture
def verdict(capsys):
    def printed(chapter, answer):
        scope = {"np": np, "lb": lb, "check_counterexample": check_counterexample}
        exec(CHECKS[chapter].source, scope | {"answer": answer})
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize("chapter", CHECKS)
def test_the_solution_is_right_and_the_starter_is_not(chapter, verdict):
    assert CHECKS[chapter].outputs[0].text.startswith("Right.")  # nbval holds this to be true
    assert verdict(chapter, ...) == "Not answered yet.\n"


def slope(rows):
    return Fraction(sum(x * y for x, y, *_ in rows), sum(x * x for x, *_ in rows))


def more_data_hurts(rows):
    def mean_risk(size):
        return sum(
            np.prod([row[2] for row in sample]) * p * (slope(sample) * x - y) ** 2
            for sample in itertools.product(rows, repeat=size)
            for x, y, p in rows
        )

    return mean_risk(2) > mean_risk(1)


def gap_is_negative(rows):
    A, b = sum(x * x for x, _ in rows), sum(x * y for x, y in rows)
    held_out = sum((Fraction((A - x * x) * x * (b - x * y), A * A) - y) ** 2 for x, y in rows)
    return held_out < sum((slope(rows) * x - y) ** 2 for x, y in rows)


def regret_is_negative(y):
    mean = Fraction(sum(y), len(y))
    followed = sum((last - now) ** 2 for last, now in itertools.pairwise([0, *y]))
    return followed < sum((mean - now) ** 2 for now in y)


RARE = [Fraction(1, k) for k in (2, 100, 1000, 10_000)]


@pytest.mark.parametrize(
    ("chapter", "is_broken", "examples"),
    [
        (
            "02-",
            more_data_hurts,
            [[(1, 1, 1 - p), (L, y, p)] for L in (2, 10, 30) for y in (-1, 1) for p in RARE],
        ),
        (
            "06b",
            gap_is_negative,
            [[(1, 1)] * k + [(L, y)] for k in (1, 4, 12) for L in (1, 2, 4) for y in (-1, 0, 1)],
        ),
        ("08-", regret_is_negative, list(itertools.product((-1, 1), repeat=6))),
    ],
)
def test_a_check_agrees_with_exact_arithmetic(chapter, is_broken, examples, verdict):
    expected = [bool(is_broken(example)) for example in examples]
    assert [verdict(chapter, example).startswith("Right.") for example in examples] == expected
    assert 0 < sum(expected) < len(expected)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([(*z, 1 / 8) for z in itertools.product((1, -1), repeat=3)], "falls short by 0.098"),
        ([(1, 1, 1, 0.5), (-1, -1, -1, 0.5)], "must be uncorrelated"),
        ([(1, 1, 1, 1)], "the mean 0"),
        ([(a, b, a * b, 1) for a in (1, -1) for b in (1, -1)], "must be probabilities"),
        ([(1, 1, 1)], "Give a list of rows (z_1, z_2, z_3, p)."),
        ([(1, 1, 1, 1), (1, 1)], "Give a list of rows"),
        ("no idea", "Give a list of rows"),
        ([(np.nan, 1, 1, 1)], "finite"),
        ([(0, 0, 0, 1)] * 2001, "at most 2,000 rows"),
    ],
)
def test_a_wrong_example_is_told_why(answer, words, verdict):
    assert (printed := verdict("10-", answer)).startswith("Not right yet.") and words in printed


def test_rounding_breaks_no_claim():
    with pytest.raises(AssertionError, match="equal, up to rounding"):
        assert_counterexample([0.1, 0.2], lambda x: (x.sum(), 0.3))
