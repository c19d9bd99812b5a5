"""A pytest plugin that makes nbval check figures, and closes its ways of passing unchecked.

`figure_recorder` attaches each figure's plotted numbers and labels to its output. They are
compared here in place of the pixels, which differ between machines. Once a notebook has run, the
numbers in its text are checked in the same kernel.
"""

import copy
import hashlib
import re

import numpy as np
from nbval import kernel, plugin
from quick_kernels import quick_kernels
from text_checks import text_items

from book._tools.executing import RECORD_FIGURES, without_progress

PLOTTED = "application/vnd.lossbounds.plotted+json"
RELATIVE = 1e-6
FLOOR = 1e-9  # of the axis span, so that round-off around zero is no difference
EMBEDDED = re.compile(r"(?<=data:image/png;base64,)[^\"]*")
ELIDED = re.compile(r"<t[dh]>\.\.\.</t[dh]>|\.\.\.,| \.\.\. |^\.\.\.? ", re.MULTILINE)
EXEMPTION = re.compile(r"#\s*(PYTEST_VALIDATE_|NBVAL_)|^nbval-|^raises-exception|^skip-execution")

plain_compare = plugin.IPyNbCell.compare_outputs
plain_run = plugin.IPyNbCell.runtest
plain_collect = plugin.IPyNbFile.collect
plain_setup = plugin.IPyNbFile.setup


def coordinates(text, scale):
    values = np.array(text.split(), dtype=float)
    with np.errstate(all="ignore"):
        if scale == "logit":
            return np.log(values / (1 - values))
        return np.log(values) if scale == "log" else values


def moved(saved, fresh, panel, axis):
    """A description of the first coordinate that differs, if one does."""
    scale = panel.get(f"{axis} scale", "linear")
    old, new = coordinates(saved, scale), coordinates(fresh, scale)
    if len(old) != len(new):
        return f"{len(old)} points became {len(new)}"
    if scale in ("log", "logit"):
        tolerance = {"rtol": 0, "atol": RELATIVE}
    else:
        limits = panel["series"][-1][axis] if f"{axis} scale" in panel else "0 1"
        tolerance = {"rtol": RELATIVE, "atol": FLOOR * np.ptp(coordinates(limits, scale))}
    for i in np.flatnonzero(~np.isclose(new, old, equal_nan=True, **tolerance))[:1]:
        return f"{axis}[{i}] was {saved.split()[i]} and is now {fresh.split()[i]}"
    return None


def panel_differences(saved, fresh):
    names = [[series["name"] for series in panel["series"]] for panel in (saved, fresh)]
    if names[0] != names[1]:
        yield f"the series were {names[0]} and are now {names[1]}"
        return
    for old, new in zip(saved["series"], fresh["series"], strict=True):
        for key in sorted(old.keys() | new.keys()):
            if key in ("x", "y") and key in old and key in new:
                if change := moved(old[key], new[key], saved, key):
                    yield f"series {old['name']!r}: {change}"
            elif old.get(key) != new.get(key):
                yield f"series {old['name']!r}: {key} was {old.get(key)!r}, now {new.get(key)!r}"
    for key in sorted((saved.keys() | fresh.keys()) - {"series"}):
        if saved.get(key) != fresh.get(key):
            yield f"the {key} was {saved.get(key)!r} and is now {fresh.get(key)!r}"


def panels(outputs):
    frames = [f for out in outputs for f in out.get("data", {}).get(PLOTTED, {}).get("frames", [])]
    return [panel for frame in frames for panel in frame["panels"]]


def uncheckable(outputs):
    """Reasons why these outputs could change without the comparison noticing."""
    for output in outputs:
        data = output.get("data", {})
        digests = {frame["digest"] for frame in data.get(PLOTTED, {}).get("frames", [])}
        images = [value for kind, value in data.items() if kind.startswith("image/")]
        for image in images + EMBEDDED.findall(data.get("text/html", "")):
            if hashlib.sha256(image.strip().encode()).hexdigest() not in digests:
                yield "an image has no matching plotted data; call setup(), and run `make refresh`"
        if any("widget" in kind for kind in data):
            yield "a widget cannot be checked; use lossbounds.notebook.slider"
        shown = [output.get("text", ""), data.get("text/html", ""), data.get("text/plain", "")]
        if any(ELIDED.search(text) for text in shown):
            yield "some rows or columns are hidden; show them with lossbounds.notebook.table"
    for panel in panels(outputs):
        for series in panel["series"]:
            if "unreadable" in series:
                yield f"the figure check cannot read a plot of kind {series['unreadable']}"


def without_figures(outputs):
    outputs = copy.deepcopy(outputs)
    for data in (output.get("data", {}) for output in outputs):
        if data.pop(PLOTTED, None):
            data.pop("image/png", None)
            if "text/html" in data:
                data["text/html"] = EMBEDDED.sub("", data["text/html"])
    return outputs


def compare_outputs(self, test, ref, skip_compare=None):
    test = without_progress(test)
    problems = [*uncheckable(test), *uncheckable(ref)]
    saved, fresh = panels(ref), panels(test)
    if not problems and len(saved) != len(fresh):
        problems = ["the number of figures or panels changed"]
    if not problems:
        problems = [p for pair in zip(saved, fresh, strict=True) for p in panel_differences(*pair)]
    if problems:
        self.comparison_traceback = list(dict.fromkeys(problems))
        return False
    skipped = ("metadata", "traceback", "output_type", "name", "execution_count")
    return plain_compare(self, without_figures(test), without_figures(ref), skipped)


def runtest(self):
    if any(map(EXEMPTION.search, [self.cell.source, *self.cell.metadata.get("tags", [])])):
        self.raise_cell_error("No cell may be exempted from the check")
    plain_run(self)  # first, so that later cells do not fail for want of this one
    if self.cell.execution_count is None and self.cell.source.strip():
        self.raise_cell_error("The cell was saved unrun; run `make refresh`")


def collect(self):
    yield from plain_collect(self)
    yield from text_items(self)


def start_kernel(self):
    with quick_kernels():
        plain_setup(self)
    self.kernel.kc.execute(RECORD_FIGURES, silent=True, reply=True, timeout=120)


kernel.pformat = type  # nbval formats every message, pictures and all, for a log that is off
plugin.IPyNbFile.setup = start_kernel
plugin.IPyNbFile.collect = collect
plugin.IPyNbCell.compare_outputs = compare_outputs
plugin.IPyNbCell.runtest = runtest
