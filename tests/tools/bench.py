"""Time lossbounds beside its peers on one thread, after checking that they agree.

Prints the tables of book/reference/performance.md. Exits with 1 if a target is missed.
"""

import contextlib
import importlib
import io
import platform
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

import made_up_class
import numpy as np
import rational
import statsmodels.api as sm
from river.linear_model import BayesianLinearRegression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV, SGDRegressor
from threadpoolctl import threadpool_limits

import lossbounds as lb
from book._tools.course.grade import grade

ROOT = Path(__file__).parents[2]
RELEASE = "319a60b"
rng = np.random.default_rng(0)


def agree(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-6)


def data(rows, columns, condition=1):
    rotation = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    X = rng.normal(size=(rows, columns)) * np.geomspace(1, 1 / condition, columns) @ rotation
    return X, X @ rng.normal(size=columns) + rng.normal(size=rows)


def fit_and_predict(condition):
    X, y = data(100_000, 50, condition)

    def peer():
        return LinearRegression(fit_intercept=False).fit(X, y).predict(X)

    def ours():
        return lb.LeastSquares().fit(X, y).predict(X)

    agree(ours(), peer())
    return ours, peer


def shrunk_fit_and_predict(condition):
    X, y = data(100_000, 50, condition)

    def peer():
        return LinearRegression(fit_intercept=False).fit(X, y).predict(X)

    rule = lb.ForsterWarmuth().fit(X, y)
    agree(rule.predict(X) / (1 - rule.query_leverage(X)) ** 2, peer())
    return lambda: lb.ForsterWarmuth().fit(X, y).predict(X), peer


def leave_one_out():
    X, y = data(100_000, 50)

    def peer():
        return RidgeCV([1.0], fit_intercept=False, store_cv_results=True).fit(X, y).cv_results_

    def ours():
        return (lb.LeastSquares(1.0).leave_one_out(X, y) - y) ** 2

    agree(ours(), peer().ravel())
    return ours, peer


def reweighted_leave_one_out():
    X, y = data(100_000, 50)
    rule = lb.ReweightedVovk()
    agree(rule.leave_one_out(X, y)[0], rule.fit(X[1:], y[1:]).predict(X[:1]))
    return lambda: rule.leave_one_out(X, y), lambda: lb.Vovk().leave_one_out(X, y)


def forecast():
    X, y = data(100_000, 20)
    stream = [(dict(enumerate(x)), outcome) for x, outcome in zip(X.tolist(), y, strict=True)]

    def peer(rows=stream):
        model, predictions = BayesianLinearRegression(alpha=1, beta=1), []
        for x, outcome in rows:
            predictions.append(model.predict_one(x))
            model.learn_one(x, outcome)
        return predictions

    # The peer is on-line ridge regression, which is Vovk's prediction times 1 + h.
    h = [X[t] @ np.linalg.solve(np.eye(20) + X[:t].T @ X[:t], X[t]) for t in range(500)]
    agree(lb.vovk_forecast(X, y, 1)[:500] * (1 + np.array(h)), peer(stream[:500]))
    return lambda: lb.vovk_forecast(X, y, 1), peer


def simulation():
    source, runs = lb.FiniteDistribution(*data(200, 5)), 2000
    learner = LinearRegression(fit_intercept=False)

    def peer():
        drawn = rng.integers(200, size=(runs, 49))
        fits = (learner.fit(source.X[rows], source.y[rows]).coef_ for rows in drawn)
        return [np.mean((source.X @ w - source.y) ** 2) for w in fits]

    def ours(rule=None):
        return lb.excess_risk(rule or lb.LeastSquares(), source, 50, runs=runs, seed=0)

    agree(ours().samples, ours(learner).samples)
    return ours, peer


def descent(runs, m):
    X, y = rng.uniform(-0.4, 0.4, (runs, m, 5)), rng.uniform(-1, 1, (runs, m))
    steps = 0.1 / np.sqrt(np.arange(1, m + 1))
    # The peer's loss is half of ours, and it cannot project, so the ball is out of reach.
    options = {"penalty": None, "fit_intercept": False, "shuffle": False, "tol": None}
    learner = SGDRegressor(eta0=0.2, power_t=0.5, max_iter=1, **options)

    def peer():
        return [learner.fit(*run).coef_.copy() for run in zip(X, y, strict=True)]

    def ours():
        return lb.online_gradient_descent(X, y, radius=100, step=steps).iterates[:, -1]

    agree(ours(), peer())
    return ours, peer


