import importlib.metadata
import json
import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from inspection import SITE
from nbclient import NotebookClient
from strict_nbval import PLOTTED

CHAPTERS = sorted((SITE.parents[1] / "book").glob("*/*.ipynb"), key=lambda path: path.name)
ARCHIVE = SITE / "student" / "lossbounds-student.zip"
FEWER_EXERCISES = {"17-open-problems": 0, "appendix": 2}
STATEMENT = r"(?:Theorem|Lemma|Proposition|Corollary) [\w.]+"
MARKUP = r":::|\{(prf:|eq\}|ref\}|cite|exercise|solution)|^\(.*\)=$|\$\$ \(|FORMULA\d|\]\(#"


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_student_notebook(chapter):
    text = zipfile.ZipFile(ARCHIVE).read(f"lossbounds-student/notebooks/{chapter.name}")
    assert text == (SITE / "student" / chapter.name).read_bytes()
    notebook, original = nbformat.reads(text.decode(), 4), nbformat.read(chapter, 4)
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.search(MARKUP, prose, flags=re.MULTILINE)

    least = FEWER_EXERCISES.get(chapter.stem, 3)
    kept = [c for c in original.cells if "solution" not in c.metadata.get("tags", [])]
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for ours, theirs in zip(code, (c for c in kept if c.cell_type == "code"), strict=True):
        if "check" in ours.metadata.get("tags", []):
            assert not {*ours.source.splitlines()} & {*theirs.source.splitlines()} - {"", ")"}
        else:
            assert re.sub(r"^answer_\d+", "answer", ours.source) == theirs.source
    assert prose.count("<summary>Hint") == prose.count("#### Exercise") >= least
    written = sum("written" in cell.metadata.get("tags", []) for cell in original.cells)
    assert prose.count("*Your answer:*") == written and "Solution" not in prose
    checks = [cell for cell in notebook.cells if "check" in cell.metadata.get("tags", [])]
    assert (len(checks) >= 2 or chapter.stem in FEWER_EXERCISES) and not any(
        cell.outputs for cell in checks
    )


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_the_full_notebook_has_all_the_code_and_the_sites_numbers(chapter):
    notebook = nbformat.read(SITE / "full" / f"{chapter.stem}-full.ipynb", 4)
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.search(MARKUP, prose, flags=re.MULTILINE)

    def code(cells):
        kept = [c for c in cells if "check" not in c.metadata.get("tags", [])]
        kept = [cell for cell in kept if cell.cell_type == "code"]
        for output in (output for cell in kept for output in cell.outputs):
            output.get("data", {}).pop(PLOTTED, None)
        return [(re.sub(r"\b(answer|solved|my)(_\d+|\b|_)", "", c.source), c.outputs) for c in kept]

    assert code(notebook.cells) == code(nbformat.read(chapter, 4).cells)
    least = FEWER_EXERCISES.get(chapter.stem, 3)
    assert prose.count("#### Solution to") == prose.count("#### Exercise") >= least
    html = (SITE / "book" / chapter.parent.name / f"{chapter.stem}.html").read_text("utf-8")
    assert re.findall(r"\\tag\{(.+?)\}", prose) == re.findall(r'"eqno">\((.+?)\)', html)
    statements = [c.source for c in notebook.cells if re.match(f"#### {STATEMENT}", c.source)]
    titles = [re.search(STATEMENT, text)[0] for text in statements]
    assert titles == re.findall(f'"caption-number">({STATEMENT})', html)
    assert all(line.startswith(">") for text in statements for line in text.splitlines()[2:])


@pytest.mark.parametrize("folder", ["student", "full"])
def test_a_link_leads_to_the_cell_that_it_names(folder):
    books = {p.name: nbformat.read(p, 4).cells for p in (SITE / folder).glob("*.ipynb")}
    prose = "\n".join(c.source for cells in books.values() for c in cells)
    links = re.findall(r"\[([^\[\]]+)\]\(([\w-]+\.ipynb)(?:#cell-id=([\w-]+))?\)", prose)
    assert len(links) == prose.count(".ipynb") > len(books) and ".html#" not in prose
    for text, name, cell_id in links:
        (target,) = [c for c in books[name] if c.id == cell_id] if cell_id else books[name][:1]
        if re.fullmatch(rf"{STATEMENT}|Exercise \S+", text := " ".join(text.split())):
            assert target.source.startswith(f"#### {text}")
        elif number := re.fullmatch(r"\((\S+)\)", text):
            assert rf"\tag{{{number[1]}}}" in target.source
        else:
            assert target.source.startswith(("#", "|"))


