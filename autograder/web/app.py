"""The page's requests. Every address starts with a marker's secret, and there are no cookies."""

import secrets
import threading
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from flask import Flask, Response, abort, g, request
from msgspec import Meta, Struct
from werkzeug.exceptions import HTTPException

from autograder.data.errors import UserError
from autograder.gradebook.marks import Mark, RubricItem
from autograder.gradebook.store import open_store
from autograder.reports.markup import to_html
from autograder.web.desk import Conflict, Desk, Json, Move, Paper, students_of
from autograder.web.work import files_of, whole_work

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_Points = Annotated[float, Meta(ge=-1e6, le=1e6)]
_encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


class _Position(Struct, kw_only=True):
    question: str
    key: str = ""
    move: Move = "stay"
    names: bool = False


class _MarkChange(_Position):
    seen: int
    items: Annotated[list[int], Meta(max_length=1000)]
    base: _Points | None
    comment: Annotated[str, Meta(max_length=10_000)]


class _ItemChange(_Position):
    seen: int
    item: Annotated[int, Meta(ge=0, le=100_000)]
    points: _Points
    text: Annotated[str, Meta(pattern=r"\S", max_length=1000)]
    removed: bool = False


Asked = TypeVar("Asked", bound=_Position)


def make_app(out: Path, desk: Desk, lock: threading.Lock, public_url: str = "") -> Flask:
    """`lock` guards the desk. `public_url` is where a TLS proxy, if any, serves this."""
    app = Flask(__name__, static_url_path="/<secret>/static")
    app.config["MAX_CONTENT_LENGTH"] = 100_000
    _guard(app, out, public_url)

    def asked(kind: type[Asked]) -> Asked:
        body = msgspec.json.decode(request.get_data(), type=kind)
        if body.question not in desk.piles:
            abort(404, "That question is gone. Reload the page.")
        return body

    def paper_at(question: str, key: str) -> Paper:
        paper = desk.piles[question].papers.get(key) if question in desk.piles else None
        if not paper:
            raise Conflict("This answer has been replaced by a newer one.")
        return paper

    def status(at: _Position, key: str) -> Json:
        return desk.status(g.marker, at.question, key)

    @app.get("/<secret>/")
    def page() -> Response:
        return app.send_static_file("page.html")

    @app.post("/<secret>/start")
    def start() -> Response:
        questions = [
            {"name": name, "maximum": pile.maximum, "prompt": pile.prompt, "model": pile.model}
            for name, pile in desk.piles.items()
        ]
        return _json(desk.heading | {"marker": g.marker, "questions": questions})

    @app.post("/<secret>/open")
    def open_paper() -> Response:
        at = asked(_Position)
        with lock:
            desk.refresh(g.store)
            paper = desk.take(g.marker, at.question, at.key, at.move)
            view = status(at, paper.key if paper else "")
            place = desk.piles[at.question].order.index(paper.key) if paper else 0
        view["paper"] = paper and {
            "key": paper.key,
            "place": place + 1,
            "state": paper.answer.state,
            "students": students_of(paper, at.names),
            "html": to_html(g.store.blocks(paper.answer.digest)),
        }
        return _json(view)

    @app.post("/<secret>/pulse")
    def pulse() -> Response:
        """Keeps the marker's hold on their paper, or with no key lets go of it."""
        at = asked(_Position)
        with lock:
            desk.refresh(g.store)
            desk.take(g.marker, at.question, at.key, "stay")
            return _json(status(at, at.key))

    @app.post("/<secret>/mark")
    def mark() -> Response:
        to = asked(_MarkChange)
        base = None if to.base is None else _exact(to.base)
        items, comment = tuple(sorted(set(to.items))), to.comment.strip()
        g.store.sync_every_write()
        with lock:
            new = Mark(desk.name, to.question, to.key, items, base, comment, g.marker)
            desk.save_mark(g.store, new, to.seen)
            return _json(status(to, to.key))

    @app.post("/<secret>/item")
    def item() -> Response:
        to = asked(_ItemChange)
        points, text = _exact(to.points), " ".join(to.text.split())
        new = RubricItem(desk.name, to.question, to.item, points, text, to.removed, g.marker)
        g.store.sync_every_write()
        with lock:
            number = desk.save_item(g.store, new, to.seen)
            return _json(status(to, to.key) | {"item": number})

    @app.post("/<secret>/work")
    def work() -> Response:
        at = asked(_Position)
        return _json(whole_work(g.store, paper_at(at.question, at.key), at.names))

    @app.get("/<secret>/file/<int:number>")
    def file(number: int) -> Response:
        paper = paper_at(request.args["question"], request.args["key"])
        files = list(files_of(g.store, paper).items())
        path, content = files[number] if number < len(files) else abort(404)
        response = Response(content, mimetype="application/octet-stream")
        suffix = "".join(filter(str.isalnum, ascii(PurePosixPath(path).suffix)))
        response.headers.set("Content-Disposition", "attachment", filename=f"work.{suffix}")
        return response

    @app.post("/<secret>/answers")
    def answers() -> Response:
        at = asked(_Position)
        with lock:
            desk.refresh(g.store)
            return _json(desk.listing(at.question, at.names))

    @app.post("/<secret>/means")
    def means() -> Response:
        with lock:
            desk.refresh(g.store)
            return _json(desk.means())

    @app.post("/<secret>/history")
    def history() -> Response:
        at = asked(_Position)
        marks = g.store.marks(desk.name, question=at.question, answer=at.key)
        items = [each for each in g.store.rubric_items(desk.name) if each.question == at.question]
        return _json({"marks": marks, "items": items})

    return app


def _guard(app: Flask, out: Path, public_url: str) -> None:
    """Admits only a marker on this page itself, opens the store for them, and words refusals."""
    public = urlsplit(public_url)

    @app.url_value_preprocessor
    def take_secret(_: str | None, values: dict[str, Any] | None) -> None:
        g.secret = values.pop("secret", "") if values else ""

    @app.before_request
    def admit() -> None:
        # Any port will do, since a tunnel's own may differ from ours.
        if urlsplit(f"//{request.host}").hostname not in (*_LOOPBACK, public.hostname or "::1"):
            abort(403, "This server does not answer to that name.")
        ours = f"http://{request.host}", f"https://{public.netloc}"
        is_foreign = request.headers.get("Origin", ours[0]) not in ours
        if is_foreign or (request.method == "POST" and not request.is_json):
            abort(403, "Only the marking page may ask this.")
        g.stack = ExitStack()
        g.store = g.stack.enter_context(open_store(out))
        for link in g.store.links():
            if link.secret and secrets.compare_digest(link.secret.encode(), g.secret.encode()):
                g.marker = link.name
                return
        abort(403, "This link is not valid, or has been revoked. Ask for your own.")

    @app.teardown_request
    def close_store(_: BaseException | None) -> None:
        g.pop("stack", ExitStack()).close()

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        code = 400 if isinstance(error, msgspec.DecodeError) else 500
        code = 409 if isinstance(error, Conflict) else code
        if code == 500 and not isinstance(error, UserError):
            app.logger.error("A request failed", exc_info=error)
        return Response(str(error), code, mimetype="text/plain")


def _exact(points: float) -> Decimal:
    return Decimal(str(round(points, 4)))


def _json(value: object) -> Response:
    return Response(_encode(value), mimetype="application/json")
