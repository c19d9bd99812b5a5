"""Marks a counterexample by computing the claim on it, so that any right one is accepted."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

_Claim = Callable[..., tuple[float, float]]
_MAX_ROWS = 2000
_ROUNDING = 1e-9  # sides that differ by less than this count as equal


def check_counterexample(example: Any, claim: _Claim) -> None:
    """Print whether `example` breaks the `claim`, and if not, how near it came.

    `example` is a list of at most 2,000 numbers, or of rows. `claim` takes one array for each
    column, and returns the two sides of its inequality, the supposedly smaller one first. It
    asserts any conditions that the example must meet.

    >>> def squares_are_larger(x):
    ...     return x.sum(), (x**2).sum()
    >>> check_counterexample([2], squares_are_larger)
    Not right yet. The claim holds here: 2 is at most 4. It falls short by 2.
    >>> check_counterexample([0.5], squares_are_larger)
    Right. The claim fails here: 0.5 is above 0.25.
    """
    print(_verdict(example, claim))


def assert_counterexample(example: Any, claim: _Claim) -> None:
    """As :func:`check_counterexample`, but a wrong example raises an ``AssertionError``.

    >>> assert_counterexample([(1, 0.5)], lambda x, y: (x[0], y[0]))
    Right. The claim fails here: 1 is above 0.5.
    """
    verdict = _verdict(example, claim)
    if not verdict.startswith("Right."):
        raise AssertionError(verdict.removeprefix("Not right yet. "))
    print(verdict)


def _columns(example: Any, names: list[str]) -> Any:
    wanted = "numbers" if len(names) == 1 else f"rows ({', '.join(names)})"
    try:
        rows = np.array(example, dtype=float).reshape(len(example), len(names))
    except (TypeError, ValueError):
        raise ValueError(f"Give a list of {wanted}") from None
    if not 0 < len(rows) <= _MAX_ROWS:
        raise ValueError(f"Give at least one and at most {_MAX_ROWS:,} rows")
    if not np.isfinite(rows).all():
        raise ValueError("Every number must be finite")
    return rows.T


def _verdict(example: Any, claim: _Claim) -> str:
    if example is ... or example is None:
        return "Not answered yet."
    try:
        smaller, larger = claim(*_columns(example, list(inspect.signature(claim).parameters)))
    except (AssertionError, ValueError) as error:
        return f"Not right yet. {error}."
    if smaller - larger > _ROUNDING * max(1, abs(larger)):
        return f"Right. The claim fails here: {smaller:.4g} is above {larger:.4g}."
    nearness = f"It falls short by {larger - smaller:.2g}."
    if np.isclose(smaller, larger, rtol=_ROUNDING, atol=_ROUNDING):
        nearness = "The sides are equal, up to rounding."
    return f"Not right yet. The claim holds here: {smaller:.4g} is at most {larger:.4g}. {nearness}"
