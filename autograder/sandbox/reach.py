"""What a worker may read: Python and its libraries, less any secret that lies among them."""

import importlib.util
import json
import sys
import sysconfig
import zoneinfo
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

import autograder
from autograder.data.settings import LIBRARIES

_SYSTEM = "/usr/lib /usr/lib64 /lib /lib64 /usr/share/fonts /etc/ld.so.cache /etc/localtime"
# Any installed copy of this package carries the solutions.
_COPIES = ("", "*-packages/", "python*/*-packages/")
_MACOS_SYSTEM = (
    "/System /Library/Frameworks /Library/Fonts /opt/homebrew /usr/local/Cellar /private/var/db"
)


class Reach(Struct):
    roots: list[str]
    secrets: list[str]  # that exist
    readable: list[str] = []  # the roots, carved so that no secret is beneath one
    listable: list[str] = []  # the folders that were carved: imports must still list them


def find_reach(secrets: Iterable[Path], allowed: Iterable[str]) -> Reach:
    package = Path(autograder.__file__).parent
    paths = [Path(path) for path in _SYSTEM.split()] + [package, Path(sys.base_prefix, "lib")]
    paths += [Path(sysconfig.get_path(key)) for key in ("stdlib", "purelib", "platlib")]
    if sys.prefix != sys.base_prefix or Path(sys.prefix, "conda-meta").is_dir():
        paths.append(Path(sys.prefix, "share"))  # where some packages keep their data
    paths += map(Path, zoneinfo.TZPATH)
    for name in (*LIBRARIES, "tqdm", "msgspec", *allowed):
        if (spec := importlib.util.find_spec(name)) and spec.origin and spec.has_location:
            home = (
                Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
            )
            # A package's neighbours are its dependencies, unless it is someone's checkout.
            paths.append(home.parent if home.parent.name.endswith("-packages") else home)
    roots = {path.resolve() for path in paths if path.exists()}
    patterns = [f"{stem}autograder/bundled" for stem in _COPIES]
    copies = [copy for root in roots for pattern in patterns for copy in root.glob(pattern)]
    own = [package / "bundled", package.parent / "solutions"]
    hidden = {path.resolve() for path in (*secrets, *copies, *own) if path.exists()}
    reach = Reach(sorted(map(str, roots)), sorted(map(str, hidden)))
    for root in roots:
        _carve(root, hidden, reach)
    return reach


def _carve(path: Path, secrets: set[Path], reach: Reach) -> None:
    """Landlock can only allow, so a secret is left out by allowing all that lies around it."""
    if path in secrets:
        return
    below = {secret for secret in secrets if secret.is_relative_to(path)}
    if not below:
        reach.readable.append(str(path))
        return
    reach.listable.append(str(path))
    for child in path.iterdir():
        if not child.is_symlink():
            _carve(child, below, reach)


def macos_wrapper(reach: Reach, folder: Path) -> list[str]:
    """A command that confines the rest of its line. Whether it holds is for the canary to say."""

    def quoted(path: object) -> str:
        return json.dumps(str(path), ensure_ascii=False)

    def beneath(*paths: object) -> str:
        return " ".join(f"(subpath {quoted(path)})" for path in paths)

    python = beneath(*(Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)))
    libraries = beneath(*_MACOS_SYSTEM.split(), *reach.roots)
    home = quoted(Path(autograder.__file__).resolve().parent.parent)  # an import lists it
    # Of two rules that match, the later one wins.
    profile = f"""
        (version 1)
        (deny default)
        (allow sysctl-read file-read-metadata)
        (allow process-exec {python})
        (allow file-read* (literal "/" "/dev/urandom" {home}) {python} {libraries})
        (deny file-read-data {beneath("/var/empty", *reach.secrets)})
        (allow file-read* file-write* (literal "/dev/null") {beneath(folder)})
    """
    return ["/usr/bin/sandbox-exec", "-p", profile]
