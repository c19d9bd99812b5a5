"""Pairs each exercise's cell for the answer with its check."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lossbounds.notebook._sealed import seal

from .needs import names_in


@dataclass(frozen=True)
class Exercise:
    starter: str  # the two cells' ids
    check: str
    answer: str  # the one name that the starter defines
    sealed: str


def exercises(cells: list[dict[str, Any]]) -> Iterator[Exercise]:
    def tagged(tag: str) -> list[dict[str, Any]]:
        return [cell for cell in cells if tag in cell["metadata"].get("tags", [])]

    for starter, check in zip(tagged("starter"), tagged("check"), strict=True):
        (answer,) = names_in("".join(starter["source"])).assigned
        yield Exercise(starter["id"], check["id"], answer, seal("".join(check["source"])))
