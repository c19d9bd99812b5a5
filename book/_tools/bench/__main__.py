"""Prints the tables, and exits with 1 if we are behind a peer that we claim to beat."""

import contextlib
import io
import os
import platform
import random
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import made_up_class
import numpy as np
import pandas as pd
import rational
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

import lossbounds as lb

from ..course.grade import Options, grade
from .contests import CONTESTS, Job, data


def best_times(*jobs: Job, repeats: int = 5) -> Any:
    """The jobs take turns, so that a busy moment does not fall on one of them alone."""
    times = np.empty((repeats, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - start
    return times.min(axis=0)


def peak_memory(job: Job) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def speed() -> Iterator[bool]:
    print("| Work | Peer | Ours, ms | Peer, ms | Speed-up |\n|:--|:--|--:|--:|--:|")
    for work, peer, prepare, claims_to_win in CONTESTS:
        ours, theirs = 1000 * best_times(*prepare())
        ratio = theirs / ours
        print(f"| {work} | {peer} | {ours:,.0f} | {theirs:,.0f} | {ratio:.3g} |")
        yield ratio >= 1 or not claims_to_win


def growth() -> None:
    jobs: dict[str, Callable[[Any, Any], Any]] = {
        "`ForsterWarmuth`, fit and predict": lambda X, y: lb.ForsterWarmuth().fit(X, y).predict(X),
        "Leave-one-out": lambda X, y: lb.ForsterWarmuth().leave_one_out(X, y),
        "`vovk_forecast`": lambda X, y: lb.vovk_forecast(X, y),
    }
    samples = data(100_000, 50), data(1_000_000, 50)
    print(
        "\n| From 100,000 to 1,000,000 rows of 50 | Time grows | Peak memory grows |\n|:--|--:|--:|"
    )
    for name, job in jobs.items():
        calls = [partial(job, *sample) for sample in samples]
        times, peaks = best_times(*calls, repeats=3), [peak_memory(call) for call in calls]
        print(f"| {name} | {times[1] / times[0]:.1f} | {peaks[1] / peaks[0]:.1f} |")


def readers_learners() -> None:
    def clipped(X: Any, y: Any, queries: Any) -> Any:
        return np.clip(queries @ np.linalg.lstsq(X, y)[0], -1, 1)

    def adagrad(examples: Any, d: int) -> Iterator[Any]:
        w, total = np.zeros(d), 1e-12
        yield w
        for x, y in examples:
            gradient = 2 * (w @ x - y) * x
            total += gradient @ gradient
            w = w - gradient / np.sqrt(total)
            w = w / max(1, np.linalg.norm(w))
            yield w

    patients = lb.problems.diabetes(unit_ball=True)
    jobs: dict[str, Job] = {
        "`worst_case` of a plain function, T = 30": partial(lb.worst_case, clipped, 30),
        "`worst_case` of `ReweightedVovk`, T = 30": partial(lb.worst_case, lb.ReweightedVovk(), 30),
        "`Averaged` of a plain generator, 200 runs of 1,000 steps": partial(
            lb.excess_risk, lb.Averaged(adagrad), patients, 1000, radius=1, runs=200, seed=0
        ),
    }
    print("\n| Work | Seconds |\n|:--|--:|")
    with contextlib.redirect_stderr(io.StringIO()):  # the progress bars
        for name, job in jobs.items():
            print(f"| {name} | {best_times(job, repeats=3)[0]:.1f} |")


def marking(students: int = 120) -> None:
    """A class's right but untidy answers to homework 2, from the folder to the feedback."""
    choices = random.Random(0)
    work = {
        f"student {k}.ipynb": made_up_class.untidy(made_up_class.answered(), choices)
        for k in range(students)
    }
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()) as log:
        source = made_up_class.hand_in(Path(name, "class"), work)
        start = time.perf_counter()
        grade(source, Path(name, "marks"), Options())
        each = (time.perf_counter() - start) / students
    assert log.getvalue().count("hw2: 19") == students
    print("\n| Work, on all cores | Seconds for each |\n|:--|--:|")
    print(f"| `make grade`, {students} submissions | {each:.1f} |")


def digits() -> None:
    longley = sm.datasets.longley.load_pandas()
    X, y = np.c_[np.ones(16), longley.exog], longley.endog.to_numpy()
    exact = rational.predictions(X, y, X)["LeastSquares"]
    fits = {
        "`LeastSquares`": lb.LeastSquares().fit(X, y).predict(X),
        "`LeastSquares`, `fit_intercept=True`": (
            lb.LeastSquares(fit_intercept=True).fit(X[:, 1:], y).predict(X[:, 1:])
        ),
        "LinearRegression, `fit_intercept=False`": (
            LinearRegression(fit_intercept=False).fit(X, y).predict(X)
        ),
        "LinearRegression, which centres": LinearRegression().fit(X[:, 1:], y).predict(X[:, 1:]),
        "statsmodels OLS": sm.OLS(y, X).fit().predict(X),
        "The paper's formula, with `pinv`": X @ np.linalg.pinv(X.T @ X) @ (y @ X),
    }
    print("\n| Fitted values on Longley | Correct digits |\n|:--|--:|")
    for name, fit in fits.items():
        print(f"| {name} | {rational.digits(fit, exact):.1f} |")


if __name__ == "__main__":
    packages = ", ".join(f"{p} {version(p)}" for p in ("numpy", "scipy", "scikit-learn", "river"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {packages}\n")
    with threadpool_limits(1), pd.option_context("mode.max_threads", 1):
        is_ahead = list(speed())
        growth()
        readers_learners()
        digits()
    marking()
    if os.environ.get("PYODIDE"):
        from .live import waits  # only this needs a browser

        waits()
    sys.exit(0 if all(is_ahead) else "We are behind a peer that we claim to beat.")
