"""The commands for a course: init, new, import, generate, audit, release and check."""

import os
import sys
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("directory", type=options.PATH, metavar="DIR")
@click.option("--empty", is_flag=True, help="Leave out the built-in assignments.")
def init(directory: Path, empty: bool) -> None:
    """Make a course of your own, with a new secret seed. Nothing is overwritten."""
    from autograder.course.scaffold import init_course

    init_course(directory, empty)
    print(f"Your course is in {directory}. Keep its solutions folder from students.")
    print("In that folder, `autograder new NAME` adds an assignment to edit, and")
    print("`autograder import NOTEBOOK --name NAME` makes one from Otter's or nbgrader's.")


@click.command()
@click.argument("name")
@click.option(
    "--course",
    type=options.PATH,
    default=".",
    metavar="DIR",
    help="A course made by `autograder init`.",
)
def new(name: str, course: Path) -> None:
    """Add a small working assignment to your course, to edit."""
    from autograder.course.scaffold import new_assignment

    new_assignment(course.absolute(), name)
    click.get_current_context().invoke(generate, assignment=name, course=course)
    print(f"Edit solutions/{name} and assignments/{name}, then run `autograder audit {name}`.")


@click.command("import")
@click.argument("notebook", type=options.PATH)
@click.option("--name", required=True, metavar="NAME", help="The new assignment's, such as hw1.")
@options.course
@options.out(help="A term's results, if the assignment is for that term's course.")
@options.unconfined
def import_(notebook: Path, name: str, course: Path | None, out: Path, unconfined: bool) -> None:
    """Make an assignment from an Otter or nbgrader source notebook.

    The notebook's code is run. Nothing is overwritten, and what can't be carried over is listed.
    """
    from autograder.importing.command import import_notebook

    if not course and (out / "store.sqlite").is_file():
        from autograder.gradebook.store import open_store
        from autograder.workflow.term import course_of

        with open_store(out) as store:
            course = course_of(store, None)[0].settings_file.parent if store.course() else None
    print(import_notebook(notebook, name, (course or Path()).absolute(), unconfined))


@click.command()
@click.argument("assignment", required=False)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if any is stale.")
@options.course
def generate(assignment: str | None, check: bool, course: Path | None) -> None:
    """Bring the skeletons and handouts up to date.

    Writes the skeletons in student_template/, and each handout's points and rules.
    """
    from autograder.course import find_course
    from autograder.release.skeletons import stale
    from autograder.reports.files import write_atomically

    found = find_course(course)
    names = [assignment] if assignment else found.names
    files = {path: text for name in names for path, text in stale(found.assignment(name)).items()}
    for path, text in files.items():
        if not check:
            write_atomically(path, text.encode())
        print("Stale:" if check else "Wrote", path.relative_to(found.root))
    if not files:
        print("Everything is up to date.")
    elif check:
        print("Run `autograder generate`.")
        sys.exit(1)


@click.command()
@click.argument("assignment", required=False)
@click.option("--quick", is_flag=True, help="No mutants, and one seed.")
@click.option(
    "--seeds",
    type=options.COUNT,
    metavar="N",
    help="Seeds to try, the course's first. By default 3.",
)
@click.option("--hints", is_flag=True, help="List the judges' hints, and which mistakes get each.")
@options.jobs
@options.course
@options.unconfined
def audit(
    assignment: str | None,
    quick: bool,
    seeds: int | None,
    hints: bool,
    jobs: int | None,
    course: Path | None,
    unconfined: bool,
) -> None:
    """Test the checks themselves. Exits with 1 if they have a flaw."""
    from autograder.audit import audit_all
    from autograder.audit.report import describe, describe_hints
    from autograder.course import find_course

    found = find_course(course)
    chosen = [found.assignment(name) for name in ([assignment] if assignment else found.names)]
    reports = audit_all(chosen, quick, seeds, unconfined, jobs)
    if hints:
        print(describe_hints(reports))
    print(describe(reports).replace(f" {Path.cwd()}{os.sep}", " "))
    if any(report.flaws for report in reports):
        sys.exit(1)


