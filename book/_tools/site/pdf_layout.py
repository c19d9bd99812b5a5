"""What the PDF needs beyond Sphinx's defaults."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import is_exercise_node, is_solution_node

# _config.yml turns numbering off until Part I, so that Chapter 1 is still the paper's Section 1.
_NUMBERING = {
    "Background": r"\gdef\thefigure{P.\arabic{figure}}",
    "Part I. The paper": r"\setcounter{secnumdepth}{2}\gdef\thefigure{\thechapter.\arabic{figure}}",
    "Reference": r"\appendix",
}
_LONG_TABLE = 30  # rows; Sphinx stops wrapping text past this length
_WIDE_ROW = 110  # characters; past this, LaTeX squeezes the short columns


def _before(node: nodes.Element, latex: str) -> None:
    command = nodes.raw("", latex, format="latex")
    node.parent.insert(node.parent.index(node), command)


def _add_parts(app: Sphinx, doctree: nodes.document) -> None:
    parts = app.env.tocs[app.config.root_doc].findall(addnodes.toctree)
    captions = {part["includefiles"][0]: part["caption"] for part in parts}
    for start in list(doctree.findall(addnodes.start_of_file)):
        if caption := captions.get(start["docname"]):
            latex = rf"\part*{{{caption}}}\addcontentsline{{toc}}{{part}}{{{caption}}}"
            _before(start, latex + _NUMBERING.get(caption, ""))


def _wrap_columns(table: nodes.table) -> None:
    """Share the page's width by the length of each column's text."""
    rows = list(table.findall(nodes.row))
    table["classes"].append("colwidths-given")
    for i, column in enumerate(table.findall(nodes.colspec)):
        lengths = [len(row[i].astext()) for row in rows]
        column["colwidth"] = 12 + sum(lengths) // len(rows)


def _title_proof(proof: nodes.admonition) -> None:
    """The word "Proof" moves from the text to the bar, which sphinx-proof leaves empty."""
    opening = next(proof.findall(nodes.Text))
    opening.parent.replace(opening, nodes.Text(opening.removeprefix("Proof. ")))
    proof.insert(0, nodes.title(text="Proof"))


def _name_file_in_links(start: addnodes.start_of_file) -> None:
    """A link within a file must still work once it has moved to the end of the chapter."""
    for box in start.findall(nodes.Admonition):
        for link in box.findall(nodes.reference):
            if type(link) is nodes.reference and "refid" in link:  # an exercise's needs no file
                link["refuri"] = f"%{start['docname']}#{link.attributes.pop('refid')}"


def _move_answers(chapter: nodes.Element) -> None:
    """Paper cannot fold them away, so the hints and then the solutions end the chapter."""
    answers: dict[str, list[nodes.Node]] = {"Hints": [], "Solutions": []}
    for box in list(chapter.findall(nodes.Admonition)):
        if is_exercise_node(box):
            exercise = box[0].astext().partition(" (")[0]
        elif is_solution_node(box) or "hint" in box["classes"]:
            box.parent.remove(box)
            next(box.findall(nodes.paragraph)).insert(0, nodes.strong(text=f"{exercise}. "))
            body = box[1].children if is_solution_node(box) else box[1:]
            answers["Solutions" if is_solution_node(box) else "Hints"] += body
    for heading, content in answers.items():
        if content:
            latex = rf"\section*{{{heading}}}\markright{{{heading}}}"
            chapter += [nodes.raw("", latex, format="latex"), *content]


def _adapt(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "latex":
        return
    _add_parts(app, doctree)
    for node in list(doctree.findall(nodes.Element)):
        if "tag_hide-input" in node["classes"]:  # paper cannot fold code away
            for code in list(node.findall(nodes.container)):
                if "cell_input" in code["classes"]:
                    code.parent.remove(code)
        elif "exercise" in node["classes"] and "label" in node:
            # sphinx-exercise labels it under a name that references do not use.
            _before(node, rf"\phantomsection\label{{{node['docname']}:{node['label']}}}")
        elif isinstance(node, nodes.admonition) and "proof" in node["ids"]:
            _title_proof(node)
        elif isinstance(node, nodes.table):
            widths = [len(row.astext()) for row in node.findall(nodes.row)]
            if len(widths) > _LONG_TABLE or max(widths) > _WIDE_ROW:
                _wrap_columns(node)
        elif isinstance(node, nodes.image):
            node["width"] = "80%"
    files = list(doctree.findall(addnodes.start_of_file))  # a chapter, then its sections
    for start in reversed(files):
        _name_file_in_links(start)
    for start in files:
        _move_answers(start)
    for box in list(doctree.findall(nodes.Admonition)):  # no title alone at the foot of a page
        _before(box, r"\Needspace*{7\baselineskip}")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", _adapt)
    return {"parallel_read_safe": True}
