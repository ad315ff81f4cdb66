"""Least-squares SVMs on composition. They reimplement the ideas of SubLoc, CELLO and Subcell, not their models."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.predictor import Floats
from fuseloc.connectors.builtin.ridge import RidgePredictor
from fuseloc.features.composition import pair_composition, residue_composition

_LANDMARKS = 512
_PENALTY = 5.0


class CompositionSvm(RidgePredictor):
    """An RBF kernel, approximated by Nyström's method."""

    def __init__(self, name: str, material: Material) -> None:
        vectors = StandardScaler(copy=False).fit_transform(np.sqrt(self._composition(material.distinct.sequences)))
        # The sequences are in the order of their digests, so the first are a fair sample.
        kernel = rbf_kernel(vectors, vectors[:_LANDMARKS], gamma=0.5 / vectors.shape[1])
        values, axes = np.linalg.eigh(kernel[:_LANDMARKS].astype(float))
        whitening = (axes / np.sqrt(np.maximum(values, 1e-3))).astype(np.float32)
        super().__init__(name, material, kernel @ whitening, _PENALTY)

    @staticmethod
    @abstractmethod
    def _composition(sequences: Sequence[str]) -> Floats: ...


class ResidueSvm(CompositionSvm):
    _composition = staticmethod(residue_composition)


class PairSvm(CompositionSvm):
    _composition = staticmethod(pair_composition)


class GappedSvm(CompositionSvm):
    @staticmethod
    def _composition(sequences: Sequence[str]) -> Floats:
        return np.hstack([pair_composition(sequences, gap) for gap in (1, 2, 3)])
