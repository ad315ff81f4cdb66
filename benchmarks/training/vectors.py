"""The language models' vectors for training. The reference data's ready-made ones spare hours, but are not needed."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchmarks.datasets import DATA
from benchmarks.training.presets import Reader
from fuseloc.data.library import load_library
from fuseloc.data.proteins import digest
from fuseloc.ensemble.model.files import PRESETS, load_model
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.features.signals.descriptors import signal_features
from fuseloc.runtime import SERIAL, Runtime

READY_MADE = DATA / "library" / "vectors"
_CHECKED, _MOST_ERROR = 8, 0.05  # proteins that are embedded again, and their error relative to the vectors' spread
_FITTED_ON = 14_000  # proteins, for a new projection


@cache
def embedder_of(reader: Reader) -> Embedder:
    """The shipped one, which never saw a label, so that users' caches stay valid; or one for a new backbone."""
    for model in map(load_model, [None] * len(PRESETS), PRESETS):
        second = model.library.second if model.library else None
        for embedder in (model.embedder, *([second.embedder] if second else [])):
            if embedder.backbone == reader.backbone:
                return embedder
    if (ready := READY_MADE / f"{reader.name}_projection.npz").exists():
        return Embedder(reader.backbone, **np.load(ready))
    sample = load_library().sequences[:: len(load_library()) // _FITTED_ON]
    return Embedder.fit(reader.backbone, sample, np.array(list(map(reader.backbone.pooled, sample))), reader.components)


def take_ready_made(reader: Reader, sequences: Sequence[str]) -> None:
    """Puts the ready-made vectors of some sequences into the result cache, once a sample agrees with our own."""
    embedder, path = embedder_of(reader), READY_MADE / f"{reader.name}.npz"
    missing = sorted(set(sequences) - embedder.cached(sequences).keys() - {""}, key=digest)
    if not (missing and path.exists()):
        return
    with np.load(path) as stored:
        row_of = {key.tobytes(): row for row, key in enumerate(stored["digests"])}
        if not (missing := [sequence for sequence in missing if digest(sequence) in row_of]):
            return
        components = stored["components"][[row_of[digest(sequence)] for sequence in missing]] * stored["scales"]
    own = embedder.embed(missing[:_CHECKED])[:, : reader.components]
    if (error := np.std(own - components[:_CHECKED]) / own.std()) > _MOST_ERROR:
        raise ValueError(f"{path} differs from this program's own vectors by {error:.0%}")
    width = reader.backbone.width
    signals = ((signal_features(missing) - embedder.centre[width:]) / embedder.spread[width:]).clip(-5, 5)
    vectors = np.hstack([components, signals]).astype("<f2")
    embedder._cache.put({digest(sequence): vector.tobytes() for sequence, vector in zip(missing, vectors, strict=True)})


def vectors_of(reader: Reader, sequences: Sequence[str], runtime: Runtime = SERIAL) -> NDArray[np.float32]:
    take_ready_made(reader, sequences)
    return embedder_of(reader).embed(sequences, runtime)
