"""`make lab`: copies the full notebooks to a folder of the reader's own, and opens JupyterLab."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from nbformat.sign import TrustNotebookApp

from .. import ROOT


def copy_missing(source: Path, folder: Path) -> list[Path]:
    """Copy the notebooks that `folder` lacks. The others may hold the reader's edits."""
    folder.mkdir(exist_ok=True)
    missing = [path for path in source.glob("*.ipynb") if not (folder / path.name).exists()]
    return [Path(shutil.copy(path, folder)) for path in sorted(missing)]


def main(folder: Path, *options: str) -> int:
    trust = TrustNotebookApp()
    for path in copy_missing(ROOT / "_build/html/full", folder):
        trust.sign_notebook_file(path)  # so that its sliders work before it is run
    print(f"Your copies are in {folder}. Delete one, and `make lab` brings the book's version.")
    # The first extension would number the equations a second time. The second is for graders.
    settings = folder.resolve() / ".jupyter"
    (settings / "labconfig").mkdir(parents=True, exist_ok=True)
    disabled = {"disabledExtensions": {"jupyterlab-myst": True, "@jupyter/nbgrader": True}}
    (settings / "labconfig/page_config.json").write_text(json.dumps(disabled))
    environment = {**os.environ, "JUPYTER_CONFIG_PATH": str(settings)}
    return subprocess.call([sys.executable, "-m", "jupyterlab", *options, folder], env=environment)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
