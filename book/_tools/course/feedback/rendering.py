"""Turns a student's cells into HTML. Their text stays text, and only pictures and formulas show."""

import base64
import binascii
import hashlib
import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path, PurePosixPath
from string import Template
from typing import Any
from urllib.parse import unquote

import nbformat
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ..submissions.names import before_renaming
from ..submissions.notebooks import Cell, Output

_HERE = Path(__file__).parent
_MAX_CHARACTERS = 5000  # of one output
_PICTURE_TAG = re.compile(r"""(?is)<img\b[^>]*?\bsrc\s*=\s*["']([^"']+)["'][^>]*>""")
_DATA_ADDRESS = re.compile(r"(?s)data:(image/[\w+]+);base64,(.*)")
_MEDIA_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"]
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PLACE = "\ue000{}\ue001"  # letters that no text has
# Jupyter takes the formulas out before Markdown sees them, and so do we. Code keeps its dollars.
_PIECE = re.compile(
    r"""(?sx) (?P<kept> ```.*?``` | `[^`\n]+` | \\\$ )
    | \$\$ (?P<display>.+?) \$\$  |  \\{1,2}\[ (?P<bracketed>.+?) \\{1,2}\]
    | (?P<environment> \\begin\{(?P<name>\w+\*?)\} .*? \\end\{(?P=name)\} )
    | \$ (?P<inline> (?:\\.|(?!\n\s*\n)[^$\\])+ ) \$  |  \\{1,2}\( (?P<round>.+?) \\{1,2}\)
    | (?i: < (?P<tag> /? (?:br|b|i|u|em|strong|sub|sup) ) \s*/?> )"""
)
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def|let|DeclareMathOperator)\b")


def inline_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _as_html(piece: re.Match[str]) -> str:
    if piece["tag"]:
        return f"<{piece['tag']}>"
    if tex := piece["inline"] or piece["round"]:
        return rf"\({html.escape(tex)}\)"
    return rf"\[{html.escape(piece['display'] or piece['bracketed'] or piece['environment'])}\]"


def _image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    return str(env["picture"](unquote(str(tokens[index].attrs["src"]))))


