"""Keeps punctuation on the line of the formula that it touches."""

import re

_TOUCHING = re.compile(r'([(“]*)(<span class="math[^"]*">[^<]*</span>)([,.;:?!)”’]*)')


def tied(html: str) -> str:
    """A browser may break a line on either side of a formula, as it may beside a picture."""

    def tie(match: re.Match[str]) -> str:
        before, _, after = match.groups()
        return (
            f'<span style="white-space:nowrap">{match[0]}</span>' if before or after else match[0]
        )

    return _TOUCHING.sub(tie, html)
