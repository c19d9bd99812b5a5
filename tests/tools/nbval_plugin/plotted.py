"""Every number, label and style in a figure, as data that a test can compare."""

from typing import Any

import numpy as np
from matplotlib import collections, colors, lines, patches, spines, text
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.legend import Legend

# Matplotlib's names for what an artist looks like. Each kind of artist has some of them.
_COLORS = ("color", "facecolor", "edgecolor", "markerfacecolor", "markeredgecolor")
_AMOUNTS = ("alpha", "linewidth", "markersize", "sizes", "fontsize", "rotation", "zorder")
_STYLES = ("linestyle", "drawstyle", "marker", "markevery", "fillstyle", "hatch", "ha", "va")


def _numbers(values: Any) -> str:
    return " ".join(f"{v:.8g}" for v in np.ma.filled(np.ma.ravel(values).astype(float), np.nan))


def _looks(artist: Any) -> str:
    """How an artist is drawn, wherever it is."""
    looks = []
    for name in _COLORS + _AMOUNTS + _STYLES:
        value = getattr(artist, f"get_{name}", lambda: None)()
        if value is None:
            continue
        if name in _COLORS:
            value = " ".join(colors.to_hex(rgba, True) for rgba in colors.to_rgba_array(value))
        elif name in _AMOUNTS:
            value = _numbers(value)
        looks.append(f"{name} {value}")
    if isinstance(artist, collections.PathCollection):
        corners = np.asarray(artist.get_paths()[0].vertices)[:3]
        looks.append(f"marker {np.rint(100 * corners).astype(int).tolist()}")
    if isinstance(artist, text.Text) and (frame := artist.get_bbox_patch()):
        looks.append(f"box ({_looks(frame)})")
    if isinstance(artist, text.Annotation) and (arrow := artist.arrow_patch):
        looks.append(f"{type(arrow.get_arrowstyle()).__name__} arrow ({_looks(arrow)})")
    return ", ".join(looks)


def _words(name: str, texts: list[Any]) -> dict[str, Any]:
    """Titles, legends and an axis's labels are placed in pixels, so their places are left out."""
    shown = [words for words in texts if words.get_visible() and words.get_text()]
    lettering = sorted({*map(_looks, shown)})
    return {"name": name, "text": [words.get_text() for words in shown], "lettering": lettering}


def _placing(artist: Any) -> str:
    """What the coordinates refer to, and whether more than the panel's edge cuts the artist."""
    if (axes := artist.axes) is None:
        return "on the figure"
    scattered = isinstance(artist, collections.PathCollection)
    transform = artist.get_offset_transform() if scattered else artist.get_transform()
    box = artist.get_clip_box() or axes.bbox
    cut = artist.get_clip_path() is not None or not np.allclose(box.bounds, axes.bbox.bounds)
    units = "data" if transform.contains_branch(axes.transData) else "other"
    return f"{units} units" + (", cut" if cut else "")


def _series(artist: Any) -> dict[str, Any]:
    """One artist's coordinates and looks. A kind not listed here is reported as unreadable."""
    if isinstance(artist, Axis):
        side, ticks = "x" if isinstance(artist, XAxis) else "y", _numbers(artist.get_ticklocs())
        return _words(f"{side} axis", [artist.label, *artist.get_ticklabels()]) | {side: ticks}
    if isinstance(artist, Legend):
        keys = [*map(_looks, artist.legend_handles)]
        return _words("legend", artist.findobj(text.Text)) | {"keys": keys}
    if isinstance(artist, text.Text) and not (artist.axes and artist in artist.axes.texts):
        return _words("title", [artist])
    words = {"text": artist.get_text()} if isinstance(artist, text.Text) else {}
    if isinstance(artist, lines.Line2D):
        points = artist.get_xydata()
    elif isinstance(artist, text.Text):
        points = [artist.get_unitless_position(), *([artist.xy] if hasattr(artist, "xy") else [])]
    elif isinstance(artist, patches.Patch) and not isinstance(artist, patches.FancyArrowPatch):
        points = artist.get_patch_transform().transform(artist.get_path().vertices)
    elif isinstance(artist, collections.PathCollection):
        points = artist.get_offsets()
    elif type(artist).__name__ in ("LineCollection", "FillBetweenPolyCollection", "PolyCollection"):
        points = np.vstack([np.empty((0, 2)), *(path.vertices for path in artist.get_paths())])
    else:
        return {"unreadable": type(artist).__name__}
    if getattr(artist, "get_array", lambda: None)() is not None:
        return {"unreadable": f"{type(artist).__name__} with a colour map"}
    xy: Any = np.ma.asarray(points).reshape(-1, 2)
    name = str(artist.get_label())
    name = name if name and not name.startswith("_") else f"unlabelled {type(artist).__name__}"
    place = {"x": _numbers(xy[:, 0]), "y": _numbers(xy[:, 1]), "placing": _placing(artist)}
    return {"name": name, **place, "looks": _looks(artist), **words}


def _drawn_on(sheet: Axes | Figure, except_for: type) -> list[dict[str, Any]]:
    parts = [part for part in sheet.get_children() if part is not sheet.patch]
    return [_series(p) for p in parts if p.get_visible() and not isinstance(p, except_for)]


def _panel(axes: Axes) -> dict[str, Any]:
    if axes.name != "rectilinear":
        return {"series": [{"unreadable": f"{axes.name} axes"}]}
    cell = axes.get_subplotspec()
    limits = {"name": "limits", "x": _numbers(axes.get_xlim()), "y": _numbers(axes.get_ylim())}
    return {
        "visibility": [axes.get_visible(), axes.axison],
        "place": list(map(int, cell.get_geometry())) if cell else None,
        "ground": colors.to_hex(axes.get_facecolor()),
        "x scale": axes.get_xscale(),
        "y scale": axes.get_yscale(),
        "series": [*_drawn_on(axes, spines.Spine), limits],
    }


def plotted(figure: Figure) -> list[dict[str, Any]]:
    """One entry for each panel of a drawn figure, then one for what lies outside the panels."""
    return [*map(_panel, figure.axes), {"series": _drawn_on(figure, Axes)}]
