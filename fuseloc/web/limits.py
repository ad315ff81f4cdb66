"""The server's limits on uploads, jobs and stored results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 300 * 10**6  # all files of a job together
    pasted_bytes: int = 30 * 10**6  # the human proteome is 14 MB
    files: int = 40
    proteins: int = 50_000
    waiting: int = 24  # jobs, with the one that is running
    kept_bytes: int = 10 * 10**9  # all finished jobs' results
    hours: float = 24  # from a job's end until it is deleted
