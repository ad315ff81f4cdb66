"""How a run uses the machine, and how it tells its caller about progress."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, TypeVar

from fuseloc.errors import FuselocError

Progress = Callable[[str, int, int], None]  # the task's name, how much is done, and its whole size
Item = TypeVar("Item")
Result = TypeVar("Result")
_CONNECT_SECONDS = 15


def silent(task: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    """Inside this block, joblib sends its tasks to the Dask scheduler at `address`."""
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise FuselocError('--scheduler needs Dask: in fuseloc\'s folder, run pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FuselocError(f"no Dask scheduler answers at {address}: {error}") from error
    # Workers from a job queue can be a long time coming.
    with client, client.as_current(), parallel_config("dask", client=client, wait_for_workers_timeout=24 * 3600):
        yield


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

    def spread(
        self, work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item], size: int, task: str = ""
    ) -> Generator[Result, None, None]:
        """Runs a function over batches of items, on the Dask cluster if there is one, or else on `jobs` threads.

        Args:
            work: Gives a result for each item of a batch. It is pickled with each batch, so it should be small.
            items: What to work on. With none, the cluster is not contacted.
            size: How many items make a batch. Ctrl-C waits for the batches that have started.
            task: The name under which progress is reported, if any.

        Returns:
            Each item's result, in order, as it becomes ready. Close the generator if you may stop early.
        """
        from joblib import Parallel, delayed

        if not len(items):
            return
        with ExitStack() as stack:
            if self.scheduler:
                stack.enter_context(_cluster(self.scheduler))
                parallel = Parallel(-1, return_as="generator", batch_size=1, pre_dispatch=4096)
            else:
                parallel = Parallel(self.jobs, backend="threading", return_as="generator")
            batches = parallel(delayed(work)(items[start : start + size]) for start in range(0, len(items), size))
            for number, results in enumerate(batches, 1):
                if task:
                    self.progress(task, min(number * size, len(items)), len(items))
                yield from results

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
