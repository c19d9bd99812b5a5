"""In the browser, fetches a library when it is first imported.

Pyodide's own loader compiles every binary file of a library at once, and scipy has over a hundred.
Unpacked like this, each is compiled only if it is imported.
"""

import hashlib
import importlib
import io
import json
import site
import sys
import zipfile
from collections.abc import Callable
from typing import Any

# Pyodide has many more. But pandas tries to import some that it can do without, such as pyarrow.
_LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib", "scikit-learn", "sympy", "statsmodels")


class _Fetcher:
    def __init__(
        self, lock: dict[str, Any], index: str, wheels: list[str], download: Callable[..., Any]
    ) -> None:
        self._lock, self._index, self._download = lock, index, download
        self._by_module: dict[str, str] = {}
        waiting = [*_LIBRARIES]
        while waiting:
            package = lock[name := waiting.pop()]
            self._by_module |= dict.fromkeys(package["imports"], name)
            waiting += package["depends"]
        for address in wheels:
            name = address.rpartition("/")[2].partition("-")[0]
            self._by_module[name] = name
            lock[name] = {"address": address}
        self._wheels: dict[str, zipfile.ZipFile] = {}

    def find_spec(self, module: str, path: Any = None, *_: Any) -> Any:
        """Python asks us last, so the module is not there yet."""
        top, *below = module.split(".")
        name = self._by_module.get(top)
        if name is None or len(below) > 1 or (below and name not in self._wheels):
            return None
        if name not in self._wheels:
            self._wheels[name] = self._fetched(name)
        wheel = self._wheels[name]
        wanted = [file for file in wheel.namelist() if _subpackage(file, wheel) == below]
        wheel.extractall(site.getsitepackages()[0], wanted)
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(module, path)

    def _fetched(self, name: str) -> zipfile.ZipFile:
        package = self._lock[name]
        fetched = self._download(package.get("address") or self._index + package["file_name"], name)
        data = b"" if fetched is None else fetched.to_bytes()
        digest = package.get("sha256")
        if not data or (digest and digest != hashlib.sha256(data).hexdigest()):
            # Not an ImportError, which a library would take for "not installed", and go on.
            raise ConnectionError(f"could not load {name}. Check your connection, and try again.")
        return zipfile.ZipFile(io.BytesIO(data))


def _subpackage(file: str, wheel: zipfile.ZipFile) -> list[str]:
    """["stats"] for a file of scipy.stats, which is unpacked only if that is imported."""
    top, *below = file.split("/")
    is_large = top in ("scipy", "sklearn") and len(below) > 1
    return below[:1] if is_large and f"{top}/{below[0]}/__init__.py" in wheel.NameToInfo else []


def install(lock: str, index: str, wheels: str, download: Callable[..., Any]) -> None:
    """`lock` is the text of Pyodide's list of packages, which lie at the address `index`."""
    sys.meta_path.append(
        _Fetcher(json.loads(lock)["packages"], index, json.loads(wheels), download)
    )
