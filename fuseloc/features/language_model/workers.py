"""Spreads the language model's work over this machine's cores, or over a Dask cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import NDArray

from fuseloc.errors import FuselocError
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.runtime import Runtime

_PROTEINS_PER_TASK = 8  # few, so that Ctrl-C waits for little
_CONNECT_SECONDS = 15


def _pool_some(backbone: Backbone, sequences: Sequence[str], folder: str | None) -> list[NDArray[np.float16]]:
    return [backbone.pooled(sequence, folder) for sequence in sequences]


@contextmanager
def _cluster(address: str) -> Iterator[None]:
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


def pooled_vectors(
    backbone: Backbone, sequences: Sequence[str], runtime: Runtime
) -> Generator[NDArray[np.float16], None, None]:
    """Each sequence's pooled states, in order, as they become ready."""
    if not sequences:
        return
    folder = str(runtime.esm_dir) if runtime.esm_dir else None
    with ExitStack() as stack:
        if runtime.scheduler:
            stack.enter_context(_cluster(runtime.scheduler))
            parallel = Parallel(-1, return_as="generator", batch_size=1, pre_dispatch=4096)
        else:
            backbone.session(folder)  # a download or its failure happens once, and here
            parallel = Parallel(runtime.jobs, backend="threading", return_as="generator")
        starts = range(0, len(sequences), _PROTEINS_PER_TASK)
        batches = (sequences[start : start + _PROTEINS_PER_TASK] for start in starts)
        for vectors in parallel(delayed(_pool_some)(backbone, batch, folder) for batch in batches):
            yield from vectors
