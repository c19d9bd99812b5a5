"""Rebuilds only the pages that an edit has outdated, and never leaves a stale number."""

import gc
import hashlib
import pickle
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx
from sphinx.config import Config

from .. import ROOT

_Result = TypeVar("_Result")


def from_page(
    app: Sphinx, docname: str, job: str, compute: Callable[[Tag], _Result], *also: Any
) -> _Result:
    """What `compute` makes of a built page's article. It is kept until that or `also` changes."""
    page = Path(app.outdir, f"{docname}.html").read_text("utf-8")
    article = page[page.index("<article") : page.index("</article>")] + "</article>"
    article = re.sub(r'<p class="materials.*?</p>', "", article)  # links that vary with the host
    digest = _digest(article, app.config.tools_digest, *also)
    kept = Path(app.doctreedir, job, docname, f"{digest}.pickle")
    if not kept.exists():
        shutil.rmtree(kept.parent, ignore_errors=True)
        kept.parent.mkdir(parents=True)
        computed = compute(BeautifulSoup(article, "html.parser").select("article")[0])
        (draft := kept.with_suffix(".draft")).write_bytes(pickle.dumps(computed))
        draft.replace(kept)
    result: _Result = pickle.loads(kept.read_bytes())
    return result


def _digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _note_the_tools(app: Sphinx, config: Config) -> None:
    """Sphinx watches the pages, and not the code that shapes them."""
    folders = [ROOT / "book/_tools" / name for name in ("site", "copies", "slides", "live")]
    code = [path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))]
    config.tools_digest = _digest(code)


def _outdated_by_references(app: Sphinx, env: Any) -> list[str]:
    """A page shows other pages' numbers and titles. If any has changed, all are written again."""

    def plain(register: dict[str, Any]) -> list[Any]:
        return sorted(
            (label, [str(entry.get(key)) for key in ("docname", "type", "title")])
            for label, entry in register.items()
        )

    exercises = getattr(env, "sphinx_exercise_registry", {})
    referable = _digest(
        sorted((doc, sorted(numbers.items())) for doc, numbers in env.toc_fignumbers.items()),
        sorted((doc, toc.astext()) for doc, toc in env.tocs.items()),
        sorted(env.domaindata["std"]["labels"].items()),
        sorted(env.domaindata["py"]["objects"]),
        sorted({key.key for ref in env.domaindata["cite"]["citation_refs"] for key in ref.targets}),
        plain(getattr(env, "proof_list", {})),
        sorted((label, entry["docname"]) for label, entry in exercises.items()),
    )
    has_changed = referable != getattr(env, "referable_digest", None)
    env.referable_digest = referable
    return sorted(env.found_docs) if has_changed else []


def _forget_a_failure(app: Sphinx, env: Any, *_: Any) -> list[str]:
    """A page's warnings show only as it is built. So after a failed build, all are read again."""
    mark = Path(app.doctreedir, "succeeded")
    has_succeeded = mark.exists()
    mark.unlink(missing_ok=True)
    return [] if has_succeeded else sorted(env.found_docs)


def _note_success(app: Sphinx, error: Exception | None) -> None:
    if not (error or app.statuscode or app._warncount):
        Path(app.doctreedir, "succeeded").touch()


def setup(app: Sphinx) -> dict[str, bool]:
    gc.set_threshold(100_000)  # pages are huge trees, which Python would keep searching for garbage
    app.add_config_value("tools_digest", "", "env")
    app.connect("config-inited", _note_the_tools)
    app.connect("env-get-outdated", _forget_a_failure)
    app.connect("env-get-updated", _outdated_by_references, priority=950)
    app.connect("build-finished", _note_success, priority=990)
    return {"parallel_read_safe": True}
