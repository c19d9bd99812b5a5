"""A table's columns as curves, in the book's colours."""

from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._lazy import is_instance
from ._figures import COLORS

_METHODS = {  # the line and the marker that go with each one's colour
    "bound": ("--", ""),
    "Forster–Warmuth": ("-", "o"),
    "Vovk": ("-.", "^"),
    "Least squares": (":", "s"),
    "iterate": ("-", "s"),
    "average": ("-", "o"),
}
_SPARE_COLORS = ("purple", "orange", "other", "data", "blue", "green", "red")


def _looks(columns: Any) -> list[dict[str, Any]]:
    """A method's look goes to the first column that names it, as "last iterate" names "iterate"."""
    names = [str(column).lower() for column in columns]
    for alias, method in (("-", "–"), ("averaging", "average"), ("paper's", "forster–warmuth")):
        names = [name.replace(alias, method) for name in names]
    looks = {}
    for method, (line, marker) in _METHODS.items():
        for place, name in enumerate(names):
            if method.lower() in name and place not in looks:
                looks[place] = {"color": COLORS[method], "linestyle": line, "marker": marker}
                break
    taken = {look["color"] for look in looks.values()}
    spare = cycle(COLORS[color] for color in _SPARE_COLORS if COLORS[color] not in taken)
    markers = cycle("Dvp")
    return [
        looks.get(place) or {"color": next(spare), "marker": next(markers)}
        for place in range(len(names))
    ]


def curves(
    data: Any,
    x: Any = None,
    *,
    log: str = "",
    errors: Any = None,
    ax: Axes | None = None,
    **settings: Any,
) -> None:
    """Draw each column of `data`, or of the DataFrame that it makes, against `x` or its index.

    A column that names one of the book's methods gets that method's colour, and one whose name
    contains "bound" is black and dashed. `errors` is a table like `data`, of the bars' lengths each
    way. `log` names the logarithmic axes: "x", "y" or "xy". A logarithmic y axis is mirrored if a
    value is negative. The `settings`, such as ``ylabel="risk"``, go to matplotlib's ``ax.set``.
    See :doc:`/book/paper/05-bernoulli`.
    """
    if log not in ("", "x", "y", "xy"):
        raise ValueError(f'log must be "x", "y" or "xy", not {log!r}')
    frame = pd.DataFrame(data) if x is None else pd.DataFrame(data).set_axis(x)
    axes = ax or plt.subplots()[1]
    for (name, values), look in zip(frame.items(), _looks(frame), strict=True):
        label = f"{name} (infinite)" if np.isinf(values).any() else str(name)
        axes.plot(frame.index, values, label=label, markersize=5 if len(frame) <= 25 else 0, **look)
        if errors is not None and name in errors:
            axes.errorbar(frame.index, values, errors[name], fmt="none", capsize=4, c=look["color"])
    axes.set_xlabel(str(frame.index.name or ""))
    if is_instance(data, "lossbounds.experiments", "Comparison"):
        axes.set_ylabel(f"excess risk\n{data.columns.name}")
    axes.set(**{f"{axis}scale": "log" for axis in log})
    axes.set(**settings)
    if axes.get_yscale() == "log" and (frame < 0).any(axis=None):
        axes.set_yscale("symlog", linthresh=frame.abs().median().min() or 1e-3)
    if axes.get_xscale() == "log" and len(frame) <= 6:
        axes.set_xticks(frame.index, [f"{value:,g}" for value in frame.index])
        axes.set_xticks([], minor=True)
    beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    axes.legend(**beside if ax is None and frame.shape[1] > 4 else {})
