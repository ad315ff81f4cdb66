"""Measures a call, or a whole process. It needs Linux or macOS."""

import json
import os
import resource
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
    """Through this file as a small launcher, since a child's peak memory starts at its parent's."""
    environment = os.environ | ({"FUSELOC_RESULT_CACHE": str(cache)} if cache else {})
    launcher = [sys.executable, __file__, *map(str, command)]
    done = subprocess.run(launcher, env=environment, stdout=subprocess.PIPE, check=True, **options)
    return Cost(*json.loads(done.stdout))


def fuseloc(*arguments, **options) -> Cost:
    return measured(sys.executable, "-m", "fuseloc", *arguments, **options)


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    wall, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print([round(usage.ru_utime + usage.ru_stime, 1), round(wall, 1), round(peak)])
