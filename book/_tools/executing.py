"""Runs one of the project's own notebooks."""

import copy
import os
import re
import tempfile
from pathlib import Path

from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode

from . import ROOT

# Files keep other users away from a kernel, as a port does not. Windows has only ports.
TRANSPORT = "tcp" if os.name == "nt" else "ipc"
# A reader's own MPLBACKEND would take the figures out of the notebook.
INLINE_FIGURES = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
_PLUGIN = ROOT / "tests/tools/nbval_plugin"
_IMPORT = f"import sys; sys.path.append({str(_PLUGIN)!r}); import figure_recorder"
# It makes a kernel's figures carry the data that nbval compares, and leaves no name behind.
RECORD_FIGURES = f"exec({_IMPORT!r}, dict())"
_BAR = re.compile(r"\[[# ]+\] [\d,]+ of [\d,]+")


def without_progress(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A progress bar shows only on a slow machine, and erases itself to a blank line."""
    return [out for out in outputs if out.get("name") != "stderr" or _BAR.sub("", out.text).strip()]


def executed(notebook: NotebookNode, folder: Path = Path(), first: str = "pass") -> NotebookNode:
    """A copy with fresh outputs. Its code runs in `folder`, after the line `first`."""
    result = copy.deepcopy(notebook)
    with tempfile.TemporaryDirectory() as scratch:
        manager = AsyncKernelManager(transport=TRANSPORT, connection_file=f"{scratch}/kernel.json")
        client = NotebookClient(result, manager, record_timing=False, coalesce_streams=True)
        client.extra_arguments = [f"--IPKernelApp.exec_lines={first}"]
        client.execute(cwd=str(folder), env=os.environ | INLINE_FIGURES, cleanup_kc=True)
    for cell in result.cells:
        if cell.cell_type == "code":
            cell.outputs = without_progress(cell.outputs)
    result.metadata = notebook.metadata  # running it records this machine's Python version
    return result
