"""Runs one job: the same calls as `fuseloc annotate`, with the model already in memory."""

import logging
import random
import re
import tempfile
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from fuseloc.api.annotate import annotate_in_pieces
from fuseloc.data.readers.fasta import stream_fasta
from fuseloc.errors import FuselocError, InputError
from fuseloc.report.annotate.folder import save_annotation
from fuseloc.web.jobs import Job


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
    def __init__(self, job: Job) -> None:
        super().__init__(logging.WARNING)
        self.job = job

    def emit(self, record: logging.LogRecord) -> None:
        self.job.messages.append(_without_folders(record.getMessage(), self.job))


@dataclass(frozen=True)
class Worker:
    options: dict[str, Any]  # arguments of `annotate` that the server's owner chose
    most_proteins: int

    def __call__(self, job: Job) -> None:
        log, warnings = logging.getLogger("fuseloc"), _Warnings(job)
        log.addHandler(warnings)
        try:
            self._annotate(job)
        except FuselocError as error:
            raise FuselocError(_without_folders(str(error), job)) from error
        finally:
            log.removeHandler(warnings)

    def warm_up(self) -> None:
        """Annotates a sequence that no cache has, so that nobody's job waits for a download or for compiling."""
        with tempfile.TemporaryDirectory() as folder:
            fasta = Path(folder, "new.fasta")
            fasta.write_text(">new\nM" + "".join(random.choices("DEFHIKLPQRSVWY", k=60)), encoding="utf-8")
            self(Job("", Path(folder), {"sequences": [fasta]}))

    def _annotate(self, job: Job) -> None:
        def progress(task: str, done: int, total: int) -> None:
            job.progress = {"task": _without_folders(task, job), "done": int(done), "total": int(total)}

        sources = dict(job.request)
        [fasta] = sources.pop("sequences")
        if any(islice(stream_fasta(fasta), self.most_proteins, None)):
            raise InputError(fasta, f"has more than this server's limit of {self.most_proteins:,} proteins")
        pieces = annotate_in_pieces(fasta, progress=progress, **self.options, **sources)
        save_annotation((replace(piece, run=_without_folders(piece.run, job)) for piece in pieces), job.results)
