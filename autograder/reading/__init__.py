"""Reading a student's files, however untidy, without running them."""

from autograder.reading.program import load

__all__ = ["load"]
