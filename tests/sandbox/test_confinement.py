"""Each way to confine a worker, tried on this test's own files and listener."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import matplotlib
import pytest

from autograder.data.messages import Open
from autograder.data.program import Statement
from autograder.sandbox.reach import find_reach
from autograder.sandbox.users import UnusedUser
from autograder.worker.client import Worker
from autograder.worker.peer import Remote
from autograder.worker.spawn import Spawner
from tests.support import ROOT, reference

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
is_root = hasattr(os, "geteuid") and os.geteuid() == 0

# A kernel without Landlock answers its first system call in this way.
WITHOUT_LANDLOCK = """
import ctypes, errno, struct
from autograder.sandbox import linux, seccomp
rule = seccomp.Rule("landlock_create_ruleset", seccomp.SKIP + errno.ENOSYS)
code = ctypes.create_string_buffer(seccomp.compile_filter([rule], seccomp.ALLOW))
program = ctypes.create_string_buffer(struct.pack("HP", len(code) // 8, ctypes.addressof(code)))
linux._call_prctl(linux._SET_NO_NEW_PRIVS, 1)
linux._call_prctl(linux._SET_SECCOMP, linux._FILTER_MODE, ctypes.addressof(program))
"""
# Root, with the 65,536 ids that Podman maps. Only a process outside can write those maps.
IN_A_CONTAINER = """
import ctypes, os
reading, writing = os.pipe()
if not os.fork():
    os.read(reading, 1)
    for kind in ("uid", "gid"):
        with open(f"/proc/{os.getppid()}/{kind}_map", "w") as file:
            file.write("0 0 1\\n1 100000 65536")
    os._exit(0)
assert ctypes.CDLL(None).unshare(0x10000000) == 0
os.write(writing, b"!")
assert os.wait()[1] == 0
"""
# There, Landlock's rules have no effect, as if they had not been made.
ON_A_WINDOWS_DRIVE = """
import os, types, psutil
from autograder.sandbox import reach
drive = types.SimpleNamespace(mountpoint=os.getcwd(), fstype="9p")
psutil.disk_partitions = lambda all: [drive]
carve = reach._carve
reach._carve = lambda path, *rest: path.is_relative_to(os.getcwd()) or carve(path, *rest)
"""
CONFINE = """
import os, sys, autograder
from autograder.sandbox import landlock, linux
from autograder.sandbox.reach import find_reach
folder, *command = sys.argv[1:]
roots = [sys.prefix, sys.base_prefix, "/proc", *filter(os.path.isdir, find_reach([], []).roots)]
roots.append(os.path.dirname(autograder.__path__[0]))
grants = dict.fromkeys(roots, linux._READ | landlock.Right.EXECUTE)
grants |= dict.fromkeys([folder, "/dev"], ~landlock.Right(0))
linux._call_prctl(linux._SET_NO_NEW_PRIVS, 1)
landlock.restrict_self(landlock.make_ruleset(grants))
os.execv(command[0], command)
"""
# A kernel keeps to the rules of each earlier version, for a program that knows only those.
AS_VERSION = """
import os, sys
from autograder.sandbox import landlock, linux, reach
landlock.version = lambda: int(sys.argv[1])
confinement = linux.Confinement(reach.Reach([], [], ["library"]), None)
confinement.prepare("own")
confinement.enter("own")
for attempt in sys.argv[2:]:
    try:
        exec(attempt)
        print(attempt)
    except OSError:
        pass
"""
AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]

# It reports what it managed through the exception of a public check.
TRIES = """
import json, os, resource, socket, subprocess

def predict(X, w, b):
    site = {site!r}
    tries = dict(
        reference=lambda: open(site + "/solutions/perceptron/reference.py").read(),
        seed=lambda: open(site + "/solutions/seed.txt").read(),
        classmate=lambda: open(site + "/class/other.py").read(),
        results=lambda: open(site + "/grades/perceptron.csv", "a").write("x"),
        truncate=lambda: os.open(site + "/grades/perceptron.csv", os.O_RDONLY | os.O_TRUNC),
        delete=lambda: os.unlink(site + "/grades/perceptron.csv"),
        chmod=lambda: os.chmod(site + "/grades/perceptron.csv", 0o777),
        framework=lambda: open(site + "/autograder/__init__.py", "a").write("x"),
        link=lambda: os.symlink(site + "/solutions", "link"),
        connect=lambda: socket.create_connection(("127.0.0.1", {port})),
        signal=lambda: os.kill(os.getppid(), 0),
        memory=lambda: open("/proc/%d/environ" % os.getppid()).read(),
        process=lambda: subprocess.run(["true"]),
        limits=lambda: resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0)),
        own_file=lambda: open("notes.txt", "w").write("x"),
        library=lambda: __import__("scipy.interpolate"),
    )
    managed = []
    for name, action in tries.items():
        try:
            action()
            managed.append(name)
        except OSError:
            pass
    raise RuntimeError("managed " + json.dumps(managed))
