"""What turns the book's sources into a site, slides, readers' copies and a course."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
