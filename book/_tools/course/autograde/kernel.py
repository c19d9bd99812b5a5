"""A Jupyter kernel for a student's code, which outlives a loop or a crash in it."""

import base64
import contextlib
import json
import queue
import stat
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from ...executing import TRANSPORT
from ..submissions.notebooks import Output, shown
from . import confinement, usage

_GRACE_SECONDS = 2  # to answer an interrupt
_MAX_OUTPUTS = 30
_MAX_CHARACTERS = 2000
_LOAD_PROBE = f"""
import sys, types
probe = sys.modules["marking_probe"] = types.ModuleType("marking_probe")
exec({Path(__file__).with_name("probe.py").read_text("utf-8")!r}, vars(probe))
probe.start(ANSWERS)
del probe, sys, types
"""


class MarkerFailed(Exception):
    """Something went wrong that the student's code did not cause."""


class CodeFailed(Exception):
    """The student's code raised an error."""


class Stopped(CodeFailed):
    """The student's code went past one of its limits, or took the kernel down."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # for each step, and each test
    is_confined: bool = True
    gigabytes: float = 4  # of memory
    disk_gigabytes: float = 1  # beyond what was handed in
    processes: int = 64


class _Manager(KernelManager):
    wrapper: list[str] = []

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return [*self.wrapper, *super().format_kernel_cmd(extra_arguments)]


class Kernel:
    """It runs in `work`, within `folder`. `answers` are the names that the tests will ask for."""

    def __init__(self, folder: Path, work: Path, limits: Limits, answers: set[str]) -> None:
        self.folder, self.work, self.limits = folder, work, limits
        self._load_probe = _LOAD_PROBE.replace("ANSWERS", repr(sorted(answers)))
        self._finished: list[str] = []
        self._starts, self._next_look = 0, 0.0
        self._handed_in = {path: status.st_size for path, status in usage.entries(folder)}
        self._disk_at_first = usage.disk(folder, [])
        self._start()

    def _start(self) -> None:
        # Each start has a new home, so that we never write through a link that a student left.
        self._starts += 1
        (home := self.folder / f"start-{self._starts}").mkdir()
        # With no folders to search, the kernel is this Python's, whatever else is installed.
        self._manager = _Manager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport=TRANSPORT,
            connection_file=str(home / "kernel.json"),
        )
        if self.limits.is_confined:
            self._manager.wrapper = confinement.wrapper(home, self.folder / "work", self.work)
            spec: Any = self._manager.kernel_spec
            spec.interrupt_mode = "message"  # a signal would hit the wrapper
        log = self.folder / "kernel.log"
        with log.open("wb") as errors:
            self._manager.start_kernel(
                extra_arguments=["--HistoryManager.enabled=False"],
                cwd=str(self.folder / "work" if self.limits.is_confined else self.work),
                env=confinement.environment(home),
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False, control=False)
        try:
            self._client.wait_for_ready(timeout=120)
            reply = self._client.execute(self._load_probe, silent=True, reply=True, timeout=120)
            if reply["content"]["status"] != "ok":
                raise RuntimeError(shown(reply["content"])["error"])
        except (RuntimeError, TimeoutError) as error:
            self.close()
            last_words = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise MarkerFailed(f"the kernel did not start: {last_words or error}") from error
        usage.cap(self._family()[-1], file_bytes=int(2e9 * self.limits.disk_gigabytes))

    def close(self) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def _restart(self) -> None:
        """Bring a new kernel to where this one was before the code that stopped it."""
        family = self._family()
        self.close()
        psutil.wait_procs(family, timeout=_GRACE_SECONDS)
        if self._has_filled_the_disk([]):  # the cells that finished will write their files again
            for path, status in reversed(list(usage.entries(self.folder))):
                if status.st_size > self._handed_in.get(path, -1) and path != self.folder / "work":
                    with contextlib.suppress(OSError):
                        path.rmdir() if stat.S_ISDIR(status.st_mode) else path.unlink()
        self._start()
        finished, self._finished = self._finished, []
        for code in finished:
            with contextlib.suppress(CodeFailed):
                self.run(code, [])

    def _family(self) -> list[psutil.Process]:
        provisioner: Any = self._manager.provisioner
        return usage.family(provisioner.pid)

    def _has_filled_the_disk(self, family: list[psutil.Process]) -> bool:
        written = usage.disk(self.folder, family) - self._disk_at_first
        return written > self.limits.disk_gigabytes * 1e9

    def _collapse(self) -> str:
        """Why the kernel must be stopped, if it must."""
        family, limits = self._family(), self.limits
        if len(family) > limits.processes:
            return f"it started over {limits.processes} processes"
        if usage.memory(family) > limits.gigabytes * 1e9:
            return f"it used over {limits.gigabytes:g} GB of memory"
        if self._has_filled_the_disk(family):
            return f"it used over {limits.disk_gigabytes:g} GB of disk"
        return "" if self._manager.is_alive() else "it crashed the kernel"

    def _refuse_collapse(self) -> None:
        if cause := self._collapse():
            self._restart()
            raise Stopped(cause)

    def _wait(self, request: str, deadline: float, outputs: list[Output]) -> bool:
        """Collect a request's outputs, and say whether it ended in time."""
        while (now := time.monotonic()) < deadline:
            if now > self._next_look:
                self._refuse_collapse()
                self._next_look = time.monotonic() + 0.1
            try:
                message = self._client.get_iopub_msg(timeout=0.1)
            except queue.Empty:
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
            raise Stopped(f"it was stopped after {self.limits.seconds:g} seconds")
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
        reply = self._reply(request, time.monotonic() + self.limits.seconds, outputs)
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
