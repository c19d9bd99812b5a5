"""Reading CSV and TSV files as people save them. There is no mathematics in here."""

from .table import read_table

__all__ = ["read_table"]
