"""Choose this machine's confinement, and refuse to grade unless a canary shows that it holds."""

import functools
import importlib.util
import itertools
import os
import shlex
import sys
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from autograder.data.errors import UserError
from autograder.data.messages import Open
from autograder.data.program import Statement
from autograder.data.settings import Limits, Rules
from autograder.sandbox.reach import Reach, find_reach, macos_wrapper
from autograder.worker.client import Ended, Threw, Worker
from autograder.worker.peer import Remote
from autograder.worker.process import Launcher, LaunchError
from autograder.worker.shelf import NO_SHELF, Shelf
from autograder.worker.spawn import Spawner

if TYPE_CHECKING:
    from autograder.sandbox.users import UnusedUser

_SECONDS = 60  # for one probe. A large package is slow to import the first time
_WITHOUT_LANDLOCK = (
    "Grade as root (with `sudo`, or after `podman unshare` if you have no such rights), "
    "or on Linux 5.13 or later with Landlock on"
)
_WINDOWS_DRIVES = ("9p", "v9fs", "drvfs")  # file systems on which Landlock's rules don't hold


class Sandbox:
    """Making one starts the servers that these packages need. `verify` waits for the first."""

    def __init__(
        self,
        rules: Rules,
        secrets: Iterable[Path],
        unconfined: bool,
        packages: Collection[str],
        shelf: Shelf = NO_SHELF,
    ) -> None:
        _require_installed(rules.allowed)
        self._allowed = rules.allowed
        self._reach = None if unconfined else find_reach(secrets, rules.allowed)
        if self._reach and shelf.names:
            self._reach.roots.append(str(shelf.folder))
            self._reach.readable.append(str(shelf.folder))
        self._as_other_user = False
        self.launcher = self._choose(rules, packages, shelf)

    def _choose(self, rules: Rules, packages: Collection[str], shelf: Shelf) -> Launcher:
        if sys.platform == "linux":
            from autograder.sandbox.forker import Forker

            user = _user_to_become() if self._reach else None
            self._as_other_user = user is not None
            forker = Forker(rules, self._reach, user, shelf, packages)
            forker.server(())
            forker.server(packages)
            return forker
        if self._reach is None:
            return Spawner(reuse=False, shelf=shelf)
        if sys.platform == "darwin":
            wrapper = functools.partial(macos_wrapper, self._reach)
            return Spawner(reuse=False, wrapper=wrapper, shelf=shelf)
        raise _refusal(f"there is no sandbox for {sys.platform}", "On Windows, grade under WSL 2")

    def verify(self, limits: Limits) -> None:
        if self._reach:
            self._run_canary(self._reach)
        for package in self._allowed:
            self._try_import(package, limits)

    def _run_canary(self, reach: Reach) -> None:
        samples = [file for secret in reach.secrets for file in _first_file(Path(secret))]
        # For another user, only a folder's own mode guards all the files in it.
        folders = list(filter(os.path.isdir, reach.secrets)) if self._as_other_user else []
        try:
            with tempfile.NamedTemporaryFile(prefix="numgrade-") as own:
                arguments = ([own.name, *samples], folders, own.name, os.getpid())
                problems = self._probe("probe", arguments, (), Limits().memory_mb)
        except (Ended, Threw, LaunchError, OSError) as error:
            why = f"the sandbox did not start ({_describe(error)})"
            raise _refusal(why, self._remedy(reach, [])) from None
        if problems:
            why = "a sandboxed program " + ", ".join(problems)
            raise _refusal(why, self._remedy(reach, problems))

    def _remedy(self, reach: Reach, problems: list[str]) -> str:
        if self._as_other_user:
            exposed = [path for path in reach.secrets if any(path in each for each in problems)]
            if exposed:
                command = shlex.join(["chmod", "700", *exposed])
                return f"Without Landlock, only a file's mode keeps it secret. Run: {command}"
        elif drive := _windows_drive([*reach.roots, tempfile.gettempdir()]):
            return (
                f"Landlock does not work on {drive}, a drive of another system. Install numgrade "
                "and its Python in your Linux home folder, and keep TMPDIR off that drive. "
                "The course and the submissions can stay where they are"
            )
        return "Grade on Linux 5.13 or later with Landlock on"

    def _try_import(self, package: str, limits: Limits) -> None:
        try:
            self._probe("load", [package], [package], limits.memory_mb)
        except (Ended, Threw) as error:
            raise UserError(
                f"nothing was graded, because the course allows {package}, but importing it "
                f"fails in a worker ({_describe(error)}). Install it again or, if it is large, "
                "raise memory_mb"
            ) from None

    def _probe(
        self, function: str, arguments: Iterable[object], packages: Collection[str], memory_mb: int
    ) -> Any:
        """Call a function of probes.py in a new worker."""
        source = Path(__file__).with_name("probes.py").read_bytes()
        worker = Worker(self.launcher.start(packages, memory_mb))
        try:
            worker.open(Open({"probes": [Statement.of_module(source, "probes.py")]}), _SECONDS)
            return Remote(worker, function)(*arguments)
        finally:
            worker.kill()


def _require_installed(allowed: Iterable[str]) -> None:
    if missing := [package for package in allowed if not importlib.util.find_spec(package)]:
        raise UserError(
            f"nothing was graded, because the course allows {', '.join(missing)}, which "
            f"{sys.executable} does not have. Install that with pip, or take it out of `allowed`"
        )


def _user_to_become() -> "UnusedUser | None":
    """None where Landlock will confine the workers."""
    from autograder.sandbox import landlock, seccomp
    from autograder.sandbox.users import UnusedUser

    try:
        seccomp.load_library()
    except OSError:
        remedy = "Install it: `apt install libseccomp2`, or `dnf install libseccomp`"
        raise _refusal("the library libseccomp could not be loaded", remedy) from None
    if not (why := landlock.why_unavailable()):
        return None
    if os.geteuid() != 0:
        raise _refusal(why, _WITHOUT_LANDLOCK)
    try:
        return UnusedUser()
    except LookupError:
        raise _refusal(
            f"{why}, and this container has no spare user id to run submissions as",
            "Give your account a range of ids in /etc/subuid and /etc/subgid, and start it again",
        ) from None


def _windows_drive(paths: Iterable[str]) -> str:
    """Where such a drive is mounted, if one of these paths lies on it."""
    kinds = {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)}
    for path in map(Path, paths):
        mount = next((str(each) for each in (path, *path.parents) if str(each) in kinds), "")
        if kinds.get(mount) in _WINDOWS_DRIVES:
            return mount
    return ""


def _describe(error: BaseException) -> str:
    if isinstance(error, Threw):
        return error.fault.message or error.fault.builtin
    return f"a worker ended: {error.cause}" if isinstance(error, Ended) else str(error)


def _first_file(path: Path) -> list[str]:
    files = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
    real = (file for file in itertools.chain([str(path)], files) if not os.path.islink(file))
    return list(itertools.islice(filter(os.path.isfile, real), 1))


def _refusal(why: str, remedy: str) -> UserError:
    return UserError(
        f"nothing was graded, because {why}.\n{remedy}\n"
        "Only for code that you trust, --unconfined runs it with no sandbox."
    )
