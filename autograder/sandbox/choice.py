"""Choose this machine's confinement, and refuse to grade unless a canary shows that it holds."""

import functools
import itertools
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from autograder.data.errors import UserError
from autograder.data.messages import Open
from autograder.data.program import MAIN, Statement
from autograder.data.settings import Limits, Rules
from autograder.marking.attempt import open_worker
from autograder.marking.subject import Subject
from autograder.sandbox import macos
from autograder.sandbox.reach import Reach, find_reach
from autograder.worker.client import Ended, Threw
from autograder.worker.peer import Remote
from autograder.worker.process import Launcher, LaunchError
from autograder.worker.spawn import Spawner

_REMEDIES = (
    "Use Linux 5.13 or later with Landlock on and libseccomp installed (on Windows, WSL 2). "
    "Without Landlock, run as root and `chmod 700` the folders named here. "
    "To run code that you trust with no sandbox, pass --unconfined."
)


class Sandbox:
    """Workers' launcher. Making one starts its servers; `verify` waits for the first of them."""

    def __init__(
        self, rules: Rules, secrets: Iterable[Path], unconfined: bool, draws: bool
    ) -> None:
        self._reach = None if unconfined else find_reach(secrets, rules.allowed)
        self._as_other_user = False
        self.launcher = self._choose(rules, draws)

    def _choose(self, rules: Rules, draws: bool) -> Launcher:
        if sys.platform == "linux":
            from autograder.sandbox.forking import Forker

            if self._reach:
                self._as_other_user = not _has_landlock()
            forker = Forker(rules, self._reach, self._as_other_user)
            for packages in [(), ("matplotlib",)][: 1 + draws]:
                forker.server(packages)
            return forker
        if self._reach is None:
            return Spawner(reuse=False)
        if sys.platform == "darwin":
            return Spawner(reuse=False, wrapper=functools.partial(macos.wrapper, self._reach))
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
        subject = Subject("probe", Open({MAIN: [Statement.of_module(source, "probes.py")]}))
        samples = [file for secret in reach.secrets for file in _first_file(Path(secret))]
        # For another user, only a folder's own mode guards all the files in it.
        folders = list(filter(os.path.isdir, reach.secrets)) if self._as_other_user else []
        with tempfile.NamedTemporaryFile(prefix="numgrade-") as own:
            worker = open_worker(self.launcher, subject, Limits())
            try:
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
