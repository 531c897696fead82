"""Turns a folder or an LMS's download into students and their files."""

from autograder.intake.download import read_class
from autograder.intake.files import read_files
from autograder.intake.records import Download, Refused, Submission

__all__ = ["Download", "Refused", "Submission", "read_class", "read_files"]
