"""What a learner's risk is measured against."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _checks, _learners
from ._numerics.span import Span
from ._settings import with_ones
from .distributions import FiniteDistribution
from .losses import Loss


class Comparator(NamedTuple):
    risk: float
    name: str


def best_comparator(
    support: FiniteDistribution,
    learners: Mapping[Any, Any],
    loss: Loss,
    intercept: bool | None,
    radius: float | None = None,
) -> Comparator:
    """The best in the class that `intercept` chooses, or else that the named `learners` do."""
    if intercept is not None:
        intercept = _checks.switch(intercept, "intercept")
    if radius is not None:
        radius = _checks.positive(radius, "radius")
    if not support.has_instances:
        name, ball = "the best constant", "within ±"
    elif _agreed_intercept(support, learners, radius) if intercept is None else intercept:
        support = FiniteDistribution(with_ones(support.X, True), support.y, support.p)
        name, ball = "the best w·x + intercept", "with ‖(w, intercept)‖ ≤ "
    else:
        name, ball = "the best w·x", "with ‖w‖ ≤ "
    name = name if radius is None else f"{name} {ball}{radius:g}"
    return Comparator(support.best_risk(loss=loss, radius=radius), name)


def _agreed_intercept(
    support: FiniteDistribution, learners: Mapping[Any, Any], radius: float | None
) -> bool:
    """One learner's intercept must not change the score of another."""
    having = [name for name, learner in learners.items() if _learners.has_intercept(learner)]
    lacking = [name for name in learners if name not in having]
    if having and lacking and (radius is not None or _intercept_matters(support)):
        raise ValueError(
            f"learner {having[0]!r} has an intercept and {lacking[0]!r} declares none, so alone "
            "they would be scored against different comparators; pass intercept=False for the "
            "best w·x, as in the theorems, or intercept=True for the best w·x + intercept"
        )
    return not lacking


def _intercept_matters(support: FiniteDistribution) -> bool:
    """It does not if the instances can already make a constant."""
    wider = Span(with_ones(support.X, True), support.y, intercept=True)
    return bool(wider.rank > Span(support.X, support.y).rank)