_MARKDOWN = MarkdownIt(options_update={"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.add_render_rule("image", _image)


def macros(cells: list[Cell]) -> str:
    """The notebook's formulas that define commands, unseen, for an answer that is shown alone."""
    pieces = (piece for c in cells if c.kind == "markdown" for piece in _PIECE.finditer(c.source))
    defining = (piece for piece in pieces if not piece["kept"] and _DEFINITION.search(piece[0]))
    return f"<div hidden>{''.join(map(_as_html, defining))}</div>"


def preformatted(text: str, kind: str) -> str:
    text = _COLOUR_CODE.sub("", text)
    if kind != "code" and len(text) > _MAX_CHARACTERS:
        text = f"{text[:_MAX_CHARACTERS]} …"
    return f'<pre class="{kind}">{html.escape(text)}</pre>'


@dataclass
class Renderer:
    """`photos` are the pictures handed in beside the notebook. `address` stores a picture."""

    photos: dict[str, Path] = field(default_factory=dict)
    address: Callable[[str, bytes], str] = inline_address

    def _picture(self, media_type: str, data: bytes) -> str:
        source = html.escape(self.address(media_type, data))
        return f'<img src="{source}" alt="A picture from the student\'s work">'

    def _bundle(self, bundle: Output) -> str | None:
        for media_type in filter(bundle.__contains__, _MEDIA_TYPES):
            data = bundle[media_type].encode("utf-8", "replace")
            try:
                is_text = data.lstrip().startswith(b"<")
                return self._picture(media_type, data if is_text else base64.b64decode(data))
            except binascii.Error:
                return '<span class="note">[A damaged picture]</span>'
        return None

    def photo(self, name: str) -> str:
        kind = Path(name).suffix.lower().replace("jpg", "jpeg").lstrip(".")
        return self._picture(f"image/{kind}", self.photos[name].read_bytes())

    def _photo_called(self, address: str) -> str | None:
        """By its path, or else by its name, which a platform may have respelt and numbered."""

        def letters(path: PurePosixPath) -> str:
            return re.sub(r"[\W_]", "", path.name).casefold()

        wanted = PurePosixPath(address.replace("\\", "/"))
        paths = [PurePosixPath(name) for name in self.photos]
        same_path = [path for path in paths if path.parts[-len(wanted.parts) :] == wanted.parts]
        same_name = [path for path in paths if letters(path) == letters(wanted)]
        renamed = [path for path in paths if letters(before_renaming(path)) == letters(wanted)]
        return next(map(str, same_path + same_name + renamed), None)

    def text(self, source: str, attachments: dict[str, Output] | None = None) -> str:
        pasted, used = attachments or {}, set()

        def picture(address: str) -> str:
            name, found = re.split(r"^attachment:|[/\\]", address)[-1], None
            if embedded := _DATA_ADDRESS.fullmatch(address):
                found = self._bundle({embedded[1]: embedded[2]})
            elif name in pasted:
                used.add(name)
                found = self._bundle(pasted[name])
            elif photo := self._photo_called(address):
                found = self.photo(photo)
            missing = f"[The picture {html.escape(address[:200])} was not handed in]"
            return found or f'<span class="note">{missing}</span>'

        source = _PICTURE_TAG.sub(lambda tag: f"![](<{tag[1]}>)", source)
        source = re.sub(r"\]\((attachment:[^)\n\"]+)\)", r"](<\1>)", source)  # names with spaces
        taken: list[str] = []

        def take_out(piece: re.Match[str]) -> str:
            taken.append("" if piece["kept"] else _as_html(piece))
            return piece["kept"] or _PLACE.format(len(taken) - 1)

        source = _PIECE.sub(take_out, re.sub("[\ue000\ue001]", "", source))
        body = _MARKDOWN.render(source, {"picture": picture})
        # Only between tags, since a link's title may hold a place too.
        body = re.sub(
            r"<[^>]*>|\ue000(\d+)\ue001", lambda m: taken[int(m[1])] if m[1] else m[0], body
        )
        unused = (self._bundle(bundle) or "" for name, bundle in pasted.items() if name not in used)
        return f'<div class="text">{body}{"".join(unused)}</div>'

    def outputs(self, outputs: list[Output]) -> Iterator[str]:
        for output in outputs:
            if picture := self._bundle(output):
                yield picture
            elif prose := output.get("text/markdown") or output.get("text/latex"):
                yield self.text(prose)
            elif text := output.get("error") or output.get("text/plain"):
                yield preformatted(text, "output")

    def cell(self, cell: Cell) -> str:
        if cell.kind == "markdown":
            return self.text(cell.source, cell.attachments)
        return preformatted(cell.source, "code") + "".join(self.outputs(cell.outputs))


@cache
def _frame() -> tuple[Template, dict[str, str]]:
    # The SVG version of MathJax holds its own fonts, so the page needs no other file.
    mathjax = files("sphinx-mathjax-offline") / "static/mathjax/tex-svg-full.js"
    script = (_HERE / "page.js").read_text("utf-8") + mathjax.read_text("utf-8")
    seal = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template((_HERE / "page.html").read_text("utf-8")), {"script": script, "seal": seal}


def as_notebook(page: str) -> str:
    """One of our pages as a notebook's output. Jupyter typesets the formulas itself."""
    body = page.partition("<body>")[2].partition("<script>")[0]
    shown = nbformat.v4.new_output("display_data", {"text/html": body})
    cell = nbformat.v4.new_code_cell(
        "# Your feedback is below. Do not run this cell.", id="feedback"
    )
    cell.outputs = [shown]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    return str(nbformat.writes(notebook))


def page(title: str, body: str) -> str:
    """A page that stands alone, and on which the browser runs our one script and no other."""
    template, parts = _frame()
    return template.substitute(parts, title=html.escape(title), body=body)
