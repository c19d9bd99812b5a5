"""Boxes and arrows, drawn with matplotlib so that nbval checks a diagram like any figure."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from ._figures import COLORS

_Point = tuple[float, float]


def diagram(width: float, height: float) -> Axes:
    """A blank sheet as wide as a figure, with coordinates from (0, 0) to (`width`, `height`).

    For an example see :doc:`/book/paper/01-total-and-instantaneous`.

    Returns:
        matplotlib's axes, to pass to :func:`box` and :func:`arrow`.
    """
    inches = plt.rcParams["figure.figsize"][0]
    ax = plt.figure(figsize=(inches, inches * height / width), layout="none").add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, width), ylim=(0, height), xticks=[], yticks=[])
    ax.set_axis_off()
    return ax


def box(
    ax: Axes, center: _Point, size: _Point, text: str = "", color: str = "data", **style: Any
) -> None:
    """Draw `text` in a tinted box. `color` is a key of `COLORS`, and `style` goes to the text."""
    (x, y), (width, height) = center, size
    red, green, blue = (0.84 + 0.16 * part for part in to_rgb(COLORS[color]))
    corner = (x - width / 2, y - height / 2)
    ax.add_patch(Rectangle(corner, width, height, fc=(red, green, blue), ec=COLORS[color], lw=1.4))
    ax.text(x, y, text, ha="center", va="center", **style)


def arrow(ax: Axes, start: _Point, end: _Point, color: str = "bound", **style: Any) -> None:
    """Draw an arrow on any axes. `color` is a key of `COLORS`, and `style` goes to the arrow."""
    look = {"arrowstyle": "-|>", "color": COLORS[color], "lw": 1.5, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", end, start, arrowprops=look | style)
