"""A course on disk: its assignments, their checks, and the answers that the references give."""

from autograder.course.assignment import Assignment
from autograder.course.layout import Course, find_course

__all__ = ["Assignment", "Course", "find_course"]
