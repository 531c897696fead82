"""The pages: each student's feedback, and the instructor's view of the class."""

from autograder.reports.pages import write_pages

__all__ = ["write_pages"]
