"""What a learner's risk is measured against."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _checks, _learners
from ._linear import with_ones
from ._numerics.span import Span
from .distributions import FiniteDistribution
from .losses import Loss


class Comparator(NamedTuple):
    risk: float
    name: str


def best_comparator(
    support: FiniteDistribution, learners: Mapping[Any, Any], loss: Loss, intercept: bool | None
) -> Comparator:
    """The best in the class that `intercept` chooses, or else that the named `learners` do."""
    if intercept is not None:
        intercept = _checks.switch(intercept, "intercept")
    if not support.has_instances:
        return Comparator(support.best_risk(loss=loss), "the best constant")
    if intercept is None:
        intercept = _agreed_intercept(support, learners)
    if intercept:
        wider = FiniteDistribution(with_ones(support.X, True), support.y, support.p)
        return Comparator(wider.best_risk(loss=loss), "the best w·x + intercept")
    return Comparator(support.best_risk(loss=loss), "the best w·x")


def _agreed_intercept(support: FiniteDistribution, learners: Mapping[Any, Any]) -> bool:
    """One learner's intercept must not change the score of another."""
    having = [name for name, learner in learners.items() if _learners.has_intercept(learner)]
    lacking = [name for name in learners if name not in having]
    if having and lacking and _intercept_matters(support):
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
