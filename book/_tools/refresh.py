"""`make refresh`: run the notebooks named, or all, in place. An unchanged one keeps its bytes."""

import base64
import sys
import time
from pathlib import Path

import nbformat

from . import ROOT
from .executing import RECORD_FIGURES, executed

_README_FIGURE = ROOT / "book/_static/three-rules.png"


def refresh(path: Path) -> None:
    notebook = executed(nbformat.read(path, as_version=4), path.parent, RECORD_FIGURES)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    for cell in notebook.cells:
        if "fig-three-rules" in cell.metadata.get("tags", []):
            _README_FIGURE.write_bytes(base64.b64decode(cell.outputs[0].data["image/png"]))


if __name__ == "__main__":
    found = sorted(ROOT.glob("book/**/*.ipynb"))
    every = [path for path in found if not path.parent.name.startswith(".")]
    for path in [Path(name) for name in sys.argv[1:]] or every:
        start = time.perf_counter()
        refresh(path)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s")
