"""One module for each system: how it names what students hand in, its grade sheet, and how it
takes feedback back.

Each `read` is given a folder's name and entries. It returns the entries that follow that system's
rules for names, or None.
"""

from collections.abc import Callable

from autograder.lms.pieces import Interpretation
from autograder.lms.systems import blackboard, brightspace, canvas, git, gradescope, moodle, plain
from autograder.lms.tree import FolderEntry

# The more distinctive a system's names are, the earlier it is tried.
SYSTEMS: dict[str, Callable[[str, list[FolderEntry]], Interpretation | None]] = {
    "gradescope": gradescope.read,
    "moodle": moodle.read,
    "blackboard": blackboard.read,
    "brightspace": brightspace.read,
    "canvas": canvas.read,
    "git": git.read,
}

GRADE_SHEETS = {
    "canvas": canvas.GRADE_SHEET,
    "moodle": moodle.GRADE_SHEET,
    "blackboard": blackboard.GRADE_SHEET,
    "brightspace": brightspace.GRADE_SHEET,
}

RETURNS = {
    "canvas": canvas.RETURN,
    "moodle": moodle.RETURN,
    "blackboard": blackboard.RETURN,
    "brightspace": brightspace.RETURN,
    "gradescope": gradescope.RETURN,
    "git": plain.RETURN,
    "folder": plain.RETURN,
}
