"""How a run uses the machine, and how it tells its caller about progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fuseloc.errors import FuselocError

Progress = Callable[[str, int, int], None]  # the task's name, how much is done, and its whole size


def silent(task: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def count_jobs(jobs: int | None) -> int:
    """`jobs`, or by default the cores that this process may use, within its affinity and quota."""
    from joblib import cpu_count

    if jobs is not None and jobs < 1:
        raise FuselocError(f"--jobs must be 1 or more, not {jobs}")
    return jobs or cpu_count()


@contextmanager
def limited_threads(jobs: int | None) -> Iterator[int]:
    """Holds the numerical libraries to one thread each, and gives the count of jobs.

    Work is spread by joblib alone, in pieces that do not depend on `jobs`, so results do not either.
    """
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield count_jobs(jobs)
