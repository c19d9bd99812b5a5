"""Numbers as the book prints them."""

import re
from numbers import Integral, Real
from typing import Any

import numpy as np


def as_text(value: Any, spec: str) -> str:
    """A value as a table shows it. `spec` formats floats."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}".replace("-", "−")
    if isinstance(value, Real):
        # Rounding twice stops the last bit from deciding a tie such as 0.0625.
        digits = max(9, 3 + sum(map(str.isdigit, format(value, spec).lstrip("-0."))))
        shown = "" if value != value else format(float(f"{value:.{digits}g}"), spec)
        return re.sub("^-", "−" if re.search("[1-9a-z]", shown) else "", shown)
    return " ".join(str(value).split())
