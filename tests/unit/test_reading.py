import re

import pandas as pd
import pytest

import lossbounds as lb

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CLEAN = "site,dose,count\nZürich,0.5,3\nMalmö,-1234.25,\n"
EUROPEAN = "site;dose;count\nZürich;0,5;3\nMalmö;-1234,25;\n"
WANTED = pd.DataFrame({"site": ["Zürich", "Malmö"], "dose": [0.5, -1234.25], "count": [3, None]})
SURVEY = "id,Age?,Rate these,,Hours?\n,Response,Tea,Coffee,Open\n1,30,4,5,8\n2,41,3,2,7\n"
DITTO = 'id\tnote\ty\n1\ta\t1.5\n2\t"\t2.5\n3\tb\t3.5\n4\t"\t4.5\n5\tc\t5.5\n6\td\t6.5\n'
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "european": EUROPEAN.encode(),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows": CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "sep line": ("sep=;\r\n" + EUROPEAN).encode(),
    "title": ("Trial, second year\n\n" + EUROPEAN).encode(),
    "padded title": ("Trial;;\n;;\n" + EUROPEAN).encode(),
    "title with a comma": ("Exported,2026-01-05,\n" + CLEAN).encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "empty columns": CLEAN.replace("\n", ",,\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "grouped": EUROPEAN.replace("1234", "1.234").encode(),
    "grouped by spaces": EUROPEAN.replace("-1234", "\u22121\xa0234").encode(),
    "quoted decimal commas": 'site,dose,count\nZürich,"0,5",3\nMalmö,"-1234,25",NA\n'.encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_gives_the_same_table(form, tmp_path):
    (path := tmp_path / "data.csv").write_bytes(SAVED[form])
    pd.testing.assert_frame_equal(lb.read_table(path), WANTED, check_dtype=False)
    assert path.read_bytes() == SAVED[form]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n1.234,1\n", [1.234]),
        ("a;b\n1.234;0,5\n", [1234]),
        ("a;b\n1,234;0,5\n", [1.234]),
        ('a,b\n"1,234",0.5\n', [1234]),
        ("a\n1\n2\n", [1, 2]),
        ("a,b\n01.02.2026,1\n", ["01.02.2026"]),
        ('a,b\n"x,\ny",1\n', ["x,\ny"]),
        (",a\n0,5\n1,6\n", [5, 6]),
        ("a;b\n1'234.5;1\n", [1234.5]),
        ("a,b\n12345678901234567,1\n", ["12345678901234567"]),
        ("a,b\n10.0.0.1,1\n", ["10.0.0.1"]),
        ("a,b\nTotal,1\nShell,2\n", ["Total", "Shell"]),
        ("a,b\n1e-3,1\n", [0.001]),
        ("a,b\n12,1\n01,2\n", ["12", "01"]),
        ("a,b\nMean,1\nKind,2\n", ["Mean", "Kind"]),
        ("a,b\n00417,1\n0417,2\n", ["00417", "0417"]),
        ("a,b\n5%,1\n-2.5%,2\n", [5, -2.5]),
        ('a,b\n$3.50,1\n"-$1,200.25",2\n', [3.5, -1200.25]),
        ("a;b\n3,50 €;1\n12,00 €;2\n", [3.5, 12]),
        ("a,b\nInf,1\n2,2\n", [float("inf"), 2]),
        ("# made by a logger, 2026\n# units: m\na,b\n1,2\n", [1]),
        ("#,a\n1,5\n2,6\n", [5, 6]),
        ("Yearly report,,\nSecond draft,,\na,b,c\n1,2,3\n", [1]),
        ("Survey,spring,\n\na,b,c\nx,y,z\n", ["x"]),
    ],
)
def test_reads_a_column(text, values, tmp_path):
    (path := tmp_path / "data.csv").write_text(text, "utf-8")
    assert lb.read_table(path)["a"].tolist() == values


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        (b'a,b\n1,"x\n2,y\n', "quote"),
        (b"1,2\n3,4\n", "header"),
        (b"name,,town\nAda,x,Rome\nBo,y,Oslo\n", "line 1 could be a title or a header"),
        (b"a,b\nx,2\nTotal,2\n", "line 3.*total"),
        (b"Ann,NA,NaN\nBob,1,2\n", "line 1.*looks like data"),
        (b"Ann,1999,2004\nBob,1987,2001\n", "line 1.*looks like data"),
        (b"x,y\nAnn,NA,NaN\nBob,1,2\n", "line 2 has 3 cells.*row names"),
        (b'"x","y"\n"1",3,4\n"2",5,6\n', "line 2 has 3 cells.*row names"),
        (b'"x" "y"\n"1" 3 4\n"2" 5 6\n', "separated by spaces"),
        (b"x y\n12 250\n14 310\n", "separated by spaces"),
        (b"name,y\na,1\nb,3\nTotal,4\nSource: survey,\n", "line 4.*total"),
        (b"a,b\n1,2\na,b\n3,4\n", "line 3 is a second header"),
        (b'a,b,c\n"x\ny",1,2\n3,4\n5,6,7\n', "line 4 has 2 cells"),
        (b"a;b\n1,234;1\n", "line 2, column 'a'.*decimal="),
        (b"a;b\n1.234;1\n", "line 2, column 'a'.*decimal="),
        (b'a,b\n1.250,"1,2"\n2.125,"3,4"\n', "line 2.*decimal="),
        (b'a,b\n"1,2",0.5\n3,1.5\n', "line 2.*'1,2'.*decimal="),
        (b",Tea,,Coffee\na,b,c,d\n1,2,3,4\n5,6,7,8\n", r"line 1.*skip=\[1\]"),
        (DITTO.replace("\t", ",").encode(), "lines 3 to 5.*quotes=False"),
        (b"a,b\nx,2\ny,4\nMean,3\n", r"line 4.*total.*skip=\[4\]"),
        (b"a,b\nx,2\nAverage:,2\nTotal,2\n", r"skip=\[3, 4\]"),
        (b"state,2022\nOhio,1\nUtah,2\n", "line 1.*header=True.*header=False"),
        (b"a,b,c\nx,p,2\ny,q,3\n,Total,5\n", r"line 4.*total.*skip=\[4\]"),
        (b"id,b,c\n1,p,2\n2,q,3\n,Total,5\n", r"line 4.*total.*skip=\[4\]"),
        (b"a,b\nx,1\nSubtotal,1\ny,2\nTotal,3\n", r"skip=\[3, 5\]"),
        (SURVEY.encode(), r"line 1 could be a title.*skip=\[1\].*header=True"),
        (DITTO.encode(), "lines 3 to 5.*quotes=False"),
        (DITTO.replace('\t"\t', '\t"so\t').encode(), "lines 3 to 5.*quotes=False"),
        (DITTO.replace('4\t"', "4\tx").encode(), "never closed.*quotes=False"),
        (b"", "header"),
        (b"PK\x03\x04\x00\x00", "workbook"),
    ],
)
def test_names_the_cause(data, message, tmp_path):
    (path := tmp_path / "data.csv").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        lb.read_table(path)


