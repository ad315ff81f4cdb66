"""A bounded queue of jobs, which run one at a time and expire."""

import logging
import queue
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fuseloc.errors import FuselocError
from fuseloc.web.limits import Limits

log = logging.getLogger(__name__)
_TIDY_SECONDS = 60


class BusyError(FuselocError):
    """The server has no room for another job just now."""


@dataclass
class Job:
    id: str
    folder: Path
    request: dict[str, Any] = field(default_factory=dict)
    state: str = "queued"  # then running, and done or failed
    progress: dict[str, Any] | None = None
    messages: list[str] = field(default_factory=list)
    error: str | None = None
    ended: float | None = None
    size: int = 0

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def results(self) -> Path:
        return self.folder / "results"


class Jobs:
    def __init__(self, folder: Path, work: Callable[[Job], None], limits: Limits) -> None:
        self.limits = limits
        self._folder, self._work = folder, work
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._queue: queue.SimpleQueue[Job] = queue.SimpleQueue()
        threading.Thread(target=self._run_all, name="jobs", daemon=True).start()

    def submit(self, receive: Callable[[Path], dict[str, Any]]) -> Job:
        """Queues a job. `receive` saves its inputs, and is called only if the queue has room."""
        self._expire()
        name = secrets.token_urlsafe(24)
        job = Job(name, self._folder / secrets.token_hex(8))  # the id is a secret: keep it out of paths
        with self._lock:
            if sum(other.ended is None for other in self._jobs.values()) >= self.limits.waiting:
                raise BusyError("the server is busy: its queue is full; try again in a little while")
            if sum(other.size for other in self._jobs.values()) >= self.limits.kept_bytes:
                raise BusyError("the server is busy: its room for results is full until some expire or are deleted")
            self._jobs[name] = job
        try:
            job.request = receive(job.uploads)
        except BaseException:
            self.delete(job)
            raise
        self._queue.put(job)
        return job

    def get(self, name: str) -> Job | None:
        self._expire()
        return self._jobs.get(name)

    def ahead_of(self, job: Job) -> int:
        with self._lock:
            unfinished = [other.id for other in self._jobs.values() if other.ended is None]
        return unfinished.index(job.id) if job.id in unfinished else 0

    def delete(self, job: Job) -> None:
        with self._lock:
            self._jobs.pop(job.id, None)
        shutil.rmtree(job.folder, ignore_errors=True)

    def _expire(self) -> None:
        oldest = time.time() - 3600 * self.limits.hours
        with self._lock:
            expired = [job for job in self._jobs.values() if job.ended is not None and job.ended < oldest]
        for job in expired:
            self.delete(job)

    def _run_all(self) -> None:
        while True:
            try:
                self._run(self._queue.get(timeout=_TIDY_SECONDS))
            except queue.Empty:
                self._expire()

    def _run(self, job: Job) -> None:
        job.state = "running"
        try:
            self._work(job)
            job.size = sum(path.stat().st_size for path in job.results.iterdir())
        except FuselocError as error:
            job.error = str(error)
        except Exception:  # one job's fault must not end the queue
            log.exception("a job failed")
            job.error = "the job failed on the server, whose log has the details"
        shutil.rmtree(job.folder if job.error else job.uploads, ignore_errors=True)
        job.ended = time.time()
        job.state = "failed" if job.error else "done"
