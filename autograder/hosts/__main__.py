"""`python -m autograder.hosts HOST FOLDER` prints the host's results as JSON.

If the grader is at fault it prints none and exits with 1, so that no score is made up.
"""

import contextlib
import json
import sys
from pathlib import Path

from autograder.data.errors import UserError
from autograder.data.text import printable
from autograder.hosts import formats
from autograder.hosts.grading import grade

_FORMATS = {"gradescope": formats.for_gradescope, "otter": formats.for_otter}


def main(host: str, folder: str) -> None:
    try:
        with contextlib.redirect_stdout(sys.stderr):  # a check may print
            result = grade(Path(folder))
    except UserError as error:
        sys.exit(f"error: {error}")
    for doubt in result.attention:
        print(f"For the instructor: {printable(doubt)}", file=sys.stderr)
    print(json.dumps(_FORMATS[host](result.for_student()), indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
