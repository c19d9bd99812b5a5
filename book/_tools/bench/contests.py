"""Each routine beside its peer. A contest first checks that the two agree."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from river.linear_model import BayesianLinearRegression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV, SGDRegressor

import lossbounds as lb

Job = Callable[[], Any]
Pair = tuple[Job, Job]  # ours, and the peer's
rng = np.random.default_rng(0)
_scratch = tempfile.TemporaryDirectory()  # removed when Python exits


class Contest(NamedTuple):
    work: str
    peer: str
    prepare: Callable[[], Pair]
    claims_to_win: bool = True


def agree(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-6)


def data(rows: int, columns: int, condition: float = 1) -> tuple[Any, Any]:
    rotation = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    X = rng.normal(size=(rows, columns)) * np.geomspace(1, 1 / condition, columns) @ rotation
    return X, X @ rng.normal(size=columns) + rng.normal(size=rows)


def fit_and_predict(condition: float) -> Pair:
    X, y = data(100_000, 50, condition)

    def peer() -> Any:
        return LinearRegression(fit_intercept=False).fit(X, y).predict(X)

    def ours() -> Any:
        return lb.LeastSquares().fit(X, y).predict(X)

    agree(ours(), peer())
    return ours, peer


def shrunk_fit_and_predict(condition: float) -> Pair:
    X, y = data(100_000, 50, condition)

    def peer() -> Any:
        return LinearRegression(fit_intercept=False).fit(X, y).predict(X)

    rule = lb.ForsterWarmuth().fit(X, y)
    agree(rule.predict(X) / (1 - rule.query_leverage(X)) ** 2, peer())
    return lambda: lb.ForsterWarmuth().fit(X, y).predict(X), peer


def leave_one_out() -> Pair:
    X, y = data(100_000, 50)

    def peer() -> Any:
        return RidgeCV([1.0], fit_intercept=False, store_cv_results=True).fit(X, y).cv_results_

    def ours() -> Any:
        return (lb.LeastSquares(1.0).leave_one_out(X, y) - y) ** 2

    agree(ours(), peer().ravel())
    return ours, peer


def reweighted_leave_one_out() -> Pair:
    X, y = data(100_000, 50)
    rule = lb.ReweightedVovk()
    agree(rule.leave_one_out(X, y)[0], rule.fit(X[1:], y[1:]).predict(X[:1]))
    return lambda: rule.leave_one_out(X, y), lambda: lb.Vovk().leave_one_out(X, y)


def forecast() -> Pair:
    X, y = data(100_000, 20)
    stream = [(dict(enumerate(x)), outcome) for x, outcome in zip(X.tolist(), y, strict=True)]

    def peer(rows: Any = stream) -> Any:
        model, predictions = BayesianLinearRegression(alpha=1, beta=1), []
        for x, outcome in rows:
            predictions.append(model.predict_one(x))
            model.learn_one(x, outcome)
        return predictions

    # The peer is on-line ridge regression, which is Vovk's prediction times 1 + h.
    h = [X[t] @ np.linalg.solve(np.eye(20) + X[:t].T @ X[:t], X[t]) for t in range(500)]
    agree(lb.vovk_forecast(X, y, 1)[:500] * (1 + np.array(h)), peer(stream[:500]))
    return lambda: lb.vovk_forecast(X, y, 1), peer


def simulation() -> Pair:
    source, runs = lb.FiniteDistribution(*data(200, 5)), 2000
    learner = LinearRegression(fit_intercept=False)

    def peer() -> Any:
        drawn = rng.integers(200, size=(runs, 49))
        fits = (learner.fit(source.X[rows], source.y[rows]).coef_ for rows in drawn)
        return [np.mean((source.X @ w - source.y) ** 2) for w in fits]

    def ours(rule: Any = None) -> Any:
        return lb.excess_risk(rule or lb.LeastSquares(), source, 50, runs=runs, seed=0)

    agree(ours().samples, ours(learner).samples)
    return ours, peer


def descent(runs: int, m: int) -> Pair:
    X, y = rng.uniform(-0.4, 0.4, (runs, m, 5)), rng.uniform(-1, 1, (runs, m))
    steps = 0.1 / np.sqrt(np.arange(1, m + 1))
    # The peer's loss is half of ours, and it cannot project, so the ball is out of reach.
    options = {"penalty": None, "fit_intercept": False, "shuffle": False, "tol": None}
    learner = SGDRegressor(eta0=0.2, power_t=0.5, max_iter=1, **options)

    def peer() -> Any:
        return [learner.fit(*run).coef_.copy() for run in zip(X, y, strict=True)]

    def ours() -> Any:
        return lb.online_gradient_descent(X, y, radius=100, step=steps).iterates[:, -1]

    agree(ours(), peer())
    return ours, peer


def wide_ridge() -> Pair:
    X, y = rng.normal(size=(100, 5000)), rng.normal(size=100)

    def peer() -> Any:
        return Ridge().fit(X, y).predict(X)

    def ours() -> Any:
        return lb.ForsterWarmuth(1, fit_intercept=True).fit(X, y).predict(X)

    agree(lb.LeastSquares(1, fit_intercept=True).fit(X, y).predict(X), peer())
    return ours, peer


def wide_leave_one_out() -> Pair:
    X, y = rng.normal(size=(500, 1000)), rng.normal(size=500)
    rule = lb.LeastSquares(fit_intercept=True)
    agree(rule.leave_one_out(X, y)[0], LinearRegression().fit(X[1:], y[1:]).predict(X[:1]))
    return lambda: rule.leave_one_out(X, y), lambda: rule.fit(X, y)


def shifted() -> Pair:
    X, y = rng.uniform(-0.4, 0.4, (200, 200, 5)), rng.uniform(-1, 1, (200, 200))
    queries = X[0, :5]

    def textbook(instances: Any, outcomes: Any) -> Any:
        A, b, total = np.eye(5), np.zeros(5), 0
        for x, outcome in zip(instances, outcomes, strict=True):
            rows = np.vstack([queries, x])
            solved = np.linalg.solve(A, rows.T)
            f = np.clip(b @ solved / (1 + np.sum(rows.T * solved, axis=0)), -1, 1)
            total += f[:-1]
            A += np.outer(x, x)
            b += (2 * outcome - f[-1]) * x
        return total / len(outcomes)

    def peer() -> Any:
        return [textbook(*run) for run in zip(X, y, strict=True)]

    def ours() -> Any:
        return lb.shifted_forecast(X, y, queries, alpha=1, outcome_bound=1)

    agree(ours(), peer())
    return ours, peer


def reading() -> Pair:
    path = Path(_scratch.name, "table.csv")
    pd.DataFrame(rng.normal(size=(100_000, 10))).add_prefix("x").to_csv(path, index=False)
    agree(lb.read_table(path), pd.read_csv(path))
    return lambda: lb.read_table(path), lambda: pd.read_csv(path)


def kernel() -> Pair:
    X, y = data(3000, 10)

    def peer() -> Any:
        return KernelRidge(kernel="rbf").fit(X, y).predict(X)

    rule = lb.KernelForsterWarmuth().fit(X, y)
    agree(rule.predict(X) / (1 - rule.query_leverage(X)) ** 2, peer())
    return lambda: lb.KernelForsterWarmuth().fit(X, y).predict(X), peer


CONTESTS = [
    Contest(
        "`LeastSquares`, fit and predict, 100,000 × 50",
        "LinearRegression",
        partial(fit_and_predict, 1),
    ),
    Contest("The same, condition number 1e5", "LinearRegression", partial(fit_and_predict, 1e5)),
    Contest(
        "`ForsterWarmuth`, fit and predict, 100,000 × 50",
        "LinearRegression",
        partial(shrunk_fit_and_predict, 1),
    ),
    Contest(
        "The same, condition number 1e5", "LinearRegression", partial(shrunk_fit_and_predict, 1e5)
    ),
    Contest("Leave-one-out, 100,000 × 50", "RidgeCV, one alpha", leave_one_out),
    Contest("`vovk_forecast`, 100,000 × 20", "river's BayesianLinearRegression", forecast),
    Contest("`excess_risk`, 2,000 runs, T = 50, n = 5", "a loop over LinearRegression", simulation),
    Contest(
        "Gradient descent, 2,000 runs of 1,000 × 5",
        "a loop over SGDRegressor",
        partial(descent, 2000, 1000),
    ),
    Contest("`shifted_forecast`, 200 runs of 200 × 5", "its formula, in a loop", shifted),
    Contest(
        "Gradient descent, one run of 100,000 × 5",
        "SGDRegressor",
        partial(descent, 1, 100_000),
        False,
    ),
    Contest(
        "`ReweightedVovk`, leave-one-out, 100,000 × 50", "`Vovk`", reweighted_leave_one_out, False
    ),
    Contest(
        "`ForsterWarmuth` with a ridge, fit and predict, 100 × 5,000", "Ridge", wide_ridge, False
    ),
    Contest("`LeastSquares`, leave-one-out, 500 × 1,000", "one fit", wide_leave_one_out, False),
    Contest("`read_table`, 100,000 × 10", "pandas.read_csv", reading, False),
    Contest("Kernel rule, fit and predict, 3,000 × 10", "KernelRidge", kernel, False),
]
