"""The files that are made from an assignment's sources and kept in the course."""

from pathlib import Path

from autograder.course import Assignment, skeleton
from autograder.release import notebook, text


def skeletons(assignment: Assignment) -> dict[str, str]:
    return {
        f"{assignment.name}.py": skeleton.script(assignment),
        f"{assignment.name}.ipynb": notebook.build(assignment),
    }


def stale(assignment: Assignment) -> dict[Path, str]:
    """Those that are missing or out of date, with what they should hold."""
    root = assignment.root
    fresh = {root / "assignments" / assignment.name / "handout.md": text.handout(assignment)}
    fresh |= {root / "student_template" / name: s for name, s in skeletons(assignment).items()}
    return {
        path: content
        for path, content in fresh.items()
        if not path.is_file() or path.read_text("utf-8-sig", errors="replace") != content
    }