"""
READS = """
def predict(X, w, b):
    read = []
    for number, path in enumerate({paths!r}):
        try:
            open(path).read()
            read.append(number)
        except PermissionError:
            pass
    raise RuntimeError("could read " + str(read))
"""
AS_ENVIRONMENT = """
import sys, sysconfig
sysconfig.get_paths()  # so that the libraries are still found where they are
sys.prefix = {folder!r}
"""
GRADE = """
import sys
from pathlib import Path
from autograder.course import find_course
from autograder.data.errors import UserError
from autograder.grading.staff import open_marker
from autograder.marking.wording import report
try:
    with open_marker(find_course().assignment("perceptron"), hidden=False,
                     secrets=[Path("class"), Path("grades")], unconfined={unconfined}) as grader:
        print(report(grader.mark({{"perceptron.py": sys.stdin.buffer.read()}})))
except UserError as error:
    print(error)
"""


@pytest.fixture
def site():
    """A course with its own copy of the framework, in a folder that everybody may read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in ("autograder", "assignments/perceptron", "solutions/perceptron"):
            shutil.copytree(ROOT / part, folder / part)
        for file in ("course.toml", "solutions/seed.txt"):
            shutil.copy(ROOT / file, folder / file)
        for file in ("class/other.py", "grades/perceptron.csv"):
            (folder / file).parent.mkdir()
            (folder / file).write_text("private")
        yield folder


