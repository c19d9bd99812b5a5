"""What every step of reading needs to know."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The arguments of `read_table`, once they are checked and the separator is found."""

    separator: str
    is_separator_given: bool
    decimal: str | None
    header: bool | None
    quotes: bool | None
    missing: set[str]  # the reader's own marks for a gap
    is_all_table: bool  # no line may be taken for a title or a total

    @property
    def has_quoting(self) -> bool:
        return self.quotes is None or bool(self.quotes)
