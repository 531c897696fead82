"""Reads what an LMS gives out: downloads of submissions, rosters and grade sheets."""

from autograder.lms.download import read_class
from autograder.lms.files import read_files
from autograder.lms.records import Download, Refused, Submission

__all__ = ["Download", "Refused", "Submission", "read_class", "read_files"]
