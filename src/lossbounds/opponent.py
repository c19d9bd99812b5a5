"""An opponent, which looks for the distribution on which a learner does worst."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from . import _attack, _checks, _learners
from ._checks import Array
from ._comparators import best_comparator
from ._odds import LossTable, Samples
from ._progress import Bar
from ._sampling import OrderOrChance, refuse_chance, refuse_order_or_chance
from ._training import Trainer
from .distributions import FiniteDistribution
from .losses import Loss, check_loss, log_loss, square_loss

_MAX_SECONDS = 90
_MAX_SAMPLES = 30_000  # training sets, for one choice of examples
_MAX_EXAMPLES = 12
_SPARE_SAMPLES = 8_000  # what the cases of three and four examples may cost in all


@dataclass(frozen=True, eq=False, repr=False)
class WorstCase:
    """What :func:`worst_case` returns. Print it to read what was found."""

    distribution: FiniteDistribution
    """The worst one found."""
    excess: float
    """The learner's exact excess risk on it."""
    ratio: float
    r""":math:`T\,\mathcal E_T/(nY^2)`. An intercept counts in :math:`n`."""
    T: int
    """The number of examples, the test example included."""
    against: str
    """What the excess risk was measured against."""
    is_growing: bool
    """Whether the ratio was still growing where the search had to stop."""

    def __repr__(self) -> str:
        found = self.distribution
        lines = [f"Worst ratio found: {_figure(self.ratio, '.3f')}, on the distribution"]
        for x, y, p in zip(found.X, found.y, found.p, strict=True):
            instance = ", ".join(_figure(entry, ".3g") for entry in x)
            instance = f"x = {instance}, " if len(x) == 1 else f"x = ({instance}), "
            lines.append(f"  {instance * found.has_instances}y = {y:.3g} with probability {p:.3g}")
        remarks = [
            f"There, at T = {self.T:,}, the exact excess risk against {self.against} is "
            f"{_figure(self.excess, '.4g')}. The ratio is T × excess/(nY²)."
        ]
        if self.is_growing:
            remarks.append("It still grows at the edge of the search, and may have no bound.")
        if math.isfinite(self.ratio):
            remarks.append("A search proves no upper bound: worse cases may exist.")
        return "\n".join(lines + remarks)


def _figure(value: float, small: str) -> str:
    if math.isinf(value):
        return "infinite"
    return format(value, f"z{small}" if abs(value) < 1000 else ",.0f")


def worst_case(
    learner: Any, T: int, *, over: FiniteDistribution | None = None, loss: Loss = square_loss
) -> WorstCase:
    r"""Search for the distribution on which the learner's :func:`excess_risk` is largest.

    What it finds is exact, so it proves that the worst case is at least that bad. It proves no
    upper bound. It needs no seed. After a trial fit, it refuses a search that would take over a
    minute and a half. See :doc:`/book/paper/06b-new-algorithm`.

    Args:
        learner: As in :func:`excess_risk`. One that depends on the order of the examples is tried
            on every sequence, so it needs a small `T`. A random one is refused.
        T: The learner trains on ``T - 1`` examples.
        over: Keep the examples of this distribution, at most 12, and search only their
            probabilities. By default the search is over two to four examples in one dimension,
            with outcomes in [-1, 1]. Instances have either sign, the nearest has a size from 0.001
            to 1,000, and the farthest is up to 1,000 times as far.
        loss: Any other than the square loss needs `over`.

    Returns:
        A :class:`WorstCase`.

    >>> def half_the_mean(outcomes):
    ...     return np.mean(outcomes) / 2
    >>> mean = np.linspace(-1, 1, 201)  # of a coin's outcome
    >>> textbook = 10 * np.max((mean / 2) ** 2 + (1 - mean**2) / 4 / 9)
    >>> coin = FiniteDistribution.from_outcomes({1: 0.5, -1: 0.5})
    >>> print(textbook, round(worst_case(half_the_mean, T=10, over=coin).ratio, 6))
    2.5 2.5
    """
    _learners.check_learner(learner)
    T, loss = _checks.count(T, "T"), check_loss(loss)
    if over is not None and not isinstance(over, FiniteDistribution):
        raise ValueError("over must be a FiniteDistribution, such as problems.coin()")
    if over is not None and len(over.y) > _MAX_EXAMPLES:
        raise ValueError(f"over has {len(over.y):,} examples, and may have {_MAX_EXAMPLES}")
    if over is None and (loss is not square_loss or _learners.needs(learner) == 1):
        raise ValueError(
            "a rule(outcomes), or a loss other than the square loss, needs over=, as in "
            "over=problems.coin(tails_outcome=0)"
        )
    with _learners.naming(_learners.name_of(learner)):
        opponent = _Opponent(learner, T, loss)
        return opponent.attack() if over is None else opponent.attack_with(over)


