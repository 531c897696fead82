"""A handout's Markdown: what its author wrote, and the tail that is generated below it."""

import base64
import mimetypes
import re
from decimal import Decimal

from autograder.course import Assignment
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.student.scorecard import points_by_question

MARKER = "<!-- Everything below is written by `autograder generate`. -->"
_IMAGE = re.compile(r"(!\[(?:[^\[\]]|\[[^\]]*\])*\]\()([^):\s]+)")

_TAIL = """\
## Points

| Question | Public checks | Hidden checks | Total |
|---|--:|--:|--:|
{rows}

You can run the public checks as often as you like. The hidden ones run after you hand in, and try
the same rules on other inputs. Each check earns all of its points or none.

## Rules

You may use {libraries} and Python's standard library.{forbidden}

Each call may take {limits.call_seconds:g} s of processor time, and all the calls of one question \
{limits.question_seconds:g} s. Your code may use
{limits.memory_mb} MB of memory. Keep the names of the functions and the order of their arguments.

## Check and hand in

Work in `{name}.py` or in `{name}.ipynb`, whichever you prefer. `README.md` says how to set up.

| | In `{name}.py` | In `{name}.ipynb` |
|---|---|---|
| Check everything | `pytest` | `grader.check_all()` |
| Check one question | `pytest -k {first}` | `grader.check("{first}")` |
| Make the file to upload | `python hand_in.py` | run the last cell |

Then upload `{name}-submission.zip`.
"""


def source(assignment: Assignment, name: str) -> str:
    """A text file of the assignment; empty if there is none."""
    path = assignment.root / "assignments" / assignment.name / name
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError:
        raise UserError(f"{path}: save this file as UTF-8") from None


def handout(assignment: Assignment) -> str:
    """handout.md with a fresh tail."""
    written = source(assignment, "handout.md").partition(MARKER)[0].strip()
    return f"{written or f'# {assignment.settings.title}'}\n\n{MARKER}\n\n{_tail(assignment)}"


def standalone(assignment: Assignment) -> str:
    """The same with its pictures inside, so that it can be read anywhere."""

    def embed(image: re.Match[str]) -> str:
        folder = assignment.root / "assignments" / assignment.name
        path = (folder / image[2]).resolve()
        if not path.is_file() or path.is_relative_to(assignment.root / "solutions"):
            raise UserError(f"{folder / 'handout.md'} shows {image[2]}, which is not in its folder")
        data = base64.b64encode(path.read_bytes()).decode()
        return f"{image[1]}data:{mimetypes.guess_type(path)[0]};base64,{data}"

    return _IMAGE.sub(embed, handout(assignment).replace(f"{MARKER}\n\n", ""))


def _tail(assignment: Assignment) -> str:
    public = points_by_question(assignment.public_checks)
    hidden = points_by_question(assignment.hidden_checks)
    rows = [_row(f"`{name}`", public[name], hidden[name]) for name in assignment.outline.points]
    rows.append(_row("**All**", sum(public.values(), Decimal(0)), sum(hidden.values(), Decimal(0))))
    rules, forbidden = assignment.rules, ""
    if rules.forbidden:
        forbidden = "\nThese would do the work for you, so a question that calls one earns nothing:"
        forbidden += "\n" + ", ".join(f"`{name}`" for name in rules.forbidden) + "."
    return _TAIL.format(
        name=assignment.name,
        first=next(iter(assignment.references)),
        rows="\n".join(rows),
        libraries=", ".join(
            dict.fromkeys(["NumPy", "SciPy", "Matplotlib", "pandas", *rules.allowed])
        ),
        forbidden=forbidden,
        limits=assignment.settings.limits,
    )


def _row(label: str, public: Decimal, hidden: Decimal) -> str:
    return f"| {' | '.join([label, *map(format_points, (public, hidden, public + hidden))])} |"
