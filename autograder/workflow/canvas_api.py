"""One assignment in Canvas, through its REST API. No other module sees the token."""

import ipaddress
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests
from canvasapi import exceptions
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from msgspec import Struct
from requests.adapters import HTTPAdapter, Retry

from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.gradebook.scoring import rounded

TOKEN = "CANVAS_TOKEN"
EXCUSED = "EX"
_ADDRESS = re.compile(
    r"(?P<site>https?://(?P<host>[a-z\d.-]+)(?::\d{1,5})?)"
    r"/(?P<course>courses/[\d~]+)/(?P<assignment>assignments/[\d~]+)(?=[/?#]|$)",
    re.IGNORECASE,
)
_PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_TIMEOUT = 120  # seconds of silence

T = TypeVar("T")


class Declined(UserError):
    """Canvas would not do one thing. It may still do the next."""


class CanvasAssignment(Struct):
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymize_students: bool = False
    moderated_grading: bool = False
    post_manually: bool = False


class CanvasUser(Struct):
    id: int
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None


class CanvasGroup(Struct):
    id: int | None = None
    name: str | None = None


class CanvasFile(Struct):
    id: int
    display_name: str = ""
    size: int | None = None
    url: str = ""


class CanvasComment(Struct):
    id: int
    author_id: int | None = None
    comment: str = ""
    attachments: list[CanvasFile] = []


class CanvasSubmission(Struct):
    """One student's, as it is now. Its history shows it as it was at each attempt."""

    user_id: int
    submitted_at: datetime | None = None
    cached_due_date: datetime | None = None  # their own, after any override
    attachments: list[CanvasFile] = []
    body: str | None = None
    url: str | None = None
    group: CanvasGroup | None = None
    late: bool = False
    late_policy_status: str | None = None  # if set, it decides `late` in place of the due date
    excused: bool | None = False
    entered_score: float | None = None  # before Canvas's own late penalty
    grader_id: int | None = None
    graded_at: datetime | None = None
    grade_matches_current_submission: bool = True
    submission_history: list["CanvasSubmission"] = []
    submission_comments: list[CanvasComment] = []

    @property
    def serial(self) -> int:
        """The highest id of its files, by which a download knows an attempt too."""
        return max((file.id for file in self.attachments), default=0)

    @property
    def grade(self) -> str:
        """A number as we would send it, `EXCUSED`, or empty."""
        if self.excused:
            return EXCUSED
        score = self.entered_score
        return "" if score is None else format_points(rounded(Decimal(str(score)), 2))


class LatePolicy(Struct):
    late_submission_deduction_enabled: bool = False
    late_submission_deduction: float = 0
    missing_submission_deduction_enabled: bool = False


class _UploadTicket(Struct):
    upload_url: str
    upload_params: dict[str, Any] = {}


class _Transport(HTTPAdapter):
    """Every request passes here, each step of a redirect too. Only here is the token added."""

    def __init__(self, site: str, token: str) -> None:
        # A connection that has been kept open may turn out to be closed.
        super().__init__(
            max_retries=Retry(2, allowed_methods=["GET"], respect_retry_after_header=False)
        )
        self._site, self._token = _origin(site), token

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        request = request.copy()  # a redirect is made from the original
        request.headers.pop("Authorization", None)
        is_upload = str(request.headers.get("Content-Type")).startswith("multipart/")
        if _origin(request.url or "") == self._site and not is_upload:
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT
        response = super().send(request, **options)
        for pause in _PAUSES:
            # After a server's error, a request that changes something may have done so.
            is_worth_repeating = request.method == "GET" and response.status_code in (502, 503, 504)
            if not (is_worth_repeating or _is_throttled(response)):
                break
            response.close()
            time.sleep(pause)
            response = super().send(request, **options)
        if _is_throttled(response):
            raise UserError("Canvas is still limiting this token's requests. Run this again later.")
        following = response.links.get("next")
        if following and _origin(following["url"]) != self._site:
            host = urlsplit(following["url"]).netloc
            raise UserError(
                f"Canvas continues its list at {host}. If that is yours, use it in --url."
            )
        return response


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc.removesuffix(":443" if parts.scheme == "https" else ":80")


def _is_throttled(response: requests.Response) -> bool:
    code = response.status_code
    return code == 429 or (code == 403 and "Rate Limit Exceeded" in response.text)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


