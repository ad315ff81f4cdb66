"""Checks and runs jobs through `Localizer`, as `fuseloc annotate` does, with the model already in memory."""

import logging
import random
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import stream_fasta
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.localizer import Localizer
from fuseloc.ensemble.result import Annotation
from fuseloc.ensemble.sources import Sources
from fuseloc.errors import FuselocError, InputError
from fuseloc.report.annotate.folder import save_annotation
from fuseloc.web.fields import in_form_words
from fuseloc.web.jobs import Job

_FORM_FROM_REPORT = "../../../../"
_TIMED_PROTEINS, _TYPICAL_LENGTH = 12, 450
_COMBINED_COST = 2  # a network or known locations add a fit to the work on each protein


def _without_folders(value: Any, job: Job) -> Any:
    """The value, with the server's folders removed from the uploads' paths."""
    if isinstance(value, dict):
        return {key: _without_folders(item, job) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_folders(item, job) for item in value]
    if isinstance(value, str | Path):
        return re.sub(re.escape(str(job.uploads)) + r"[\\/]\d+[\\/]", "", str(value))
    return value


class _Warnings(logging.Handler):
    """Keeps this thread's warnings for its job. Other threads work for other users."""

    def __init__(self, job: Job) -> None:
        super().__init__(logging.WARNING)
        self.job, self.thread = job, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        message = in_form_words(_without_folders(record.getMessage(), self.job))
        if record.thread == self.thread and message not in self.job.messages:
            self.job.messages.append(message)


@contextmanager
def _speaking_to_sender(job: Job) -> Iterator[None]:
    log, warnings = logging.getLogger("fuseloc"), _Warnings(job)
    log.addHandler(warnings)
    try:
        yield
    except FuselocError as error:
        raise FuselocError(_without_folders(str(error), job)) from error
    finally:
        log.removeHandler(warnings)


def _sources(job: Job) -> dict[str, Any]:
    return {name: value for name, value in job.request.items() if name not in ("sequences", "blind")}


@dataclass
class Worker:
    options: dict[str, Any]  # arguments of `Localizer` that the server's owner chose
    most_proteins: int
    seconds_a_job: float = 0
    seconds_a_protein: float = 0

    def check(self, job: Job) -> None:
        """Reads and matches all inputs. They are not kept, since a full queue's would not fit in memory."""
        started, fasta = time.monotonic(), job.request["sequences"]
        with _speaking_to_sender(job):
            proteins = Proteins(list(islice(stream_fasta(fasta), self.most_proteins + 1)))
            if len(proteins) > self.most_proteins:
                raise InputError(fasta, f"has more than this server's limit of {self.most_proteins:,} proteins")
            model = self.options.get("model")
            load_inputs(proteins, Sources(**_sources(job)), literal=bool(model and model.literal))
        each = self.seconds_a_protein * (_COMBINED_COST if job.request.keys() & {"network", "known"} else 1)
        job.proteins, job.count = proteins.ids[:3], len(proteins)
        job.seconds = time.monotonic() - started + self.seconds_a_job + each * job.count

    def run(self, job: Job) -> None:
        def progress(task: str, done: int, total: int) -> None:
            job.stop_if_cancelled()
            job.progress = {"task": _without_folders(task, job), "done": int(done), "total": int(total)}

        def for_sender(piece: Annotation) -> Annotation:
            job.stop_if_cancelled()
            return replace(piece, run=_without_folders(piece.run, job))

        with _speaking_to_sender(job):
            localizer = Localizer(**self.options, blind=job.request.get("blind", False), progress=progress)
            pieces = localizer.predict_in_pieces(job.request["sequences"], **_sources(job))
            save_annotation(map(for_sender, pieces), job.results, back=_FORM_FROM_REPORT)

    def warm_up(self) -> None:
        """Loads and compiles everything, so that no job waits for that, and times this machine for the estimates."""
        self._seconds_for(1)
        self.seconds_a_job, several = self._seconds_for(1), self._seconds_for(1 + _TIMED_PROTEINS)
        self.seconds_a_protein = max(several - self.seconds_a_job, several / 4) / _TIMED_PROTEINS

    def _seconds_for(self, count: int) -> float:
        """Annotates random sequences, which no cache has."""
        sequences = ("".join(random.choices("ACDEFGHIKLMNPQRSTVWY", k=_TYPICAL_LENGTH)) for _ in range(count))
        with tempfile.TemporaryDirectory() as folder:
            fasta, started = Path(folder, "new.fasta"), time.monotonic()
            fasta.write_text("".join(f">p{row}\nM{text}\n" for row, text in enumerate(sequences)), encoding="utf-8")
            self.run(Job("", Path(folder), {"sequences": fasta}))
        return time.monotonic() - started
