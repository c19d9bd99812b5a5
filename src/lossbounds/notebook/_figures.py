"""The book's figure style, and sliders that need no server."""

import base64
import html
import io
import sys
from collections.abc import Callable, Collection
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from ._text import as_text

_HUES = {
    "blue": "#0072B2",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#AA4499",
    "orange": "#E69F00",
}
COLORS = {
    "Forster–Warmuth": _HUES["blue"],
    "Vovk": _HUES["green"],
    "Least squares": _HUES["red"],
    "average": _HUES["purple"],
    "iterate": _HUES["orange"],
    "other": "#56B4E9",
    "bound": "#000000",
    "data": "#808080",
    **_HUES,
}
"""One colour for each method throughout the book, distinct for colour-blind readers.

What is no method takes a colour by its own name.
"""

_PIXELS_PER_POINT = 2  # sharp on a 1080p projector
# Jupyter strips styles and scripts from a notebook that it has not run. So this note shows just
# when the slider is dead.
_RUN_FIRST = (
    "<style>.run-first{display:none}</style>"
    '<p class="run-first"><b>Run the notebook down to this cell to make the slider work.</b></p>'
)


def _shell() -> Any:
    """The notebook's shell, if this is a notebook."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def setup() -> None:
    """Set the book's figure style, and show figures as sharp, small pictures.

    Call it once, at the top of a notebook. See :doc:`/book/reference/contributing`.
    """
    if shell := _shell():
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        shell.run_line_magic("matplotlib", "inline")
        set_matplotlib_formats()  # the method below draws the image instead
        Figure._repr_mimebundle_ = lambda figure, **_: _bundle([_frame(figure)])  # type: ignore[attr-defined]
    elif hasattr(sys, "ps1"):  # at Python's own prompt, a figure opens as soon as it is drawn
        plt.ion()
    plt.rc("figure", figsize=(7.2, 3.9), dpi=100)
    plt.rc("figure.constrained_layout", use=True)
    plt.rc("font", size=12.5)
    plt.rc("axes", titlesize=12.5, grid=True, axisbelow=True)
    distinct = list(dict.fromkeys(COLORS.values()))
    plt.rc("axes", prop_cycle=plt.cycler(color=distinct))  # type: ignore[attr-defined]
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("grid", color="#e8e8e8")
    plt.rc("lines", linewidth=2.2, markersize=5)
    plt.rc("legend", fontsize=11.5, framealpha=0.9, edgecolor="none")


def _frame(figure: Figure) -> dict[str, Any]:
    drawn, packed = io.BytesIO(), io.BytesIO()
    unpacked = {"compress_level": 0}  # it is read back at once
    figure.savefig(
        drawn, format="png", dpi=100 * _PIXELS_PER_POINT, facecolor="white", pil_kwargs=unpacked
    )
    # A palette makes the file a third of the size.
    image = Image.open(drawn).convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE)
    image.save(packed, "png")
    png = base64.b64encode(packed.getvalue()).decode()
    return {"png": png, "width": round(image.width / _PIXELS_PER_POINT)}


def _bundle(frames: list[dict[str, Any]], shown: int = 0) -> tuple[dict[str, Any], dict[str, Any]]:
    """A cell's output and its metadata, from the frames of a slider or the one of a figure."""
    return {"image/png": frames[shown]["png"]}, {"image/png": {"width": frames[shown]["width"]}}


def slider(
    draw: Callable[[Any], Figure], values: Collection[Any], *, label: str, alt: str, start: int = 0
) -> None:
    """Show ``draw(value)`` for each of `values`, switched by a slider that needs no server.

    `label` names the parameter and `alt` describes the picture. The frame at index `start` shows
    first, and alone in print. For an example see :doc:`/book/paper/03-gaussian`.
    """
    if not 0 <= start < len(values):
        raise ValueError(f"start must index one of the {len(values)} values, not {start!r}")
    frames, images, names = [], [], [html.escape(as_text(value, ".4g")) for value in values]
    for i, value in enumerate(values):
        frames.append(_frame(figure := draw(value)))
        plt.close(figure)
        images.append(
            f'<img src="data:image/png;base64,{frames[i]["png"]}" width="{frames[i]["width"]}" '
            f'alt="{html.escape(f"{alt} Here {label} = ")}{names[i]}." title="{names[i]}" '
            f'style="max-width:100%;display:{"block" if i == start else "none"}">'
        )
    switch = (
        "const f=this.closest('.slider').querySelectorAll('img'),v=f[this.value].title;"
        "f.forEach((m,i)=>m.style.display=i==this.value?'block':'none');"
        "this.previousElementSibling.textContent=v;this.setAttribute('aria-valuetext',v)"
    )
    data, metadata = _bundle(frames, start)
    data["text/html"] = (
        f'<div class="slider">{"".join(images)}<label>{html.escape(label)} = '
        f"<span>{names[start]}</span> "
        f'<input type="range" min="0" max="{len(frames) - 1}" value="{start}" autocomplete="off" '
        f'aria-valuetext="{names[start]}" oninput="{switch}" onkeydown="event.stopPropagation()">'
        f"</label></div>{_RUN_FIRST}"
    )
    if shell := _shell():
        shell.display_pub.publish(data, metadata)
