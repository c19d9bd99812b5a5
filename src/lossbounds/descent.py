"""Projected online gradient descent, for many independent runs at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _labels
from ._checks import Array
from ._numerics.scaling import norm
from .losses import Loss, check_labels, check_loss, formulas, square_loss


@dataclass(frozen=True, eq=False, repr=False)
class Descent:
    r"""What :func:`online_gradient_descent` returns. Leading axes are the runs."""

    iterates: Array
    r""":math:`w_1, \dots, w_{m+1}`, of shape ``(..., m + 1, d)``."""
    average: Array
    r"""The mean of :math:`w_1, \dots, w_m`, of shape ``(..., d)``."""
    losses: Array
    r""":math:`\ell(w_t \cdot x_t, y_t)`, of shape ``(..., m)``; their mean is the sequential
    risk."""
    projected: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
    """Whether each step left the ball and was pulled back, of shape ``(..., m)``."""

    def __repr__(self) -> str:
        m, d = self.losses.shape[-1], self.average.shape[-1]
        runs = f"{self.losses.size // m:,} runs of " if self.losses.ndim > 1 else ""
        return (
            f"{runs}{m:,} steps in dimension {d}: mean loss {self.losses.mean():.4g}, "
            f"{self.projected.mean():.0%} of the steps projected"
        )


def tuned_steps(m: int, *, radius: float, gradient_bound: float) -> Array:
    r"""The step sizes :math:`\eta_t = \sqrt2\,U/(G\sqrt t)` for :math:`t = 1, \dots, m`.

    With `radius` :math:`U` and `gradient_bound` :math:`G`, they keep the average regret below
    :math:`2\sqrt2\,UG/\sqrt m`. See :doc:`/book/note/08-gradient-descent`.

    Returns:
        The `m` step sizes, to pass to :func:`online_gradient_descent` as `step`.

    >>> tuned_steps(3, radius=1, gradient_bound=4).round(3)
    array([0.354, 0.25 , 0.204])
    """
    ratio = _checks.positive(radius, "radius") / _checks.positive(gradient_bound, "gradient_bound")
    _checks.representable(ratio, "radius / gradient_bound")
    _checks.refuse_huge(m := _checks.count(m, "m"), "m", "use one constant step")
    return ratio * np.sqrt(2 / np.arange(1, m + 1))


def online_gradient_descent(
    X: ArrayLike, y: ArrayLike, *, radius: float, step: ArrayLike, loss: Loss = square_loss
) -> Descent:
    r"""Run :math:`w_{t+1} = \Pi(w_t - \eta_t\,\ell'(w_t \cdot x_t, y_t)\,x_t)` from :math:`w_1=0`.

    See :doc:`/book/note/08-gradient-descent`.

    Args:
        X, y: Of shapes ``(..., m, d)`` and ``(..., m)``. Leading axes are independent runs.
        radius: :math:`\Pi` projects on the ball of this radius.
        step: :math:`\eta_t`: one positive number, or `m` of them, as from :func:`tuned_steps`.
        loss: A convex :class:`Loss`.

    Returns:
        A :class:`Descent`, with the iterates, the loss of each, and their average.

    >>> X, y = np.array([[1, 0], [1, 1], [0, 2]]), np.array([1, -1, 1])
    >>> w = np.zeros(2)
    >>> for x_t, y_t in zip(X, y):
    ...     w = w - 0.5 * 2 * (w @ x_t - y_t) * x_t
    ...     w = w / max(1, np.linalg.norm(w))
    >>> np.allclose(w, online_gradient_descent(X, y, radius=1, step=0.5).iterates[-1])
    True
    """
    _labels.refuse_unaligned(y=y, step=step)
    X, y = _checks.examples(X, y, ndim=None)
    *runs, m, d = X.shape
    radius, steps = _checks.positive(radius, "radius"), _checks.floats(step, "step")
    if steps.shape not in ((), (m,)):
        raise ValueError(f"step must be one number or {m} of them, but has shape {steps.shape}")
    if steps.min() <= 0:
        raise ValueError(f"step must be positive, but contains {steps.min():g}")
    loss = check_loss(loss, to_minimise=True)
    check_labels(loss, y)

    # With the runs on the last axis, each round works on long contiguous rows.
    instances = X.reshape(-1, m, d).transpose(1, 2, 0)
    outcomes = np.ascontiguousarray(y.reshape(-1, m).T)
    steps = np.broadcast_to(steps, m)
    # The quick length squares the weights, which may overflow, or vanish in a tiny ball.
    for length_of in [_quick_norm, norm] if radius > 1e-100 else [norm]:
        with np.errstate(over="ignore", invalid="ignore"):
            w, predictions, lengths = _descend(instances, outcomes, steps, radius, loss, length_of)
        if np.isfinite(lengths).all():
            return Descent(
                iterates=np.moveaxis(w, -1, 0).reshape(*runs, m + 1, d),
                average=w[:-1].mean(axis=0).T.reshape(*runs, d),
                losses=loss(predictions, outcomes).T.reshape(y.shape),
                projected=(lengths > 1 + 1e-12).T.reshape(y.shape),  # the edge does not count
            )
    failed = np.argwhere(~np.isfinite(lengths))[0, 0] + 1
    raise ValueError(f"step {failed} overflowed or its derivative is NaN; rescale X and y")


def _descend(
    X: Array, y: Array, steps: Array, U: float, loss: Loss, length_of: Callable[[Array], Array]
) -> tuple[Array, Array, Array]:
    """The iterates, their predictions, and each step's length before the projection, over U.

    Read it as one run. Many runs are one more axis, at the end of every array.
    """
    _, derivative = formulas(loss)
    w = np.zeros((len(X) + 1, *X.shape[1:]))
    predictions, lengths = np.empty(y.shape), np.empty(y.shape)
    for t in range(len(X)):
        x = np.ascontiguousarray(X[t])
        predictions[t] = np.add.reduce(w[t] * x)  # w . x
        stepped = w[t] - steps[t] * derivative(predictions[t], y[t]) * x
        lengths[t] = length_of(stepped) / U
        np.divide(stepped, np.maximum(lengths[t], 1), out=w[t + 1])  # the projection on the ball
    return w, predictions, lengths


def _quick_norm(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.add.reduce(vectors * vectors))
    return lengths
