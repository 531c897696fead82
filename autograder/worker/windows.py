"""Tie a worker's life to its judge's on Windows, where a child never learns of its parent's end."""

import ctypes
import functools
import struct
import sys

assert sys.platform == "win32"

_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_MAY_SET_QUOTA_AND_TERMINATE = 0x101
_kernel = ctypes.WinDLL("kernel32")


@functools.cache
def _job() -> int:
    """Windows closes this as we end, however that happens, and kills every process in it."""
    job = _kernel.CreateJobObjectW(None, None)
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only its flags set.
    limits = struct.pack("2qI2NINII6Q4N", 0, 0, _KILL_ON_CLOSE, *[0] * 16)
    _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    return job


def end_with_this_process(pid: int) -> None:
    process = _kernel.OpenProcess(_MAY_SET_QUOTA_AND_TERMINATE, False, pid)
    _kernel.AssignProcessToJobObject(_job(), process)
    _kernel.CloseHandle(process)
