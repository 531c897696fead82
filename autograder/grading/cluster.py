"""Grade on a Dask cluster. Its workers run the same marker, canary and sandbox as one machine."""

import contextlib
import ipaddress
import itertools
import threading
import uuid
from collections.abc import Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

from autograder.course import Assignment
from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.grading.staff import open_task

try:
    import distributed
except ImportError:
    raise UserError("--scheduler needs Dask: install this package's `cluster` extra") from None

Key = TypeVar("Key")
_CONNECT_SECONDS = 10
_QUEUED_PER_THREAD = 4
_LOST = Result("grader fault", "The cluster's workers kept dying on this submission.")


def require_privacy(address: str) -> None:
    """Hidden checks and students' work must not cross a network in the clear."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
    except ValueError:
        raise UserError(f"{address} is not an address such as tls://HOST:8786") from None
    with contextlib.suppress(ValueError):
        if parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback:
            return
    if parts.scheme != "tls":
        raise UserError(f"{address} is not on this machine, so it must be a tls:// address")


def grade_on_cluster(
    address: str,
    assignment: Assignment,
    work: Iterator[tuple[Key, dict[str, bytes]]],
    options: dict[str, Any],
) -> Iterator[tuple[Key, Result]]:
    require_privacy(address)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"cannot reach the scheduler at {address}: {error}") from None
    with client:
        client.wait_for_workers(1)
        for worker in client.nthreads():
            require_privacy(worker)
        name = f"numgrade-{uuid.uuid4().hex}"
        client.register_plugin(_Markers(assignment, options), name=name)
        try:
            yield from _keep_busy(client, name, work)
        finally:
            with contextlib.suppress(OSError):
                client.unregister_worker_plugin(name)


def _keep_busy(
    client: "distributed.Client", plugin: str, work: Iterator[tuple[Key, dict[str, bytes]]]
) -> Iterator[tuple[Key, Result]]:
    keys: dict[object, Key] = {}
    finished = distributed.as_completed(loop=client.loop)

    def top_up() -> None:
        room = _QUEUED_PER_THREAD * max(sum(client.nthreads().values()), 1) - len(keys)
        for key, files in itertools.islice(work, max(room, 0)):
            future = client.submit(_grade, plugin, _Parcel(files), pure=False)
            keys[future.key] = key
            finished.add(future)

    top_up()
    for future in finished:
        try:
            result = future.result()
        except distributed.KilledWorker:
            result = _LOST
        except distributed.CancelledError:
            raise UserError("the scheduler went away. Run the same command to carry on") from None
        key = keys.pop(future.key)
        top_up()
        yield key, result


class _Parcel:
    """Dask looks inside plain containers for the names of tasks, but not inside this."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files


def _grade(plugin: str, parcel: _Parcel) -> Result:
    markers = distributed.get_worker().plugins[plugin]
    assert isinstance(markers, _Markers)
    return markers.grade(parcel.files)


class _Markers(distributed.WorkerPlugin):
    """Carries the assignment to every worker, and keeps a marker for each of its threads."""

    def __init__(self, assignment: Assignment, options: dict[str, Any]) -> None:
        self._assignment = assignment
        self._options = options
        self._digests = assignment.outline.digests

    def setup(self, worker: Any) -> None:
        self._open = contextlib.ExitStack()
        self._here = self._assignment.moved(self._open)
        self._opening = threading.Lock()
        self._mine = threading.local()

    def teardown(self, worker: Any) -> None:
        self._open.close()

    def grade(self, files: dict[str, bytes]) -> Result:
        if not hasattr(self._mine, "task"):
            with self._opening:
                if self._here.outline.digests != self._digests:
                    raise UserError(
                        "a worker has another version of numgrade, Python or a package that "
                        "students may use than this machine"
                    )
                secrets = [*self._options["secrets"], *self._assignment.secrets]
                options: dict[str, Any] = self._options | {"secrets": secrets}
                self._mine.task = self._open.enter_context(open_task(self._here, **options))
        return self._mine.task(files)
