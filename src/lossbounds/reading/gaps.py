"""Gaps that only the reader's marks, or the file's quotation marks, can show."""

import numpy as np
import pandas as pd

from .columns import MISSING, may_name_namibia
from .options import Options
from .rows import is_quoted


def with_empty_gaps(column: pd.Series, place: int, lines: list[str], options: Options) -> pd.Series:
    """The text cells at `place` in each row, with such gaps emptied."""
    if options.missing:
        column = column.mask(column.isin(options.missing), "")
    if not options.has_quoting or not may_name_namibia(column):
        return column
    ends = [0, *column.index]

    def is_bare(row: int) -> bool:
        return not is_quoted(lines[ends[row] : ends[row + 1]], options.separator, place)

    # R quotes all text. So if the codes are quoted, a bare NA is a gap, and only "NA" is Namibia.
    first_code = int(np.argmin(column.isin(MISSING)))
    if is_bare(first_code):
        return column
    is_gap = [cell == "NA" and is_bare(row) for row, cell in enumerate(column.tolist())]
    return column.mask(np.array(is_gap), "")
