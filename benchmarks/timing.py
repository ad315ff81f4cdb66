"""Measures a call, or a whole process. The second needs a system with wait4."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Cost(NamedTuple):
    cpu: float  # seconds, with those of its children
    wall: float
    megabytes: float  # at its peak


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the CPU seconds that it took."""
    started = time.process_time()
    return work(), time.process_time() - started


def measured(*command, cache=None, **options) -> Cost:
    environment = os.environ | ({"FUSELOC_RESULT_CACHE": str(cache)} if cache else {})
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(round(usage.ru_utime + usage.ru_stime, 1), round(time.perf_counter() - started, 1), round(peak))


def fuseloc(*arguments, **options) -> Cost:
    return measured(sys.executable, "-m", "fuseloc", *arguments, **options)
