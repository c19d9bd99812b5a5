"""The written exam, as pages to print."""

import html
import shutil
from importlib.resources import files
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbclient import NotebookClient
from nbformat import NotebookNode

from .. import ROOT
from .sets import for_year

_PAGE = """\
<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<script defer src="mathjax/tex-chtml.js"></script>
<style>
  @page {{ margin: 2cm; }}
  body {{ font: 11.5pt/1.45 Georgia, serif; max-width: 17cm; margin: auto; }}
  h1 {{ font-size: 1.5em; }} h2 {{ font-size: 1.15em; }} section {{ break-inside: avoid; }}
  .data {{ font-weight: bold; margin-left: 2em; }}
  .solution {{ border-left: 3px solid #0072b2; padding-left: 1em; }}
</style>
{body}
"""


def exam_page(notebook: NotebookNode, with_answers: bool) -> str:
    def formula(tex: str, _: object) -> str:
        return rf"\({html.escape(tex)}\)"

    markdown, parts = MarkdownIt().use(dollarmath_plugin, renderer=formula), []
    for cell in notebook.cells:
        is_answer = "solution" in cell.metadata.get("tags", [])
        if is_answer and not with_answers:
            continue
        printed = "".join(output.text for output in cell.get("outputs", []))
        if cell.cell_type == "markdown":
            content = markdown.render(cell.source)
        else:
            content = f'<p class="data">{html.escape(printed)}</p>' if printed else ""
        new_question = "</section><section>" if cell.source.startswith("## ") else ""
        parts.append(
            new_question + (f'<div class="solution">{content}</div>' if is_answer else content)
        )
    title = "Answers and marking scheme" if with_answers else "Examination"
    return _PAGE.format(title=title, body=f"<section>{''.join(parts)}</section>")


def write(folder: Path, year: int) -> None:
    exam = NotebookClient(for_year(ROOT / "book/course/exam/exam.ipynb", year)).execute()
    (folder / "exam.html").write_text(exam_page(exam, with_answers=False), "utf-8")
    (folder / "answers.html").write_text(exam_page(exam, with_answers=True), "utf-8")
    shutil.copytree(str(files("sphinx-mathjax-offline") / "static/mathjax"), folder / "mathjax")
