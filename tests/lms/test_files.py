"""One student's files: what is unpacked, what is left out and what is refused."""

import gzip
import os
import stat
import struct
import tarfile
import tracemalloc
import zipfile

import pytest

from autograder.data.filenames import NOT_READ
from autograder.lms import Refused, limits, read_class, read_files
from tests.lms.downloads import tarred, within, write, zipped

CODE = b"def predict(w, x): ...\n"
WORK = {"hw1.py": CODE}
FLAGS, COMPRESSED_SIZE, SIZE = 8, 20, 24


def patched(archive, offset, value, layout="<I"):
    """The zip with one field changed in its directory's last entry."""
    data = bytearray(archive)
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def tar_special(kind):
    info = tarfile.TarInfo("hw1.py")
    info.type, info.linkname = kind, "../bo/hw1.py"
    return tarred({info: b""})


def nested(depth):
    return WORK if depth == 0 else {"more.zip": zipped(nested(depth - 1))}


HOSTILE = {
    "climbs": (zipped(WORK | {"a/../../evil.py": b""}), "points outside"),
    "climbs on Windows": (zipped({"..\\evil.py": b""}), "points outside"),
    "absolute": (zipped({"/tmp/evil.py": b""}), "points outside"),
    "drive": (zipped({"C:\\evil.py": b""}), "points outside"),
    "tar climbs": (tarred({"../evil.py": b""}), "points outside"),
    "link": (zipped({zip_link("hw1.py"): b"../bo/hw1.py"}), "is a link"),
    "tar link": (tar_special(tarfile.SYMTYPE), "is a link"),
    "tar hard link": (tar_special(tarfile.LNKTYPE), "is a link"),
    "tar pipe": (tar_special(tarfile.FIFOTYPE), "not an ordinary file"),
    "encrypted": (patched(zipped(WORK), FLAGS, 1, "<H"), "password"),
    "partly encrypted": (patched(zipped(WORK | {"b.py": CODE}), FLAGS, 1, "<H"), "password"),
    "empty": (b"", "damaged"),
    "cut short": (zipped(WORK)[:-10], "damaged"),
    "tar cut short": (tarred(WORK)[:-4], "damaged"),
    "not a tar": (gzip.compress(CODE), "damaged"),
    "altered": (zipped(WORK, zipfile.ZIP_STORED).replace(b"predict", b"predate"), "damaged"),
    "overlapping": (patched(zipped(WORK), COMPRESSED_SIZE, 10**6), "damaged"),
    "unbounded method": (zipped(WORK, zipfile.ZIP_BZIP2), "unusual method"),
    "bomb": (patched(zipped({"zeros.bin": b"0"}), SIZE, 2 * 10**9), "more than 500 MB"),
    "huge script": (patched(zipped(WORK), SIZE, 3 * 10**8), "larger than 250 MB"),
    "deep archives": (nested(limits.ARCHIVE_DEPTH + 1)["more.zip"], "nested more than 5"),
    "deep folders": (zipped({"a/" * 5000 + "hw1.py": CODE}), "nested too deep"),
    "long name": (zipped({"a" * 5000 + ".py": CODE}), "too long a name"),
    "endless listing": (b"PK\x03\x04" + b"PK\x01\x02" * 300_000, "200,000 entries"),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_archive_costs_that_student_alone(download, kind):
    archive, message = HOSTILE[kind]
    ada, bo = download({"ada/work.zip": archive, "bo/hw1.py": CODE}).submissions
    with pytest.raises(Refused, match=message):
        ada.read()
    assert bo.read() == WORK


def test_a_path_in_the_class_zip_cannot_reach_another_student(tmp_path):
    files = {"ada/../bo/hw1.py": b"forged", "bo/hw1.py": CODE, "../cy.py": CODE}
    found = read_class(write(tmp_path / "all.zip", files))
    ada, bo = found.submissions
    with pytest.raises(Refused, match="points outside"):
        ada.read()
    assert (bo.read(), found.strays) == (WORK, ["../cy.py points outside its archive"])


@pytest.mark.parametrize("name", ["ada", "ada.py", "ada.zip", "ada/hw1.py", "ada/lib/more"])
@pytest.mark.parametrize("target", ["bo", "bo/hw1.py", "nowhere", None], ids=str)
def test_links_and_pipes_on_disk_are_never_opened(tmp_path, name, target):
    path = write(tmp_path, within("bo", WORK)) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if target:
        path.symlink_to(tmp_path / target)
    else:
        os.mkfifo(path)
    ada, bo = read_class(tmp_path).submissions
    with pytest.raises(Refused, match="is a link" if target else "not an ordinary file"):
        ada.read()
    assert bo.read() == WORK


def test_a_zip_that_understates_its_size_is_not_inflated(tmp_path):
    write(tmp_path, {"a.zip": patched(zipped({"hw1.py": bytes(30 * limits.MB)}), SIZE, 100)})
    tracemalloc.start()
    with pytest.raises(Refused, match="damaged"):
        read_files(tmp_path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5 * limits.MB


@pytest.mark.parametrize("make", [bytes, os.urandom], ids=["zeros", "incompressible"])
@pytest.mark.parametrize("download", ["class", "class.zip"])
def test_a_tar_past_the_limit_is_refused_without_being_held(tmp_path, monkeypatch, make, download):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 30 * limits.MB)
    size = (40 if make is bytes else 16) * limits.MB
    files = {"ada.tgz": gzip.compress(make(size), 1), "bo.py": CODE}
    ada, _ = read_class(write(tmp_path / download, files)).submissions
    tracemalloc.start()
    with pytest.raises(Refused, match="more than 30 MB"):
        ada.read()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * limits.MB


def test_archives_share_one_allowance(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5 * limits.MB)
    archive = tarred({"zeros": bytes(2 * limits.MB)})
    assert list(read_files(write(tmp_path, {"a.tgz": archive}))) == ["zeros"]
    with pytest.raises(Refused, match="more than 5 MB"):
        read_files(write(tmp_path, {"b.tgz": archive}))


def test_too_many_files_are_refused_unless_they_are_junk(tmp_path, monkeypatch):
    assert limits.FILES == 20_000
    monkeypatch.setattr(limits, "FILES", 1000)
    many = {f"lib/{number}.py": b"" for number in range(limits.FILES + 1)}
    assert read_files(write(tmp_path / "ada.zip", WORK | within(".venv", many))) == WORK
    with pytest.raises(Refused, match="more than 1,000 files"):
        read_files(write(tmp_path / "bo.zip", WORK | many))


def test_junk_is_left_out_whatever_it_holds(tmp_path):
    junk = [".git/HEAD", "__MACOSX/._hw1.py", ".ipynb_checkpoints/hw1.py", ".OTTER_LOG"]
    junk += ["env/pyvenv.cfg", "env/bin/a.py", "ml/conda-meta/a", "ml/ssl/a", "pyvenv.cfg", "a/."]
    files = WORK | dict.fromkeys(junk, CODE) | {zip_link("bin/python"): b"/usr/bin/python3"}
    assert read_files(write(tmp_path / "ada.zip", files)) == WORK


@pytest.mark.parametrize("style", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tar-1.gz", "w:gz")])
def test_tars(tmp_path, style, name, mode):
    files = {f"Zoë/{'long' * 40}.py": CODE * 100, "empty.py": b"", "hw1.py": CODE}
    assert read_files(write(tmp_path, {name: tarred(files, mode, format=style)})) == files


def test_archives_nest_up_to_the_limit(tmp_path):
    assert read_files(write(tmp_path, nested(limits.ARCHIVE_DEPTH))) == WORK


def test_two_archives_do_not_mix(tmp_path):
    write(tmp_path, {"v1.zip": zipped({"a.py": b"1"}), "v2.zip": zipped({"a.py": b"2"})})
    assert read_files(tmp_path) == {"v1.zip/a.py": b"1", "v2.zip/a.py": b"2"}


def test_two_files_with_one_path_are_both_kept(tmp_path):
    write(tmp_path, {"a.zip": zipped({"a.py": b"1", "./a.py": b"2", "././a.py": b"1"})})
    assert sorted(read_files(tmp_path).values()) == [b"1", b"2"]


def test_a_big_notebook_is_read_and_a_video_is_only_named(tmp_path):
    sizes = {"hw1.ipynb": 50 * limits.MB, "talk.mp4": 3000 * limits.MB, "x.csv": 10}
    for name, size in sizes.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    read = {name: len(data) for name, data in read_files(tmp_path).items()}
    assert read == sizes | {"talk.mp4": len(NOT_READ)}


def test_a_rar_is_named_when_it_is_all_there_is(tmp_path):
    with pytest.raises(Refused, match="hw1.rar is a kind of archive"):
        read_files(write(tmp_path, {"hw1.rar": b"Rar!"}))
    assert read_files(write(tmp_path, WORK))["hw1.py"] == CODE
