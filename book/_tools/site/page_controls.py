"""What the site's pages need beyond the theme's defaults."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

from .. import punctuation


def _plain_solution_titles(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """The title is the bar that unfolds a solution, so it must not be a link as well."""
    if app.builder.format == "html":
        for solution in doctree.findall(solution_node):
            title = solution[0]
            title[:] = [nodes.Text(title.astext().partition(" (")[0])]
            solution["classes"].append(f"solution-{solution['target_label']}")


def _adapt(app: Sphinx, pagename: str, template: str, context: dict[str, Any], _: Any) -> None:
    if "body" in context:
        context["body"] = punctuation.tied(context["body"])
    # Jupyter Book always loads Thebe, which runs cells on a server. The book has none.
    scripts = context["script_files"]
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename} {s.attributes}".lower()]
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("url", "").endswith(".ipynb"):
                button["url"] = context["pathto"](f"full/{Path(pagename).name}-full.ipynb", 1)
                button["tooltip"] = "Download the notebook, with its solutions"


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_js_file("book.js", loading_method="defer")
    app.connect("doctree-resolved", _plain_solution_titles)
    app.connect("html-page-context", _adapt, priority=900)
    return {"parallel_read_safe": True}
