"""A Canvas on this machine, as its documentation and source describe it. Everyone is invented.

It has a second server for its files, as the real one does.
"""

import email
import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "1234~invented-token"
TEACHER = 7
DUE = "2026-02-04T04:59:59Z"
_ASSIGNMENT = r"/api/v1/courses/1/assignments/(\d+)"


@dataclass
class Record:
    """One student on one assignment."""

    due: str | None = DUE
    attempts: list = field(default_factory=list)
    score: float | None = None  # as entered
    grader: int | None = None
    excused: bool = False
    graded_at: str | None = None
    graded_attempts: int = 0
    late_status: str | None = None
    replaced: list = field(default_factory=list)  # its earlier versions, for the history
    comments: list = field(default_factory=list)


class LoopbackCanvas:
    def __init__(self, students):
        self.students = dict(students)  # sortable names, by id
        self.records, self.files, self.tickets = {}, {}, set()
        self.settings = {"points_possible": 20.0, "grading_type": "points"}
        self.groups, self.late_policy = {}, None
        self.page_size = 3
        self.log = []  # each request's server, method, path and token
        self.cut = None  # the first request to go unanswered, and whether it takes effect
        self.throttle = []  # statuses with which to refuse the next requests
        self.refuses_grades_of, self.refuses_comments_of, self.lost_files = set(), set(), set()
        self.before = {}  # by method and end of path: what people do just before that request
        self.has_history = True
        self.now = datetime(2026, 2, 10, tzinfo=UTC)
        self.confirms_with = 302
        self.next_links_to = None
        self._ids = itertools.count(9000)
        self._servers = [self._start("canvas"), self._start("files")]
        self.site, self.file_site = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    # What people do there

    def url(self, assignment=5):
        return f"{self.site}/courses/1/assignments/{assignment}"

    def record(self, user, assignment=5):
        return self.records.setdefault((assignment, user), Record())

    def hand_in(self, user, files, at="2026-02-03T20:00:00Z", assignment=5):
        group = next((name for name, members in self.groups.items() if user in members), None)
        ids = [self._keep(name, text.encode()) for name, text in files.items()]
        for member in self.groups.get(group, [user]):
            self.record(member, assignment).attempts.append((at, ids, group))
            self.record(member, assignment).late_status = None

    def grade_by_hand(self, user, score, assignment=5):
        self._grade(assignment, user, score)  # by the token's owner, too

    def download(self, assignment=5):
        """The files of "Download Submissions", without groups."""
        files = {}
        for user, name in self.students.items():
            record = self.record(user, assignment)
            for at, ids, _ in record.attempts[-1:]:
                who = re.sub(r"\W", "", name.lower()) + "_LATE" * (at > record.due)
                files |= {
                    f"{who}_{user}_{i}_{self.files[i][0]}": self.files[i][1].decode() for i in ids
                }
        return files

    def roster(self):
        rows = (f'"{name}",{id_},00{id_},u{id_},A' for id_, name in self.students.items())
        return "\n".join(["Student,ID,SIS User ID,SIS Login ID,Section", *rows])

    def grades(self, assignment=5):
        """As students see them, after Canvas's own late penalty."""
        found = {user: self._submission(assignment, user, []) for user in self.students}
        return {u: "EX" if s["excused"] else s["score"] for u, s in found.items()}

    def pages(self, user, assignment=5):
        """What is attached to each comment."""
        comments = self.record(user, assignment).comments
        return [b"".join(self.files[i][1] for i in c["files"]).decode() for c in comments]

    # The API

    def _keep(self, name, content):
        self.files[id_ := next(self._ids)] = name, content
        return id_

    def _file(self, id_):
        name, content = self.files[id_]
        url = f"{self.site}/files/{id_}/download"
        return {"id": id_, "display_name": name, "size": len(content), "url": url}

    def _submission(self, assignment, user, include):
        record = self.record(user, assignment)

        def version(at, ids, group):
            found = {"user_id": user, "submitted_at": at, "cached_due_date": record.due}
            is_late = bool(at and record.due and at > record.due)
            found["late"] = record.late_status == "late" if record.late_status else is_late
            found["late_policy_status"] = record.late_status
            if "group" in include:
                found["group"] = {"id": group and [*self.groups].index(group) + 1, "name": group}
            return found | ({"attachments": list(map(self._file, ids))} if ids else {})

        history = [version(*attempt) for attempt in record.attempts or [(None, [], None)]]
        found = history[-1] | {"entered_score": record.score, "score": record.score}
        if found["late"] and record.score is not None and self.late_policy:
            percent = self.late_policy.get("late_submission_deduction", 0)
            found["score"] -= self.settings["points_possible"] * percent / 100
        found |= {"excused": record.excused, "grader_id": record.grader}
        found["graded_at"] = record.graded_at
        is_current = record.score is None or record.graded_attempts == len(record.attempts)
        found["grade_matches_current_submission"] = is_current
        if "submission_history" in include:
            found["submission_history"] = history
        if "submission_comments" in include:
            found["submission_comments"] = [
                comment | ({"attachments": list(map(self._file, ids))} if ids else {})
                for comment in record.comments
                for ids in [comment["files"]]
            ]
        return found

    def _sharing_a_grade(self, user):
        is_shared = not self.settings.get("grade_group_students_individually")
        return next((team for team in self.groups.values() if is_shared and user in team), [user])

    def _grade(self, assignment, user, grade):
        """A first grade goes into the last version, and any later one makes a new version."""
        self.now += timedelta(seconds=1)
        for member in [user] if grade == "EX" else self._sharing_a_grade(user):
            record = self.record(member, assignment)
            if member == user or not record.excused:
                if record.score is not None or record.excused or record.replaced:
                    record.replaced.append(self._submission(assignment, member, []))
                record.score, record.excused = (None, True) if grade == "EX" else (grade, False)
                record.grader, record.graded_at = TEACHER, self.now.isoformat()
                record.graded_attempts = len(record.attempts)

    def _update(self, assignment, user, form):
        """Grades, or comments on, one submission."""
        given = dict(form)
        is_comment = "comment[text_comment]" in given
        if user in (self.refuses_comments_of if is_comment else self.refuses_grades_of):
            return 401, {"status": "unauthorized"}
        if "submission[excuse]" in given:
            self._grade(assignment, user, "EX")
        elif grade := given.get("submission[posted_grade]"):
            is_points = given.get("prefer_points_over_scheme") == "true"
            scheme = {} if is_points else self.settings.get("scheme", {})
            self._grade(assignment, user, scheme.get(grade, float(grade)))
        if status := given.get("submission[late_policy_status]"):
            for member in self._sharing_a_grade(user):
                self.record(member, assignment).late_status = status
        if is_comment:
            comment = {"id": next(self._ids), "author_id": TEACHER}
            comment["comment"] = given["comment[text_comment]"]
            comment["files"] = [int(value) for key, value in form if key == "comment[file_ids][]"]
            is_for_group = given.get("comment[group_comment]") == "true"
            teams = (team for team in self.groups.values() if is_for_group and user in team)
            for member in next(teams, [user]):
                self.record(member, assignment).comments.append(comment)
        return 200, self._submission(assignment, user, [])

    def _paged(self, items, path, query):
        page = int(dict(query).get("page", 1))
        size = min(int(dict(query).get("per_page", 10)), self.page_size)
        rest = urlencode([*((k, v) for k, v in query if k != "page"), ("page", page + 1)])
        link = {"link": f'<{self.next_links_to or self.site}{path}?{rest}>; rel="next"'}
        return 200, items[(page - 1) * size : page * size], link if page * size < len(items) else {}

    def _api(self, method, path, query, form):
        def route(wanted, pattern):
            match = method == wanted and re.fullmatch(pattern, path)
            return match and [*map(int, match.groups()), None]

        if found := route("GET", _ASSIGNMENT):
            category = {"group_category_id": 3 if self.groups else None}
            return 200, {"id": found[0], "name": "Sums"} | category | self.settings
        if route("GET", "/api/v1/courses/1/users"):
            users = [
                {"id": id_, "sortable_name": name, "sis_user_id": f"00{id_}", "login_id": f"u{id_}"}
                for id_, name in self.students.items()
            ]
            staff = [] if ("enrollment_type[]", "student") in query else [{"id": TEACHER}]
            return self._paged(staff + users, path, query)
        if found := route("GET", f"{_ASSIGNMENT}/submissions"):
            include = [value for key, value in query if key == "include[]"]
            users = [*self.students, 40999]  # the test student has submissions, but is not listed
            return self._paged([self._submission(found[0], u, include) for u in users], path, query)
        if route("GET", "/api/v1/courses/1/late_policy") and self.late_policy:
            return 200, {"late_policy": self.late_policy}
        if route("GET", "/api/v1/group_categories/3/groups"):
            groups = [{"id": n, "name": name} for n, name in enumerate(self.groups, 1)]
            return self._paged(groups, path, query)
        if found := route("GET", r"/api/v1/groups/(\d+)/users"):
            return self._paged(
                [{"id": u} for u in [*self.groups.values()][found[0] - 1]], path, query
            )
        if found := route("GET", rf"{_ASSIGNMENT}/submissions/(\d+)"):
            return 200, self._submission(found[0], found[1], [])
        if route("GET", "/api/v1/courses/1/gradebook_history/feed") and self.has_history:
            assignment, versions = int(dict(query)["assignment_id"]), []
            for user in self.students:
                versions += self.record(user, assignment).replaced
                versions.append(self._submission(assignment, user, []))
            return self._paged(versions[::-1], path, query)
        if route("POST", rf"{_ASSIGNMENT}/submissions/\d+/comments/files"):
            self.tickets.add(key := f"key{next(self._ids)}")
            return 200, {"upload_url": f"{self.file_site}/upload", "upload_params": {"key": key}}
        if found := route("GET", r"/api/v1/files/(\d+)/create_success"):
            return 200, self._file(found[0])
        if found := route("PUT", rf"{_ASSIGNMENT}/submissions/(\d+)"):
            return self._update(found[0], found[1], form)
        if (found := route("GET", r"/files/(\d+)/download")) and found[0] not in self.lost_files:
            return 302, {}, {"Location": f"{self.file_site}/{found[0]}"}
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}

    def _file_host(self, method, path, headers, body):
        if method == "GET":
            return 200, self.files[int(path[1:])][1]
        head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
        key, file = email.message_from_bytes(head + body).get_payload()  # the file must be last
        self.tickets.remove(key.get_payload())
        id_ = self._keep(file.get_filename(), file.get_payload(decode=True))
        location = f"{self.site}/api/v1/files/{id_}/create_success"
        return self.confirms_with, {}, {"Location": location}

    def _answer(self, server, method, target, headers, body):
        """A status, a body and perhaps headers. None drops the connection."""
        parts, token = urlsplit(target), headers["Authorization"]
        self.log.append((server, method, parts.path, token))
        if self.cut and len(self.log) >= self.cut[0] + self.cut[1]:
            return None
        self.before.pop((method, parts.path.rpartition("/")[2]), lambda: None)()
        if server == "files":
            reply = self._file_host(method, parts.path, headers, body)
        elif token != f"Bearer {TOKEN}":
            error = {"errors": [{"message": f"Invalid access token: {token}"}]}
            reply = 401, error, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
        elif self.throttle and (status := self.throttle.pop(0)):
            reply = status, b"403 Forbidden (Rate Limit Exceeded)", {"X-Rate-Limit-Remaining": "0"}
        else:
            reply = self._api(method, parts.path, parse_qsl(parts.query), parse_qsl(body.decode()))
        return None if self.cut == (len(self.log), True) else reply

    def _start(self, name):
        canvas = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                if reply := canvas._answer(name, self.command, self.path, self.headers, body):
                    status, content, headers = (*reply, {})[:3]
                    content = (
                        content if isinstance(content, bytes) else json.dumps(content).encode()
                    )
                    self.send_response(status)
                    for header in (headers | {"Content-Length": len(content)}).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(content)

            do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server
