"""Writes the files that readers download: single notebooks, and the students' zip."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any

import nbformat

from .wheel import package_files

_README = Path(__file__).with_name("student-readme.md")
_REQUIREMENTS = "-c constraints.txt\n-e .[student]\n"


def write_notebooks(folder: Path, notebooks: dict[str, Any]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, notebook in notebooks.items():
        text = nbformat.writes(notebook) + "\n"
        (folder / name).write_text(text, "utf-8", newline="\n")
        # A page that was opened from a folder can load a script, but no other file.
        script = f"saveNotebook({json.dumps(name)}, {json.dumps(text)});\n"
        (folder / f"{name}.js").write_text(script, "utf-8")


def write_zip(folder: Path, root: Path) -> None:
    """Zip the notebooks in `folder`, with the package and what it takes to install it."""
    pins = re.sub(r"(?m)^[#-].*\n", "", (root / "requirements.txt").read_text("utf-8"))
    with zipfile.ZipFile(folder / "lossbounds-student.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.glob("*.ipynb")):
            archive.write(path, f"lossbounds-student/notebooks/{path.name}")
        for path in package_files():
            archive.write(path, f"lossbounds-student/{path.relative_to(root).as_posix()}")
        archive.write(_README, "lossbounds-student/README.md")
        archive.writestr("lossbounds-student/requirements.txt", _REQUIREMENTS)
        archive.writestr("lossbounds-student/constraints.txt", pins)
