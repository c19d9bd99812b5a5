"""Build a wheel, install it alone in a fresh environment, and use it outside the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
USE = """
import importlib.resources, importlib.util, sys
import lossbounds as lb
assert lb.__file__.startswith(sys.prefix), lb.__file__
assert (importlib.resources.files(lb) / "py.typed").is_file()
assert not any(map(importlib.util.find_spec, ["matplotlib", "jupyter_book", "IPython"]))
prediction = lb.ForsterWarmuth().fit([[1], [2], [-1]], [1, -1, 1]).predict([[3]])
assert abs(prediction[0] + 4 / 25) < 1e-12
print("The wheel works without the book's toolchain.")
"""

with tempfile.TemporaryDirectory() as name:
    folder = Path(name).resolve()
    shutil.copytree(ROOT / "src" / "lossbounds", folder / "source" / "src" / "lossbounds")
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, folder / "source")
    build = [sys.executable, "-m", "build", "--outdir", folder, folder / "source"]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    venv.create(folder / "env", with_pip=True, symlinks=os.name != "nt")
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "--no-compile", *folder.glob("*.whl")], check=True
    )
    subprocess.run([python, "-c", USE], check=True, cwd=folder)
