"""Read a student's files, however untidy, and work out the ways to run them. Nothing runs here."""

from autograder.reading.program import read_program

__all__ = ["read_program"]
