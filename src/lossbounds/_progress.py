"""A progress bar that appears only when the work is slow, and erases itself."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")
_PATIENCE = 2.0  # seconds before the bar appears
_REDRAW = 0.25  # seconds between two drawings
_WIDTH = 50


class Bar:
    """Shows on the standard error stream, once the work has taken two seconds."""

    def __init__(self, total: int) -> None:
        self._total, self._done = total, 0
        self._due = time.monotonic() + _PATIENCE
        self._is_shown = False

    def advance(self, amount: int = 1) -> None:
        """Say that so much more of the work is about to be done."""
        if time.monotonic() >= self._due:
            done = min(self._done, self._total)
            bar = f"[{'#' * (20 * done // self._total):20}] {done:,} of {self._total:,}"
            print(f"\r{bar:{_WIDTH}}", end="", file=sys.stderr, flush=True)
            self._due = time.monotonic() + _REDRAW
            self._is_shown = True
        self._done += amount

    def erase(self) -> None:
        if self._is_shown:
            print(f"\r{'':{_WIDTH}}\r", end="", file=sys.stderr, flush=True)


def progress(items: Collection[_Item]) -> Iterator[_Item]:
    """Yield `items`. If the loop takes over two seconds, show a bar on the standard error stream.

    Returns:
        An iterator over the same items, in the same order.

    >>> sum(progress(range(4)))
    6
    """
    bar = Bar(len(items))
    for item in items:
        bar.advance()
        yield item
    bar.erase()
