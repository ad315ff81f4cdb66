"""The standard streams: messages, progress, and pipes that close."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from fuseloc.runtime import Progress, silent

EXIT_BAD_INPUT = 1
EXIT_INCOMPLETE = 3  # results were written, but a predictor that was asked for is missing from them
EXIT_INTERRUPTED = 130


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def unfailing(stream: TextIO) -> TextIO:
    """A standard stream that escapes letters which it lacks, and lets the run go on once `head` has closed it."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if not (stream.isatty() or stream.seekable()):
        pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
    stream.reconfigure(errors="backslashreplace")
    return stream


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time: the progress display replaces it while it runs.
        print(record.getMessage(), file=sys.stderr)


@contextmanager
def _bars() -> Iterator[Progress]:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
    )
    with rich.Progress(*columns, rich.TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, rich.TaskID] = {}

        def show(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total, completed=done)
            bars.update(tasks[task], completed=done, total=total)

        yield show


@contextmanager
def terminal(quiet: bool) -> Iterator[Progress]:
    """Shows the library's messages, and gives a `Progress` that draws bars if there is a terminal."""
    log, handler = logging.getLogger("fuseloc"), _Messages()
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(handler)
    try:
        if quiet or not sys.stderr.isatty():
            yield silent
        else:
            with _bars() as progress:
                yield progress
    finally:
        log.removeHandler(handler)
