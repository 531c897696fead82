"""The command line. Commands import what they need when they run, so `--help` is quick."""

import os
import sys

import typer

from autograder.cli.audit import audit
from autograder.cli.check import check
from autograder.cli.demo import demo
from autograder.cli.explain import explain
from autograder.cli.export import export
from autograder.cli.generate import generate
from autograder.cli.grade import grade
from autograder.cli.init import init
from autograder.cli.new import new
from autograder.cli.release import release
from autograder.data.errors import UserError

app = typer.Typer(
    help="Grade numerical Python assignments: submissions in, gradebook out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(demo)
app.command()(grade)
app.command()(explain)
app.command()(export)
app.command()(check)
app.command()(audit)
app.command()(generate)
app.command()(release)
app.command()(init)
app.command()(new)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for other processes
    try:
        app()
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
