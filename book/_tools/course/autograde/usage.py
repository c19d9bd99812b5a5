"""How much memory and disk a kernel takes, and how many processes."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

_LEAST_FILE_BYTES = 4096  # so that empty files cannot be made without end


def family(pid: int) -> list[psutil.Process]:
    try:
        first = psutil.Process(pid)
        return [first, *first.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def cap(process: psutil.Process, file_bytes: int) -> None:
    """The marker only looks now and then, so the system must stop what happens between looks."""
    if sys.platform == "linux":
        # Linux may count all of the user's threads as this process's.
        threads = sum(p.info["num_threads"] or 0 for p in psutil.process_iter(["num_threads"]))
        caps = {psutil.RLIMIT_FSIZE: file_bytes, psutil.RLIMIT_NPROC: threads + 1000}
        for kind, most in caps.items():
            if not 0 <= process.rlimit(kind)[1] <= most:
                process.rlimit(kind, (most, most))


def memory(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def entries(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Everything in the folder. No link is followed."""
    for parent, folders, files in os.walk(folder):
        for name in [*folders, *files]:
            with contextlib.suppress(OSError):
                yield Path(parent, name), Path(parent, name).lstat()


def disk(folder: Path, processes: list[psutil.Process]) -> int:
    """A deleted file takes room too, for as long as it is open."""
    sizes = {status.st_ino: status.st_size for _, status in entries(folder)}
    for process in processes:
        for handle, _ in entries(Path(f"/proc/{process.pid}/fd")):
            with contextlib.suppress(OSError):
                if not (status := handle.stat()).st_nlink:
                    sizes[status.st_ino] = status.st_size
    return sum(max(size, _LEAST_FILE_BYTES) for size in sizes.values())
