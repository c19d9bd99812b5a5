"""Long files take a short cut through pandas, which must change no result and no refusal."""

import gc
import warnings

import numpy as np
import pandas as pd
import pytest

import lossbounds as lb
from lossbounds.reading import layout, quick

ROWS = 1000
# Each has a header and a row that fills the file.
FILES = {
    "points": ("x,y", "0.25,-1.5"),
    "whole numbers": ("x,y", "3,40"),
    "commas": ("x;y", "0,25;-1,5"),
    "whole numbers and semicolons": ("x;y", "3;40"),
    "three decimals": ("x\ty", "1.234\t5"),
    "written by R": ('"","town","y"', '"1","Rome, Italy",2.5'),
    "codes and dates": ("zip,day,y", "00417,2026-01-05,7"),
    "units": ("share;y", "5%;2,5"),
    "an empty column": ("note,x,y,", ",1,2.5,"),
}
ODD_CELLS = [
    *["", "NA", "?", "NAN", "True", "inf", "1e", "1e400", "5%", "1,5%", "1.5%", "−3", " 5 "],
    *["007", " 007", '"007"', "-07", "12345678901234567", "-0000000000000012"],
    *["1.5", '"1,5"', "1.000", '"1,000"', "1 000", "-999", "-999.0"],
    *['"', 'a"b', '"a\nb"', "Subtotal", "Total"],
]


@pytest.fixture(scope="module", autouse=True)
def collect_earlier_garbage():
    """A socket that another test left open warns when it is collected, as if the reader had."""
    gc.collect()


def outcome(path, **options):
    """The table or the refusal, and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            table = lb.read_table(path, **options)
            result = (table.to_csv(), table.dtypes.tolist())
        except ValueError as error:
            result = str(error)
    return result, [str(warning.message) for warning in caught]


@pytest.fixture
def assert_both_ways_agree(tmp_path, monkeypatch):
    def check(lines, **options):
        (path := tmp_path / "data.csv").write_text("\n".join(lines), "utf-8")
        with monkeypatch.context() as patch:
            patch.setattr(quick, "names_and_cells", lambda *_: None)
            careful = outcome(path, **options)
        result, warned = outcome(path, **options)
        assert warned == careful[1], lines[-2:]
        is_same = result == careful[0]  # pytest is slow to show how they differ
        assert is_same, lines[-2:]

    return check


def separator_of(header):
    return next(mark for mark in ";\t," if mark in header)


@pytest.mark.parametrize("form", FILES)
def test_a_regular_file_is_split_by_python_only_at_its_top(form, tmp_path, monkeypatch):
    header, row = FILES[form]
    (path := tmp_path / "data.csv").write_text(f"Title\n\n{header}\n" + f"{row}\n\n" * ROWS)
    sizes = []
    split_rows = layout.split_rows

    def counted(lines, *options):
        sizes.append(len(lines))
        return split_rows(lines, *options)

    monkeypatch.setattr(layout, "split_rows", counted)
    assert len(lb.read_table(path)) == ROWS
    assert max(sizes) < ROWS


@pytest.mark.parametrize("form", FILES)
def test_a_late_odd_cell_changes_nothing(form, assert_both_ways_agree):
    header, row = FILES[form]
    separator = separator_of(header)
    rest = row[row.index(separator) :]
    for cell in ODD_CELLS:
        assert_both_ways_agree([header, *[row] * 700, cell + rest, row])


@pytest.mark.parametrize("form", FILES)
def test_a_late_odd_row_changes_nothing(form, assert_both_ways_agree):
    header, row = FILES[form]
    separator = separator_of(header)
    first, rest = row.split(separator, 1)
    empty = f'""{separator}""'
    for odd in [header, first, f"{row}{separator}1", f"Mean{separator}{rest}", separator, empty]:
        assert_both_ways_agree([header, *[row] * 700, odd, row])
        assert_both_ways_agree([header, *[row] * 700, odd])


def test_a_second_header_of_years_is_refused_too(assert_both_ways_agree):
    rows = ["Peru,1.5,2.5"] * 700
    assert_both_ways_agree(["country,2019,2020", *rows, "country,2019,2020", *rows])


@pytest.mark.parametrize("first_row", ['"a\nb",1', '"a\n""b"" ""c",1', '"a\nb",1"'])
def test_a_first_row_of_two_lines_keeps_its_start(first_row, assert_both_ways_agree):
    assert_both_ways_agree(["x,y", first_row, *["c,2"] * 700])


@pytest.mark.parametrize(
    "options",
    [
        {"missing": ["?", -999]},
        {"decimal": "."},
        {"decimal": ","},
        {"header": False},
        {"quotes": False},
        {"skip": []},
        {"skip": [2, 650]},
    ],
)
@pytest.mark.parametrize("cell", ["?", "-999", "-999.0", "1.000", '"2"', "Total"])
def test_an_option_means_the_same(options, cell, assert_both_ways_agree):
    assert_both_ways_agree(["x;y", *["0,25;3"] * 700, f"{cell};4"], **options)


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ",")])
def test_every_float_comes_back_exactly(separator, decimal, tmp_path):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(ROWS, 3)) * 10.0 ** rng.integers(-30, 10, size=(ROWS, 3))
    table = pd.DataFrame(numbers, columns=["a", "b", "c"])
    table.to_csv(path := tmp_path / "data.csv", sep=separator, decimal=decimal, index=False)
    pd.testing.assert_frame_equal(lb.read_table(path), table, check_exact=True)
