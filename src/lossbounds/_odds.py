"""The opponent's inner search: for fixed examples, the probabilities that hurt a learner most.

A learner's losses on a sample do not depend on the probabilities. So we train it once on each
sample, and then trying other probabilities costs almost nothing.

Probabilities are handled as *logs*: their logarithms, up to a constant.
"""

import itertools
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from ._checks import Array
from ._numerics import tallies
from ._settings import with_ones
from .distributions import FiniteDistribution
from .losses import Loss, square_loss

NEVER = -50.0  # the log of an example that is as good as absent
_RANDOM_GUESSES = 400


class Samples:
    """All the training sets of one size from a number of examples: as tallies, or else in order."""

    def __init__(self, examples: int, size: int, in_order: bool) -> None:
        self.sequences = None
        if in_order:
            self.sequences = tallies.all_sequences(examples, size)
            self.tallies = tallies.of_sequences(self.sequences, examples)
            self._log_orders = np.zeros(len(self.tallies))
        else:
            self.tallies = tallies.list_tallies(examples, size)
            self._log_orders = tallies.log_orders(self.tallies)
        self.guesses = _first_guesses(examples)

    def chances(self, logs: Array) -> Array:
        """A row for each row of `logs`, with the probability of each sample."""
        log_p = logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)
        chances: Array = np.exp(log_p @ self.tallies.T + self._log_orders)
        return chances

    @cached_property
    def chances_of_guesses(self) -> Array:
        return self.chances(self.guesses)


def _first_guesses(examples: int) -> Array:
    """Each example alone, each pair at many odds, and some mixtures of all."""
    guesses = [NEVER * (1 - np.eye(examples))]
    odds = np.linspace(-15, 15, 201 if examples == 2 else 31)
    for first, second in itertools.combinations(range(examples), 2):
        pair = np.full((len(odds), examples), NEVER)
        pair[:, first] = 0
        pair[:, second] = odds
        guesses.append(pair)
    if examples > 2:
        rng = np.random.default_rng(0)
        spreads = rng.uniform(0, 4, (_RANDOM_GUESSES, 1))
        guesses.append(spreads * rng.normal(size=(_RANDOM_GUESSES, examples)))
    return np.vstack(guesses)


class LossTable:
    """A learner's loss on each of the `examples`, with a row for each of the `samples`."""

    def __init__(
        self,
        examples: FiniteDistribution,
        samples: Samples,
        losses: Array,
        loss: Loss,
        intercept: bool,
    ) -> None:
        self.examples, self.samples, self.losses = examples, samples, losses
        self._loss = loss
        self._features = with_ones(examples.X, intercept)

    def worst_guess(self) -> float:
        """A quick value that is a little below the largest excess risk."""
        return float(self._excess(self.samples.guesses, self.samples.chances_of_guesses).max())

    def worst(self, starts: int = 1) -> tuple[float, Array]:
        """The largest excess risk found, and its logs. It climbs from several `starts`."""
        guesses = self.samples.guesses
        excess = self._excess(guesses, self.samples.chances_of_guesses)
        peaks: list[tuple[float, Array]] = []
        for _ in range(starts):
            logs = guesses[excess.argmax()]
            peaks.append(self._climb(logs, excess.max()))
            # The next start is on another hill.
            distances = np.ptp(guesses - logs, axis=1)
            excess = np.where(distances < 1, -np.inf, excess)
        return max(peaks, key=lambda peak: peak[0])

    def without_idlers(self, logs: Array, height: float) -> Array:
        """A climb makes a useless example ever rarer. This removes it."""
        for example in range(len(logs)):
            fewer = np.where(np.arange(len(logs)) == example, logs.max() + NEVER, logs)
            excess = self._excess(fewer[None], self.samples.chances(fewer[None]))
            if logs[example] < logs.max() and excess[0] >= height - 1e-8 * abs(height):
                logs = fewer
        return logs

    def _climb(self, logs: Array, height: float) -> tuple[float, Array]:
        """Try making each example more or less likely, in steps that halve when none helps."""
        moves = np.vstack([np.eye(len(logs)), -np.eye(len(logs))])
        step = 0.2
        for _ in range(300):
            tries = logs + step * moves
            excess = self._excess(tries, self.samples.chances(tries))
            if excess.max() > height + 1e-10 * abs(height):
                logs, height = tries[excess.argmax()], excess.max()
                step = min(1.2 * step, 1)
            elif step > 1e-3:
                step /= 2
            else:
                break
        return float(height), logs

    def _excess(self, logs: Array, chances: Array) -> Array:
        p = softmax(logs, axis=1)
        expected_loss = np.sum(chances @ self.losses * p, axis=1)
        excess: Array = expected_loss - self._best_risks(p)
        return excess

    def _best_risks(self, p: Array) -> Any:
        if self._loss is square_loss:
            return _least_squares_risks(self._features, self.examples.y, p)
        risks = []
        for probabilities in p:
            problem = FiniteDistribution(self._features, self.examples.y, probabilities)
            problem.has_instances = self.examples.has_instances
            risks.append(problem.best_risk(loss=self._loss))
        return np.array(risks)


def _least_squares_risks(X: Array, y: Array, p: Array) -> Array:
    """The least risk under each row of p. Gram-Schmidt takes one column at a time out of y."""
    root = np.sqrt(p)
    residuals = root * y
    done: list[Array] = []
    for column in X.T:
        direction = root * column / (np.abs(column).max() or 1)
        length = np.linalg.norm(direction, axis=1, keepdims=True)
        for earlier in done:
            direction = direction - np.sum(direction * earlier, axis=1, keepdims=True) * earlier
        rest = np.linalg.norm(direction, axis=1, keepdims=True)
        direction = direction / np.where(rest > 1e-12 * length, rest, np.inf)
        residuals = residuals - np.sum(residuals * direction, axis=1, keepdims=True) * direction
        done.append(direction)
    risks: Array = np.sum(residuals**2, axis=1)
    return risks
