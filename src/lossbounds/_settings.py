"""What the rules' arguments `center` and `fit_intercept` mean."""

from typing import Any, Literal

import numpy as np

from . import _checks
from ._checks import Array

Center = float | Literal["mean"]


def center_of(center: Center, total: Any, size: Any) -> Any:
    """Where a rule shrinks to, after `size` training outcomes that sum to `total`."""
    if not isinstance(center, str):
        return _checks.number(center, "center")
    if center != "mean":
        raise ValueError(f'center must be a number or "mean", not {center!r}')
    return total / np.maximum(size, 1)


def with_ones(X: Array, fit_intercept: Any) -> Array:
    """`X`, and a last column of ones if an intercept is wanted."""
    wanted = _checks.switch(fit_intercept, "fit_intercept")
    return np.column_stack([X, np.ones(len(X), X.dtype)]) if wanted else X
