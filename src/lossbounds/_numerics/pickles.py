"""Opens what earlier releases pickled. `lossbounds._span` is the other half of this."""

from typing import Any

from .factorisation import Directions
from .rounding import Evidence
from .scaling import EPS
from .wide import rotated


def current_span(stored: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a stored `Span`, as today's class has them."""
    defaults = {"_origin": None, "_ones": -1, "_directions": None, "_row_space": None}
    state: dict[str, Any] = defaults | stored
    state.pop("_shortest_weights", None)  # a cache, which could be wrong beside a timestamp
    state["_conditions"] = None

    basis = state["_row_space"]
    if basis is not None and len(state["whitener"]) == len(state["ridge"]):
        # Before 0.3.0 a wide ridge's whitener was for the columns, and not for the rotated rows.
        state["whitener"] = rotated(state["whitener"].T, basis).T

    # Before 0.3.0, each field was an attribute.
    separate = Directions._make(state.pop(f"_{field}", None) for field in Directions._fields)
    if separate.basis is not None:
        state["_directions"] = separate

    found = state["_directions"]
    if found is not None and "_evidence" not in state:  # before 0.4.0
        longer_side = round(found.tolerance / EPS / found.singular.max(initial=EPS))
        rows = state.pop("_rows", max(longer_side, 1))
        state["_evidence"] = Evidence(rows, rows >= 2 * (state["rank"] + 1), is_whole=False)
    return state
