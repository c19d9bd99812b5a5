"""The distributions that several chapters share."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from . import _checks
from ._checks import Array
from .distributions import FiniteDistribution

if TYPE_CHECKING:  # the data sets import their libraries themselves, since a coin needs none
    import pandas as pd


def coin(heads: float = 0.5, *, tails_outcome: float = -1) -> FiniteDistribution:
    """No instances, and the outcome 1 with the probability `heads`.

    See :doc:`/book/paper/02-setting`.

    Returns:
        A :class:`~lossbounds.FiniteDistribution` on the two outcomes.

    >>> coin(0.75)
    y = 1 with probability 0.75
    y = -1 with probability 0.25
    """
    heads = _checks.probability(heads, "heads")
    if tails_outcome == 1:
        raise ValueError("tails_outcome must differ from 1, which is the outcome of heads")
    return FiniteDistribution.from_outcomes({1: heads, tails_outcome: 1 - heads})


def lever(far: float = 10, chance: float = 0.1, *, far_outcome: float = 0) -> FiniteDistribution:
    """The example (1, 1), or with the probability `chance` the example (`far`, `far_outcome`).

    A rare, far instance pulls a fitted line as a lever does. See :doc:`/book/paper/02-setting`.

    Returns:
        A :class:`~lossbounds.FiniteDistribution` on these two examples.

    >>> lever()
    x = 1, y = 1 with probability 0.9
    x = 10, y = 0 with probability 0.1
    """
    far, chance = _checks.number(far, "far"), _checks.probability(chance, "chance")
    outcomes = [1, _checks.number(far_outcome, "far_outcome")]
    return FiniteDistribution([[1.0], [far]], outcomes, [1 - chance, chance])


def diabetes(*, unit_ball: bool = False) -> FiniteDistribution:
    r"""A random one of the 442 diabetes patients of Efron, Hastie, Johnstone and Tibshirani (2004).

    The instance has ten standardised measurements and a constant 1. The outcome is the progress of
    the disease, minus its mean. See :doc:`/book/paper/06b-new-algorithm`. With `unit_ball` the
    constant is left out, and the units make :math:`\|x\| \le 1` and :math:`|y| \le 1`.

    Returns:
        A :class:`~lossbounds.FiniteDistribution` in which every patient is equally likely.

    >>> diabetes(unit_ball=True)
    442 examples in dimension 10, with ‖x‖ ≤ 1 and y in [-0.656, 1]
    """
    from sklearn.datasets import load_diabetes

    measurements, progression = load_diabetes(return_X_y=True)
    X, y = measurements / measurements.std(axis=0), progression - progression.mean()
    if unit_ball:
        return FiniteDistribution(_into_unit_ball(X), y / np.abs(y).max())
    return FiniteDistribution(np.column_stack([X, np.ones(len(X))]), y)


def tumours() -> FiniteDistribution:
    r"""A random one of the 569 breast tumours of Street, Wolberg and Mangasarian (1993).

    The instance has 30 standardised measurements, in units that make :math:`\|x\| \le 1`. The
    outcome is 1 if the tumour is benign, and otherwise -1. See :doc:`/book/note/11-risk-bound`.

    Returns:
        A :class:`~lossbounds.FiniteDistribution` in which every tumour is equally likely.

    >>> tumours()
    569 examples in dimension 30, with ‖x‖ ≤ 1 and y in [-1, 1]
    """
    from sklearn.datasets import load_breast_cancer

    measurements, is_benign = load_breast_cancer(return_X_y=True)
    X = (measurements - measurements.mean(axis=0)) / measurements.std(axis=0)
    return FiniteDistribution(_into_unit_ball(X), 2 * is_benign - 1)


def dataset(name: str) -> "pd.DataFrame":
    """One of the eight tables in the public domain that ship with the package.

    They are anes96, engel, grunfeld, longley, modechoice, randhie, stackloss and statecrime, as
    statsmodels has them. For their makers see :doc:`/book/reference/bibliography`.

    Returns:
        A new pandas DataFrame of the whole table, which you may change.

    >>> dataset("stackloss").shape
    (21, 4)
    """
    import pandas as pd

    tables = {path.stem: path for path in Path(__file__).with_name("data").glob("*.csv")}
    if name not in tables:
        raise ValueError(f"name must be one of {sorted(tables)}, not {name!r}")
    return pd.read_csv(tables[name])


def _into_unit_ball(X: Array) -> Array:
    scaled: Array = X / np.linalg.norm(X, axis=1).max()
    return scaled
