"""Which rows are independent draws: each row by itself, or each group of rows."""

from typing import Any

import numpy as np

from . import _checks, _labels, _learners, losses
from ._checks import Array, Seed


class Draws:
    """The rows in a shuffled order that keeps each group together."""

    def __init__(self, X: Any, y: Any, groups: Any, seed: Seed) -> None:
        m = len(y)
        if (given := _learners.indexable(X).shape[0]) != m or m < 2:
            raise ValueError(f"X and y need equally many rows, 2 or more, not {given} and {m}")
        _labels.refuse_unaligned(X=X, y=y, groups=groups)
        self.has_groups = groups is not None
        group_of_row = _numbered(groups, m) if self.has_groups else np.arange(m)
        self.count = int(group_of_row.max()) + 1
        turn_of_group = np.argsort(_checks.generator(seed).permutation(self.count))
        self.order = np.argsort(turn_of_group[group_of_row], kind="stable")
        self._sizes = np.bincount(turn_of_group[group_of_row])
        self.starts = np.append(0, self._sizes.cumsum())  # of each draw in `order`, and the end

    @property
    def weights(self) -> Array:
        """For the shuffled rows. Every group counts the same, whatever its size."""
        return np.repeat(1 / self._sizes, self._sizes)

    def means(self, values: Array) -> Array:
        """One for each draw, from a value for each shuffled row."""
        return np.add.reduceat(values, self.starts[:-1]) / self._sizes

    def remarks(self, X: Any) -> tuple[str, ...]:
        if self.has_groups or (repeats := _repeats(X)) <= self.count / 10:
            return ()
        return (
            f"{repeats:,} of the {self.count:,} rows repeat an earlier row's inputs. If rows share "
            "a person or another source, they are not independent: name it with groups=.",
        )


def _numbered(groups: Any, m: int) -> Any:
    if isinstance(groups, str):
        raise ValueError(f"groups must be the column itself, such as data[{groups!r}]")
    names = losses.as_labels(groups, "groups")
    if len(names) != m:
        raise ValueError(f"groups must name the group of each of {m} rows, but has {len(names)}")
    # By first appearance, since the names themselves may say something about the rows.
    numbers: dict[Any, int] = {}
    numbered = np.array([numbers.setdefault(name, len(numbers)) for name in names.tolist()])
    if len(numbers) < 2:
        raise ValueError("groups must name 2 or more groups")
    return numbered


def _repeats(X: Any) -> int:
    if _checks.is_sparse(X):
        lists = X.tolil()
        keys: list[Any] = list(zip(map(tuple, lists.rows), map(tuple, lists.data), strict=True))
    else:
        rows = np.asarray(X).reshape(X.shape[0], -1)
        keys = [repr(row.tolist()) if rows.dtype == object else row.tobytes() for row in rows]
    return len(keys) - len(set(keys))
