"""From a file to its lines of text."""

import io
import os
import re
from collections.abc import Collection
from pathlib import Path

import chardet

MAX_BYTES = 50_000_000
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_EUROPEAN = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "mac-roman"]
_ENCODINGS = [*_UNICODE, *_EUROPEAN, "cp932", "gb18030", "cp949"]
_WORD = re.compile(
    rb"""(?:
        [\x80-\xff]\d[\x80-\xff]\d  # one Chinese character may contain two digits,
      | [\x80-\xff]\|               # and a Japanese one may end in a bar
      | [^\d.,;|()"\t\r\n]
    )+""",
    re.VERBOSE,
)
_REMEDY = 'name its encoding, as in encoding="cp1257", or save a workbook as CSV first'


def read_lines(
    path: str | os.PathLike[str], encoding: str | None, skip: Collection[int]
) -> list[str]:
    """The lines to `skip` are emptied, so that the others keep their numbers."""
    with Path(path).expanduser().open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file is over {MAX_BYTES // 10**6} MB; use pandas.read_csv")
    if not encoding:
        found = chardet.detect(_words(data), max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"the file cannot be read with {encoding=}; {_REMEDY}") from error
    if "\0" in text:
        raise ValueError(f"the file is not text in {encoding}; {_REMEDY}")
    text = text.removeprefix("\ufeff").rstrip("\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    for number in skip:
        if number not in range(1, len(lines) + 1):
            raise ValueError(f"skip must list line numbers from 1 to {len(lines)}, not {number!r}")
        lines[int(number) - 1] = ""
    return lines


def _words(data: bytes) -> bytes:
    """The distinct words that are not ASCII. The rest of a table would swamp chardet."""
    if b"\0" in data:  # cutting UTF-16 at single bytes would split its characters
        return data
    if data.isascii():
        return b""
    lines = [line for line in io.BytesIO(data) if not line.isascii()]
    step = 1 + len(lines) // 2000  # so many lines are plenty, if they come from all over the file
    words = dict.fromkeys(_WORD.findall(b"".join(lines[::step])))
    return b"".join(word.strip() + b"," for word in words if not word.isascii())
