"""`make bench`: the tables of book/reference/performance.md."""