def test_refuses_a_huge_file(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ValueError, match="50 MB"):
        lb.read_table(path)


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (path := tmp_path / "data.csv").write_text(text, saved_as)
        return lb.read_table(path, **options)

    return read


@pytest.mark.parametrize(
    ("text", "message", "values"),
    [
        ("a,b\n113803,1\n\nPC 17599,2\n", "line 4.*'PC 17599'", ["113803", "PC 17599"]),
        ("a,b\n1,1\n2,1\n3+,2\n", r"line 4.*'3\+'", ["1", "2", "3+"]),
        ('a,b\n1,"x\ny"\n?,z\n', r"line 4.*'\?'", ["1", "?"]),
        ("a,b\n5%,1\n7,1\n", "line 2.*'5%'", ["5%", "7"]),
        ("a,b\n1,1\n.,2\n", r"missing=\['\.'\]", ["1", "."]),
    ],
)
def test_an_odd_column_stays_text_with_a_warning(text, message, values, read):
    with pytest.warns(UserWarning, match=message) as caught:
        assert read(text)["a"].tolist() == values
    assert "column 'a'" in str(caught[0].message)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("country,2019,2020\nPeru,1.5,2.5\n", ["country", "2019", "2020"]),
        ("a,a,a.1\n1,2,3\n", ["a", "a.2", "a.1"]),
        ("region,NA,EU\nx,1,2\n", ["region", "NA", "EU"]),
    ],
)
def test_column_names(text, names, read):
    assert list(read(text)) == names


