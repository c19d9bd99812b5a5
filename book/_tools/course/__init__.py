"""The commands `make course`, `make grade` and `make gradebook`."""


class CourseError(Exception):
    """A fault in what the lecturer gave. A command prints it, and stops."""
