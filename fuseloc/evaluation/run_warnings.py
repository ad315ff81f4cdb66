"""Keeps a study's warnings, so that its page shows what the terminal did."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Options = ParamSpec("Options")
Result = TypeVar("Result")
log = logging.getLogger("fuseloc")


class _Recorder(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._fallback = None if log.hasHandlers() else logging.lastResort  # adding any handler switches that off

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())
        if self._fallback:
            self._fallback.handle(record)


def records_warnings(study: Callable[Options, Result]) -> Callable[Options, Result]:
    """Puts the warnings that a function logs in its result's `run`."""

    @wraps(study)
    def recording(*arguments: Options.args, **options: Options.kwargs) -> Result:
        log.addHandler(recorder := _Recorder())
        try:
            result = study(*arguments, **options)
        finally:
            log.removeHandler(recorder)
        vars(result)["run"]["warnings"] = list(dict.fromkeys(recorder.messages))
        return result

    return recording
