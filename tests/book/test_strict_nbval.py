"""The notebook check fails on each kind of change, and passes on round-off."""

import nbformat
import pytest
from inner_run import report_on
from quick_kernels import quick_kernels
from strict_nbval import PLOTTED

from book._tools.refresh import refresh

SETUP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from lossbounds.notebook import progress, setup, slider, table
setup()
def draw(value, label="risk", kind="plot", scale="linear", title="steps"):
    fig, ax = plt.subplots(figsize=(3, 2))
    getattr(ax, kind)([1, 2, 3], [1, value, 0.7], label=label)
    ax.set(yscale=scale, xlabel=title)
    return fig
def show(*arguments, **options):
    draw(*arguments, **options)
    plt.show()
def styled(kind="plot", **style):
    fig, ax = plt.subplots(figsize=(3, 2))
    getattr(ax, kind)([1, 2, 3], [1, 0.5, 0.7], **style)
    plt.show()
def pair(change=lambda ax: None):
    fig, ax = plt.subplots(figsize=(3, 2))
    ax.plot([[1, 2], [3, 1]], label=["a", "b"])
    ax.legend()
    ax.set_xticks([0, 1], ["early", "late"])
    ax.annotate("here", (0, 1), (1, 2), arrowprops={"arrowstyle": "->"})
    change(ax)
    plt.show()
