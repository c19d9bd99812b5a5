"""A page that only leads to another."""

import html
from pathlib import Path

_PAGE = """\
<!doctype html><html lang="en"><meta charset="utf-8"><title>Redirect</title>
<a href="{target}">Go on to the page.</a>
<script>location.replace(document.links[0].href + location.hash)</script>
"""


def write(page: Path, target: str) -> None:
    page.write_text(_PAGE.format(target=html.escape(target)), "utf-8")
