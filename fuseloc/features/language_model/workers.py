"""One pass of the language model over each protein, for its vector and its signals, here or on a Dask cluster."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.proteins import digest
from fuseloc.features.language_model.backbone import Backbone, pool
from fuseloc.features.signals.descriptors import signal_features
from fuseloc.features.signals.scoring import model_name, scores_cache, shipped_model
from fuseloc.runtime import Runtime

TASK = "Reading sequences"
_PROTEINS_PER_TASK = 8  # few, so that Ctrl-C waits for little
_SAVED_EVERY = 128  # proteins; at most this many are lost to an interruption


class Batch(NamedTuple):
    """What the pass gave for some sequences."""

    sequences: Sequence[str]
    pooled: NDArray[np.float16]
    descriptors: NDArray[np.float32]  # their `signal_features`
    signals: dict[bytes, bytes]  # their `SignalScores` by digest; empty if no signal model reads this backbone


def _pass(backbone: Backbone, folder: str | None, sequences: Sequence[str]) -> list[tuple[NDArray, NDArray, bytes]]:
    model, results = shipped_model(model_name(backbone)), []
    fed = model.is_fed_by(backbone)
    for sequence, descriptors in zip(sequences, signal_features(sequences), strict=True):
        states = backbone.states(sequence, folder)
        pooled, signals = pool(states), b""
        if fed:
            last = states[len(model.backbone.layers) - 1]
            signals = model.scores(sequence, last, pooled[: model.backbone.width], descriptors).to_bytes()
        results.append((pooled, descriptors, signals))
    return results


def run_backbone(
    backbone: Backbone, sequences: Sequence[str], total: int, runtime: Runtime
) -> Generator[Batch, None, None]:
    """Runs the backbone on each sequence, and writes the signals' scores to their cache.

    Args:
        backbone: The model to run.
        sequences: Distinct, and none empty.
        total: Their number with those that were cached already, for the progress.
        runtime: Where to run.

    Returns:
        The results in order, a batch at a time. Close the generator if you may stop early.
    """
    folder = str(runtime.esm_dir) if runtime.esm_dir else None
    if sequences and not runtime.scheduler:
        backbone.session(folder)  # a download or its failure happens once, and here
    cached, ready = total - len(sequences), []
    runtime.progress(TASK, cached, total)
    with closing(runtime.spread(partial(_pass, backbone, folder), sequences, _PROTEINS_PER_TASK)) as results:
        for done, result in enumerate(results, 1):
            ready.append(result)
            if len(ready) == _SAVED_EVERY or done == len(sequences):
                some, (pooled, descriptors, scores) = sequences[done - len(ready) : done], zip(*ready, strict=True)
                signals = {digest(sequence): packed for sequence, packed in zip(some, scores, strict=True) if packed}
                if signals:
                    scores_cache(model_name(backbone)).put(signals)
                yield Batch(some, np.array(pooled), np.array(descriptors), signals)
                runtime.progress(TASK, cached + done, total)
                ready = []
