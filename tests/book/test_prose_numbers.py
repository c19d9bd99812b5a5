"""A wrong number in a notebook's text fails that notebook's test, naming the cell."""

import nbformat
import prose_numbers
import pytest
from inner_run import report_on
from quick_kernels import quick_kernels

from book._tools.refresh import refresh

# The text, and what its failure must say.
CASES = {
    "right": ("About $0.511/T$<!--= worst -->, by Theorem 5.1.", None),
    "changed digit": ("About $0.911/T$<!--= worst -->.", "says 0.911, but `worst` gives 0.5108"),
    "last digit": ("About 0.510<!--= worst -->.", "says 0.510"),
    "sign": ("About $-0.511$<!--= worst -->.", "says -0.511"),
    "count": ("It wins 4 and loses 48<!--= record -->.", "says 4,"),
    "fraction": (r"Exactly $\frac{48}{3}$ or 1/2<!--= 16, worst -->.", "says 1/2"),
    "caption": ("**Figure.** It fails 51.1%<!--= worst --> of the time.", None),
    "no comment": ("About 0.511.", "nothing checks 0.511"),
    "deleted number": ("Small<!--= worst -->.", "1 values for 0 numbers"),
    "an input": ("We take 0.95<!-- given --> of 2,554.", None),
    "unknown name": ("About 0.5<!--= best -->.", "NameError"),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("prose") / "cases.ipynb"
    cells = [nbformat.v4.new_markdown_cell(text) for text, _ in CASES.values()]
    cells.append(nbformat.v4.new_code_cell("worst, record = 2554 / 5000, (3, 48)"))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    with quick_kernels():
        refresh(path)
    return report_on(path)


@pytest.mark.parametrize(("position", "name"), list(enumerate(CASES, start=1)))
def test_verdict(report, position, name):
    cell, message = f"Text in cell {position} from the top", CASES[name][1]
    verdict = next(line for line in report.splitlines() if cell in line)
    assert ("FAILED" if message else "PASSED") in verdict
    if message:
        assert message in report.split(f"\n{cell}")[1].split("\n_")[0]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (r"$1{,}447$ and 5,930.5", [1447, 5930.5]),
        (r"$5 \times 10^9$, $2\%$", [5e9, 0.02]),
        (r"$3 - 2 = 1$, $(-0.5, −1)$", [3, 2, 1, -0.5, -1]),
        (r"$\tfrac34 + y_1^{2}$ and 9/16", [0.75, 0.5625]),
        ("[Section 6.2](06b.ipynb), `np.ones(3)`, anes96", []),
    ],
)
def test_reads_numbers_as_a_reader_does(text, values):
    assert [number.value for number in prose_numbers.numbers(text)] == pytest.approx(values)