"""
SLIDER = "slider(draw, [0.1, 0.2], label='c', alt='A line.')"
SLOW_MACHINE = "import lossbounds; lossbounds._progress._PATIENCE = 0\n"
# The saved code, the code that runs in its place, and what the failure must say.
CASES = {
    "same figure": ("show(0.5)", None, None),
    "round-off": ("show(0.5)", "show(0.5 + 1e-9)", None),
    "round-off at zero": ("show(1e-17)", "show(-3e-17)", None),
    "same table": ("table({'a': np.arange(99.0)})", None, None),
    "same slider": (SLIDER, None, None),
    "progress": (
        "print(sum(progress(range(3))))",
        f"{SLOW_MACHINE}print(sum(progress(range(3))))",
        None,
    ),
    "warning": ("print(1)", "import sys; print(1); print('careful', file=sys.stderr)", "stderr"),
    "line": ("show(0.5)", "show(0.5005)", "series 'risk': y[1] was 0.5 and is now 0.5005"),
    "small value": ("show(1e-4)", "show(1.001e-4)", "series 'risk'"),
    "log axis": ("show(1e-30, scale='log')", "show(1.001e-30, scale='log')", "series 'risk'"),
    "scatter": ("show(0.5, kind='scatter')", "show(0.5005, kind='scatter')", "series 'risk'"),
    "bar": ("show(0.5, kind='bar')", "show(0.5005, kind='bar')", "Rectangle"),
    "fill": ("show(0.5, kind='fill_between')", "show(0.5005, kind='fill_between')", "'risk'"),
    "invisible curve": ("styled()", "styled(alpha=0)", "alpha 0"),
    "transparent colour": ("styled(color='#000f')", "styled(color='#0000')", "#00000000"),
    "line width": ("styled()", "styled(lw=0)", "linewidth 0"),
    "marker": ("styled(marker='o')", "styled(marker='s')", "marker s"),
    "marker size": ("styled(marker='o')", "styled(marker='o', ms=0)", "markersize 0"),
    "hollow marker": ("styled(marker='o')", "styled(marker='o', mfc='w')", "#ffffffff"),
    "scatter marker": ("styled('scatter')", "styled('scatter', marker='^')", "marker"),
    "step style": ("styled('step')", "styled('step', where='post')", "steps-post"),
    "fill colour": ("styled('fill_between')", "styled('fill_between', fc='r')", "#ff0000ff"),
    "hatching": ("styled('bar')", "styled('bar', hatch='/')", "hatch /"),
    "covered curve": ("styled()", "styled(zorder=-1)", "zorder -1"),
    "same pair": ("pair()", None, None),
    "legend keys": ("pair()", "pair(lambda ax: ax.legend(ax.lines[::-1], ['a', 'b']))", "keys"),
    "moved tick": ("pair()", "pair(lambda ax: ax.set_xticks([0, 0.5], ['early', 'late']))", "x[1]"),
    "white text": ("pair()", "pair(lambda ax: ax.texts[0].set_color('w'))", "#ffffffff"),
    "arrow": ("pair()", "pair(lambda ax: ax.texts[0].arrow_patch.set_arrowstyle('<-'))", "CurveA"),
    "units": ("pair()", "pair(lambda ax: ax.lines[0].set_transform(ax.transAxes))", "other units"),
    "clipped": ("pair()", "pair(lambda ax: ax.lines[0].set_clip_path(plt.Circle((0, 0))))", "cut"),
    "white ticks": ("pair()", "pair(lambda ax: ax.tick_params(labelcolor='w'))", "lettering"),
    "white legend": ("pair()", "pair(lambda ax: ax.legend(labelcolor='w'))", "lettering"),
    "hidden panel": ("pair()", "pair(lambda ax: ax.set_visible(False))", "visibility"),
    "series label": ("show(0.5)", "show(0.5, label='loss')", "'loss'"),
    "axis label": ("show(0.5)", "show(0.5, title='time')", "'x axis': text was ['steps'"),
    "title": ("pair()", "pair(lambda ax: ax.set_title('Risk', loc='left'))", "now ['Risk']"),
    "heading": ("pair()", "pair(lambda ax: ax.figure.suptitle('Risk'))", "now ['title']"),
    "inset": ("pair(lambda ax: ax.inset_axes((0, 0, 1, 1)))", None, "kind Axes"),
    "hidden frame": (SLIDER, SLIDER.replace("draw", "lambda v: draw(min(v, 0.1998))"), "'risk'"),
    "table cell": ("table({'a': [0] * 99})", "table({'a': [0] * 50 + [1] + [0] * 48})", "markdown"),
    "hidden rows": ("pd.DataFrame({'a': range(99)})", None, "hidden"),
    "image plot": ("plt.imshow(np.eye(2)); plt.show()", None, "kind AxesImage"),
    "mesh plot": ("plt.pcolormesh(np.eye(2)); plt.show()", None, "kind QuadMesh"),
    "exempted": ("# NBVAL_IGNORE_OUTPUT\nprint(1)", None, "exempted"),
    "unrun": ("print(1)", None, "saved unrun"),
    "swapped image": ("show(0.4)", None, "no matching plotted data"),
    "no plotted data": ("show(0.3)", None, "no matching plotted data"),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """One notebook holds all the cases, since starting a kernel is the slow part."""
    path = tmp_path_factory.mktemp("nbval") / "cases.ipynb"
    sources = [SETUP, *(saved for saved, _, _ in CASES.values())]
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)]), path)
    with quick_kernels():
        refresh(path)
    notebook = nbformat.read(path, as_version=4)
    cells = dict(zip(CASES, notebook.cells[1:], strict=True))
    for name, (saved, changed, _) in CASES.items():
        cells[name].source = changed or saved
    cells["unrun"].update(execution_count=None, outputs=[])
    other_image = cells["line"].outputs[0].data["image/png"]
    cells["swapped image"].outputs[0].data["image/png"] = other_image
    del cells["no plotted data"].outputs[0].data[PLOTTED]
    nbformat.write(notebook, path)
    return report_on(path)


@pytest.mark.parametrize(("number", "name"), list(enumerate(CASES, start=1)))
def test_verdict(report, number, name):
    message = CASES[name][2]
    assert f"Cell {number} {'FAILED' if message else 'PASSED'}" in report
    if message:
        failure = report.split(f"\nCell {number}: ")[1].split("\n___")[0]
        assert message in failure.replace(CASES[name][1] or CASES[name][0], "")


def test_refresh_leaves_an_unchanged_notebook_byte_identical(tmp_path):
    path = tmp_path / "same.ipynb"
    cells = [nbformat.v4.new_code_cell(source) for source in (SETUP, "show(0.5)", SLIDER)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    refresh(path)
    first = path.read_bytes()
    refresh(path)
    assert b"image/png" in first and path.read_bytes() == first
