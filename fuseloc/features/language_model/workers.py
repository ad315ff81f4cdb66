"""Spreads the language model's work over this machine's cores, or over a Dask cluster."""

from collections.abc import Generator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fuseloc.features.language_model.backbone import Backbone
from fuseloc.runtime import Runtime

_PROTEINS_PER_TASK = 8  # few, so that Ctrl-C waits for little


def _pool_some(backbone: Backbone, folder: str | None, sequences: Sequence[str]) -> list[NDArray[np.float16]]:
    return [backbone.pooled(sequence, folder) for sequence in sequences]


def pooled_vectors(
    backbone: Backbone, sequences: Sequence[str], runtime: Runtime
) -> Generator[NDArray[np.float16], None, None]:
    """Each sequence's pooled states, in order, as they become ready."""
    folder = str(runtime.esm_dir) if runtime.esm_dir else None
    if sequences and not runtime.scheduler:
        backbone.session(folder)  # a download or its failure happens once, and here
    return runtime.spread(partial(_pool_some, backbone, folder), sequences, _PROTEINS_PER_TASK)
