"""How each system names what students hand in.

A reader is given a folder's name and contents. It returns what it can explain, or None.
"""

from collections.abc import Callable

from autograder.lms.attempts import Reading
from autograder.lms.systems import blackboard, brightspace, canvas, git, gradescope, moodle
from autograder.lms.tree import Entry

# The more distinctive a system's names are, the earlier it is tried.
SYSTEMS: dict[str, Callable[[str, list[Entry]], Reading | None]] = {
    "gradescope": gradescope.read,
    "moodle": moodle.read,
    "blackboard": blackboard.read,
    "brightspace": brightspace.read,
    "canvas": canvas.read,
    "git": git.read,
}
