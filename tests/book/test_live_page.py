"""What runs a page's cells in the browser, here in plain Python."""

import json
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import lossbounds
import lossbounds.notebook
from book._tools.live.needs import names_in, needed
from book._tools.live.page import Page


class Reader:
    def __init__(self, *sources):
        self.sources, self.shown = list(sources), []
        self.page = Page(lambda *output: self.shown.append(output))

    def run(self, place):
        self.shown.clear()
        cells = [{"id": str(i), "source": source} for i, source in enumerate(self.sources)]
        with plt.rc_context():
            self.page.run(json.dumps(cells[: place + 1]))
        return "".join(content for kind, content in self.shown if kind != "status").strip()


def test_a_cell_runs_only_what_it_needs():
    reader = Reader("import math, nowhere", "x = 4; print('x')", "1 / 0", "math.sqrt(x)")
    assert reader.run(3) == "2.0"


def test_the_order_of_the_buttons_does_not_matter():
    reader = Reader(
        "xs = [1]", "xs.append(2); xs", "xs = [9]; xs", "def f(): return k", "k = 1", "f()"
    )
    assert [reader.run(place) for place in (2, 1, 1, 5)] == ["[9]", "[1, 2]", "[1, 2]", "1"]
    reader.sources[4] = "k = 7"
    assert reader.run(5) == "7"


def test_a_cell_that_was_just_shown_is_not_run_again_for_the_next():
    reader = Reader("from uuid import uuid4", "show = print", "x = uuid4()\nshow(x)", "print(x)")
    assert reader.run(2) == reader.run(3)


def test_a_branch_not_taken_hands_on_the_earlier_value():
    assert Reader("x = 1", "if False:\n    x = 2", "x").run(2) == "1"


def test_an_edit_reaches_the_cells_that_depend_on_it():
    reader = Reader("a = 1", "b = a + 1", "b")
    assert reader.run(2) == "2"
    reader.sources[0] = "a = 10"
    assert reader.run(2) == "11"
    reader.sources[0] = "\na = 1 / 0"
    assert reader.run(2).splitlines() == [
        "Line 2 of an earlier cell:  a = 1 / 0",
        "ZeroDivisionError: division by zero",
    ]


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("x = x + 1", {"x"}),
        ("x += y", {"x", "y"}),
        ("x = 1\nx", set()),
        ("for t in ts:\n    u = t\n    v = u + w", {"ts", "w"}),
        ("[k * n for k in ks]", {"n", "ks"}),
        ("def f(a, b=c):\n    d = a\n    return d + e", {"c", "e"}),
        ("x = (", set()),
    ],
)
def test_the_names_that_a_cell_reads(source, read):
    assert names_in(source).read == read


def test_a_draw_moves_the_generator_on():
    assert needed(["rng = g()", "a = rng.random()", "b = 2", "rng.random()"], 3) == [0, 1]


def test_a_light_cell_imports_no_heavy_library():
    cell = """
import sys, numpy as np, lossbounds as lb
from lossbounds.notebook import check
lb.worst_case(np.mean, 5, over=lb.problems.coin())
check(lb.excess_risk(np.mean, lb.problems.coin(), 4).value, lb.bounds.gaussian_excess(4))
heavy = {"pandas", "sklearn", "scipy.stats", "scipy.optimize", "matplotlib", "IPython"}
sys.exit(" ".join(heavy & {*sys.modules}) or None)
"""
    subprocess.run([sys.executable, "-c", cell], check=True)


@pytest.mark.parametrize("package", [lossbounds, lossbounds.notebook])
def test_editors_are_told_every_public_name(package):
    stub = Path(package.__file__).with_suffix(".pyi").read_text("utf-8")
    assert names_in(stub).imported == set(package.__all__) <= set(dir(package))