@pytest.mark.parametrize("odd", [0, 150])
def test_a_fuller_row_does_not_become_the_header(odd, read):
    rows = [f"p{i},a,NA,absent" if i == odd else f"p{i},a,{i}," for i in range(200)]
    table = read("\n".join(["name,group,score,", *rows]))
    assert len(table) == 200 and list(table) == ["name", "group", "score", "Unnamed: 3"]


def test_the_reader_decides_the_encoding_and_the_decimal_mark(read):
    assert read("имя\nИван\n", "cp1251", encoding="cp1251")["имя"].tolist() == ["Иван"]
    assert read("a;b\n1,234;1\n", decimal=",").a[0] == 1.234
    assert read("a;b\n1,234;1\n", decimal=".").a[0] == 1234
    assert read("a\n1,5\n2,5\n", decimal=",").a.tolist() == [1.5, 2.5]
    with pytest.raises(ValueError, match="encoding='klingon'"):
        read("a\n1\n", encoding="klingon")


@pytest.mark.parametrize(
    ("late", "wanted"), [("007", "007"), ("12345678901234567", "12345678901234567"), ("2.5", 2.5)]
)
def test_a_column_may_change_after_its_first_rows(late, wanted, read):
    table = read("a,b\n" + "1,0.5\n" * 300 + f",\nNA,NA\n{late},1.5\n,\n")
    assert len(table) == 302 and table.a.iloc[-1] == wanted
    assert read("a,b\n" + "1,0.5\n" * 300 + f"{late},1.5\n").a.iloc[-1] == wanted


def test_a_late_thousands_separator_is_not_a_decimal_point(read):
    assert read("a;b\n" + "1;0,5\n" * 300 + "1.000;1,5\n").a.iloc[-1] == 1000


@pytest.mark.parametrize(
    ("labels", "lines"),
    [
        (["Mean", "SD"], [302, 303]),
        (["Mean", "Median", "Std. Dev.", "Min", "Max", "N"], [302, 303, 304, 305, 306, 307]),
        (["mean", "std", "min", "25%", "max"], [302, 303, 304, 305, 306]),
        (["Average:", "Standard error:"], [302, 303]),
        (["Total", "n", "Source: census"], [302, 303, 304]),
        (["SD", "Total"], [303]),
    ],
)
def test_statistics_below_a_summary_are_refused_with_it(labels, lines, read):
    text = "state,y\n" + "OH,1.5\n" * 300 + "".join(f"{label},2.5\n" for label in labels)
    with pytest.raises(ValueError, match=re.escape(f"skip={lines}")):
        read(text)
    assert len(read(text, skip=lines)) == 300 + len(labels) - len(lines)


@pytest.mark.parametrize("labels", [["SC", "SD"], ["Ann", "Min", "Max"], ["Mean", "Kind", "Max"]])
def test_without_a_summary_above_it_a_statistics_name_is_data(labels, read):
    assert read("a,y\n" + "".join(f"{label},2\n" for label in labels)).a.tolist() == labels


def test_namibia_is_no_gap(read):
    text = "code,town,y\nZA,NA,1\nNA,Windhoek,NA\n,Oslo,3\n"
    assert read(text).isna().to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert read(text, missing=["NA"]).code.isna().tolist() == [False, True, True]


