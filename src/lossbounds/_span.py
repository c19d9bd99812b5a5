"""A stored regressor may look for `Span` under this name."""

from ._numerics.span import Span

__all__ = ["Span"]
