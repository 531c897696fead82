"""Turns a workbook into text, in a process of its own whose memory is capped.

A small file can stand for billions of cells, by repeating one or by placing two far apart. The
library lays them all out before it can be asked how many there are, and aborts if they don't fit.
"""

import contextlib
import io
import json
import re
import signal
import subprocess
import sys
from datetime import date

MAX_MEMORY_BYTES = 300_000_000

Tab = list[list[str]]


def read_tabs(content: bytes) -> list[Tab]:
    """It raises `MemoryError` past the cap, and `ValueError` if the workbook can't be read."""
    done = subprocess.run([sys.executable, "-P", __file__], input=content, capture_output=True)
    complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode == -signal.SIGABRT or re.search("MemoryError|limit exceeded", complaint):
        raise MemoryError
    if done.returncode:
        raise ValueError(complaint.split(": ", 1)[-1])
    tabs: list[Tab] = json.loads(done.stdout)
    return tabs


def _main() -> None:
    from python_calamine import CalamineWorkbook

    with contextlib.suppress(ImportError, ValueError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    tabs = []
    for name in workbook.sheet_names:
        tab = workbook.get_sheet_by_name(name, load_merged_cells=False)
        tabs.append([[*map(_cell_text, row)] for row in tab.to_python(skip_empty_area=False)])
    print(json.dumps(tabs))


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)


if __name__ == "__main__":
    _main()
