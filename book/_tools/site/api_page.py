"""Completes the page on the package: each example's imports, the wheel, and source links."""

import inspect
import re
from itertools import groupby
from typing import Any

from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

import lossbounds
from lossbounds import bounds, notebook, problems

from ..copies import wheel

_PUBLIC = {
    "lossbounds.notebook": notebook.__all__,
    "lossbounds.bounds": [
        name for name, value in vars(bounds).items() if inspect.getmodule(value) is bounds
    ],
    "lossbounds.problems": [
        name for name, value in vars(problems).items() if inspect.getmodule(value) is problems
    ],
    "lossbounds": lossbounds.__all__,
}


def _with_imports(example: list[str]) -> list[str]:
    """A doctest sees its module's names, which a reader who copies it does not."""
    code = "\n".join(line for line in example if line.lstrip().startswith((">>>", "...")))
    imported = re.findall(r"\w+", " ".join(re.findall(r"\bimport (.*)", code)))
    assigned = re.findall(r">>> (\w+) =", code)
    used = set(re.findall(r"(?<![\w.])\w+", code)) - {*imported, *assigned}
    imports = ["import numpy as np"] if "np" in used else []
    for module, names in _PUBLIC.items():
        if needed := sorted(used & {*names}):
            imports.append(f"from {module} import {', '.join(needed)}")
    indent, _, _ = example[0].partition(">>>")
    return [f"{indent}>>> {statement}" for statement in imports] + example


def _add_imports(app: Sphinx, what: str, name: str, obj: Any, _: Any, lines: list[str]) -> None:
    """Each example has a copy button of its own."""
    paragraphs = [list(paragraph) for _, paragraph in groupby(lines, bool)]
    lines[:] = [line for paragraph in paragraphs for line in _with_imports(paragraph)]


def _link_the_wheel(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == "book/reference/api":
        source[0] = source[0].replace("WHEEL", f"../../{wheel.ADDRESS}")


def _describe_a_loss(app: Sphinx, what: str, name: str, obj: Any, _: Any, lines: list[str]) -> None:
    """For an object that is no function or class, Sphinx reads the docstring of its class."""
    if isinstance(obj, lossbounds.Loss):
        lines[:] = [*inspect.cleandoc(obj.__doc__ or "").splitlines(), ""]


def _source_with_inherited_methods(app: Sphinx, module: str) -> tuple[str, Any] | None:
    """Sphinx looks for `ForsterWarmuth.fit` in the module that has only `Regressor.fit`."""
    if module != lossbounds.ForsterWarmuth.fit.__module__:
        return None
    analyzer = ModuleAnalyzer.for_module(module)
    analyzer.find_tags()
    tags = {name.replace("Regressor.", "ForsterWarmuth."): t for name, t in analyzer.tags.items()}
    return analyzer.code, tags


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-docstring", _add_imports, priority=600)  # after napoleon
    app.connect("source-read", _link_the_wheel)
    app.connect("autodoc-process-docstring", _describe_a_loss)
    app.connect("viewcode-find-source", _source_with_inherited_methods)
    return {"parallel_read_safe": True}
