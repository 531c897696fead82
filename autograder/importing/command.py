"""The whole import: read, convert, audit, and only then write."""

import re
import shutil
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path

from autograder.audit import audit
from autograder.course.folders import lay_out, write_files
from autograder.course.scaffold import course_with_room, refuse_existing
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.data.text import printable
from autograder.importing import from_nbgrader
from autograder.importing.conversion import Conversion
from autograder.importing.original import Original, OriginalTest, read_notebook
from autograder.release import skeletons


def import_notebook(path: Path, name: str, directory: Path, unconfined: bool = False) -> str:
    """Adds the assignment to the course in this folder, and returns what to tell the instructor."""
    course = course_with_room(directory, name)
    try:
        conversion = Conversion(read_original(path), name, course)
    except RecursionError:
        raise UserError(f"{path} has a statement that is nested too deeply to be read") from None
    conversion.settle()
    if not (conversion.drafts or conversion.original.written):
        lines = [f"{path} has nothing that can be graded.", *_losses(conversion)]
        raise UserError("\n".join(lines))
    files = conversion.files()
    with lay_out(conversion.as_course()) as folder:
        staged = conversion.staged(folder)
        flaws = audit(staged, quick=True, unconfined=unconfined).flaws
        for generated, text in skeletons.stale(staged).items():
            files[generated.relative_to(staged.root).as_posix()] = text.encode()
    _write(course.root, name, files)
    ending = f"The quick audit passes. Next: `autograder release {name}`."
    if flaws:
        ending = f"The quick audit finds flaws. To see them: `autograder audit {name} --quick`."
    written = f"Wrote assignments/{name} and solutions/{name}."
    return printable("\n".join([written, *_summary(conversion), "", ending]))


def read_original(path: Path) -> Original:
    notebook = read_notebook(path)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type != "code")
    if re.search(r"(?im)\A#\s+begin\s+question|^#\s+begin\s+question\s*$", text):
        from autograder.importing import from_otter  # Otter is slow to load

        return from_otter.read(path, notebook)
    if any(map(from_nbgrader.is_graded, notebook.cells)):
        return from_nbgrader.read(path, notebook)
    if re.search(r"(?m)^BEGIN QUESTION", text):
        raise UserError(
            f"{path} is in Otter's old format, with questions in Markdown cells. Put it in the "
            "format that `otter assign` reads today, with raw `# BEGIN QUESTION` cells"
        )
    if "otter" in notebook.metadata or any("grader.check(" in c.source for c in notebook.cells):
        raise UserError(
            f"{path} was made by `otter assign`, as a student's copy is. Give the notebook that it "
            "was made from, which has the solutions and the `# BEGIN QUESTION` cells"
        )
    raise UserError(
        f"{path} has no Otter question (a raw cell `# BEGIN QUESTION`) and no graded nbgrader cell"
    )


def _write(root: Path, name: str, files: dict[str, bytes]) -> None:
    """All of them or none."""
    skeleton = root / "student_template" / f"{name}.ipynb"
    refuse_existing([skeleton])
    try:
        write_files(root, files)
    except BaseException:
        for side in ("assignments", "solutions"):
            shutil.rmtree(root / side / name, ignore_errors=True)
        if skeleton.exists():
            skeleton.unlink()
        raise


def _summary(conversion: Conversion) -> Iterator[str]:
    original, drafts = conversion.original, conversion.drafts

    def worth(tests: Iterable[OriginalTest]) -> Decimal:
        return sum((conversion.check_files.points[test] for test in tests), Decimal(0))

    beside = [test for test, draft in drafts.items() if draft.why_beside]
    manual = sum((Decimal(str(each.points)) for each in original.written.values()), Decimal(0))
    rows = {
        "in tests that run in the grader": worth(drafts) - worth(beside),
        "in tests that run beside the student's code, which are weaker": worth(beside),
        "in written answers": manual,
    }
    carried, total = sum(rows.values(), Decimal(0)), worth(original.tests) + manual
    yield f"{format_points(carried)} of {format_points(total)} points carried over:"
    yield from (f"{format_points(points):>8}  {what}" for what, points in rows.items() if points)
    yield from _losses(conversion)
    for test, draft in drafts.items():
        if draft.why_beside:
            original.note(
                f"it runs beside the student's code, because {draft.why_beside}", test.cell
            )
        if draft.phrasing.note:
            original.note(draft.phrasing.note, test.cell)
    if original.notes:
        yield "\nNotes:"
    for text, cells in original.notes.items():
        numbers = sorted(set(cells) - {0})
        noun = "cells" if len(numbers) > 1 else "cell"
        place = f"{noun} {', '.join(map(str, numbers))}: " if numbers else ""
        yield f"  {place}{text}"


def _losses(conversion: Conversion) -> Iterator[str]:
    if conversion.left_out:
        yield "\nLeft out:"
    for test, why in sorted(conversion.left_out.items(), key=lambda item: item[0].cell):
        points = format_points(conversion.check_files.points[test])
        yield f"  cell {test.cell} ({test.question}, points={points}): {why}"
