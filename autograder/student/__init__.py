"""What a handout runs: the public checks under pytest and Otter, and handing in."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 (students run this with whatever they have)
    sys.exit(f"These checks need Python 3.11 or later, and this is {sys.version.split()[0]}.")


def load_ipython_extension(shell: object) -> None:
    """For the notebook's `%reload_ext autograder.student`: a magic, so the grader passes it by."""
    from autograder.student.notebook import start

    start()
