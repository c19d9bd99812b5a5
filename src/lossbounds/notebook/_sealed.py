"""An exercise's check in a form that does not show the answer. It is a veil, and no lock."""

import base64
import zlib
from importlib import import_module
from typing import Any

import numpy as np

from ._answers import check
from ._counterexamples import check_counterexample


def seal(code: str) -> str:
    return base64.b64encode(zlib.compress(code.encode())).decode()


def check_sealed(sealed: str, **answers: Any) -> None:
    """Run the check of one of the book's exercises on the named `answers`, and print its verdict.

    The check is Python code, so run only those that come with the book.
    See :doc:`/book/reference/contributing`.

    >>> check_sealed("eJxLzkhNztZIzCsuTy3SUTDSBAAyVwVe", answer=2)
    Right.
    """
    names = {"np": np, "lb": import_module("lossbounds")}
    checks = {"check": check, "check_counterexample": check_counterexample}
    exec(zlib.decompress(base64.b64decode(sealed)), names | checks | answers)
