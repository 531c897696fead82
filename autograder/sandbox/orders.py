"""What a judge tells its fork servers."""

from msgspec import Struct

from autograder.data.settings import Rules
from autograder.sandbox.reach import Reach


class Setup(Struct):
    home: str  # holds the workers' folders
    rules: Rules
    reach: Reach | None  # None: no confinement
    user: int | None


class Fork(Struct, tag=True):
    """Answered with the worker's process id. Its channel comes along as a descriptor."""

    folder: str
    memory_mb: int


class Kill(Struct, tag=True):
    """Answered with the exit code. Until then, the id cannot pass to another process."""

    pid: int


Order = Fork | Kill
