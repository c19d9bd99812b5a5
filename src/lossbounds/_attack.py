"""The opponent's outer search: which examples to use, in one dimension.

A case is an array with a row (x, y) for each example. Every |y| is at most 1, and one of them is 1.
"""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ._checks import Array

FARTHEST = 1000.0  # no instance is further out than this many times another
_SCALES = (1, 1e-3, 0.03, 0.2, 5, 30, 1e3)  # of the nearest instance
_LEVERS = (1, 1.3, 1.7, 2.2, 3, 4, 5.5, 7.5, 10, 14, 20, 30, 60, 200, FARTHEST)
_OUTCOMES = ((-1, 1), (1, 1), (1, 0), (0, 1))  # at the near instance, and at the far one
PAIRS = 2 * len(_OUTCOMES) * len(_LEVERS) + (2 + 2 * len(_OUTCOMES)) * 4 * len(_SCALES)
CLIMB = 120  # the most cases that one climb tries

Score = Callable[[Array], float]


def pairs(quick_score: Score) -> Iterator[tuple[float, Array]]:
    """Cases of two examples, with their scores: levers, and then the best in other guises."""
    leaders = []
    for sign, (near, far) in itertools.product((1, -1), _OUTCOMES):
        scored = []
        for lever in _LEVERS:
            case = np.array([[1, near], [sign * lever, far]], dtype=float)
            scored.append((quick_score(case), case))
            yield scored[-1]
        leaders.append(best_of(scored)[1])

    # A ridge minds the scale of the instances, and a reader's rule may mind any sign.
    coin, longest = np.array([[1.0, -1], [1, 1]]), np.array([[1, 1], [FARTHEST, 0]])
    for case in (coin, longest, *leaders):
        for scale, x_sign, y_sign in itertools.product(_SCALES, (1, -1), (1, -1)):
            guise = case * [scale * x_sign, y_sign] + 0.0
            yield quick_score(guise), guise


def larger_cases(pair: Array) -> list[Array]:
    """A coin at each of the pair's instances; and a steep slope nearby, with a far query."""
    (near, _), (far, _) = pair
    coins = [[near, -1], [near, 1], [far, -1], [far, 1]]
    slopes = [[[1, -1], [2, 1], [lever, 0]] for lever in (10, FARTHEST)]
    return [np.array(case, dtype=float) for case in (coins, *slopes)]


def best_of(scored: list[tuple[float, Array]]) -> tuple[float, Array]:
    """The first of the best, since the plainest cases come first."""
    best = scored[0]
    for other in scored:
        if _beats(other[0], best[0]):
            best = other
    return best


def climb(case: Array, score: Score, tries: int) -> tuple[float, Array]:
    """Move the instances, and then the outcomes too, in steps that shrink when no move helps."""
    height = score(case)
    for moves in ([_stretched], [_shifted, _stretched]):
        step = 0.4
        while step > 0.004 and tries > 0:
            others = [other for move in moves for other in move(case, step)]
            tries -= len(others)
            higher, case = best_of([(height, case), *((score(other), other) for other in others)])
            if higher == height:
                step /= 3
            height = higher
    return height, case


def grows_at_the_edge(case: Array, height: float, score: Score) -> bool:
    """Whether the case touches a limit of the search, and is clearly worse than one inside."""
    sizes = np.abs(case[:, 0])
    inward = []
    if sizes.max() > 0.99 * FARTHEST * sizes.min():
        inward.append(np.where(sizes == sizes.max(), 0.5, 1))
    if sizes.min() < 1.01 * min(_SCALES):
        inward.append(np.full(len(case), 2))
    if sizes.min() > 0.99 * max(_SCALES):
        inward.append(np.full(len(case), 0.5))
    inside = [np.column_stack([case[:, 0] * factors, case[:, 1]]) for factors in inward]
    return any(height - score(other) > 0.005 * abs(height) for other in inside)


def _beats(score: float, other: float) -> bool:
    return score > other + 1e-8 * abs(other)  # by more than rounding


def _stretched(case: Array, step: float) -> Iterator[Array]:
    """The case with all its instances moved in or out, or with one that is not the first."""
    x, y = case.T
    groups = [x == instance for instance in np.unique(x[x != x[0]])]
    for change, group in itertools.product((step, -step), [*groups, True]):
        moved = x * np.exp(change * group)
        nearest, farthest = np.abs(moved).min(), np.abs(moved).max()
        if min(_SCALES) <= nearest <= max(_SCALES) and farthest <= 1.0001 * FARTHEST * nearest:
            yield np.column_stack([moved, y])


def _shifted(case: Array, step: float) -> Iterator[Array]:
    """The case with one outcome moved."""
    x, y = case.T
    for change, place in itertools.product((step, -step), range(len(y))):
        moved = y.copy()
        moved[place] = np.clip(y[place] + change, -1, 1)
        if moved[place] != y[place] and np.abs(moved).max() == 1:
            yield np.column_stack([x, moved])
