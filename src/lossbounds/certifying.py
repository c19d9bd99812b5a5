"""Certificates for a learner, from one pass over the rows, and for a model that is fitted."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier, is_regressor

from . import _checks, _labels, _learners
from ._checks import Array, Seed
from ._draws import Draws
from ._scoring import Fitted, Range, Scoring, predicted
from .certificate import Certificate, warm_up
from .kernel import KernelForsterWarmuth, refuse_many_rows
from .losses import log_loss, square_loss
from .martingale import betting_bound, held_out_bound, staked_bound

_BLOCKS = 40


def certify(
    learner: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    outcome_range: Range,
    loss: Callable[..., Any] = square_loss,
    groups: ArrayLike | None = None,
    delta: float = 0.05,
    seed: Seed = 0,
    adaptive: bool = True,
    probabilities: bool | None = None,
) -> Certificate:
    r"""Train a predictor and bound its risk on new data, with no test set.

    The rows are shuffled and cut into about 40 blocks of growing size. A clone of `learner` is
    fitted to the rows before each block, and its clipped predictions are scored on the block. By
    Jensen's inequality the average predictor has :math:`R(\bar f) \le \frac1m \sum_t R(f_t)`,
    which :func:`betting_bound` bounds. See :doc:`/book/beyond/14-certificates`.

    Args:
        learner: A function ``f(X, y, queries)``, or an object with `fit` and `predict`, such as a
            pipeline with all the preprocessing. The mean so far stands in for it on the first 20
            rows or 5%, whichever is less, and until it can be fitted. A classifier may have two
            classes at most.
        X, y: Independent examples from one distribution, as arrays or data frames.
        outcome_range: ``(low, high)``, known to contain every outcome. Do not read it off the data.
            Predictions are clipped to it. If the loss lists its labels, it need not contain them,
            so :data:`log_loss` may take ``(0.01, 0.99)``.
        loss: Any function of ``(prediction, y)`` that is convex in the prediction. Its convexity
            and its largest value are judged on a grid of 201 by 201 points over the range.
        groups: Each row's group, such as its patient. The groups are then the independent draws,
            none is split, and the bound is on the expected mean loss of a new group.
        delta: The probability that the guarantee fails.
        seed: Fixes the shuffle. Keeping the best of several seeds voids the guarantee. For rows
            that were sorted, the guarantee is over a random shuffle too: pass ``None``.
        adaptive: Choose each block's stake :math:`\lambda_t` from the earlier losses, and weight
            the predictors by their stakes. ``False`` weights the rows equally, and its bound is
            usually higher. Choose before you see either bound.
        probabilities: Whether to certify ``predict_proba`` and not the hard labels; by default, if
            the learner has it. The predictor then gives the mean label: for 0 and 1, the
            probability of a 1, and the bound is on its Brier score.

    Returns:
        A :class:`Certificate`, whose `predict` is the averaged predictor that the bound is for.

    >>> from lossbounds import LeastSquares
    >>> X = np.random.default_rng(0).random((500, 1))
    >>> staked = certify(LeastSquares(), X, X[:, 0], outcome_range=(0, 1))
    >>> plain = certify(LeastSquares(), X, X[:, 0], outcome_range=(0, 1), adaptive=False)
    >>> round(staked.bound, 2), round(plain.bound, 2), round(plain.constant_risk, 2)
    (0.01, 0.02, 0.08)
    >>> bool(plain.bound == betting_bound(plain.losses, 1))
    True
    """
    _learners.check_learner(learner)
    _checks.failure_probability(delta, "delta")
    if probabilities is None:
        probabilities = hasattr(learner, "predict_proba")
    adaptive = _checks.switch(adaptive, "adaptive")
    probabilities = _checks.switch(probabilities, "probabilities")
    scoring = Scoring.checked(loss, outcome_range, must_be_convex=True)
    assert scoring.range
    rows, outcomes = _learners.indexable(X), scoring.outcomes(y)
    draws = Draws(X, y, groups, seed)
    edges = np.append(0, np.unique(np.geomspace(1, draws.count, _BLOCKS + 1).round().astype(int)))
    if isinstance(_learners.last_step(learner), KernelForsterWarmuth):
        refuse_many_rows(draws.starts[edges[-2]], "the last training set")
    name = _learners.name_of(learner)
    remarks = scoring.remarks + _remarks(learner, outcomes, probabilities, scoring)
    if _learners.has_frozen_part(learner):
        remarks += (
            "It assumes that the learner's frozen model was trained on other rows. To certify a "
            "model as it is, use certify_fitted.",
        )
    if probabilities:
        learner = _learners.MeanLabel(learner)

    with _learners.naming(name):
        try:
            shuffled = _learners.take(rows, draws.order), outcomes[draws.order]
            models, predictions = _one_pass(learner, *shuffled, draws, edges, scoring.range)
        except ValueError as error:
            # On the rows in their own order, a fault in X is reported at its true place.
            everything = _learners.take(rows, np.arange(len(outcomes)))
            _learners.trained(learner, everything, outcomes.copy())
            remedy = '; set handle_unknown="ignore"' if "unknown categor" in str(error) else ""
            raise ValueError(f"it failed on part of the shuffled rows: {error}{remedy}") from error

    losses = draws.means(scoring.losses(predictions, outcomes[draws.order]))
    if adaptive:
        bound, stakes = staked_bound(losses, edges, scoring.largest, delta=delta)
        weights = np.add.reduceat(stakes, edges[:-1])
    else:
        bound, stakes = betting_bound(losses, scoring.largest, delta=delta), None
        weights = np.diff(edges)
    return Certificate(
        bound=float(bound),
        losses=losses,
        delta=delta,
        stakes=stakes,
        _models=tuple(pair for pair in zip(weights.tolist(), models, strict=True) if pair[0]),
        _remarks=remarks + draws.remarks(rows),
        **_about(rows, outcomes, draws, scoring),
    )


def certify_fitted(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    outcome_range: Range | None = None,
    loss: Callable[..., Any] = square_loss,
    groups: ArrayLike | None = None,
    delta: float = 0.05,
    seed: Seed = 0,
) -> Certificate:
    """Bound the risk of a model that is already fitted, from rows that it never saw.

    Nothing is refitted. Nothing can tell whether the model has seen these rows, and if it has, the
    bound is false. See :doc:`/book/beyond/14-certificates`.

    Args:
        model: An object with `predict`, or a function of the instances. The certificate keeps a
            copy. A classifier's `predict_proba` is scored under :data:`square_loss` and
            :data:`log_loss`, and its labels under any other loss. To score its margins, pass
            ``model.decision_function``.
        X, y: Independent examples, which played no part in training or choosing the model.
        outcome_range: As for :func:`certify`. :func:`zero_one_loss` needs none.
        loss: :func:`zero_one_loss`, or any function of ``(prediction, y)`` that is bounded on the
            range. Its largest value is sought at 201 points of it, and the nearest whole numbers.
        groups: As for :func:`certify`. The model must have seen no row of these groups.
        delta, seed: As for :func:`certify`.

    Returns:
        A :class:`Certificate`, whose `predict` gives the model's predictions as they were scored.

    >>> from lossbounds import zero_one_loss
    >>> X = np.random.default_rng(0).random((500, 1))
    >>> def size(X): return np.where(X[:, 0] > 0.6, "large", "small")
    >>> y = np.where(X[:, 0] > 0.5, "large", "small")
    >>> certificate = certify_fitted(size, X, y, loss=zero_one_loss)
    >>> print(certificate.losses.mean() < certificate.bound < 0.2)
    True
    """
    if isinstance(model, type) or not (hasattr(model, "predict") or callable(model)):
        raise ValueError(f"model must be fitted and have predict, or be a function, not {model!r}")
    _checks.failure_probability(delta, "delta")
    scoring = Scoring.checked(loss, outcome_range, must_be_convex=False)
    rows, outcomes = _learners.indexable(X), scoring.outcomes(y)
    draws = Draws(X, y, groups, seed)
    if scoring.range is None and hasattr(model, "__sklearn_tags__") and is_regressor(model):
        raise ValueError("zero_one_loss counts wrong labels, but model is a regressor")
    remarks, probabilities = scoring.remarks, False
    if loss in (square_loss, log_loss):
        probabilities = hasattr(model, "predict_proba")
        labels = np.append(outcomes, model.classes_) if hasattr(model, "classes_") else outcomes
        remarks += _remarks(model, labels, probabilities, scoring)
    elif scoring.range and hasattr(model, "classes_"):
        remarks += ("It scores the classifier's labels, and not its probabilities or margins.",)
    kept = Fitted(model, probabilities)
    with _learners.naming(_learners.name_of(model)):
        predictions = predicted(kept, rows, scoring.range)
    losses = draws.means(scoring.losses(predictions, outcomes)[draws.order])
    return Certificate(
        bound=held_out_bound(losses, scoring.largest, delta=delta),
        losses=losses,
        delta=delta,
        _models=((1, kept),),
        _remarks=remarks + draws.remarks(rows),
        _is_averaged=False,
        **_about(rows, outcomes, draws, scoring),
    )


def _about(rows: Any, outcomes: Any, draws: Draws, scoring: Scoring) -> dict[str, Any]:
    """What a certificate records of the rows and the loss."""
    return {
        "constant_risk": scoring.constant_risk(outcomes[draws.order], draws.weights),
        "outcome_range": scoring.range,
        "_columns": _labels.column_names(rows),
        "_time_units": _labels.time_units(rows),
        "_measure": scoring.measure,
        "_has_groups": draws.has_groups,
        "_range_holds_outcomes": not scoring.labels,
    }


def _one_pass(
    learner: Any, X: Any, y: Array, draws: Draws, edges: Any, outcome_range: Range
) -> tuple[list[Any], Array]:
    """Each block's predictor, and each row's prediction from the earlier blocks."""
    models, predictions = list[Any](), np.empty(len(y))
    for first_draw, next_draw in itertools.pairwise(edges):
        start, stop = draws.starts[first_draw], draws.starts[next_draw]
        past, block = np.arange(start), np.arange(start, stop)  # copies, which a learner may alter
        model: Any = float(y[past].mean()) if start else sum(outcome_range) / 2
        if first_draw >= warm_up(draws.count):
            try:  # This sees past rows only, so falling back on the mean keeps the guarantee.
                fitted = _learners.trained(learner, _learners.take(X, past), y[past])
                _learners.predictions(fitted, _learners.take(X, past[:1]))
                model = fitted
            except ValueError:
                if stop == len(y) or not isinstance(models[-1], float):
                    raise
        models.append(model)
        predictions[block] = predicted(model, _learners.take(X, block), outcome_range)
    return models, predictions


def _remarks(learner: Any, y: Array, probabilities: bool, scoring: Scoring) -> tuple[str, ...]:
    """What the guarantee means for a classifier."""
    if probabilities and not hasattr(learner, "predict_proba"):
        raise ValueError("probabilities=True needs a learner with the method predict_proba")
    classifies = probabilities or (hasattr(learner, "__sklearn_tags__") and is_classifier(learner))
    if classifies and (labels := len(np.unique(y))) > 2:
        raise ValueError(
            f"a classifier needs two classes, but y has {labels}; their numbers are only names, "
            "so certify one class against the rest, or use a regressor if they are amounts, or "
            "give certify_fitted loss=zero_one_loss"
        )
    if probabilities and scoring.loss is square_loss:
        return ("For labels 0 and 1 it predicts probabilities, and bounds the Brier score.",)
    if probabilities:
        return ("It predicts the mean label, which for labels 0 and 1 is the probability of a 1.",)
    if classifies:
        return (f"It bounds the {scoring.measure} of the labels, and not the mistake rate.",)
    return ()
