"""The presets' language-model vectors for the training sets. The pooled states are cached, as they take hours."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

from benchmarks.corpus import swissprot
from benchmarks.presets import DESIGNS
from fuseloc.data.proteins import digest
from fuseloc.data.storage.cache import ResultCache
from fuseloc.ensemble.model.files import SHIPPED, load_model
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.language_model.checkpoints import GRAPH_VERSION
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.features.language_model.workers import pooled_vectors

_BATCH = 1000


def pooled(backbone: Backbone, sequences: Sequence[str]) -> NDArray[np.float16]:
    store, cuts = ResultCache("pooled", repr((backbone, GRAPH_VERSION))), [backbone.cut(s) for s in sequences]
    found = store.get(list(map(digest, cuts)))
    missing = [cut for cut in dict.fromkeys(cuts) if digest(cut) not in found]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        new = {digest(c): v.tobytes() for c, v in zip(batch, pooled_vectors(backbone, batch, cpu_count()), strict=True)}
        store.put(new)
        found |= new
    return np.array([np.frombuffer(found[digest(cut)], np.float16) for cut in cuts])


@cache
def embedder_of(preset: str) -> Embedder:
    """The shipped one, which never saw a label, so that users' caches stay valid; or a new one for a new backbone."""
    backbone, components, *_ = DESIGNS[preset]
    if (SHIPPED / preset).is_dir() and load_model(preset=preset).embedder.backbone == backbone:
        return load_model(preset=preset).embedder
    sample = swissprot().inputs.proteins.sequences[::2]
    return Embedder.fit(backbone, sample, pooled(backbone, sample), components)


def vectors_of(embedder: Embedder, sequences: Sequence[str]) -> NDArray[np.float32]:
    cached = embedder.cached(sequences)
    missing = [sequence for sequence in dict.fromkeys(sequences) if sequence and sequence not in cached]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        embedder.project(batch, pooled(embedder.backbone, batch))
    return embedder.embed(sequences)
