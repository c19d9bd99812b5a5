"""Trains a learner on samples of a finite distribution, and predicts every example from each."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from . import _learners
from ._batches import ReweightedTallies, TallyPredictor
from ._checks import Array
from ._numerics.tallies import BATCH_ENTRIES
from ._progress import progress
from ._sampling import rows_of
from .distributions import FiniteDistribution

_MAX_REWEIGHTED_EXAMPLES = 30  # its batches have a number for each pair of examples


class Trainer:
    """A sample is a tally, or else `rows`: the places of its examples in `support`, in order."""

    def __init__(self, learner: Any, support: FiniteDistribution, is_batched: bool = True) -> None:
        """Batches round a little differently, which matters if a prediction of 1 is fatal."""
        self.learner = learner
        self.support = support
        self._batches = _batches_for(learner, support) if is_batched else None
        self._averaged = None
        if _learners.own_class(learner) == "Averaged" and is_batched:
            self._averaged = _batches_for(learner.learner, support)

    @property
    def is_batched(self) -> bool:
        """Whether thousands of tallies take little longer than one."""
        return self._batches is not None

    @property
    def is_slow(self) -> bool:
        """Whether each sample, or each step of an average, costs a call to someone's `fit`."""
        inner = getattr(self.learner, "learner", self.learner)
        return not _learners.is_function(inner) and self._averaged is None

    def on_tallies(self, tallies: Any) -> Array:
        """A row of predictions for each."""
        if self._batches is not None:
            return self._batches(tallies)
        return self.on_samples(rows_of(tally) for tally in progress(tallies))

    def on_samples(self, samples: Iterable[Any]) -> Array:
        """A row of predictions for each."""
        return np.array([self.on_rows(rows) for rows in samples])

    def on_rows(self, rows: Any) -> Array:
        support = self.support
        if self._averaged is not None:
            shares = self.learner._shares(len(rows) + 1)
            parts = in_each_trial(self._averaged, rows, len(support.y))
            average: Array = np.sum([shares[trials] @ f for trials, f in parts], axis=0)
            return average
        X, y = support.X[rows], support.y[rows]
        fitted = _learners.trained(self.learner, X, y, support.has_instances)
        return _learners.predictions(fitted, support.X)


def in_each_trial(predict: TallyPredictor, rows: Any, examples: int) -> Iterator[tuple[Any, Array]]:
    """The predictions of f_1, ..., f_T, a batch at a time, with their places in that list."""
    tally = np.zeros(examples)
    yield [0], predict(tally[None])
    batch = max(1, BATCH_ENTRIES // examples)
    for start in range(0, len(rows), batch):
        draws = rows[start : start + batch, None] == np.arange(examples)
        tallies = tally + draws.cumsum(axis=0)
        yield slice(start + 1, start + 1 + len(draws)), predict(tallies)
        tally = tallies[-1]


def _batches_for(learner: Any, support: FiniteDistribution) -> TallyPredictor | None:
    if _learners.is_linear_rule(learner):
        return TallyPredictor(learner, support.X, support.y)
    is_small = len(support.y) <= _MAX_REWEIGHTED_EXAMPLES
    if _learners.own_class(learner) == "ReweightedVovk" and is_small:
        return ReweightedTallies(learner, support.X, support.y)
    return None
