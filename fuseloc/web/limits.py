"""The server's limits on uploads, jobs and stored results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 300 * 10**6  # all files of a job together
    pasted_bytes: int = 30 * 10**6  # the human proteome is 14 MB
    files: int = 40
    proteins: int = 50_000
    small_proteins: int = 100  # a job within both of these takes the lane for small jobs
    small_bytes: int = 10 * 10**6
    waiting: int = 24  # jobs, with those that are running
    kept_bytes: int = 10 * 10**9  # all finished jobs' results
    hours: float = 24  # from a job's end until it is deleted
