"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)  # each command says better what is wrong with one
COUNT = click.IntRange(min=1)

course = click.option(
    "--course",
    type=PATH,
    metavar="DIR",
    help="The course. By default the term's, else the one in this folder, else the built-in one.",
)
jobs = click.option(
    "--jobs", type=COUNT, metavar="N", help="Processes to use. By default one per core."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
missing_as_zero = click.option(
    "--missing-as-zero", is_flag=True, help="Give 0 to those who handed in nothing."
)
despite_doubts = click.option(
    "--despite-doubts", is_flag=True, help="Take drafts, and late work with no time, as scored."
)
out_of = click.option(
    "--out-of", type=click.FloatRange(0.01, 1e6), metavar="N", help="Scale to this maximum."
)
unconfined = click.option(
    "--unconfined", is_flag=True, help="Run students' code with no sandbox. It can then do harm."
)


def out(default: str = "grades", help: str = "Where the results are kept.") -> Any:
    return click.option(
        "--out", type=PATH, default=default, metavar="DIR", help=help, show_default=True
    )


diagnose = click.option(
    "--diagnose/--no-diagnose", default=True, help="Find out by experiment why answers fail."
)
