"""A student's whole submission and automatic results, as a marker is shown them."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.data.filenames import is_code, is_handouts
from autograder.data.text import decode_text
from autograder.data.written import Block
from autograder.gradebook.store import Store
from autograder.reading.cells import blocks_of, clipped, picture, read_cells
from autograder.reading.sources import holds_document, is_notebook
from autograder.reports.markup import to_html
from autograder.web.desk import Json, Paper

_MOST_FILES, _MOST_CELLS = 30, 1000


def files_of(store: Store, paper: Paper) -> dict[str, bytes]:
    """Its first student's, the graded file first. The answer may have come apart from the code."""
    entry = paper.entries[0]
    assert entry.attempt
    files: dict[str, bytes] = {}
    if not entry.attempt.refusal:
        for work in dict.fromkeys([paper.answer.work, entry.attempt.work]):
            files |= store.files(work)
    main = entry.grading.file if entry.grading else ""
    own = (path for path in files if path == main or not is_handouts(path))
    return {path: files[path] for path in sorted(own, key=lambda path: (path != main, path))}


def whole_work(store: Store, paper: Paper, names: bool) -> Json:
    """A file's name often holds the student's, so without `names` it is left out."""
    files, entry = files_of(store, paper), paper.entries[0]
    result = store.result(entry.grading.number) if entry.grading else None
    return {
        "results": [
            {
                "name": question.name,
                "score": question.score,
                "maximum": question.maximum,
                "reason": question.hint or next((each.reason for each in question.failures), ""),
            }
            for question in (result.questions if result else ())
        ],
        "files": [
            {
                "name": path
                if names
                else f"File {number} ({PurePosixPath(path).suffix or 'text'})",
                "html": to_html(_blocks(path, files)) if number <= _MOST_FILES else "",
            }
            for number, path in enumerate(files, 1)
        ],
    }


def _blocks(path: str, files: dict[str, bytes]) -> Iterator[Block]:
    """Nothing for a file that can only be downloaded."""
    data = files[path]
    if address := picture(path, data):
        yield Block("image", address)
    elif is_notebook(data) and (cells := read_cells(data)):
        for cell in cells[:_MOST_CELLS]:
            if cell.text.strip() and "otter_ignore" not in str(cell.meta("tags")):
                yield from blocks_of(cell, path, files)
        if len(cells) > _MOST_CELLS:
            yield Block("text", "The rest is not shown. Download the file to see it.")
    elif is_code(path) or not (holds_document(data) or b"\0" in data[:1000]):
        text = clipped(decode_text(data[:1_000_000]))
        yield Block(
            "code" if is_code(path) else "markdown" if path.endswith(".md") else "text", text
        )
