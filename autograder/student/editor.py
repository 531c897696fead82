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

from autograder.data.errors import UserError
from autograder.student import layout
from autograder.student.cells import Execution, Json, code_cells, replay, text_of

_SAVE_TRIES, _SAVE_SECONDS = 3, 1.0
_COLAB_SECONDS = 30


class OpenNotebook(NamedTuple):
    name: str
    content: Json
    caveat: str = ""  # what it may lack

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
        self._marked: set[Path] = set()  # the files that have ever held it
        self._saves_when_asked = True
        self._asked_at = 0  # an execution's number: once is enough for `check_all`
        history = shell.history_manager.input_hist_raw[1:]
        self.executions = [
            Execution(text.rstrip(), number, self._on_disk())
            for number, text in enumerate(history, 1)
        ]
        shell.events.register("pre_run_cell", self._record)

    def notebook(self, insist: bool = False) -> OpenNotebook:
        """The last save, with what has been run since.

        It first asks the editor to save, unless that failed last time and it need not `insist`.
        Raises UserError, which says what to do, if it cannot tell which file is open.
        """
        if "google.colab" in sys.modules and (content := _ask_colab(len(self.executions))):
            return OpenNotebook(self._usual_name, content)
        file, rival = self._choose()  # first, since a save drops the running cell's old output
        if insist or (self._saves_when_asked and self._asked_at != len(self.executions)):
            self._saves_when_asked, self._asked_at = self._ask_to_save(), len(self.executions)
            file, rival = self._choose()
        if not file:
            return self._cells_run()
        if rival:
            raise UserError(
                f"this notebook could be {file.path.name} or {rival.path.name}.\n"
                f"Save it now, and run this cell again ({self.mark})."
            )
        unsaved = self._since(file)
        saved = [each for each in self.executions if hash(file.data) not in each.on_disk]
        rewritten = replay(file.content, saved, unsaved, self._questions)
        return OpenNotebook(file.path.name, file.content, _caveat(file, unsaved, rewritten))

    def _cells_run(self) -> OpenNotebook:
        """A notebook of nothing but the cells that were run."""
        content = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": []}
        replay(content, [], self.executions, self._questions)
        caveat = "No saved notebook was found, so this is made of the cells that you have run."
        return OpenNotebook(self._usual_name, content, caveat)

    def _record(self, info: Any) -> None:
        if info.store_history:
            text, number = info.raw_cell.rstrip(), len(self.executions) + 1
            cell_id, deleted = self._request.get("cellId"), self._request.get("deletedCells", ())
            self.executions.append(Execution(text, number, self._on_disk(), cell_id, deleted))

    @property
    def _request(self) -> Json:
        """What the editor sent along with the cell that is running."""
        return getattr(self._shell, "parent_header", {}).get("metadata", {})

    def _since(self, file: _Saved) -> list[Execution]:
        """Told by content, so that neither a copy of the file nor a wrong clock can mislead."""
        return [each for each in self.executions if hash(file.data) in each.on_disk]

    def _ask_to_save(self) -> bool:
        """Only JupyterLab and Notebook 7 can be asked, through an extension that Otter installs."""
        if "deletedCells" not in self._request or not find_spec("ipylab"):
            return False
        import ipylab

        before, commands = self._stamps(), ipylab.JupyterFrontEnd().commands
        for _ in range(_SAVE_TRIES):  # it ignores the command while an earlier save is under way
            commands.execute("docmanager:save")
            if file := self._await_save(before):
                for each in self._since(file):  # it may hold the same bytes as before
                    each.on_disk.remove(hash(file.data))
                return True
        return False

    def _await_save(self, before: dict[Path, tuple[int, int]]) -> _Saved | None:
        deadline = time.monotonic() + _SAVE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.02)
            for path, _ in self._stamps().items() - before.items():
                if file := _load(path):  # one that is half written does not load
                    return file
        return None

    def _choose(self) -> tuple[_Saved | None, _Saved | None]:
        """The likeliest file, and any copy of it with other code that was saved later."""
        files = list(filter(None, map(_load, self._stamps())))
        self._marked |= {each.path for each in files if self.mark.encode() in each.data}
        if named := next((each for each in files if each.path == self._vs_code_file), None):
            return named, None
        if not files:
            return None, None
        file = max(files, key=self._likelihood)
        later = [each for each in files if each.time > file.time and each.code != file.code]
        return file, next((each for each in later if "hand_in(" in "".join(each.code)), None)

    def _likelihood(self, file: _Saved) -> tuple[float, ...]:
        """Save As leaves Jupyter's name for the notebook stale, so the mark counts for more."""
        if file.path in self._marked:
            return 2, file.time
        run = {each.text for each in self.executions}
        return file.path == _jupyter_file(), len(run.intersection(file.code)), file.time

    @property
    def _vs_code_file(self) -> Path | None:
        name = self._shell.user_ns.get("__vsc_ipynb_file__")
        return Path(name).resolve() if name else None

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        """The time and size of each notebook that may be the open one."""
        stamps = {}
        named = filter(None, [self._vs_code_file, _jupyter_file()])
        for path in [*layout.FOLDER.glob("[!.]*.ipynb"), *named]:
            with contextlib.suppress(OSError):
                stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
        return stamps

    def _on_disk(self) -> set[int]:
        return {_hash(path, stamp) for path, stamp in self._stamps().items()}


def _jupyter_file() -> Path | None:
    """The notebook for which Jupyter started the kernel."""
    if not (name := os.environ.get("JPY_SESSION_NAME")):
        return None
    return Path(name).resolve() if os.path.isabs(name) else layout.FOLDER / Path(name).name


def _caveat(file: _Saved, unsaved: list[Execution], rewritten: list[int]) -> str:
    if "google.colab" in sys.modules:
        return (
            "WARNING: Colab did not send this notebook, so only the cells that you have run are "
            "packed.\n  To be safe, choose File > Download > Download .ipynb, and upload that."
        )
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
