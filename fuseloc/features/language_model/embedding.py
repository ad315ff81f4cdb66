"""One short vector for each protein: the language model's states, projected, and its sorting signals."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.proteins import digest
from fuseloc.data.storage.cache import ResultCache
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.language_model.checkpoints import GRAPH_VERSION
from fuseloc.features.language_model.workers import Batch, run_backbone
from fuseloc.features.signals.descriptors import DESCRIPTOR_RANGE, SIGNAL_FEATURES, signal_features
from fuseloc.runtime import SERIAL, Runtime


@dataclass(frozen=True)
class Embedder:
    """A backbone with a projection that was fitted without labels, so that all heads can share it."""

    backbone: Backbone
    centre: NDArray[np.float32]  # of the pooled states, then of the signal descriptors
    spread: NDArray[np.float32]
    axes: NDArray[np.int8]  # pooled state by principal component
    axis_scales: NDArray[np.float32]

    def __post_init__(self) -> None:
        inputs = (self.backbone.width + len(SIGNAL_FEATURES),)
        shapes = (self.centre.shape, self.spread.shape, self.axes.shape)
        if shapes != (inputs, inputs, (self.backbone.width, len(self.axis_scales))):
            raise ValueError("the projection does not fit the backbone")

    @classmethod
    def fit(cls, backbone: Backbone, sequences: Sequence[str], pooled: NDArray, components: int) -> "Embedder":
        from sklearn.utils.extmath import randomized_svd

        both = np.hstack([pooled, signal_features(sequences)], dtype=np.float32)
        centre, spread = both.mean(axis=0), both.std(axis=0) + np.float32(1e-6)
        standard = ((both - centre) / spread)[:, : backbone.width]
        _, singular, axes = randomized_svd(standard, components, n_iter=2, random_state=0)
        # All components share one scale: whitening would amplify the noise of the last ones, and costs accuracy.
        gain = np.float32(np.mean(singular**2 / len(standard)) ** -0.5)
        largest = np.abs(axes).max(axis=1) / 127
        return cls(backbone, centre, spread, np.round(axes.T / largest).astype(np.int8), largest * gain)

    @property
    def width(self) -> int:
        return self.axes.shape[1] + len(SIGNAL_FEATURES)

    @cached_property
    def cache_settings(self) -> str:
        arrays = (self.centre, self.spread, self.axes, self.axis_scales)
        content = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        return f"{self.backbone} {GRAPH_VERSION} {content}"

    @cached_property
    def _projection(self) -> NDArray[np.float64]:
        return self.axes * self.axis_scales.astype(float)

    def project(
        self, sequences: Sequence[str], pooled: NDArray, descriptors: NDArray | None = None
    ) -> NDArray[np.float16]:
        """The vectors of sequences, from their pooled states. They are also written to the cache."""
        descriptors = signal_features(sequences) if descriptors is None else descriptors
        standard = (np.hstack([pooled, descriptors], dtype=float) - self.centre) / self.spread
        states, signals = np.hsplit(standard, [self.backbone.width])
        vectors = np.hstack([states @ self._projection, signals.clip(-DESCRIPTOR_RANGE, DESCRIPTOR_RANGE)]).astype(
            "<f2"
        )
        entries = {digest(sequence): vector.tobytes() for sequence, vector in zip(sequences, vectors, strict=True)}
        self._cache.put(entries)
        return vectors

    def keep(self, batch: Batch) -> None:
        """Caches the vectors of a pass that was run for the signals. Those that are cached already stay as they are."""
        cached = self.cached(batch.sequences)
        if rows := [row for row, sequence in enumerate(batch.sequences) if sequence not in cached]:
            self.project([batch.sequences[row] for row in rows], batch.pooled[rows], batch.descriptors[rows])

    @property
    def _cache(self) -> ResultCache:
        return ResultCache("sequence", self.cache_settings)

    def cached(self, sequences: Iterable[str]) -> dict[str, NDArray[np.float16]]:
        keys = {sequence: digest(sequence) for sequence in sequences}
        found = self._cache.get(list(keys.values()))
        return {sequence: np.frombuffer(found[key], "<f2") for sequence, key in keys.items() if key in found}

    def embed(self, sequences: Sequence[str], runtime: Runtime = SERIAL) -> NDArray[np.float32]:
        """A vector for each sequence, and zeros for an empty one. Only what is not cached is computed."""
        distinct = list(dict.fromkeys(filter(None, sequences)))
        vectors = self.cached(distinct)
        missing = [sequence for sequence in distinct if sequence not in vectors]
        with closing(run_backbone(self.backbone, missing, len(distinct), runtime)) as batches:
            for batch in batches:
                projected = self.project(batch.sequences, batch.pooled, batch.descriptors)
                vectors.update(zip(batch.sequences, projected, strict=True))
        vectors[""] = np.zeros(self.width, "<f2")
        return np.array([vectors[sequence] for sequence in sequences], np.float32).reshape(-1, self.width)
