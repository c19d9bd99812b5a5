"""What a student's kernel may see: the system's libraries, our Python, and its own folder.

bubblewrap gives it those and nothing else, with no network. It also makes the kernel's processes a
family of their own, which ends when the kernel or the marker does.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import matplotlib

import lossbounds

from ...executing import INLINE_FIGURES

_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"]
_SETTINGS = ["/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts", "/etc/localtime"]
_HOW_TO_ALLOW = (
    "This system denies bubblewrap its namespaces. A container does that, the devcontainer too, so "
    "mark outside it. On Ubuntu 24.04 and later, allow them: "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
)
_HOW_TO_GET = {
    "linux": "Install bubblewrap: `sudo apt-get install bubblewrap`, or with dnf or pacman",
    "darwin": "It needs Linux, so mark in a Linux virtual machine, with bubblewrap installed",
    "win32": "It needs Linux, so mark in WSL 2: `wsl --install`, and there "
    "`sudo apt-get install bubblewrap`",
}


def is_available() -> bool:
    return shutil.which("bwrap") is not None


def refusal(cause: str) -> str:
    sentences = [f"the students' code cannot be confined here, because {cause}"]
    if not is_available():
        sentences.append(_HOW_TO_GET.get(sys.platform, _HOW_TO_GET["darwin"]))
    elif re.search(r"bwrap: .*(namespace|not permitted|uid map|make / slave)", cause):
        sentences.append(_HOW_TO_ALLOW)
    sentences.append("To let their code read and change all your files instead, add UNCONFINED=yes")
    return ". ".join(sentence.removesuffix(".") for sentence in sentences)


def _links_from(path: Path) -> Iterator[Path]:
    while path.is_symlink():
        yield path
        path = Path(os.path.normpath(path.parent / path.readlink()))
    yield path


def _python() -> list[str]:
    """The options that show our Python, and each link on the way to it, but nothing beside one."""
    folders = [sys.prefix, sys.base_prefix, str(Path(lossbounds.__file__).parents[1])]
    folders += map(os.path.realpath, folders[:])
    options = [word for path in dict.fromkeys(folders) for word in ("--ro-bind", path, path)]
    program = Path(sys.executable).resolve()
    for link in _links_from(Path(sys.executable)):
        if not any(map(link.is_relative_to, [*_SYSTEM, *_SETTINGS, *folders])):
            options += ["--ro-bind" if link == program else "--symlink", str(program), str(link)]
    return options


def wrapper(home: Path, files: Path, work: Path) -> list[str]:
    """The start of a command that runs in `work`, and can write only to `home` and `files`."""
    command = [str(shutil.which("bwrap")), "--unshare-all", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    command += ["--unsetenv", "JPY_PARENT_PID"]  # the kernel cannot see its parent, and would quit
    command += ["--bind", str(home / "tmp"), "/tmp", "--bind", str(home / "tmp"), "/dev/shm"]
    for path in [*_SYSTEM, *_SETTINGS]:
        command += ["--ro-bind-try", path, path]
    command += _python()
    for path in map(str, (home, files)):
        command += ["--bind", path, path]
    command += ["--remount-ro", "/dev", "--remount-ro", "/"]  # files there would fill the memory
    return [*command, "--chdir", str(work), "--"]


def environment(home: Path) -> dict[str, str]:
    """None of the lecturer's variables, but those that Windows cannot start without."""
    (home / "tmp").mkdir()
    (figures := home / "matplotlib").mkdir()
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):  # slow to make again
        shutil.copyfile(fonts, figures / fonts.name)
    return {
        **{name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC") if name in os.environ},
        **INLINE_FIGURES,
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(home / "tmp")),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "LANG": "C.UTF-8",
        "MPLCONFIGDIR": str(figures),
        "OMP_NUM_THREADS": "1",  # other students have the other cores
        "OPENBLAS_NUM_THREADS": "1",
        "PIP_NO_INDEX": "1",  # so that `%pip install` gives up at once
    }
