"""How a run uses the machine, and how it tells its caller about progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, TypeVar

from fuseloc.errors import FuselocError

Progress = Callable[[str, int, int], None]  # the task's name, how much is done, and its whole size
Item = TypeVar("Item")
Result = TypeVar("Result")


def silent(task: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Runtime:
    """The settings that change how fast a run is, and never its results.

    Attributes:
        jobs: How many cores to use.
        progress: Called with a task's name, the count done and the total.
        esm_dir: A folder with ESM-2's weights, in place of the download.
        scheduler: The address of a Dask scheduler, whose workers then do the work on sequences.
    """

    jobs: int = 1
    progress: Progress = silent
    esm_dir: str | PathLike[str] | None = None
    scheduler: str | None = None

    def map(self, work: Callable[[Item], Result], items: Sequence[Item], task: str = "") -> Iterator[Result]:
        """The work's result for each item, in order, from `jobs` threads. A named `task` reports its progress."""
        from joblib import Parallel, delayed

        results = Parallel(self.jobs, backend="threading", return_as="generator")(map(delayed(work), items))
        for done, result in enumerate(results, 1):
            if task:
                self.progress(task, done, len(items))
            yield result

    def for_batch(self, before: int, size: int, total: int) -> "Runtime":
        """For `size` proteins that come after `before` others, so that all `total` share one progress bar."""
        progress = self.progress
        return replace(self, progress=lambda task, done, of: progress(task, before + size * done // max(of, 1), total))


SERIAL = Runtime()


@contextmanager
def running(jobs: int | None = None, **settings: Any) -> Iterator[Runtime]:
    """A `Runtime`, by default with all the cores that this process may use.

    The numerical libraries get one thread each. Work is split into pieces that do not depend on `jobs`, so results
    do not either.
    """
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded to be limited)
    from joblib import cpu_count
    from threadpoolctl import threadpool_limits

    if jobs is not None and jobs < 1:
        raise FuselocError(f"--jobs must be 1 or more, not {jobs}")
    with threadpool_limits(1):
        yield Runtime(jobs or cpu_count(), **settings)
