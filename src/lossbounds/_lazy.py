"""Imports nothing before it is needed. In a browser each library takes seconds to load."""

import importlib
import sys
from collections.abc import Mapping
from typing import Any


def is_instance(value: Any, module: str, *classes: str) -> bool:
    """As `isinstance`, but without importing. A module that is not loaded has no instances."""
    loaded = sys.modules.get(module)
    return isinstance(value, tuple(getattr(loaded, name, ()) for name in classes))


def public_name(package: str, homes: Mapping[str, list[str]], name: str) -> Any:
    """For a package's `__getattr__`. `homes` lists the public names of each of its modules."""
    for home, names in homes.items():
        if name in names:
            module = importlib.import_module(home, package)
            value = module if home == f".{name}" else getattr(module, name)
            setattr(sys.modules[package], name, value)
            return value
    raise AttributeError(f"module {package!r} has no attribute {name!r}")
