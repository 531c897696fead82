"""Gradescope's export: a `submission_310045678` folder each, and a YAML file that says whose."""

import base64
import re
from dataclasses import replace

import msgspec

from autograder.data.errors import UserError
from autograder.lms.pieces import Interpretation, Piece, grouped, renamed
from autograder.lms.records import Submission
from autograder.lms.returning import ReturnFormat
from autograder.lms.times import is_credible
from autograder.lms.tree import File, FolderEntry, Hazard

RETURN = ReturnFormat(
    "Gradescope",
    ("Gradescope takes no zip. These pages are named by student, to send one by one.",),
)

_METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d+")
# Nearly all of the file is old results, which would take minutes to parse.
_RESULTS = re.compile(r"^  :(?:results|history):.*(?:\n(?!  :|submission_).*)*", re.MULTILINE)
_ANCHOR = re.compile(r"[:-] &\w")
_END_MARKER = re.compile(r"^\.\.\.\r?$", re.MULTILINE)


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    sid: str = ""
    email: str = ""


class _SubmissionInfo(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter] = []
    created_at: str = ""


def read(folder: str, entries: list[FolderEntry]) -> Interpretation | None:
    by_name = {entry.name: entry for entry in entries}
    if not isinstance(metadata := by_name.get(_METADATA), File):
        return None
    records = {name: _SubmissionInfo() for name in by_name if _FOLDER.fullmatch(name)} | _parse(
        metadata
    )
    people = [
        _describe(submitter, name).dated(record.created_at)
        for name, record in records.items()
        for submitter in record.submitters or [_Submitter()]
    ]
    pieces = []
    for sharing in grouped(people, lambda about: about.student).values():
        several = len({about.email.casefold() or about.name for about in sharing}) > 1
        for about in sharing:
            entry = by_name.get(about.origin) or Hazard(about.origin, "is missing from the export")
            moment = about.submitted_at
            when = moment.timestamp() if moment and is_credible(moment) else 0
            attempt = f"{when:020.6f} {about.origin}"
            pieces.append(
                Piece(_set_apart(about) if several else about, renamed(entry, None), attempt)
            )
    return Interpretation(pieces, [_METADATA])


def _parse(metadata: File) -> dict[str, _SubmissionInfo]:
    import yaml

    # The base loader keeps every value as text, so an id such as 00412233 is not read as octal.
    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        def construct_scalar(self, node: yaml.ScalarNode) -> str:
            if node.tag.endswith("binary"):
                return base64.b64decode(node.value).decode(errors="replace")
            return "" if node.value in ("null", "~") and not node.style else node.value

    text = _END_MARKER.sub("", metadata.read().decode("utf-8-sig", "replace"))
    text = _RESULTS.sub(lambda old: old[0] if _ANCHOR.search(old[0]) else "", text)
    try:
        return msgspec.convert(yaml.load(text, Loader), dict[str, _SubmissionInfo])
    except (yaml.YAMLError, ValueError, msgspec.ValidationError) as error:
        raise UserError(f"{_METADATA} is damaged. Export the submissions again.") from error


def _describe(submitter: _Submitter, folder: str) -> Submission:
    sid, email = submitter.sid.strip(), submitter.email.strip()
    return Submission(
        student=sid or email or f"{submitter.name} {folder}".strip(),
        name=submitter.name,
        sid=sid,
        email=email,
        origin=folder,
        attention=() if sid or email else (f"{_METADATA} gives no id or email for this student.",),
    )


def _set_apart(about: Submission) -> Submission:
    """Students type their own ids, so two can give the same one."""
    doubt = f"Another student also gives the id {about.student}."
    student = about.email or f"{about.name} {about.origin}"
    return replace(about, student=student, sid="").with_doubt(doubt)
