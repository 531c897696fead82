"""Output is never graded, so showing things must cost a submission nothing."""

import io
import sys
from typing import Any

from autograder.data.messages import MAX_TEXT, clip


class _Printed:
    """The start of what a call printed. Past that, printing does nothing."""

    text = ""

    def print(self, *values: object, file: Any = None, **options: Any) -> Any:
        if (file or sys.stdout) not in (sys.__stdout__, sys.__stderr__):
            print(*values, file=file, **options)
        elif len(self.text) < MAX_TEXT:
            print(*values, file=(buffer := io.StringIO()), **options)
            self.text = clip(self.text + buffer.getvalue())


class _Inert:
    """Every attribute of it, and every call of it, is itself."""

    __all__ = (
        *("display", "update_display", "clear_output", "HTML", "Image", "Latex", "Markdown"),
        *("Math", "Pretty", "SVG", "JSON", "Audio", "Video", "IFrame", "Javascript"),
    )

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> "_Inert":
        return self

    def __bool__(self) -> bool:
        return False  # for `if get_ipython():`


printed = _Printed()
IPYTHON = _Inert()  # the real one is slow to import, and has nowhere to show anything
BUILTINS = {
    "print": printed.print,
    "display": lambda *values, **_options: printed.print(*values) or IPYTHON,
    "get_ipython": IPYTHON,
    "breakpoint": lambda: None,
}


def prepare_tqdm() -> None:
    """Its bars for notebooks need widgets, so they become the plain bar."""
    import tqdm.std

    tqdm.std.tqdm.monitor_interval = 0  # or it starts a thread
    for flavour in ("auto", "autonotebook", "notebook"):
        sys.modules[f"tqdm.{flavour}"] = vars(tqdm)[flavour] = tqdm.std
    vars(tqdm.std).update(tqdm_notebook=tqdm.std.tqdm, tnrange=tqdm.std.trange)
