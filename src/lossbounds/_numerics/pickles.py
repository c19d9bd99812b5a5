"""Opens what releases before 0.3.0 pickled. `lossbounds._span` is the other half of this."""

from typing import Any

import numpy as np
from scipy.linalg import null_space

from .factorisation import Directions
from .scaling import EPS


def current_span(stored: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a stored `Span`, as today's class has them."""
    state: dict[str, Any] = {"_origin": None, "_ones": -1, "_directions": None} | stored
    state.pop("_shortest_weights", None)  # a cache, which could be wrong beside a timestamp
    found = Directions._make(state.pop(f"_{field}", None) for field in Directions._fields)
    if found.basis is not None:
        state["_directions"] = found
        state["_rows"] = round(found.tolerance / EPS / found.singular.max(initial=EPS)) or 1
    if (rows := state.pop("_row_space", None)) is not None:  # a ridge, whitened in these alone
        rest = null_space(rows.T) / np.sqrt(state["ridge"][0])
        rest = np.pad(rest, ((0, len(state["ridge"]) - len(rest)), (0, 0)))
        state["whitener"] = np.hstack([state["whitener"], rest])
        state["_coordinates"] = np.pad(state["_coordinates"], (0, rest.shape[1]))
        state["rank"] = state["whitener"].shape[1]
    return state
