"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="Such as perceptron.")]
CourseDir = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help="The course. By default the one in this folder, else the built-in one.",
    ),
]
OutDir = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the results are kept.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, metavar="N", help="Processes to use. By default one per core."),
]
Unconfined = Annotated[
    bool,
    typer.Option("--unconfined", help="Run students' code with no sandbox. It can then do harm."),
]
