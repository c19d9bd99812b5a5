"""From a lecture's Markdown, and the book's labelled pieces, to a deck of slides."""
