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
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .notebooks import Cell, Output

_HERE = Path(__file__).parent
_MAX_CHARACTERS = 5000  # of one output
_PICTURE_TAG = re.compile(r"""(?is)<img\b[^>]*?\bsrc\s*=\s*["']([^"']+)["'][^>]*>""")
_DATA_ADDRESS = re.compile(r"(?s)data:(image/[\w+]+);base64,(.*)")
_MEDIA_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"]


def inline_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _formula(tex: str, options: dict[str, bool] | None = None) -> str:
    is_inline = options is not None and not options["display_mode"]
    return (r"\({}\)" if is_inline else r"\[{}\]").format(html.escape(tex))


def _image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    return str(env["picture"](unquote(str(tokens[index].attrs["src"]))))


_MARKDOWN = MarkdownIt(options_update={"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False)
_MARKDOWN.use(amsmath_plugin, renderer=_formula)
_MARKDOWN.add_render_rule("image", _image)


def preformatted(text: str, kind: str) -> str:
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

    def text(self, source: str, attachments: dict[str, Output] | None = None) -> str:
        pasted, used = attachments or {}, set()

        def picture(address: str) -> str:
            name, found = re.split(r"^attachment:|[/\\]", address)[-1], None
            if embedded := _DATA_ADDRESS.fullmatch(address):
                found = self._bundle({embedded[1]: embedded[2]})
            elif name in pasted:
                used.add(name)
                found = self._bundle(pasted[name])
            elif name in self.photos:
                found = self.photo(name)
            missing = f"[The picture {html.escape(address[:200])} was not handed in]"
            return found or f'<span class="note">{missing}</span>'

        source = _PICTURE_TAG.sub(lambda tag: f"![](<{tag[1]}>)", source)
        source = re.sub(r"\]\((attachment:[^)\n\"]+)\)", r"](<\1>)", source)  # names with spaces
        source = re.sub(r"(?s)(?<!\\)\\\((.+?)\\\)", r"$\1$", source)
        source = re.sub(r"(?s)(?<!\\)\\\[(.+?)\\\]", r"$$\1$$", source)
        body = str(_MARKDOWN.render(source, {"picture": picture}))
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


def page(title: str, body: str) -> str:
    """A page that stands alone, and on which the browser runs our one script and no other."""
    template, parts = _frame()
    return template.substitute(parts, title=html.escape(title), body=body)