def released_descent():
    """One long run, against the package as it stood in version 0.1.0."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "released.zip")
        command = ["git", "archive", "--prefix=released/", "-o", archive]
        subprocess.run([*command, f"{RELEASE}:src/lossbounds"], cwd=ROOT, check=True)
        sys.path.append(str(archive))
        released = importlib.import_module("released")
    X, y = rng.uniform(-0.4, 0.4, (100_000, 5)), rng.uniform(-1, 1, 100_000)

    def run(package):
        return package.online_gradient_descent(X, y, radius=0.2, step=0.1).iterates

    agree(run(lb), run(released))
    return lambda: run(lb), lambda: run(released)


def wide_ridge():
    X, y = rng.normal(size=(50, 5000)), rng.normal(size=50)

    def peer():
        return Ridge().fit(X, y).predict(X)

    def ours():
        return lb.ForsterWarmuth(1, fit_intercept=True).fit(X, y).predict(X)

    agree(lb.LeastSquares(1, fit_intercept=True).fit(X, y).predict(X), peer())
    return ours, peer


def wide_leave_one_out():
    X, y = data(300, 600)
    rule = lb.LeastSquares()
    agree(rule.leave_one_out(X, y)[0], rule.fit(X[1:], y[1:]).predict(X[:1]))
    return lambda: rule.leave_one_out(X, y), lambda: rule.fit(X, y)


def kernel():
    X, y = data(3000, 10)

    def peer():
        return KernelRidge(kernel="rbf").fit(X, y).predict(X)

    rule = lb.KernelForsterWarmuth().fit(X, y)
    agree(rule.predict(X) / (1 - rule.query_leverage(X)) ** 2, peer())
    return lambda: lb.KernelForsterWarmuth().fit(X, y).predict(X), peer


CONTESTS = [
    ("`LeastSquares`, fit and predict, 100,000 × 50", "LinearRegression", 3, fit_and_predict, 1),
    ("The same, condition number 1e5", "LinearRegression", 1.5, fit_and_predict, 1e5),
    (
        "`ForsterWarmuth`, fit and predict, 100,000 × 50",
        "LinearRegression",
        3,
        shrunk_fit_and_predict,
        1,
    ),
    ("The same, condition number 1e5", "LinearRegression", 1.5, shrunk_fit_and_predict, 1e5),
    ("Leave-one-out, 100,000 × 50", "RidgeCV, one alpha", 1.5, leave_one_out),
    ("The same, `ReweightedVovk`", "`Vovk`", 0.2, reweighted_leave_one_out),
    ("`vovk_forecast`, 100,000 × 20", "river's BayesianLinearRegression", 10, forecast),
    ("`excess_risk`, 2,000 runs, T = 50, n = 5", "a loop over LinearRegression", 30, simulation),
    (
        "Gradient descent, 2,000 runs of 1,000 × 5",
        "a loop over SGDRegressor",
        5,
        descent,
        2000,
        1000,
    ),
    ("Gradient descent, one run of 100,000 × 5", "SGDRegressor", 0, descent, 1, 100_000),
    ("The same", "version 0.1.0", 2, released_descent),
    ("`ForsterWarmuth` with a ridge, fit and predict, 50 × 5,000", "Ridge", 0.1, wide_ridge),
    ("Least squares' leave-one-out, 300 × 600", "one fit of ours", 0.2, wide_leave_one_out),
    ("Kernel rule, fit and predict, 3,000 × 10", "KernelRidge", 0, kernel),
]


def best_times(*jobs, repeats=5):
    """The jobs take turns, so that a busy moment does not fall on one of them alone."""
    times = np.empty((repeats, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - start
    return times.min(axis=0)


def peak_memory(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def speed():
    print("| Work | Peer | Ours, ms | Peer, ms | Speed-up | Target |\n|:--|:--|--:|--:|--:|--:|")
    for work, peer, target, prepare, *arguments in CONTESTS:
        ours, theirs = 1000 * best_times(*prepare(*arguments))
        ratio = theirs / ours
        print(f"| {work} | {peer} | {ours:,.0f} | {theirs:,.0f} | {ratio:.3g} | {target or ''} |")
        yield ratio >= target


def growth():
    jobs = {
        "`ForsterWarmuth`, fit and predict": lambda X, y: lb.ForsterWarmuth().fit(X, y).predict(X),
        "Leave-one-out": lambda X, y: lb.ForsterWarmuth().leave_one_out(X, y),
        "`vovk_forecast`": lambda X, y: lb.vovk_forecast(X, y),
    }
    samples = data(100_000, 50), data(1_000_000, 50)
    print(
        "\n| From 100,000 to 1,000,000 rows of 50 | Time grows | Peak memory grows |\n|:--|--:|--:|"
    )
    for name, job in jobs.items():
        calls = [lambda job=job, sample=sample: job(*sample) for sample in samples]
        times, peaks = best_times(*calls, repeats=3), [peak_memory(call) for call in calls]
        print(f"| {name} | {times[1] / times[0]:.1f} | {peaks[1] / peaks[0]:.1f} |")
        yield max(times[1] / times[0], peaks[1] / peaks[0]) <= 12


def marking(students=120, target=3):
    """A class's right but untidy answers to homework 2, from the folder to the feedback."""
    choices = random.Random(0)
    work = {
        f"student {k}.ipynb": made_up_class.untidy(made_up_class.answered(), choices)
        for k in range(students)
    }
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()) as log:
        source = made_up_class.hand_in(Path(name, "class"), work)
        start = time.perf_counter()
        grade(source, Path(name, "marks"), made_up_class.YEAR)
        each = (time.perf_counter() - start) / students
    assert log.getvalue().count("hw2: 19") == students
    print("\n| Work, on all cores | Seconds for each | Target |\n|:--|--:|--:|")
    print(f"| `make grade`, {students} submissions | {each:.1f} | {target} |")
    return each <= target


def digits():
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
    with threadpool_limits(1):
        met = [*speed(), *growth()]
        digits()
    met.append(marking())
    sys.exit(0 if all(met) else "A target was missed.")