def printed(cell):
    """A busy kernel may send one line in two pieces."""
    return "".join(output.text for output in cell.outputs)


def test_after_run_all_no_check_takes_the_solution_for_an_answer():
    notebook = nbformat.read(SITE / "full" / "04-leave-one-out-full.ipynb", 4)
    checks = [cell for cell in notebook.cells if "check" in cell.metadata.get("tags", [])]
    again = [nbformat.v4.new_code_cell(cell.source) for cell in checks]
    notebook.cells += [nbformat.v4.new_code_cell("answer_1 = -123"), *again]
    NotebookClient(notebook).execute()
    assert {printed(cell) for cell in checks + again[1:]} == {"Not answered yet.\n"}
    assert printed(again[0]).startswith("Not right yet.")  # its own check, and no other


def test_the_zip_asks_for_no_tool_of_the_book(tmp_path):
    zipfile.ZipFile(ARCHIVE).extractall(tmp_path)
    options = "--dry-run --ignore-installed --quiet --report - -r requirements.txt".split()
    command = [sys.executable, "-m", "pip", "install", *options]
    report = subprocess.check_output(command, cwd=tmp_path / "lossbounds-student")
    names = {item["metadata"]["name"].lower() for item in json.loads(report)["install"]}
    assert len(names) <= 120 and not names & {"playwright", "mypy", "sphinx", "pytest", "nbgrader"}
    code = "\n".join(cell.source for path in CHAPTERS for cell in nbformat.read(path, 4).cells)
    imported = set(re.findall(r"(?m)^ *(?:import|from) (\w+)", code)) - sys.stdlib_module_names
    providers = importlib.metadata.packages_distributions()
    assert {providers[module][0].lower() for module in imported - {"lossbounds"}} <= names


def test_jupyterlabs_compiled_helpers_have_a_wheel_for_intel_macs(tmp_path):
    pins = (SITE.parents[1] / "requirements.txt").read_text("utf-8")
    assert "turbohtml" not in pins  # it has none, and nbconvert 7.18 needs it
    pin = re.search(r"argon2-cffi-bindings==\S+", pins)[0]
    options = "--quiet --no-deps --only-binary :all: --platform macosx_13_0_x86_64".split()
    subprocess.run([sys.executable, "-m", "pip", "download", *options, pin], cwd=tmp_path)
    assert list(tmp_path.glob("argon2_cffi_bindings-*.whl"))


def test_the_unpacked_zip_installs_and_runs_a_notebook(tmp_path):
    zipfile.ZipFile(ARCHIVE).extractall(tmp_path)
    folder, installed = tmp_path / "lossbounds-student", tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", installed]
    subprocess.run([*pip, folder], check=True)
    notebook = nbformat.read(folder / "notebooks" / "06c-pseudoinverse.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(lb.__file__)"))
    NotebookClient(notebook).execute(env={**os.environ, "PYTHONPATH": str(installed)})
    checks = [cell for cell in notebook.cells if "check" in cell.metadata.get("tags", [])]
    assert {printed(cell) for cell in checks} == {"Not answered yet.\n"}
    assert printed(notebook.cells[-1]).startswith(str(installed))


def test_the_zip_holds_what_pip_needs():
    names = {
        name.removeprefix("lossbounds-student/") for name in zipfile.ZipFile(ARCHIVE).namelist()
    }
    modules = SITE.parents[1].glob("src/lossbounds/**/*.py")
    assert names >= {
        "constraints.txt",
        "requirements.txt",
        "pyproject.toml",
        "README.md",
        "LICENSE",
    }
    readme = zipfile.ZipFile(ARCHIVE).read("lossbounds-student/README.md").decode()
    assert "uv run" in readme and "pip install" in readme and "make " not in readme
    assert names >= {path.relative_to(SITE.parents[1]).as_posix() for path in modules}
