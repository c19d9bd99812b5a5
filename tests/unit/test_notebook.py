"""Tables show every key, and show text as text."""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lossbounds.notebook import COLORS, check, curves, table

NAMES = ["a|b", "$x$ in $", "<b>c</b>", "*d* _e_", "[f](g)", "`h`", "{doc}`i`", "j\\k", "&amp;"]


def cells_of(markdown):
    page = MarkdownIt("gfm-like").use(dollarmath_plugin).render(markdown)
    return [cell.get_text() for cell in BeautifulSoup(page, "html.parser").select("th, td")]


def test_text_stays_text():
    assert cells_of(table(pd.DataFrame([NAMES], columns=NAMES)).data) == NAMES * 2


def test_evenly_spaced_keys_are_shown():
    keyed = pd.Series({10: 1, 20: 2, 30: 3}, name="n")
    assert cells_of(table(keyed).data)[2:] == ["10", "1", "20", "2", "30", "3"]


def test_round_off_does_not_show():
    shown = cells_of(table({"x": [0.0625 + 1e-16, 0.0625 - 1e-16, 1e-17, -1e-17]}).data)
    assert shown[1] == shown[2] and shown[3] == shown[4] == "0.000"


def test_long_numbers_signs_and_grouped_rows():
    grouped = pd.DataFrame({"a": "x", "b": "y", "c": [1234567891.25]}).groupby(["a", "b"]).c.mean()
    assert cells_of(table(grouped, "+.2f").data) == ["a", "b", "c", "x", "y", "+1234567891.25"]


def test_curves_keep_the_books_colours_and_tell_the_rest_apart():
    names = ["Mine", "Vovk", "least squares", "Vovk, centred", "Forster-Warmuth", "the bound"]
    ax = plt.Figure().subplots()
    curves(pd.DataFrame([range(6), range(1, 7)], [2, 9], names), ax=ax, xscale="log")
    colors = {line.get_label(): line.get_color() for line in ax.lines}
    assert len(set(colors.values())) == 6 and ax.get_xscale() == "log"
    wanted = [COLORS[key] for key in ("Vovk", "Least squares", "Forster–Warmuth", "bound")]
    assert [colors[names[i]] for i in (1, 2, 4, 5)] == wanted
    assert ax.lines[3].get_xydata().tolist() == [[2, 3], [9, 4]]


def test_no_curve_vanishes_in_silence():
    ax = plt.Figure().subplots()
    curves({"bent": [-0.5, 0.01], "certain": [float("inf")] * 2}, ax=ax, yscale="log")
    assert ax.get_ylim()[0] < -0.5 and ax.lines[1].get_label() == "certain (infinite)"


@pytest.mark.parametrize(
    ("answer", "right", "verdict"),
    [
        ([2.5], 2.5, "Right"),
        (np.array([2.5]), 2.5, "Right"),
        ("5/2", 2.5, "Right"),
        (2.5, [2.5], "Right"),
        (np.array([[1], [2.5]]), [1, 2.5], "Right"),
        (["1", "5 / 2"], [1, 2.5], "Right"),
        ([[2.5], [1]], [1, 2.5], "Not right"),
        ([2.5, 2.5], 2.5, "Not right"),
        ("5/0", 2.5, "Not right"),
        ("2/5", 2.5, "Not right"),
    ],
)
def test_an_answer_is_judged_by_its_numbers_and_not_its_wrapping(answer, right, verdict, capsys):
    check(answer, right)
    assert capsys.readouterr().out.startswith(verdict)


def test_two_chapters_run_in_one_plain_python():
    chapter = "setup(); slider(lambda value: plt.figure(), [1], label='a', alt='b');"
    imports = "import matplotlib.pyplot as plt; from lossbounds.notebook import setup, slider;"
    subprocess.run([sys.executable, "-c", imports + 2 * chapter], check=True)


@pytest.mark.parametrize("log", ["", "x", "y", "xy"])
def test_log_names_the_logarithmic_axes(log):
    figure, ax = plt.subplots()
    curves({"risk": [1, 2]}, [1, 10], log=log, ax=ax)
    assert (ax.get_xscale() == "log", ax.get_yscale() == "log") == ("x" in log, "y" in log)
    with pytest.raises(ValueError, match="log must be"):
        curves({"risk": [1, 2]}, log=True, ax=ax)
    plt.close(figure)