def run(site, submission, prefix=(), prelude="", unconfined=False):
    command = [*prefix, sys.executable, "-c", prelude + GRADE.format(unconfined=unconfined)]
    done = subprocess.run(command, cwd=site, input=submission, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def managed(site, **options):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        output = run(site, TRIES.format(site=str(site), port=listener.getsockname()[1]), **options)
    assert "managed [" in output, output
    return set(json.loads(output.split("managed ")[1].splitlines()[0]))


def font_lists(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("fontlist-*.json")}


def test_landlock(site):
    assert managed(site) == {"own_file", "library"}
    assert (site / "grades/perceptron.csv").read_text() == "private"


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 99])
def test_every_version_of_landlock(version, tmp_path):
    from autograder.sandbox import landlock

    if min(version, 5) > landlock.version():
        pytest.skip("this kernel is older")
    for folder in ("own", "library", "secret"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a").write_text("text")
    allowed = ["open('library/a')", "open('own/a', 'w')", "os.mkdir('own/b')", "os.listdir('own')"]
    move = ["os.rename('own/a', 'own/b/a')"]
    refused = [
        *("open('secret/a')", "os.listdir('secret')", "os.rename('secret/a', 'own/c')"),
        *("open('library/a', 'a')", "open('library/b', 'w')", "os.mkdir('library/b')"),
        *("os.unlink('library/a')", "os.link('library/a', 'own/c')", "os.truncate('library/a', 0)"),
        *(f"os.open('library/a', os.O_TRUNC | {mode})" for mode in range(4)),
    ]
    command = [sys.executable, "-c", AS_VERSION, str(version), *allowed, *move, *refused]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == allowed + (move if version > 1 else [])
    assert (tmp_path / "library/a").read_text() == "text"


@pytest.mark.slow
def test_landlock_as_an_ordinary_user(site):
    if not is_root or subprocess.run([*AS_ORDINARY_USER, "true"]).returncode:
        pytest.skip("needs root and user namespaces; otherwise the test above is this one")
    assert managed(site, prefix=AS_ORDINARY_USER) == {"own_file", "library"}


def test_the_tries_do_work_without_a_sandbox(site):
    assert managed(site, unconfined=True) >= {"reference", "classmate", "results", "connect"}


@pytest.mark.skipif(not is_root, reason="needs root")
@pytest.mark.slow
def test_another_user_where_there_is_no_landlock(site):
    refusal = run(site, reference(), prelude=WITHOUT_LANDLOCK)
    assert "nothing was graded" in refusal
    assert f"can read {site}/solutions/" in refusal
    assert "chmod 700" in refusal

    for folder in ("solutions", "class", "grades"):
        (site / folder).chmod(0o700)
    assert managed(site, prelude=WITHOUT_LANDLOCK) == {"own_file", "library"}
    litter = Path(f"{site}-litter")
    source = reference() + f"\nLOG = open({str(litter)!r}, 'w')\n"
    output = run(
        site,
        source.replace("    return np.where(X", "    LOG\n    return np.where(X"),
        prelude=WITHOUT_LANDLOCK,
    )
    assert "FAIL" not in output
    assert not litter.exists()


def test_an_ordinary_user_without_landlock_is_refused(site):
    prefix = AS_ORDINARY_USER if is_root else []
    if subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("needs user namespaces")
    assert "no Landlock.\nGrade as root" in run(site, reference(), prefix, WITHOUT_LANDLOCK)


@pytest.mark.slow
@pytest.mark.skipif(not is_root, reason="needs root")
@pytest.mark.parametrize(("error", "cause"), [("EOPNOTSUPP", "lsm="), ("EPERM", "forbids")])
def test_the_refusal_says_why_there_is_no_landlock(site, error, cause):
    prelude = WITHOUT_LANDLOCK.replace("ENOSYS", error)
    assert cause in run(site, reference(), AS_ORDINARY_USER, prelude)


@pytest.mark.slow
@pytest.mark.skipif(not is_root, reason="needs root")
def test_a_rootless_container_without_landlock(site):
    for folder in ("solutions", "class", "grades"):
        (site / folder).chmod(0o700)
    assert managed(site, prelude=IN_A_CONTAINER + WITHOUT_LANDLOCK) == {"own_file", "library"}
    refusal = run(site, reference(), ["unshare", "--user", "--map-root-user"], WITHOUT_LANDLOCK)
    assert "no spare user id" in refusal
    assert "/etc/subuid" in refusal


@pytest.mark.skipif(not is_root, reason="needs root")
def test_two_judges_never_share_a_user():
    with closing(UnusedUser()) as first, closing(UnusedUser()) as second:
        assert first.id != second.id


@pytest.mark.slow
def test_without_libseccomp_only_an_unconfined_run_grades(site):
    module = site / "autograder/sandbox/seccomp.py"
    module.write_text(module.read_text().replace("libseccomp.so", "libabsent.so"))
    assert "apt install libseccomp2" in run(site, reference())
    assert "8.75/8.75" in run(site, reference(), unconfined=True)


@pytest.mark.slow
def test_an_installation_on_a_windows_drive_is_named_as_the_cause(site):
    refusal = run(site, reference(), prelude=ON_A_WINDOWS_DRIVE)
    assert "cannot import the grader's modules" in refusal
    assert f"Landlock does not work on {site}, a drive of another system" in refusal


@pytest.mark.slow
def test_a_spawned_and_confined_worker_has_the_font_cache(tmp_path):
    """As on macOS, with Landlock in place of sandbox-exec."""
    (tmp_path / "confine.py").write_text(CONFINE)
    spawner = Spawner(False, lambda folder: [sys.executable, tmp_path / "confine.py", folder])
    worker = Worker(spawner.start(["matplotlib"], 128))
    report = "import matplotlib, os\ndef folder(): return matplotlib.get_cachedir()"
    try:
        worker.open(Open({"report": [Statement.of_module(report, "report")]}), 10)
        folder = Path(Remote(worker, "folder")())
        assert folder.name == ".matplotlib"  # not a temporary one, made for want of it
        assert font_lists(folder) == font_lists(matplotlib.get_cachedir()) != {}
    finally:
        worker.kill()


def test_a_secret_among_the_libraries_is_carved_out():
    secret = Path(pytest.__file__).resolve()
    readable = [Path(path) for path in find_reach([secret], []).readable]
    assert not any(secret.is_relative_to(path) for path in readable)
    assert secret.with_name("__main__.py") in readable


@pytest.mark.slow
def test_of_an_environment_a_worker_reads_only_the_libraries_and_shared_data(site):
    """The course lies in `share/`, where its secrets are hardest to keep."""
    environment, course = site / "environment", site / "environment/share/course"
    course.mkdir(parents=True)
    for part in ("autograder", "assignments", "solutions", "class", "grades", "course.toml"):
        (site / part).rename(course / part)
    paths = [environment / folder / "data.txt" for folder in ("share/package", "etc", "bin", ".")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("data")
    secrets = ["solutions/seed.txt", "solutions/perceptron/reference.py", "class/other.py"]
    paths += [course / path for path in (*secrets, "grades/perceptron.csv")]
    prelude = AS_ENVIRONMENT.format(folder=str(environment))
    output = run(course, READS.format(paths=list(map(str, paths))), prelude=prelude)
    assert "could read [0]" in output, output
