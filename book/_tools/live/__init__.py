"""Cells that run on the book's own pages."""
