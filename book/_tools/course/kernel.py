"""A Jupyter kernel for a student's code, which outlives a loop or a crash in it."""

import base64
import contextlib
import json
import os
import queue
import subprocess
import time
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from ..executing import INLINE_FIGURES, TRANSPORT
from .notebooks import Output, shown

_MAX_MEMORY_GB = 4
_GRACE_SECONDS = 2  # to answer an interrupt
_MAX_OUTPUTS = 30
_MAX_CHARACTERS = 2000
_LOAD_PROBE = f"""
import sys, types
probe = sys.modules["marking_probe"] = types.ModuleType("marking_probe")
exec({Path(__file__).with_name("probe.py").read_text("utf-8")!r}, vars(probe))
probe.start()
del probe, sys, types
"""


class MarkerFailed(Exception):
    """Something went wrong that the student's code did not cause."""


class CodeFailed(Exception):
    """The student's code raised an error."""


class Stopped(CodeFailed):
    """The student's code ran out of time or memory, or took the kernel down."""


class Kernel:
    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        self._finished: list[str] = []
        self._start()

    def _start(self) -> None:
        # With no folders to search, the kernel is this Python's, whatever else is installed.
        self._manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport=TRANSPORT,
            connection_file=str(self.folder / "kernel.json"),
        )
        environment = os.environ | {
            **INLINE_FIGURES,
            "IPYTHONDIR": str(self.folder / "ipython"),
            "OMP_NUM_THREADS": "1",  # other students have the other cores
            "OPENBLAS_NUM_THREADS": "1",
            "PIP_NO_INDEX": "1",  # or one student's `%pip install` could change the next's numpy
        }
        log = self.folder / "kernel.log"
        with log.open("wb") as errors:
            self._manager.start_kernel(
                extra_arguments=["--HistoryManager.enabled=False"],
                cwd=str(self.folder / "work"),
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False, control=False)
        try:
            self._client.wait_for_ready(timeout=120)
            reply = self._client.execute(_LOAD_PROBE, silent=True, reply=True, timeout=120)
            if reply["content"]["status"] != "ok":
                raise RuntimeError(shown(reply["content"])["error"])
        except (RuntimeError, TimeoutError) as error:
            self.close()
            last_words = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise MarkerFailed(f"the kernel did not start: {error} {last_words}") from error

    def close(self) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def _restart(self) -> None:
        """Bring a new kernel to where this one was before the code that stopped it."""
        self.close()
        self._start()
        finished, self._finished = self._finished, []
        for code in finished:
            with contextlib.suppress(CodeFailed):
                self.run(code, [])

    def _collapse(self) -> str | None:
        provisioner: Any = self._manager.provisioner
        with contextlib.suppress(psutil.NoSuchProcess):
            if psutil.Process(provisioner.pid).memory_info().rss > _MAX_MEMORY_GB * 1e9:
                return f"it used over {_MAX_MEMORY_GB} GB of memory"
        return None if self._manager.is_alive() else "it crashed the kernel"

    def _wait(self, request: str, deadline: float, outputs: list[Output]) -> bool:
        """Collect a request's outputs, and say whether it ended in time."""
        while time.monotonic() < deadline:
            try:
                message = self._client.get_iopub_msg(timeout=0.1)
            except queue.Empty:
                if cause := self._collapse():
                    self._restart()
                    raise Stopped(cause) from None
                continue
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                return True
            is_output = message["msg_type"] in ("stream", "display_data", "execute_result")
            if is_output and len(outputs) < _MAX_OUTPUTS:
                output = shown(message["content"])
                outputs.append(
                    output | {"text/plain": output.get("text/plain", "")[:_MAX_CHARACTERS]}
                )
        return False

    def _reply(self, request: str, deadline: float, outputs: list[Output]) -> dict[str, Any]:
        if not self._wait(request, deadline, outputs):
            self._manager.interrupt_kernel()
            if not self._wait(request, time.monotonic() + _GRACE_SECONDS, []):
                self._restart()
            raise Stopped(f"it was stopped after {self.seconds:g} seconds")
        while True:
            try:
                reply = self._client.get_shell_msg(timeout=60)
            except queue.Empty as error:
                raise MarkerFailed("the kernel's reply was lost") from error
            if reply["parent_header"].get("msg_id") == request:
                return dict(reply["content"])

    def run(self, code: str, outputs: list[Output]) -> None:
        """Run `code` as a cell, and add what it shows to `outputs`."""
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False)
        reply = self._reply(request, time.monotonic() + self.seconds, outputs)
        self._finished.append(code)
        if reply["status"] != "ok":
            raise CodeFailed(shown(reply)["error"][:_MAX_CHARACTERS])

    def ask(self, function: str, *arguments: object, deadline: float) -> dict[str, Any]:
        """Call a function of probe.py. The reply is JSON, since a pickle could run code here."""
        expression = f"__import__('marking_probe').{function}(*{arguments!r})"
        request = self._client.execute(
            "",
            silent=True,
            user_expressions={"reply": expression},
            allow_stdin=False,
            stop_on_error=False,
        )
        result = self._reply(request, deadline, [])["user_expressions"]["reply"]
        if result["status"] != "ok":
            raise CodeFailed(shown(result)["error"][:_MAX_CHARACTERS])
        return dict(json.loads(base64.b64decode(result["data"]["text/plain"].strip("'"))))
