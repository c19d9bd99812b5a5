"""Builds JupyterLite into the site, so that the students' notebooks run in the reader's browser."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

from ..course import CourseError

_KERNEL = "@jupyterlite/pyodide-kernel-extension"
_SCRIPTS = Path(__file__).with_name("in-browser")
# The editions that version 0.3.0 left in readers' browsers, which do not name themselves.
_UNMARKED = Path(__file__).with_name("unmarked-editions.json")
# As text, an upload would be decoded as UTF-8, and lose the accents of any other encoding.
_KEPT_AS_BYTES = {
    name: {
        "name": name,
        "extensions": [ending],
        "mimeTypes": [f"text/{name}"],
        "fileFormat": "base64",
    }
    for name, ending in (("csv", ".csv"), ("tab-separated-values", ".tsv"), ("plain", ".txt"))
}
_SETTINGS = {
    "exposeAppInBrowser": True,
    "settingsOverrides": {
        "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # saving.js does it
        "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    },
    "litePluginSettings": {
        f"{_KERNEL}:kernel": {"pyodideUrl": "./start/python.js", "disablePyPIFallback": True}
    },
}


def _edition(notebook: nbformat.NotebookNode) -> str:
    """A digest of the cells' sources. editions.js works it out too, to see if a copy is edited."""
    sources = [cell.source for cell in notebook.cells if cell.id != "install"]
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()[:16]


def _build_the_app(target: Path, notebooks: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as source:
        (files := Path(source, "files")).mkdir()
        for path in notebooks:
            notebook = nbformat.read(path, 4)
            notebook.metadata["edition"] = _edition(notebook)
            # JupyterLite needs each saved output as one string, where a file has a list of lines.
            (files / path.name).write_text(json.dumps(notebook))
        settings = {"jupyter-lite-schema-version": 0, "jupyter-config-data": _SETTINGS}
        Path(source, "jupyter-lite.json").write_text(json.dumps(settings))
        kernel = Path(sys.prefix, "share/jupyter/labextensions", _KERNEL)
        options = {
            "extra_file_types": _KEPT_AS_BYTES,
            "federated_extensions": [str(kernel)],
            "ignore_sys_prefix": ["federated_extensions"],
        }
        Path(source, "jupyter_lite_config.json").write_text(
            json.dumps({"LiteBuildConfig": options})
        )
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", str(target)]
        command += ["--apps", "lab", "--no-sourcemaps", "--no-unused-shared-packages"]
        built = subprocess.run(command, cwd=source, capture_output=True, text=True)
    if built.returncode:
        raise CourseError(f"JupyterLite could not be built: {built.stdout[-2000:]}{built.stderr}")
    page = target / "lab/index.html"
    script = '<script type="module" src="../start/main.js"></script></head>'
    page.write_text(page.read_text("utf-8").replace("</head>", script), "utf-8")


def write(site: Path, stamp: Path) -> None:
    """The app is built again only if `stamp` shows that a notebook, or this file, has changed."""
    target, notebooks = site / "lite", sorted(site.glob("student/*.ipynb"))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, [Path(__file__), *notebooks]))).digest()
    if not (target.exists() and stamp.exists() and stamp.read_bytes() == digest):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(target, ignore_errors=True)
        _build_the_app(target, notebooks)
        stamp.write_bytes(digest)
    start = shutil.copytree(_SCRIPTS, target / "start", dirs_exist_ok=True)
    unmarked = json.loads(_UNMARKED.read_text("utf-8"))
    editions = {
        path.name: {
            "current": _edition(nbformat.read(path, 4)),
            "unmarked": unmarked.get(path.name),
        }
        for path in notebooks
    }
    (start / "editions.json").write_text(json.dumps(editions), "utf-8")
