"""The samples that an expectation is taken over: all of them, or some drawn at random.

A sample is given as `rows`, the places of its examples in the distribution.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _checks
from ._checks import Array, Seed
from ._numerics import tallies
from .distributions import FiniteDistribution

_MAX_REFITS = 20_000
_MAX_ROWS_REFITTED = 100_000_000
_LIKELIEST, _OTHERS = 40, 10  # how many tallies are tried again
_MAX_ROUNDS = 20  # a coin toss survives that many once in a million


class OrderOrChance(ValueError):
    """An exact sum would be wrong."""


@dataclass(frozen=True)
class Sampling:
    """How to take an expectation over samples: exactly, or by `runs` simulations."""

    support: FiniteDistribution
    runs: int | None
    seed: Seed

    def random_tallies(self, size: int) -> tuple[Iterator[Any], np.random.Generator]:
        """Batches of tallies, and a generator to order their rows: the same for every learner."""
        rng = _checks.generator(self.seed)
        runs = _checks.count(self.runs, "runs", 2)
        order = np.random.default_rng(rng.integers(2**63))
        return tallies.random_tallies(self.support.p, size, runs, rng), order

    def random_samples(self, size: int) -> Iterator[Any]:
        """The rows of each run."""
        self._refuse_huge(size)
        batches, order = self.random_tallies(size)
        return (order.permutation(rows_of(tally)) for batch in batches for tally in batch)

    def all_tallies(self, size: int) -> tuple[Any, Array]:
        """Every tally and its probability, unless a fit to each would take too long."""
        self._refuse_huge(size)
        work = max(size, 20 * len(self.support.p))
        limit = min(_MAX_REFITS, _MAX_ROWS_REFITTED // work)
        return tallies.all_tallies(self.support.p, size, limit)

    def all_sequences(self, size: int, max_steps: int) -> tuple[Any, Array]:
        """The rows of every ordered sample, and its probability."""
        atoms = len(self.support.p)
        if atoms ** min(size, 100) * size > max_steps:
            raise ValueError(
                "it depends on the order of the examples, and at this T there are too many orders "
                "for an exact sum; pass runs= to simulate"
            )
        sequences = tallies.all_sequences(atoms, size)
        return sequences, self.support.p[sequences].prod(axis=1)

    def _refuse_huge(self, size: int) -> None:
        _checks.refuse_huge(size * self.support.X.shape[1], "T", "use a smaller one")


def rows_of(tally: Any) -> Any:
    return np.arange(len(tally)).repeat(tally)


def refuse_order_or_chance(
    values_of: Callable[[list[Any]], Array],
    listed: Any,
    values: Array,
    probabilities: Array,
    scale: float = 0,
    calls: int = 600,
) -> None:
    """An exact sum lets each tally stand for all its orders, and asks about it only once.

    So ask again in other orders, and many times: a rule may toss a coin on one tally alone, to
    break a tie. `values_of` takes a list of samples. `scale` is the size of any terms that cancel
    in a value, leaving their rounding. `calls` limits the work.
    """
    rng = np.random.default_rng(0)
    likeliest = np.argsort(probabilities)[-_LIKELIEST:]
    tried = np.union1d(likeliest, rng.integers(len(listed), size=_OTHERS))
    samples = [rows_of(tally)[::-1] for tally in listed[tried]]
    noise = 1e-9 * max(np.abs(values).max(), scale)
    for _ in range(min(_MAX_ROUNDS, calls // len(tried))):
        if np.abs(values_of(samples) - values[tried]).max() > noise:
            raise OrderOrChance(
                "the result is random or depends on the order of the rows, so the exact sum "
                "would be wrong; pass runs= to simulate"
            )
        samples = [rng.permutation(rows) for rows in samples]


def refuse_chance(values_of: Callable[[Any], Array], samples: Any, values: Array) -> None:
    """Ask about the same ordered samples again."""
    for _ in range(min(_MAX_ROUNDS, 1 + 100 // len(samples))):
        if not np.allclose(values_of(samples), values, rtol=1e-9, atol=0):
            raise OrderOrChance(
                "the result is random, so it has no exact value; excess_risk can simulate it, "
                "if you pass runs="
            )