@click.command()
@click.argument("assignment")
@options.out("dist", help="Where the zips go.")
@options.course
@options.unconfined
def release(assignment: str, out: Path, course: Path | None, unconfined: bool) -> None:
    """Write the handout, and the zip for Otter or Gradescope.

    Exits with 1, and writes neither, if the quick audit finds more than flaws of wording.
    """
    from autograder.audit import audit as audit_one
    from autograder.audit.report import describe
    from autograder.course import find_course
    from autograder.data.versions import COLABS_PYTHON, PYTHON
    from autograder.release import autograder_zip, handout
    from autograder.reports.files import write_atomically
    from autograder.student.archive import zipped

    found = find_course(course)
    chosen = found.assignment(assignment)
    report = audit_one(chosen, quick=True, unconfined=unconfined)
    if report.stops_release:
        print(describe([report]), "Nothing was released, because the audit failed.", sep="\n")
        sys.exit(1)
    if report.flaws:
        print(describe([report]), "These flaws change no score, so they stop nothing.", sep="\n")

    # Everything is built before anything is written.
    files = handout.build(chosen, unconfined)
    zips = {"handout": {f"{assignment}/{name}": data for name, data in files.items()}}
    zips["autograder"] = autograder_zip.build(chosen, unfit := autograder_zip.why_unfit(chosen))
    uses = {
        "handout": "for students",
        "autograder": "for Otter or Gradescope. It holds the solutions, so keep it from students",
    }
    for kind, contents in zips.items():
        path = out / f"{assignment}-{kind}.zip"
        write_atomically(path, zipped(contents))
        print(f"Wrote {path}, {uses[kind]}.")
    if unfit:
        print(f"That zip is for `otter run` alone, and Gradescope will refuse it, because {unfit}.")
    if (python := chosen.brief.versions[PYTHON]) != COLABS_PYTHON:
        print(
            f"This grades with Python {python}, which is not Colab's, so a rare answer can "
            f"pass there and fail here. If students use Colab, install numgrade in Python "
            f"{COLABS_PYTHON} and release again."
        )
    if names := handout.unconfirmed(files):
        setting = f"confirmed = {[*chosen.settings.confirmed, *names]}"
        print(
            "A program could guess a small value, so students' own checks see only the form of "
            f"{', '.join(names)}. To have them see the value, add this at the top of "
            f"assignments/{assignment}/settings.toml: {setting}"
        )
    for name, question in chosen.brief.form.places.items():
        if question.prompt == f"### {name}":
            print(
                f"The written question {name} asks nothing yet. Put its prompt under "
                f"`### {name}` in assignments/{assignment}/handout.md, and release again."
            )


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--hidden", is_flag=True, help="Run the hidden checks too.")
@click.option("--assignment", metavar="NAME", help="By default, told from what the file defines.")
@options.diagnose
@options.course
@options.unconfined
def check(
    file: Path,
    hidden: bool,
    assignment: str | None,
    diagnose: bool,
    course: Path | None,
    unconfined: bool,
) -> None:
    """Check one submission.

    FILE is a script, notebook, folder or zip. Exits with 1 if any check fails.
    """
    from autograder.sandbox.server_handle import head_start

    click.get_current_context().with_resource(head_start())

    from autograder.course import find_course
    from autograder.data.results import format_points, total_points
    from autograder.diagnosis.findings import Diagnosis
    from autograder.grading.staff import open_marker
    from autograder.lms import read_files
    from autograder.marking.wording import report

    files = read_files(file)
    found = find_course(course)
    chosen = found.assignment(assignment or found.recognise(files))
    with open_marker(chosen, hidden=hidden, unconfined=unconfined) as marker:
        result, diagnosis = marker.mark(files), Diagnosis()
        if diagnose and any(question.failures for question in result.questions):
            from autograder.diagnosis.diagnoser import diagnose_one

            diagnosis = diagnose_one(chosen, marker, files, result)
    print(
        report(diagnosis.without_refuted_hints(result), diagnosis.as_text()),
        *diagnosis.faults,
        sep="\n",
    )
    if not hidden and result.questions and (points := total_points(chosen.hidden_checks)):
        print(f"Hidden checks, which were not run, are worth {format_points(points)} more.")
    if not result.questions or any(question.failures for question in result.questions):
        sys.exit(1)
