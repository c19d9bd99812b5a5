"""What turns the book's sources into a site, slides, readers' copies and a course."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Importing nbformat would load this optional checker of addresses, which takes over a second.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