def _examples(case: Array) -> FiniteDistribution:
    return FiniteDistribution(case[:, :1], case[:, 1])


class _Opponent:
    def __init__(self, learner: Any, T: int, loss: Loss) -> None:
        self._learner, self._T, self._loss = learner, T, loss
        self._intercept = _learners.has_intercept(learner)
        self._in_order = _learners.minds_order(learner)
        self._samples: dict[int, Samples] = {}  # by the number of examples

    def attack_with(self, examples: FiniteDistribution) -> WorstCase:
        self._try_out(examples, cases=1)
        return self._result(self._table(examples), is_growing=False)

    def attack(self) -> WorstCase:
        cases = _attack.PAIRS + _attack.CLIMB
        self._try_out(_examples(np.array([[1, -1], [2, 1]])), cases)
        self._bar = Bar(cases * self._count(2) + _SPARE_SAMPLES)
        _, pair = _attack.best_of(list(_attack.pairs(self._quick_score)))
        height, case = _attack.climb(pair, self._score, _attack.CLIMB)

        spare, larger = _SPARE_SAMPLES, []
        for other in _attack.larger_cases(case):
            cost = self._count(len(other))
            if cost <= spare / 2:
                spare -= cost
                larger.append((self._score(other), other))
        higher, other = _attack.best_of([(height, case), *larger])
        if higher - height > 1e-5 * abs(height):  # a pair is easier to understand
            tries = min(_attack.CLIMB, spare // self._count(len(other)))
            height, case = _attack.climb(other, self._score, tries)

        is_growing = _attack.grows_at_the_edge(case, height, self._score)
        self._bar.erase()
        return self._result(self._table(_examples(case)), is_growing)

    def _trainer(self, examples: FiniteDistribution) -> Trainer:
        return Trainer(self._learner, examples, is_batched=self._loss is not log_loss)

    def _quick_score(self, case: Array) -> float:
        self._bar.advance(self._count(len(case)))
        return self._table(_examples(case)).worst_guess()

    def _score(self, case: Array) -> float:
        self._bar.advance(self._count(len(case)))
        height, _ = self._table(_examples(case)).worst()
        return height

    def _count(self, examples: int) -> int:
        """How many training sets there are."""
        size = self._T - 1
        if self._in_order:
            return int(examples ** min(size, 100))
        return math.comb(size + examples - 1, examples - 1)

    def _try_out(self, examples: FiniteDistribution, cases: int) -> None:
        """Find out whether the learner minds order, and refuse a search that would be slow."""
        count, trainer = len(examples.y), self._trainer(examples)
        self._refuse_too_many(count)
        # The examples take turns, in runs of one, two or five.
        trials = np.arange(self._T - 1)
        samples = [(first + trials // run) % count for first in (0, 1) for run in (1, 2, 5)]
        predictions = trainer.on_samples(samples)
        if not self._in_order and not _learners.is_own_rule(self._learner):
            rising = np.sort(samples, axis=1)
            reordered = [trainer.on_samples(rising), trainer.on_samples(rising[:, ::-1])]
            self._in_order = not np.allclose(predictions, reordered, rtol=1e-7, atol=1e-9)
            if self._in_order:
                refuse_chance(trainer.on_samples, samples, predictions)
                self._refuse_too_many(count)
        if trainer.is_batched:
            return

        def seconds_for(rows: Any) -> float:
            start = time.perf_counter()
            trainer.on_rows(rows)
            return time.perf_counter() - start

        fits = self._count(count) * cases + (_SPARE_SAMPLES if cases > 1 else 0)
        seconds = min(map(seconds_for, samples)) * fits
        if seconds > _MAX_SECONDS:
            raise ValueError(
                f"the search would take about {seconds / 60:,.0f} minutes; {self._remedy(cases)}"
            )

    def _refuse_too_many(self, examples: int) -> None:
        if self._count(examples) > _MAX_SAMPLES:
            raise ValueError(
                f"it would be trained on over {_MAX_SAMPLES:,} samples of {examples} examples; "
                f"{self._remedy(cases=1)}"
            )

    def _remedy(self, cases: int) -> str:
        if self._in_order:
            return "it depends on the order of the examples, so use a smaller T, such as 6"
        if cases > 1:
            return "use a smaller T, or pass over= to search the probabilities of fixed examples"
        return "use a smaller T, or fewer examples"

    def _table(self, examples: FiniteDistribution) -> LossTable:
        count = len(examples.y)
        if count not in self._samples:
            self._samples[count] = Samples(count, self._T - 1, self._in_order)
        samples, trainer = self._samples[count], self._trainer(examples)
        with _learners.saying(lambda: f"on the examples {_listed(examples)}"):
            if samples.sequences is None:
                predictions = trainer.on_tallies(samples.tallies)
            else:
                predictions = trainer.on_samples(samples.sequences)
            losses = self._loss(predictions, examples.y)
        intercept = self._intercept and examples.has_instances
        return LossTable(examples, samples, losses, self._loss, intercept)

    def _result(self, table: LossTable, is_growing: bool) -> WorstCase:
        examples, samples = table.examples, table.samples
        is_finite = np.isfinite(table.losses).all()  # if not, any odds will do
        logs = np.zeros(len(examples.y))
        if is_finite:
            height, logs = table.worst(starts=4)
            logs = table.without_idlers(logs, height)
        p, chances = softmax(logs), samples.chances(logs[None])[0]
        kept = p > 1e-15
        found = FiniteDistribution(examples.X[kept], examples.y[kept], p[kept])
        found.has_instances = examples.has_instances
        best = best_comparator(found, {}, self._loss, self._intercept)

        excess = math.inf
        if is_finite:
            risks = table.losses @ p
            self._refuse_inexact(table, p, risks, chances)
            excess = float(chances @ (risks - best.risk) / chances.sum())
        n = found.X.shape[1] + (self._intercept and found.has_instances)
        Y = np.abs(examples.y).max() or 1
        ratio = float(self._T * excess / (n * Y**2))
        return WorstCase(found, excess, ratio, self._T, best.name, is_growing)

    def _refuse_inexact(self, table: LossTable, p: Array, risks: Array, chances: Array) -> None:
        if _learners.is_own_rule(self._learner):
            return
        trainer, samples, y = self._trainer(table.examples), table.samples, table.examples.y

        def risks_of(some: Any) -> Any:
            return self._loss(trainer.on_samples(some), y) @ p

        try:
            if samples.sequences is None:
                refuse_order_or_chance(risks_of, samples.tallies, risks, chances, float(p @ y**2))
            else:
                likeliest = np.argsort(chances)[-30:]
                refuse_chance(risks_of, samples.sequences[likeliest], risks[likeliest])
        except OrderOrChance:
            raise ValueError(
                f"on the examples {_listed(table.examples)}, its result is random or depends on "
                "their order, so the search has no exact value to go by"
            ) from None


def _listed(examples: FiniteDistribution) -> str:
    """As (x, y), or as y alone."""
    if not examples.has_instances:
        return ", ".join(f"{y:g}" for y in examples.y)
    rows = np.column_stack([examples.X, examples.y])
    return ", ".join(f"({', '.join(f'{entry:g}' for entry in row)})" for row in rows)
