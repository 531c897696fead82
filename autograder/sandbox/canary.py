"""Choose this machine's confinement, and refuse to grade unless a canary shows that it holds."""

import functools
import itertools
import os
import sys
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from autograder.data.errors import UserError
from autograder.data.messages import Open
from autograder.data.program import Statement
from autograder.data.settings import Limits, Rules
from autograder.sandbox.reach import Reach, find_reach, macos_wrapper
from autograder.worker.client import Ended, Threw, Worker
from autograder.worker.peer import Remote
from autograder.worker.process import Launcher, LaunchError
from autograder.worker.spawn import Spawner

_REMEDIES = (
    "Use Linux 5.13 or later with Landlock on and libseccomp installed (on Windows, WSL 2). "
    "Without Landlock, run as root and `chmod 700` the folders named here. "
    "To run code that you trust with no sandbox, pass --unconfined."
)


class Sandbox:
    """Making one starts the servers that these packages need. `verify` waits for the first."""

    def __init__(
        self, rules: Rules, secrets: Iterable[Path], unconfined: bool, packages: Collection[str]
    ) -> None:
        self._reach = None if unconfined else find_reach(secrets, rules.allowed)
        self._as_other_user = False
        self.launcher = self._choose(rules, packages)

    def _choose(self, rules: Rules, packages: Collection[str]) -> Launcher:
        if sys.platform == "linux":
            from autograder.sandbox.forker import Forker

            if self._reach:
                self._as_other_user = not _has_landlock()
            forker = Forker(rules, self._reach, self._as_other_user)
            forker.server(())
            forker.server(packages)
            return forker
        if self._reach is None:
            return Spawner(reuse=False)
        if sys.platform == "darwin":
            return Spawner(reuse=False, wrapper=functools.partial(macos_wrapper, self._reach))
        raise _refusal(f"there is no sandbox for {sys.platform}")

    def verify(self) -> None:
        if self._reach is None:
            return
        try:
            problems = self._run_canary(self._reach)
        except (Ended, Threw, LaunchError, OSError) as error:
            raise _refusal(f"the sandbox did not start ({error or 'a worker died'})") from None
        if problems:
            raise _refusal("a sandboxed program " + ", ".join(problems))

    def _run_canary(self, reach: Reach) -> list[str]:
        source = Path(__file__).with_name("probes.py").read_bytes()
        opening = Open({"probes": [Statement.of_module(source, "probes.py")]})
        samples = [file for secret in reach.secrets for file in _first_file(Path(secret))]
        # For another user, only a folder's own mode guards all the files in it.
        folders = list(filter(os.path.isdir, reach.secrets)) if self._as_other_user else []
        with tempfile.NamedTemporaryFile(prefix="numgrade-") as own:
            worker = Worker(self.launcher.start((), Limits().memory_mb))
            try:
                worker.open(opening, Limits().question_seconds)
                return Remote(worker, "probe")([own.name, *samples], folders, own.name, os.getpid())
            finally:
                worker.kill()


def _has_landlock() -> bool:
    try:
        from autograder.sandbox import linux
    except (RuntimeError, OSError) as error:
        raise _refusal(f"libseccomp could not be loaded ({error})") from None
    if not linux.has_landlock() and os.geteuid() != 0:
        raise _refusal("this kernel has no Landlock")
    return linux.has_landlock()


def _first_file(path: Path) -> list[str]:
    files = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
    real = (file for file in itertools.chain([str(path)], files) if not os.path.islink(file))
    return list(itertools.islice(filter(os.path.isfile, real), 1))


def _refusal(why: str) -> UserError:
    return UserError(f"nothing was graded, because {why}. {_REMEDIES}")
