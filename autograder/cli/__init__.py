"""The command line. Commands import what they need when they run, so `--help` is quick."""

import gc
import os
import sys

import click

from autograder.cli.course import audit, check, generate, import_, init, new, release
from autograder.cli.grades import demo, explain, export, forget, grade
from autograder.cli.mark import mark
from autograder.cli.returning import pull, push, return_
from autograder.cli.similar import similar
from autograder.data.errors import UserError

app = click.Group(
    "autograder",
    [demo, grade, mark, explain, export, return_, pull, push, similar, forget]
    + [check, audit, generate, release, init, new, import_],
    help="Grade Python assignments: submissions in, gradebook out.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for other processes
    gc.set_threshold(50_000)  # imports make no garbage, and looking for some slows them
    try:
        app(standalone_mode=False)
    except click.Abort:  # click would exit with 1, which here means a failed check or a fault
        print("Stopped.", file=sys.stderr)
        sys.exit(130)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
