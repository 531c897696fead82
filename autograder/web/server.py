"""Serves the page on loopback, and keeps it and the term's files in step with each other."""

import logging
import secrets
import signal
import socket
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from waitress.server import create_server

from autograder.data.errors import UserError
from autograder.gradebook.marks import MarkerLink
from autograder.gradebook.store import Store, open_store
from autograder.web.app import make_app
from autograder.web.desk import Desk, make_piles
from autograder.workflow.written import Marking, open_marking

_USUAL_PORT = 8750
_WATCH_SECONDS = 1
_QUIET_SECONDS = 15  # without a change, before the sheets and pages are written again


@dataclass(frozen=True)
class ServeRequest:
    assignment: str
    out: Path
    course: Path | None
    markers: list[str]  # each gets a link if they have none. The first is the one who asked
    port: int | None = None
    public_url: str = ""

    def open(self, *, publishing: bool = False) -> AbstractContextManager[Marking]:
        return open_marking(self.out, self.course, self.assignment, publishing=publishing)


def serve(
    request: ServeRequest, announce: Callable[[dict[str, str], bool], None]
) -> Marking | None:
    """Until Ctrl-C. `announce` gets each marker's address, and whether it was served already.

    In that case this returns None at once.
    """
    with request.open() as marking:
        links = _links(marking.store, request.markers)
        folder = request.out / ".marking"
        folder.mkdir(exist_ok=True)
        address_file = folder / f"{marking.assignment.name}.txt"

        def addresses() -> dict[str, str]:
            return {each.name: f"{address_file.read_text()}/{each.secret}/" for each in links}

        with closing(sqlite3.connect(address_file.with_suffix(".lock"), timeout=0)) as turn:
            try:  # holds are kept in memory, so there can be only one server
                turn.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                announce(addresses(), True)
                return None
            listener = _listen(request.port, address_file.with_suffix(".port"))
            local = f"http://127.0.0.1:{listener.getsockname()[1]}"
            address_file.write_text(request.public_url.rstrip("/") or local)
            _run(request, marking, listener, lambda: announce(addresses(), False))
    with request.open(publishing=True) as marking:
        return marking.publish()


def revoke_link(store: Store, name: str) -> None:
    known = [link.name for link in store.links() if link.secret]
    if name not in known:
        raise UserError(f"{name!r} has no link. These have: {', '.join(known) or 'nobody'}.")
    store.save_link(MarkerLink(name, ""))


def _links(store: Store, names: list[str]) -> list[MarkerLink]:
    with store.transaction():
        held = {link.name: link for link in store.links() if link.secret}
        for name in names:
            if name not in held:
                held[name] = MarkerLink(name, secrets.token_urlsafe(24))
                store.save_link(held[name])
    return [held[name] for name in names]


def _listen(port: int | None, last_used: Path) -> socket.socket:
    """By default on the port of last time, so that open pages and old links still work."""
    usual = int(last_used.read_text() or 0) if last_used.exists() else _USUAL_PORT
    for each in [usual, 0] if port is None else [port]:
        with suppress(OSError):
            listener = socket.create_server(("127.0.0.1", each))
            last_used.write_text(str(listener.getsockname()[1]))
            return listener
    raise UserError(f"Port {port} can't be used. Choose another with --port.")


def _run(
    request: ServeRequest, marking: Marking, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    edition = marking.store.edition()
    desk, lock, stop = Desk(marking), threading.Lock(), threading.Event()
    desk.refresh(marking.store)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    app = make_app(request.out, desk, lock, request.public_url)
    server = create_server(app, sockets=[listener], ident="numgrade")
    watcher = threading.Thread(target=_watch, args=(request, edition, desk, lock, stop))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    watcher.start()
    try:
        with suppress(KeyboardInterrupt):
            on_ready()
            server.run()
    finally:
        stop.set()
        server.close()
        watcher.join()


def _watch(
    request: ServeRequest, edition: object, desk: Desk, lock: threading.Lock, stop: threading.Event
) -> None:
    """Takes in what `grade` or a sheet brings, and publishes whenever the markers pause."""
    published, last_change, changed_at = desk.last_change, desk.last_change, time.monotonic()
    with open_store(request.out) as store:
        while not stop.wait(_WATCH_SECONDS):
            try:
                if edition != (edition := store.edition()):
                    with request.open() as marking:
                        piles = make_piles(marking)
                    with lock:
                        desk.lay_out(piles)
                if last_change != (last_change := desk.last_change):
                    changed_at = time.monotonic()
                elif published != last_change and time.monotonic() > changed_at + _QUIET_SECONDS:
                    published = last_change
                    with request.open(publishing=True) as marking:
                        marking.publish()
            except (UserError, OSError) as error:
                print(f"The marks are saved, but: {error}", file=sys.stderr)
