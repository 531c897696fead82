"""The notebook that is open in JupyterLab, VS Code or Colab, as far as its kernel can tell."""

import contextlib
import functools
import json
import os
import secrets
import sys
import time
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from autograder.student import layout
from autograder.student.cells import Execution, Json, code_cells, replay, text_of

_SAVE_SECONDS = 3
_COLAB_SECONDS = 30


class OpenNotebook(NamedTuple):
    name: str
    content: Json
    caveat: str = ""  # what it may lack
    rival: str = ""  # another file that may be the open one

    def encode(self) -> bytes:
        return json.dumps(self.content, indent=1).encode()


class _Saved(NamedTuple):
    path: Path
    time: float
    data: bytes
    content: Json

    @property
    def code(self) -> list[str]:
        return [text_of(cell) for cell in code_cells(self.content)]


class Editor:
    """Watches the kernel's cells from the moment that it is made."""

    def __init__(self, shell: Any, usual_name: str, questions: Collection[str]) -> None:
        self._shell, self._usual_name, self._questions = shell, usual_name, questions
        # Once this is printed, a file that holds it was saved from this kernel's notebook.
        self.mark = f"session {secrets.token_hex(4)}"
        history, on_disk = shell.history_manager.input_hist_raw[1:], self._on_disk()
        self.executions = [
            Execution(text.rstrip(), count, on_disk=on_disk)
            for count, text in enumerate(history, 1)
        ]
        shell.events.register("pre_run_cell", self._record)

    def notebook(self, save: bool = False) -> OpenNotebook:
        """The last save with what has been run since. `save` asks the editor for a fresh one."""
        if "google.colab" in sys.modules and (content := _ask_colab(len(self.executions))):
            return OpenNotebook(self._usual_name, content)
        # JupyterLab reports a cell as deleted even if it was then pasted, or brought back.
        on_disk = self._on_disk()
        if save or any(each.deleted and each.on_disk == on_disk for each in self.executions):
            self._ask_to_save()
        files = self._saved()
        if not files:
            return self.cells_run()
        file = max(files, key=self._likelihood)
        rival = self._rival(file, files)
        saved = [each for each in self.executions if hash(file.data) not in each.on_disk]
        unsaved = [each for each in self.executions if hash(file.data) in each.on_disk]
        rewritten = replay(file.content, saved, unsaved, self._questions)
        return OpenNotebook(file.path.name, file.content, _caveat(file, unsaved, rewritten), rival)

    def cells_run(self) -> OpenNotebook:
        """A notebook of nothing but the cells that were run."""
        content = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": []}
        replay(content, [], self.executions, self._questions)
        caveat = "No saved notebook was found, so this is made of the cells that you have run."
        return OpenNotebook(self._usual_name, content, caveat)

    def _record(self, info: Any) -> None:
        if info.store_history:
            text, count = info.raw_cell.rstrip(), len(self.executions) + 1
            cell_id, deleted = self._request.get("cellId"), self._request.get("deletedCells", ())
            self.executions.append(Execution(text, count, cell_id, deleted, self._on_disk()))

    @property
    def _request(self) -> Json:
        """What the editor sent along with the cell that is running."""
        return getattr(self._shell, "parent_header", {}).get("metadata", {})

    def _ask_to_save(self) -> None:
        """Only JupyterLab and Jupyter Notebook can be asked, through an extension of Otter's."""
        if "deletedCells" not in self._request or not find_spec("ipylab"):
            return
        import ipylab

        before, deadline = self._stamps(), time.monotonic() + _SAVE_SECONDS
        ipylab.JupyterFrontEnd().commands.execute("docmanager:save")
        while time.monotonic() < deadline:
            if any(_load(path) for path, _ in self._stamps().items() - before.items()):
                return  # a file that is half written does not load
            time.sleep(0.05)

    def _likelihood(self, file: _Saved) -> tuple[float, ...]:
        """Save As leaves Jupyter's name for the notebook stale, so the mark counts for more."""
        if self.mark.encode() in file.data:
            shown = {(text_of(c), c.get("execution_count")) for c in code_cells(file.content)}
            counts = [each.count for each in self.executions if (each.text, each.count) in shown]
            return 2, max(counts, default=0), file.time
        run = {each.text for each in self.executions}
        return file.path == self._named, len(run.intersection(file.code)), file.time

    def _rival(self, file: _Saved, files: list[_Saved]) -> str:
        """A copy of the handout's notebook that has other code, and was saved later."""
        later = [each for each in files if each.time > file.time and each.code != file.code]
        return next((each.path.name for each in later if "hand_in(" in "".join(each.code)), "")

    @property
    def _named(self) -> Path | None:
        if name := self._shell.user_ns.get("__vsc_ipynb_file__"):
            return Path(name).resolve()
        name = os.environ.get("JPY_SESSION_NAME")  # it may be relative to the server's folder
        return layout.FOLDER / Path(name).name if name else None

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        """The time and size of each notebook that may be the open one."""
        stamps = {}
        for path in filter(None, [*layout.FOLDER.glob("[!.]*.ipynb"), self._named]):
            with contextlib.suppress(OSError):
                stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
        return stamps

    def _on_disk(self) -> set[int]:
        return {_hash(path, stamp) for path, stamp in self._stamps().items()}

    def _saved(self) -> list[_Saved]:
        return list(filter(None, map(_load, self._stamps())))


def _caveat(file: _Saved, unsaved: list[Execution], rewritten: list[int]) -> str:
    if not unsaved:
        return ""
    when = time.strftime("%H:%M on %d %b", time.localtime(file.time))
    newer = f", with cell {', '.join(map(str, rewritten))} as you ran it since" if rewritten else ""
    return (
        f"This is {file.path.name} as saved at {when}{newer}.\n"
        "If you have changed anything else since, save the notebook and run this cell again."
    )


def _load(path: Path) -> _Saved | None:
    try:
        data = path.read_bytes()
        content = json.loads(data)
        code_cells(content)
        return _Saved(path, path.stat().st_mtime, data, content)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # it is no notebook
        return None


@functools.cache
def _hash(path: Path, stamp: tuple[int, int]) -> int:
    """The stamp is for the cache, since this is asked before every cell."""
    try:
        return hash(path.read_bytes())
    except OSError:
        return 0


@functools.lru_cache(maxsize=1)
def _ask_colab(execution: int) -> Json | None:
    """Colab has no file, but its page sends the whole notebook. Once for each cell is enough."""
    with contextlib.suppress(Exception):  # the request is not a documented one
        from google.colab import _message

        return _message.blocking_request("get_ipynb", timeout_sec=_COLAB_SECONDS)["ipynb"]
    return None
