"""Which Python and libraries a machine has, and which names only newer ones have."""

import functools
import re
import sys

from autograder.data.settings import LIBRARIES

PYTHON = "Python"
COLABS_PYTHON = "3.13"
Versions = dict[str, str]  # of Python, and of packages by the name that imports them

# By the last version that lacks them. Left out is what only serves processes, sockets or tools,
# and what `worker/older.py` supplies. `f:k` is the keyword `k` of an older function `f`.
_ADDED_AFTER = {
    (PYTHON, (3, 11)): """
        random.binomialvariate typing.override typing.TypeAliasType types.get_original_bases
        calendar.Day calendar.Month collections.abc.Buffer csv.QUOTE_STRINGS csv.QUOTE_NOTNULL
        inspect.markcoroutinefunction logging.getHandlerByName logging.getHandlerNames
        asyncio.eager_task_factory random.Random.binomialvariate pathlib.Path.walk
        pathlib.Path.is_junction pathlib.PurePath.with_segments logging.Logger.getChildren
        math.nextafter:steps statistics.correlation:method dataclasses.make_dataclass:module
        tempfile.NamedTemporaryFile:delete_on_close tempfile.TemporaryDirectory.__init__:delete
        shutil.rmtree:onexc pathlib.Path.exists:follow_symlinks pathlib.Path.glob:case_sensitive
        pathlib.Path.rglob:case_sensitive pathlib.PurePath.match:case_sensitive
        pathlib.PurePath.relative_to:walk_up
    """,
    (PYTHON, (3, 12)): """
        copy.replace math.fma statistics.kde statistics.kde_random warnings.deprecated
        typing.NoDefault typing.ReadOnly typing.TypeIs typing.get_protocol_members
        typing.is_protocol re.PatternError queue.ShutDown enum.EnumDict glob.translate
        os.process_cpu_count base64.z85encode base64.z85decode pathlib.UnsupportedOperation
        array.array.clear queue.Queue.shutdown pathlib.PurePath.full_match pathlib.Path.from_uri
        builtins.str.replace:count itertools.batched:strict pathlib.Path.read_text:newline
        pathlib.Path.is_dir:follow_symlinks pathlib.Path.is_file:follow_symlinks
        pathlib.Path.glob:recurse_symlinks pathlib.Path.rglob:recurse_symlinks
    """,
    (PYTHON, (3, 13)): """
        heapq.heapify_max heapq.heappop_max heapq.heappush_max heapq.heappushpop_max
        heapq.heapreplace_max functools.Placeholder operator.is_none operator.is_not_none
        builtins.float.from_number fractions.Fraction.from_number decimal.IEEEContext
        fnmatch.filterfalse io.Reader io.Writer uuid.uuid6 uuid.uuid7 uuid.uuid8
        builtins.complex.from_number builtins.bytearray.resize decimal.Decimal.from_number
        datetime.date.strptime datetime.time.strptime pathlib.Path.copy pathlib.Path.copy_into
        pathlib.Path.move pathlib.Path.move_into builtins.map:strict dataclasses.field:doc
        concurrent.futures.Executor.map:buffersize
    """,
    (PYTHON, (3, 14)): """
        builtins.frozendict builtins.sentinel math.fmax math.fmin math.isnormal math.issubnormal
        math.signbit re.prefixmatch typing.TypeForm
    """,
    ("numpy", (2, 1)): """
        numpy.matvec numpy.vecmat numpy.strings.slice numpy.unique:sorted numpy.trim_zeros:axis
    """,
    ("numpy", (2, 3)): "numpy.minmax numpy.top_k numpy.ma.unwrap",
    ("pandas", (2, 3)): "pandas.col",
    ("matplotlib", (3, 10)): "matplotlib.pyplot.grouped_bar matplotlib.pyplot.pie_label",
}


@functools.cache
def installed(allowed: tuple[str, ...] = ()) -> Versions:
    """Of Python, the libraries and these packages. One that is absent is left out."""
    import importlib.metadata

    versions = {PYTHON: f"{sys.version_info.major}.{sys.version_info.minor}"}
    for package in (*LIBRARIES, *allowed):
        for found in importlib.metadata.distributions(name=distribution(package)):
            versions.setdefault(package, found.version)
    return versions


@functools.cache
def distribution(package: str) -> str:
    """Its name for pip, as far as this machine knows it."""
    import importlib.metadata

    if package in LIBRARIES:  # spares a slow search
        return package
    return importlib.metadata.packages_distributions().get(package, [package])[0]


def series(version: str) -> tuple[int, ...]:
    """(2, 1) for "2.1.3"."""
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def names_lacking(versions: Versions) -> dict[str, str]:
    """Dotted names that these versions lack, each with what is too old, such as "Python 3.11"."""
    return {
        name: f"{package} {versions[package]}"
        for (package, last), names in _ADDED_AFTER.items()
        if package in versions and series(versions[package]) <= last
        for name in names.split()
    }
