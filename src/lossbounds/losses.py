"""Loss functions, each with its derivative in the prediction."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, xlog1py, xlogy

from . import _labels
from ._checks import Array, floats, probabilities, representable

_Formula = Callable[[Array, Array], Any]


class Loss:
    r"""A loss :math:`\ell(\hat y, y)`, convex in the prediction :math:`\hat y`.

    `value` and `derivative` are functions of ``(prediction, y)`` that work entry by entry on
    arrays. At a kink any subgradient will do. `labels` lists the outcomes allowed, if not all
    are. See :doc:`/book/note/08-gradient-descent`.

    >>> absolute = Loss(lambda p, y: abs(p - y), lambda p, y: np.sign(p - y))
    >>> absolute([0, 3], 1), absolute.derivative([0, 3], 1)
    (array([1., 2.]), array([-1.,  1.]))

    The package has four losses ready: :data:`square_loss`, :data:`log_loss`, :data:`hinge_loss`
    and :data:`logistic_loss`.

    >>> [float(f(0.5, 1).round(3)) for f in (square_loss, log_loss, hinge_loss, logistic_loss)]
    [0.25, 0.693, 0.5, 0.474]
    """

    _name: str | None = None  # the package's own losses are shown, copied and pickled by name

    def __init__(
        self, value: _Formula, derivative: _Formula, *, labels: Sequence[float] | None = None
    ) -> None:
        self._value, self._derivative, self._labels = value, derivative, labels

    def __call__(self, prediction: ArrayLike, y: ArrayLike) -> Any:
        """The loss of each prediction."""
        return self._apply(formulas(self)[0], prediction, y)

    def derivative(self, prediction: ArrayLike, y: ArrayLike) -> Any:
        """The slope of the loss at each prediction.

        Returns:
            The slopes, in the shape to which `prediction` and `y` broadcast.
        """
        return self._apply(formulas(self)[1], prediction, y)

    def __repr__(self) -> str:
        return self._name or super().__repr__()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._name or super().__reduce_ex__(protocol)

    def _apply(self, formula: _Formula, prediction: ArrayLike, y: ArrayLike) -> Any:
        _labels.refuse_unaligned(prediction=prediction, y=y)
        columns = _labels.last_axis_of(prediction), _labels.last_axis_of(y)
        _labels.refuse_reordered(*columns, "prediction", "y")
        prediction, y = floats(prediction, "prediction"), floats(y, "y")
        check_labels(self, y)
        if self is log_loss:  # a fitted probability of 1 may round to just above it
            probabilities(prediction.round(12), "prediction")
            prediction = prediction.clip(0, 1)
        # A column against a row would broadcast to a table of every pair.
        ends = zip(prediction.shape[::-1], y.shape[::-1], strict=False)
        if any(ours != theirs for ours, theirs in ends):
            raise ValueError(f"prediction has shape {prediction.shape} but y has shape {y.shape}")
        with np.errstate(all="ignore"):
            result = np.asarray(formula(prediction, y), dtype=np.float64)[()]
        if np.shape(result) != np.broadcast_shapes(prediction.shape, y.shape):
            raise ValueError("loss must return one value for each prediction")
        if np.isnan(result).any():
            raise ValueError("loss returned NaN")
        return result if self is log_loss else representable(result, "the loss")


def check_labels(loss: Loss, y: Array) -> None:
    if loss._labels is not None and not (known := np.isin(y, loss._labels)).all():
        allowed = " and ".join(f"{label:g}" for label in loss._labels)
        raise ValueError(f"this loss needs labels {allowed}, but y contains {y[~known][0]:g}")


def formulas(loss: Loss) -> tuple[_Formula, _Formula]:
    """The value and the derivative with no input checks, for use inside loops."""

    if loss._name:  # one of the package's own
        return loss._value, loss._derivative

    def on_copies(formula: _Formula) -> _Formula:  # a reader's own may overwrite them: p -= y
        return lambda prediction, y: formula(prediction.copy(), y.copy())

    return on_copies(loss._value), on_copies(loss._derivative)


def check_loss(loss: Any, *, to_minimise: bool = False) -> Loss:
    if not isinstance(loss, Loss):
        raise ValueError(f"loss must be a Loss, as in Loss(value, derivative), not {loss!r}")
    if to_minimise and loss is log_loss:
        raise ValueError("linear predictions leave log_loss's range of [0, 1]; use logistic_loss")
    return loss


def refuse_non_convex(loss: Loss, y: Array, reach: float) -> None:
    """Look for a fault among the predictions from -reach to reach, at up to 200 of the outcomes."""
    if loss._name:  # one of the package's own
        return
    outcomes = np.unique(y)
    outcomes = outcomes[np.linspace(0, len(outcomes) - 1, min(len(outcomes), 200)).astype(int)]
    grid, spacing = np.linspace(-reach, reach, 401, retstep=True)
    y, predictions = np.meshgrid(outcomes, grid)
    value, derivative = formulas(loss)
    with np.errstate(all="ignore"):
        values = np.asarray(value(predictions, y), dtype=float)
        tangents = derivative(predictions, y) * np.full(y.shape, spacing)
        chords = np.diff(values, axis=0)
        rounding = 1e-9 * np.abs(values).max(where=np.isfinite(values), initial=0)
        # On a convex curve, each chord rises more than the tangent at its left end does, and less
        # than the tangent at its right end.
        is_bent = (chords < tangents[:-1] - rounding) | (chords > tangents[1:] + rounding)
    if is_bent.any():
        raise ValueError("loss must be convex in the prediction, and its derivative must match it")


def _named(name: str, value: _Formula, derivative: _Formula, doc: str, labels: Any = None) -> Loss:
    loss = Loss(value, derivative, labels=labels)
    loss._name, loss.__doc__ = name, doc
    return loss


def as_labels(values: Any, name: str) -> Any:
    """A row of labels of any kind, none of them missing."""
    import pandas as pd

    labels = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if labels.ndim != 1:
        raise ValueError(f"{name} must have one label for each row, not the shape {labels.shape}")
    if (is_missing := pd.isna(labels)).any():
        raise ValueError(f"{name} has no label in row {is_missing.argmax()}, counting from 0")
    return labels


def zero_one_loss(prediction: ArrayLike, y: ArrayLike) -> Array:
    """1 for each wrong label, and 0 for each right one. Labels may be numbers or text.

    It is not convex, so it serves :func:`certify_fitted` and nothing that averages or descends.
    See :doc:`/book/beyond/14-certificates`.

    Returns:
        One loss for each pair of labels. Their mean is the error rate.

    >>> zero_one_loss(["cat", "dog", "owl"], ["cat", "owl", "owl"])
    array([0., 1., 0.])
    """
    _labels.refuse_unaligned(prediction=prediction, y=y)
    guessed, true = as_labels(prediction, "prediction"), as_labels(y, "y")
    if guessed.shape != true.shape:
        raise ValueError(f"prediction has shape {guessed.shape} but y has shape {true.shape}")
    if len({isinstance(label, str) for label in [*guessed, *true]}) > 1:
        raise ValueError("prediction and y must both be text, or both be numbers")
    return np.asarray(guessed != true, dtype=float)


square_loss = _named(
    "square_loss",
    lambda p, y: (p - y) ** 2,
    lambda p, y: 2.0 * (p - y),
    r"The square loss :math:`(\hat y - y)^2`, with the derivative :math:`2(\hat y - y)`.",
)
log_loss = _named(
    "log_loss",
    lambda p, y: 0.0 - xlogy(y, p) - xlog1py(1 - y, -p),  # from 0.0, so that none prints as -0.0
    lambda p, y: np.where(y == 1, -1 / p, 1 / (1 - p)),
    r"""The log loss :math:`-y \ln \hat y - (1 - y) \ln(1 - \hat y)` of a probability of a 1.

    It is the paper's (6). The outcome is 0 or 1. A certain, wrong prediction costs infinity.""",
    labels=(0, 1),
)
hinge_loss = _named(
    "hinge_loss",
    lambda p, y: np.maximum(0, 1 - y * p),
    lambda p, y: np.where(y * p < 1, -y, 0),
    r"The hinge loss :math:`\max(0, 1 - y \hat y)`, for :math:`y = \pm 1`. Its kink has slope 0.",
    labels=(-1, 1),
)
logistic_loss = _named(
    "logistic_loss",
    lambda p, y: np.logaddexp(0, -y * p),
    lambda p, y: -y * expit(-y * p),
    r"The logistic loss :math:`\ln(1 + e^{-y \hat y})` of log-odds, for :math:`y = \pm 1`.",
    labels=(-1, 1),
)
