"""Shows a zip or tar archive as a folder, and trusts none of its paths or sizes."""

import io
import re
import stat
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from autograder.data.filenames import is_junk
from autograder.lms import limits
from autograder.lms.records import Refused
from autograder.lms.tree import LINK, SPECIAL, File, Folder, FolderEntry, Hazard, legible

_ESCAPES = "points outside its archive"
_ENCRYPTED = "is protected by a password"
_PACKED_PIECE = 4096  # bytes, which inflate to about 4 MB at most
_LONGEST_PAUSE = 5  # minutes, between two files of one download

# An entry and the folders above it. With no entry, it only says that those folders exist.
_Member = tuple[list[str], FolderEntry | None]

_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    ValueError,
    NotImplementedError,
)
_DRIVE_OR_ROOT = re.compile(r"([A-Za-z]:)?/")
_ZIP_ENTRY = re.compile(rb"PK\x01\x02(?=.{26}(?P<extra_length>..))", re.DOTALL)
_PAX_PATH = re.compile(rb"\d path=(.*)")


def open_archive(file: File, budget: limits.ReadBudget) -> Folder:
    """Opens a student's archive, in memory. Its first bytes say what kind it is."""
    with _unpacking(file.name):
        with file.open() as stream:
            is_gzip = stream.read(2) == b"\x1f\x8b"
        data = _gunzip(file, budget) if is_gzip else file.read()
        if not is_gzip and data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            # zipfile cannot be stopped while it lists entries, and long extra fields slow it down.
            for entry in _ZIP_ENTRY.finditer(data):
                budget.entries.spend(1 + int.from_bytes(entry["extra_length"], "little") // 64)
            members = _zip_members(io.BytesIO(data), file)
        else:
            members = list(_tar_members(data, budget))
    return Folder(file.name, partial(_level, members, 0))


def open_download(file: File) -> Folder:
    """Opens a whole class's archive. A zip on disk stays there, so it can be of any size."""
    if file.on_disk and file.name.lower().endswith(".zip"):
        with _unpacking(file.name):
            return Folder(file.name, partial(_level, _zip_members(file.on_disk, file), 0))
    budget = limits.ReadBudget()
    budget.unpacked.spend(file.size)
    return open_archive(file, budget)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = f"{name} cannot be unpacked: it is damaged, cut short or not an archive."
        raise Refused(message) from error


def _level(members: list[_Member], depth: int) -> list[FolderEntry]:
    """Lists the folder, `depth` levels down, that all these members are in."""
    entries: list[FolderEntry] = []
    below = defaultdict(list)
    for member in members:
        folders, entry = member
        if len(folders) > depth:
            below[folders[depth]].append(member)
        elif entry:
            entries.append(entry)
    for name, inside in below.items():
        times = (entry.zipped_at for _, entry in inside if isinstance(entry, File))
        entries.append(Folder(name, partial(_level, inside, depth + 1), max(times, default=0)))
    return entries


def _member(path: str, make: Callable[[str], FolderEntry]) -> _Member:
    """Places what an archive holds at `path`. Unless that is a folder, `make` gets its last name.

    An escaping path stays in the folder that it climbs out of, so that it costs only that student.
    """
    path = legible(path.replace("\\", "/"))
    if _DRIVE_OR_ROOT.match(path) and path != "/":
        return [], Hazard(path, _ESCAPES)
    *folders, name = path.split("/", 2 * limits.FOLDER_DEPTH)
    parts = [part for part in folders if part not in ("", ".")] + [name]
    if ".." in parts:
        climb = parts.index("..")
        return parts[:climb], Hazard("/".join(parts[climb:]), _ESCAPES)
    return parts[:-1], make(name) if name else None


def _zip_members(source: str | io.BytesIO, file: File) -> list[_Member]:
    try:  # Many tools write names in UTF-8 without saying so.
        archive = zipfile.ZipFile(source, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(source)
    infos = archive.infolist()
    if sum(info.compress_size for info in infos) > file.size:
        raise zipfile.BadZipFile("entries overlap")
    if {info.flag_bits & 1 for info in infos if info.file_size} == {1}:
        raise Refused(f"{file.name} {_ENCRYPTED}.")
    made = _when_made(infos)
    return [_member(info.filename, partial(_zip_entry, archive, made, info)) for info in infos]


def _when_made(infos: list[zipfile.ZipInfo]) -> int:
    """The minute in which its largest run of files began, or the earliest of equal runs.

    A file that was put in by hand has a time of its own, as do the folders and junk that come
    from zipping a download again.
    """
    named = ((info.filename.rpartition("/")[2], info.date_time) for info in infos)
    runs: list[list[str]] = []
    previous = 0
    for year, month, day, hour, minute, _ in sorted(t for n, t in named if n and not is_junk(n)):
        minutes = (((year * 12 + month) * 31 + day) * 24 + hour) * 60 + minute  # may be no date
        if minutes - previous > _LONGEST_PAUSE:
            runs.append([])
        runs[-1].append(f"{year}{month:02}{day:02}{hour:02}{minute:02}00")  # stored with seconds
        previous = minutes
    return int(max(runs, key=len)[0]) if runs else 0


def _zip_entry(
    archive: zipfile.ZipFile, made: int, info: zipfile.ZipInfo, name: str
) -> FolderEntry:
    if stat.S_ISLNK(info.external_attr >> 16):
        return Hazard(name, LINK)
    if info.flag_bits & 1:
        return Hazard(name, _ENCRYPTED)
    # zipfile can bound the output of these two methods only.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Hazard(name, "is compressed by an unusual method; make an ordinary zip")
    return File(
        name,
        info.file_size,
        partial(_unzip, archive, info),
        stream=lambda: archive.open(info),
        zipped_at=made,
    )


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with _unpacking(info.filename), archive.open(info) as stream:
        # Without a size, read() inflates up to 2 GB, whatever size the entry declares.
        return stream.read(info.file_size + 1)


def _gunzip(file: File, budget: limits.ReadBudget) -> bytes:
    """A gzip states no size that can be trusted, so it is measured before any of it is kept."""
    for piece in _inflated(file):
        budget.unpacked.spend(len(piece))
    whole = io.BytesIO()
    whole.writelines(_inflated(file))
    return whole.getvalue()


def _inflated(file: File) -> Iterator[bytes]:
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
    with file.open() as stream:
        while not inflater.eof:
            if not (packed := stream.read(_PACKED_PIECE)):
                raise EOFError
            yield inflater.decompress(packed)


def _tar_members(tar: bytes, budget: limits.ReadBudget) -> Iterator[_Member]:
    """Steps from header to header, and has tarfile parse each.

    `tarfile.open` has no bounds on time or memory. In Python 3.11.7 its time grows with the square
    of an extended header's length, so a tiny archive could stall the whole class's run.
    """
    block, start, long_name = tarfile.BLOCKSIZE, 0, b""
    while (header := tar[start : start + block]) != bytes(block):
        budget.entries.spend(1)
        info = tarfile.TarInfo.frombuf(header, "utf-8", "surrogateescape")
        if info.size < 0:
            raise tarfile.ReadError("negative size")
        body = memoryview(tar)[start + block :][: info.size]
        start += block + info.size + -info.size % block
        if info.type == tarfile.GNUTYPE_LONGNAME:
            long_name = bytes(body).rstrip(b"\0")
        elif info.type == tarfile.XHDTYPE:
            long_name = found[1] if (found := _PAX_PATH.search(body)) else b""
        elif info.type not in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
            path = long_name.decode(errors="surrogateescape") or info.name
            yield _member(f"{path}/" if info.isdir() else path, partial(_tar_entry, info, body))
            long_name = b""


def _tar_entry(info: tarfile.TarInfo, body: memoryview, name: str) -> FolderEntry:
    if not info.isfile():
        return Hazard(name, LINK if info.issym() or info.islnk() else SPECIAL)
    return File(name, info.size, body.tobytes)
