"""Reading a student's files, however untidy, without running them."""

from autograder.loading.program import load

__all__ = ["load"]
