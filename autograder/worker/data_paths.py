"""Find a provided file by its name, wherever it lay on the student's computer or in their Drive."""

import builtins
import functools
import io
import os
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

_open = io.open


def redirect(paths: Mapping[str, str]) -> None:
    """`paths` holds each file's place in the working folder, by its name."""
    places = {name: os.path.abspath(path) for name, path in paths.items()}

    @functools.wraps(_open)
    def open_anywhere(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            return _open(file, mode, *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            name = PureWindowsPath(str(file)).name  # which knows both kinds of slash
            if name not in places or set(mode) & set("wax+"):
                raise
        return _open(places[name], mode, *args, **kwargs)

    builtins.open = io.open = open_anywhere if places else _open
