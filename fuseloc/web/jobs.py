"""A bounded queue of jobs, which expire. Small jobs have a lane of their own, and never wait for a proteome."""

import logging
import queue
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from fuseloc.errors import FuselocError
from fuseloc.web.limits import Limits

log = logging.getLogger(__name__)
_TIDY_SECONDS = 60


class BusyError(FuselocError):
    """The server has no room for another job just now."""


class CancelledError(Exception):
    """Ends the work on a job that was deleted."""


@dataclass(eq=False)
class Job:
    id: str
    folder: Path
    request: dict[str, Any] = field(default_factory=dict)  # the arguments of `annotate`
    files: list[Path] = field(default_factory=list)  # its uploads
    state: str = "checking"  # then queued, running, and done or failed
    proteins: list[str] = field(default_factory=list)  # the first few ids
    count: int = 0  # of proteins
    seconds: float = 0  # how long it is expected to run
    small: bool = False
    cancelled: bool = False
    progress: dict[str, Any] | None = None
    messages: list[str] = field(default_factory=list)
    error: str | None = None
    submitted: float = field(default_factory=time.time)
    started: float | None = None
    ended: float | None = None
    size: int = 0  # of its results, in bytes

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def seconds_left(self) -> float:
        return max(self.seconds - (time.time() - self.started if self.started else 0), 0)

    def stop_if_cancelled(self) -> None:
        if self.cancelled:
            raise CancelledError


class Work(Protocol):
    def check(self, job: Job) -> None:
        """Raises `FuselocError` for bad input, or else sets the job's `proteins`, `count` and `seconds`."""

    def run(self, job: Job) -> None:
        """Writes the job's results."""


class Jobs:
    def __init__(self, folder: Path, work: Work, limits: Limits) -> None:
        self.limits = limits
        self._folder, self._work = folder, work
        self._jobs: dict[str, Job] = {}  # in the order in which they were queued
        self._lock = threading.Lock()
        self._large_check = threading.Lock()  # one at a time, to bound memory
        self._lanes: dict[bool, queue.SimpleQueue[Job]] = {small: queue.SimpleQueue() for small in (True, False)}
        for lane in self._lanes.values():
            threading.Thread(target=self._run_all, args=(lane,), name="jobs", daemon=True).start()

    def submit(self, receive: Callable[[Job], None]) -> Job:
        """Checks and queues a job. `receive` saves its inputs, and is called only if the queue has room."""
        self._expire()
        job = Job(secrets.token_urlsafe(24), self._folder / secrets.token_hex(8))  # the id stays out of paths
        with self._lock:
            if sum(other.ended is None for other in self._jobs.values()) >= self.limits.waiting:
                raise BusyError("the server is busy: its queue is full; try again in a little while")
            if sum(other.size for other in self._jobs.values()) >= self.limits.kept_bytes:
                raise BusyError("the server is busy: its room for results is full until some expire or are deleted")
            self._jobs[job.id] = job
        try:
            receive(job)
            light = sum(path.stat().st_size for path in job.files) <= self.limits.small_bytes
            with threading.Lock() if light else self._large_check:
                self._work.check(job)
        except BaseException:
            self.delete(job)
            raise
        with self._lock:
            job.small, job.state = light and job.count <= self.limits.small_proteins, "queued"
            self._jobs[job.id] = self._jobs.pop(job.id)
            self._lanes[job.small].put(job)
        return job

    def get(self, name: str) -> Job | None:
        self._expire()
        return self._jobs.get(name)

    def ahead_of(self, job: Job) -> list[Job]:
        """The jobs of its lane that come first."""
        with self._lock:
            lane = [one for one in self._jobs.values() if one.small == job.small and one.state in ("queued", "running")]
        return lane[: lane.index(job)] if job in lane else []

    def delete(self, job: Job) -> None:
        """Forgets a job, and cancels it if it has not ended. A running one's files go when its work stops."""
        with self._lock:
            self._jobs.pop(job.id, None)
            job.cancelled, running = True, job.state == "running"
        if not running:
            shutil.rmtree(job.folder, ignore_errors=True)

    def _expire(self) -> None:
        oldest = time.time() - 3600 * self.limits.hours
        with self._lock:
            expired = [job for job in self._jobs.values() if job.ended is not None and job.ended < oldest]
        for job in expired:
            self.delete(job)

    def _run_all(self, lane: queue.SimpleQueue[Job]) -> None:
        while True:
            try:
                self._run(lane.get(timeout=_TIDY_SECONDS))
            except queue.Empty:
                self._expire()

    def _run(self, job: Job) -> None:
        with self._lock:
            if job.cancelled:
                return
            job.started, job.state = time.time(), "running"
        try:
            self._work.run(job)
            job.size = sum(path.stat().st_size for path in job.results.iterdir())
        except (FuselocError, CancelledError) as error:
            job.error = str(error)
        except Exception:  # one job's fault must not end the queue
            log.exception("a job failed")
            job.error = "the job failed on the server, whose log has the details"
        shutil.rmtree(job.folder if job.error else job.uploads, ignore_errors=True)
        with self._lock:
            job.ended, job.state = time.time(), "failed" if job.error else "done"
        if job.cancelled:
            self.delete(job)
