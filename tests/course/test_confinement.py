"""A student's code reaches nothing but its own files, and keeps to its limits."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from made_up_class import YEAR, answered, code, hand_in

from book._tools.course import CourseError
from book._tools.course.autograde import confinement, scoring, trial
from book._tools.course.autograde.kernel import CodeFailed, Limits, Stopped
from book._tools.course.grade import Options, grade
from book._tools.course.material import sets
from book._tools.course.submissions import notebooks

needs_bubblewrap = pytest.mark.skipif(not confinement.is_available(), reason="needs bubblewrap")


def detached(seconds):
    return f"import subprocess; subprocess.Popen(['sleep', '{seconds}'], start_new_session=True)"


def sleepers(seconds):
    everyone = psutil.process_iter(["cmdline"])
    return [process for process in everyone if process.info["cmdline"] == ["sleep", seconds]]


def have_ended(seconds):
    return not psutil.wait_procs(sleepers(seconds), timeout=20)[1]


def test_without_confinement_the_marker_refuses_and_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "is_available", lambda: False)
    source = hand_in(tmp_path / "week", {"ada.ipynb": answered()})
    with pytest.raises(CourseError, match="bubblewrap.*UNCONFINED=yes"):
        grade(source, tmp_path / "grades", Options())
    assert not (tmp_path / "grades").exists()


def test_the_trial_finds_a_confinement_that_does_not_hold(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "is_available", lambda: True)
    monkeypatch.setattr(confinement, "wrapper", lambda *_: [])
    with pytest.raises(CourseError, match="could see .* and write outside .* and use the network"):
        trial.check_confinement([tmp_path])


@needs_bubblewrap
def test_a_kernel_has_its_own_files_and_its_limits_and_nothing_more(tmp_path, monkeypatch):
    monkeypatch.setenv("LECTURERS_TOKEN", "secret")
    hand_in(tmp_path, {"own.txt": b"mine", "marks.csv": b"theirs"})
    files, seconds = (
        {"data/own.txt": tmp_path / "own.txt", "a.ipynb": tmp_path / "own.txt"},
        f"600.{os.getpid()}",
    )
    with scoring.kernel_among(files, "a.ipynb", Limits(5, gigabytes=0.5), set()) as kernel:
        kernel.run("import os; assert open('data/own.txt').read() == 'mine'", [])
        kernel.run("assert 'LECTURERS_TOKEN' not in os.environ", [])
        for path in (tmp_path / "marks.csv", sets.SOURCES["hw2"], f"/proc/{os.getpid()}/environ"):
            with pytest.raises(CodeFailed, match="FileNotFoundError"):
                kernel.run(f"open({str(path)!r})", [])
        with pytest.raises(CodeFailed, match="Read-only"):
            kernel.run(f"open({str(Path(sys.prefix, 'left-by-a-student'))!r}, 'w')", [])
        for name in "abcde":
            kernel.run(f"{name} = b'x' * 150_000_000; import time; time.sleep(0.15)", [])
            kernel.run(f"del {name}", [])

        kernel.limits, kernel._finished = Limits(1, gigabytes=0.5), []
        with pytest.raises(Stopped, match="stopped after 1 seconds"):
            kernel.run("kept = 1\nwhile True: pass", [])
        kernel.run("kept", [])  # so the interrupt reached it, and it was not restarted
        kernel.limits, kernel._finished = Limits(30, gigabytes=0.5), []
        with pytest.raises(Stopped, match="over 0.5 GB of memory"):
            kernel.run("big = b'x' * 600_000_000\nwhile True: print(1); time.sleep(0.01)", [])
        kernel.run(detached(seconds) + "; import time; time.sleep(0.2)", [])
        assert sleepers(seconds)
    assert have_ended(seconds)


@needs_bubblewrap
def test_the_disk_and_the_processes_are_limited_and_the_kernel_goes_on():
    limits = Limits(60, disk_gigabytes=0.02, processes=12)
    start = "import itertools, subprocess, tempfile, time; held = []"
    floods = {
        "open(f'/dev/shm/{k}', 'wb').write(bytes(5_000_000))": "GB of disk",
        "open(str(k), 'wb').write(bytes(5_000_000))": "GB of disk",
        "held += [tempfile.TemporaryFile()]; held[-1].write(bytes(5_000_000))": "GB of disk",
        "subprocess.Popen(['sleep', '60'])": "over 12 processes",
    }
    with scoring.kernel_among({}, "", limits, set()) as kernel:
        kernel.run(start, [])
        for flood, cause in floods.items():
            with pytest.raises(Stopped, match=cause):
                kernel.run(f"for k in range(40):\n    {flood}; time.sleep(0.05)", [])
        for path in ("/dev/file", "/file"):
            with pytest.raises(CodeFailed, match="Read-only"):
                kernel.run(f"open({path!r}, 'w')", [])
        with pytest.raises(CodeFailed, match="File too large"):
            kernel.run("open('one', 'wb').truncate(10**9)", [])
        kernel.run("import multiprocessing; multiprocessing.Pool(2).map(abs, [1])", [])


@needs_bubblewrap
def test_a_python_that_is_reached_through_a_link_starts(tmp_path, monkeypatch):
    (link := tmp_path / "local/bin/python3").parent.mkdir(parents=True)
    link.symlink_to(Path(sys.executable).resolve())
    (link.parent / "beside").touch()
    subprocess.run([link, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "env"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "env/bin/python"))
    (home := tmp_path / "home").mkdir()
    (home / "tmp").mkdir()
    program = f"import os, decimal; print(os.listdir({str(link.parent)!r}))"
    command = [*confinement.wrapper(home, home, home), sys.executable, "-c", program]
    assert subprocess.check_output(command, text=True) == "['python3']\n"


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_denied_namespaces_get_their_own_advice(tmp_path, monkeypatch):
    denial = "bwrap: No permissions to create new namespace"
    (program := tmp_path / "bwrap").write_text(f"#!/bin/sh\necho '{denial}' >&2; exit 1")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CourseError, match="devcontainer") as refusal:
        trial.check_confinement([])
    assert "Install" not in str(refusal.value)


@needs_bubblewrap
def test_nothing_outlives_a_marker_that_is_killed(tmp_path):
    seconds = f"601.{os.getpid()}"
    program = (
        "from book._tools.course.autograde import kernel, scoring\n"
        "with scoring.kernel_among({}, '', kernel.Limits(600), set()) as started:\n"
        f"    started.run({detached(seconds) + '; import time; time.sleep(600)'!r}, [])"
    )
    marker = subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[2])
    while not sleepers(seconds) and marker.poll() is None:
        time.sleep(0.1)
    family = psutil.Process(marker.pid).children(recursive=True)
    marker.kill()
    assert len(family) > 2 and not psutil.wait_procs(family, timeout=20)[1]


@needs_bubblewrap
def test_the_package_is_noted_when_a_helper_imports_it(tmp_path):
    contents = {
        "hw2.ipynb": [*answered(), code("import helper")],
        "helper.py": b"import lossbounds",
    }
    files = {name: hand_in(tmp_path, contents) / name for name in contents}
    cells = notebooks.read(files["hw2.ipynb"])
    result = scoring.mark(cells, sets.load("hw2", YEAR), files, "hw2.ipynb", Limits())
    assert result.mark == 19 and "imports lossbounds" in result.notes[0]
