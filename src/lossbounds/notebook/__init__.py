"""Figures, diagrams, tables, sliders and answer checks. Needs the ``book`` extra."""

from typing import Any

from .. import _lazy

# Each is imported when it is first used. __init__.pyi lists the same names for editors.
_HOMES = {
    ".._progress": ["progress"],
    "._answers": ["check"],
    "._sealed": ["check_sealed"],
    "._counterexamples": ["assert_counterexample", "check_counterexample"],
    "._curves": ["curves"],
    "._diagrams": ["arrow", "box", "diagram"],
    "._figures": ["COLORS", "setup", "slider"],
    "._tables": ["table"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    return _lazy.public_name(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return [*__all__, *globals()]
