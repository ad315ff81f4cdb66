"""A real `fuseloc serve` on loopback, for the benchmarks and tests of the server."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests


@contextmanager
def serving(*options: object, **process_options: Any) -> Iterator[str]:
    """The server's address, once it is warm."""
    command = [sys.executable, "-m", "fuseloc", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **process_options) as process:
        try:
            announced = process.stdout.readline().split()
            if not announced:
                raise RuntimeError("the server did not start")
            yield announced[2].rstrip("/")
        finally:
            process.terminate()
    if process.returncode and os.name == "posix":
        raise RuntimeError(f"the server stopped with exit code {process.returncode}")


def finished(address: str, submitted: requests.Response, seconds: float = 300) -> dict[str, Any]:
    """The status of a job, once it is done or has failed."""
    submitted.raise_for_status()
    status, deadline, wait = submitted.json(), time.monotonic() + seconds, 0.01
    while status["state"] in ("queued", "running"):
        if time.monotonic() > deadline:
            raise TimeoutError(status)
        time.sleep(wait := min(1.2 * wait, 0.5))
        status = requests.get(address + status["url"], timeout=seconds).json()
    return status
