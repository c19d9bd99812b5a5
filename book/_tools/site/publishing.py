"""What the site gains from knowing its own address: links to the repository and to Colab."""

import html
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

import lossbounds

# Colab opens a notebook only from a repository. The workflow keeps the readers' on this branch.
_NOTEBOOKS_BRANCH = "colab-notebooks"


@dataclass(frozen=True)
class Place:
    site: str = ""
    repository: str = ""


def place(config: Config) -> Place:
    addresses = [address.rstrip("/") for address in config.published.split()]
    is_address = re.compile(r"https?://[\w.:~%/-]+").fullmatch
    if len(addresses) > 2 or not all(map(is_address, addresses)):
        raise ConfigError(
            "PUBLISHED must be the site's address, a space, and its repository's address, each "
            f"starting with https://; it is {config.published!r}"
        )
    site, repository, *_ = [*addresses, "", ""]
    return Place(site, repository.removesuffix(".git"))


def _read_the_setting(app: Sphinx, config: Config) -> None:
    config.published = os.environ.get("PUBLISHED", "")
    config.html_baseurl = place(config).site
    config.version = config.release = lossbounds.__version__


def _add_links(app: Sphinx, pagename: str, template: str, context: dict[str, Any], _: Any) -> None:
    repository = place(app.config).repository
    footer = [f"lossbounds {app.config.version}"]
    if repository:
        report = f"{repository}/issues/new?title={quote(f'A fault in {pagename}')}"
        footer.append(f'<a href="{repository}">Repository</a>')
        footer.append(f'<a href="{html.escape(report)}">Report a fault on this page</a>')
    context["theme_extra_footer"] = f"<p>{' · '.join(footer)}</p>"
    if "body" in context and (name := re.fullmatch(r"https://github\.com/(.+)", repository)):
        notebook = f"{name[1]}/blob/{_NOTEBOOKS_BRANCH}/{Path(pagename).name}-full.ipynb"
        link = f' <a href="https://colab.research.google.com/github/{notebook}">Open in Colab</a>'
        context["body"] = re.sub(
            r'(<p class="materials">.*?)(?=</p>)', rf"\1{link}", context["body"]
        )


def _serve_every_folder(app: Sphinx, error: Exception | None) -> None:
    """Without this file, GitHub Pages leaves out the folders that start with an underscore."""
    if not error and app.builder.name == "html":
        Path(app.outdir, ".nojekyll").touch()


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("published", "", "html")
    app.connect("config-inited", _read_the_setting)
    app.connect("html-page-context", _add_links)
    app.connect("build-finished", _serve_every_folder)
    return {"parallel_read_safe": True}
