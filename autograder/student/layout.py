"""What lies where in a handout's folder, and which files there are the student's own."""

import os
from importlib.util import find_spec
from pathlib import Path

from autograder.data.errors import UserError
from autograder.data.filenames import is_handouts, is_junk

FOLDER = Path(__file__).resolve().parents[2]  # a handout holds its own copy of this package
PUBLIC = "checks/public.py"
RECORD = "checks/answers.bin"
CODE = (".py", ".ipynb")
# What the checks import from outside the standard library.
PACKAGES = ["numpy", "scipy", "matplotlib", "pandas", "tqdm"]
PACKAGES += ["msgspec", "psutil", "charset-normalizer"]

_MAX_DATA_BYTES = 10_000_000


def require_packages() -> None:
    if missing := [package for package in PACKAGES if not find_spec(package.replace("-", "_"))]:
        raise UserError(
            f"this Python lacks {', '.join(missing)}. "
            "Run: python -m pip install -r requirements.txt"
        )


def own_files(folder: Path) -> dict[str, bytes]:
    """Whatever might be the student's code or data, by path from the folder."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if _may_be_work(Path(parent, name), folder)]
        for path in (Path(parent, name) for name in names):
            if _may_be_work(path, folder) and path.is_file():
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _may_be_work(path: Path, folder: Path) -> bool:
    if (
        is_junk(path.name)
        or is_handouts(path.relative_to(folder).as_posix())
        or path.suffix == ".zip"
    ):
        return False
    if path.is_file():
        return path.suffix in CODE or path.stat().st_size <= _MAX_DATA_BYTES
    return not any(os.path.exists(path / sign) for sign in ("pyvenv.cfg", "conda-meta"))