class Canvas:
    """`url` is the assignment's page. The token is taken out of the environment."""

    def __init__(self, url: str) -> None:
        if not (address := _ADDRESS.match(url.strip())):
            raise UserError(
                "--url takes the address of the assignment's page in Canvas, such as "
                "https://canvas.example.edu/courses/123/assignments/456"
            )
        self.url, self._host, site = address[0], address["host"], address["site"].lower()
        if not site.startswith("https") and not _is_loopback(self._host):
            raise UserError(f"{site} would carry the token in the clear. Use https://.")
        token = os.environ.pop(TOKEN, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise UserError(
                f"Set {TOKEN} to an access token alone. Canvas makes one under Account, Settings."
            )
        self._course = address["course"]
        self._assignment = f"{self._course}/{address['assignment']}"
        self._requester = Requester(site, "")
        self._session: requests.Session = self._requester._session  # it offers no other hook
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, _Transport(site, token))

    def assignment(self) -> CanvasAssignment:
        found = self._ask("read the assignment", CanvasAssignment, "GET", self._assignment)
        if found.anonymize_students:
            raise UserError(f"Canvas hides who is who in {found.name}. Use its download instead.")
        return found

    def students(self) -> list[CanvasUser]:
        """Without the test student, and those who have left."""
        path = f"{self._course}/users"
        return self._list("list the students", CanvasUser, path, enrollment_type=["student"])

    def submissions(self, *include: str) -> dict[int, CanvasSubmission]:
        """By user, for everyone who was given the assignment."""
        path = f"{self._assignment}/submissions"
        found = self._list("list the submissions", CanvasSubmission, path, include=include)
        return {submission.user_id: submission for submission in found}

    def submission(self, user: int) -> CanvasSubmission:
        path = f"{self._assignment}/submissions/{user}"
        return self._ask("show the submission", CanvasSubmission, "GET", path)

    def grade_history(self) -> list[CanvasSubmission]:
        """Every version of every submission, newest first. A grade that is replaced leaves one."""
        path, id_ = f"{self._course}/gradebook_history/feed", self._assignment.rpartition("/")[2]
        return self._list("show the gradebook's history", CanvasSubmission, path, assignment_id=id_)

    def teams(self, category: int) -> list[list[int]]:
        """Each group's members."""
        groups = self._list("list the groups", CanvasGroup, f"group_categories/{category}/groups")
        paths = (f"groups/{group.id}/users" for group in groups)
        return [[user.id for user in self._list("list a group", CanvasUser, p)] for p in paths]

    def late_policy(self) -> LatePolicy:
        with self._errors("read the late policy"), suppress(exceptions.ResourceDoesNotExist):
            reply = self._requester.request("GET", f"{self._course}/late_policy")
            return msgspec.json.decode(reply.content, type=dict[str, LatePolicy])["late_policy"]
        return LatePolicy()

    def download(self, file: CanvasFile, target: Path) -> None:
        doing = f"give out {file.display_name}"
        if not file.url:
            raise Declined(f"Canvas would not {doing}.")
        with self._errors(doing), self._session.get(file.url, stream=True) as reply:
            reply.raise_for_status()
            left = file.size or 0
            with target.open("wb") as stream:
                for chunk in reply.iter_content(1 << 16):
                    if (left := left - stream.write(chunk)) < 0:
                        break
        if left:  # a page that asks for a login, say
            raise Declined(f"Canvas sent something other than {file.display_name}.")

    def set_grade(self, user: int, grade: str, *, clears_lateness: bool = False) -> None:
        """Canvas's bulk update is not used: its job overwrites whatever is typed while it waits."""
        change: dict[str, object] = (
            {"excuse": True} if grade == EXCUSED else {"posted_grade": grade}
        )
        if clears_lateness:
            change["late_policy_status"] = "none"
        path = f"{self._assignment}/submissions/{user}"
        # In a scheme whose letter grades are numbers, 4 would otherwise mean the grade "4".
        data = {"submission": change, "prefer_points_over_scheme": True}
        self._ask("take the grade", object, "PUT", path, **data)

    def add_comment(self, user: int, text: str, name: str, page: bytes) -> None:
        """For this student alone, even in a group."""
        path, doing = f"{self._assignment}/submissions/{user}", "take the page"
        about = {"name": name, "size": len(page), "content_type": "text/html"}
        ticket = self._ask(doing, _UploadTicket, "POST", f"{path}/comments/files", **about)
        with self._errors(doing):
            files = {"file": (name, page, "text/html")}
            reply = self._session.post(ticket.upload_url, ticket.upload_params, files=files)
            if reply.status_code == 201 and "Location" in reply.headers:
                reply = self._session.get(reply.headers["Location"])
            reply.raise_for_status()
            file = msgspec.json.decode(reply.content.removeprefix(b"while(1);"), type=CanvasFile)
        comment = {"text_comment": text, "file_ids": [file.id], "group_comment": False}
        self._ask("add the comment", object, "PUT", path, comment=comment)

    def _ask(self, doing: str, kind: type[T], method: str, path: str, **data: object) -> T:
        with self._errors(doing):
            reply = self._requester.request(method, path, _kwargs=combine_kwargs(**data))
            return msgspec.json.decode(reply.content, type=kind, strict=False)

    def _list(self, doing: str, kind: type[T], path: str, **data: object) -> list[T]:
        def record(_: Requester, fields: object) -> T:
            return msgspec.convert(fields, kind, strict=False)

        with self._errors(doing):
            query = combine_kwargs(**data)
            return list(PaginatedList(record, self._requester, "GET", path, _kwargs=query))

    @contextmanager
    def _errors(self, doing: str) -> Iterator[None]:
        """Never quotes a reply or an address, since either can hold a secret."""
        try:
            yield
        except exceptions.InvalidAccessToken:
            raise UserError(f"{self._host} does not accept the token in {TOKEN}.") from None
        except (exceptions.Unauthorized, exceptions.Forbidden):
            raise Declined(f"Canvas would not {doing}: this token may not do that.") from None
        except exceptions.ResourceDoesNotExist:
            raise Declined(f"Canvas would not {doing}: it was not found.") from None
        except (exceptions.CanvasException, requests.HTTPError):
            raise Declined(f"Canvas answered with an error when asked to {doing}.") from None
        except (msgspec.DecodeError, requests.JSONDecodeError):
            raise Declined(
                f"{self._host} did not answer as Canvas does, asked to {doing}."
            ) from None
        except requests.RequestException as error:
            raise UserError(
                f"The connection failed ({type(error).__name__}) while asking {self._host} to "
                f"{doing}. Run the same command again to carry on."
            ) from None