@pytest.mark.parametrize("repeats", [1, 300])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("rows", "codes"),
    [
        (['"1",NA', '"2","CA"', '"3",NA', '"4","TX"'], ["gap", "CA", "gap", "TX"]),
        (['"1","ZA"', '"2","NA"', '"3",NA'], ["ZA", "NA", "gap"]),
        (['"ZA",ZA', '"NA",NA'], ["ZA", "NA"]),
        (['"say ""NA"",NA,","ZA"', '"",NA', "", 'NA, "NA"'], ["ZA", "gap", "NA"]),
        (['"two\nlines","ZA"', '"two\nlines",NA', '"two\nlines","NA"'], ["ZA", "gap", "NA"]),
    ],
)
def test_among_quoted_codes_only_a_quoted_na_is_namibia(rows, codes, separator, repeats, read):
    text = "\n".join(['"id","code"', *rows * repeats]).replace(",", separator)
    assert read(text, quotes=True).code.fillna("gap").tolist() == codes * repeats


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        ("state,2022\nOhio,1\n", {"header": True}, {"state": ["Ohio"], "2022": [1]}),
        ("Title\n\nstate,2022\nOhio,1\n", {"header": True}, {"state": ["Ohio"], "2022": [1]}),
        ("a,\nx,1\ny,2\n", {"header": True}, {"a": ["x", "y"], "Unnamed: 1": [1, 2]}),
        (
            '  x   "y z"\n 12  2.5 \n  4 31.0\n',
            {"separator": " "},
            {"x": [12, 4], "y z": [2.5, 31]},
        ),
        ("x y\nA 1 2\n", {"separator": ","}, {"x y": ["A 1 2"]}),
        ("1,2\n", {"header": False}, {0: [1], 1: [2]}),
        ("a,b\nc,d\n", {"header": False}, {0: ["a", "c"], 1: ["b", "d"]}),
        (
            "5,,\n1,2,3\n1,2,3\n",
            {"header": False},
            {0: [5, 1, 1], 1: [None, 2, 2], 2: [None, 3, 3]},
        ),
        ("# made, by, a, logger\n1;2,5\n3;4,5\n", {"header": False}, {0: [1, 3], 1: [2.5, 4.5]}),
        ("a,?\n?,1.5\n2, . \n", {"missing": ["?", "."]}, {"a": [None, 2], "?": [1.5, None]}),
        (
            "a,b\n?,?\nx,NA\ny,2\n",
            {"missing": ["?"]},
            {"a": [float("nan"), "x", "y"], "b": [None, None, 2]},
        ),
        ("a;b\n-9;-9,0\n1;2,5\n", {"missing": [-9]}, {"a": [None, 1], "b": [None, 2.5]}),
        ("a,b\nx,2\nTotal,2\n", {"skip": [3]}, {"a": ["x"], "b": [2]}),
        ("a,b\nBP,2\nTotal,2\n", {"skip": []}, {"a": ["BP", "Total"], "b": [2, 2]}),
        ('a,b\n"x,5" pipe\n"",y\n', {"quotes": False}, {"a": ['"x', '""'], "b": ['5" pipe', "y"]}),
    ],
)
def test_an_option_settles_it(text, options, wanted, read):
    pd.testing.assert_frame_equal(read(text, **options), pd.DataFrame(wanted), check_dtype=False)


def test_the_options_that_a_message_names_give_the_right_table(read):
    assert read(DITTO, quotes=False).y.tolist() == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]
    assert len(read(DITTO, quotes=True)) == 4
    assert read(SURVEY, skip=[1]).Coffee.tolist() == [5, 2]
    assert read(SURVEY, header=True, skip=[2])["Age?"].tolist() == [30, 41]


@pytest.mark.parametrize(
    "options",
    [
        {"header": 0},
        {"quotes": "no"},
        {"missing": "NA"},
        {"skip": 1},
        {"skip": [0]},
        {"separator": ", "},
    ],
)
def test_a_bad_option_is_named(options, read):
    with pytest.raises(ValueError, match=f"^{[*options][0]} must"):
        read("a\n1\n", **options)


@pytest.mark.parametrize("rows_before", [0, 300])
def test_a_cell_may_be_very_long(rows_before, read):
    table = read("a,b\n" + "x,1\n" * rows_before + "y" * 200_000 + ",2\nz,\n")
    assert len(table.a[rows_before]) == 200_000


@pytest.mark.parametrize("number", ["0.000000000000000012345", "0.30000000000000004", "1e-320"])
def test_every_digit_is_read(number, read):
    assert read(f"a;b\n{number};1\n0.5;2\n").a[0] == float(number)
    assert read(f"a;b\n{number};1\n0.5;2\n".replace(".", ",")).a[0] == float(number)
