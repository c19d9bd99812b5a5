"""From a file to its text."""

import os
import re
import warnings
from collections.abc import Collection
from pathlib import Path

import chardet

MAX_BYTES = 50_000_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_REMEDY = 'name its encoding, as in encoding="cp1251", or save a workbook as CSV first'


def decoded(path: str | os.PathLike[str], encoding: str | None) -> str:
    with Path(path).expanduser().open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file is over {MAX_BYTES // 10**6} MB; use pandas.read_csv")
    guess = None
    if not encoding:
        guess = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(used := encoding or guess or "utf-8")
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"the file cannot be read with encoding={used!r}; {_REMEDY}") from error
    if "\0" in text:
        raise ValueError(f"the file is not text in {used}; {_REMEDY}")
    if guess == "Windows-1252" and not text.isascii():
        place = next(re.finditer(r"[^\0-\x7f]", text)).start()
        nearby = re.split(r'[ \t\r\n,;|"]', text[max(0, place - 20) : place + 20])
        word = next(word for word in nearby if not word.isascii())
        warnings.warn(
            f"the file is not UTF-8, and was read as cp1252, which gives {word!r}. If that is "
            'right, pass encoding="cp1252"; if not, try "mac_roman", "cp1250" or "cp1251"',
            stacklevel=3,
        )
    return text.removeprefix("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def without_lines(text: str, numbers: Collection[int]) -> str:
    """The lines are emptied, so that the others keep their numbers."""
    lines = text.split("\n")
    for number in numbers:
        if number not in range(1, len(lines) + 1):
            raise ValueError(f"skip must list line numbers from 1 to {len(lines)}, not {number!r}")
        lines[int(number) - 1] = ""
    return "\n".join(lines)


def with_plain_quotes(text: str, separator: str) -> str:
    """The text in which every cell with a quotation mark is quoted, so that the mark is kept."""
    edge = re.escape(separator) + r"\n"
    return re.sub(
        rf'(?<![^{edge}])[^{edge}"]*+"[^{edge}]*',
        lambda cell: '"' + cell[0].replace('"', '""') + '"',
        text,
    )
