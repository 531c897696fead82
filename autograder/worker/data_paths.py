"""Find a provided file by its name, wherever it lay on the student's computer or in their Drive."""

import builtins
import functools
import io
import os
from collections.abc import Callable, Mapping
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

_open, _stat, _numpy_open = io.open, os.stat, np.lib._datasource.open  # type: ignore[attr-defined]


def redirect(paths: Mapping[str, str]) -> None:
    """`paths` holds each file's place in the working folder, by its name."""
    places = {name: os.path.abspath(path) for name, path in paths.items()}
    folder = os.getcwd()

    def is_read(_path: str, mode: str = "r", *_: Any, **__: Any) -> bool:
        return not set(mode) & set("wax+")

    def is_elsewhere(path: str, *_: Any, **__: Any) -> bool:
        """In the working folder, code may be asking whether it has still to write the file."""
        return bool(PureWindowsPath(path).anchor) and not path.startswith(folder)

    def redirected(function: Callable[..., Any], applies: Callable[..., bool]) -> Any:
        @functools.wraps(function)
        def anywhere(file: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                return function(file, *args, **kwargs)
            except (FileNotFoundError, PermissionError):
                name = PureWindowsPath(str(file)).name  # which knows both kinds of slash
                if name not in places or not applies(str(file), *args, **kwargs):
                    raise
            return function(places[name], *args, **kwargs)

        return anywhere if places else function

    builtins.open = io.open = redirected(_open, is_read)
    os.stat = redirected(_stat, is_elsewhere)
    np.lib._datasource.open = redirected(_numpy_open, is_read)  # type: ignore[attr-defined]
