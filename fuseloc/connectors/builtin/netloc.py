"""The share of each location among a protein's partners and their partners."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.network import NetworkPredictor
from fuseloc.connectors.builtin.predictor import Floats, Training

_SECOND_STEP = 3.0
_PRIOR_MASS = 0.05


class NetLoc(NetworkPredictor):
    links: csr_array

    def __init__(self, name: str, material: Material) -> None:
        super().__init__(name, material)
        scale = diags_array(np.maximum(self.adjacency.sum(axis=1), 1) ** -0.5)
        self.links = csr_array(scale @ self.adjacency @ scale, dtype=np.float32)
        self._returns = self.links.power(2).sum(axis=1)[:, None]

    def _spread(self, values: Floats) -> Floats:
        near = self.links @ values
        return near + _SECOND_STEP * np.maximum(self.links @ near - self._returns * values, 0)

    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        mass = self._spread(training.patterns)
        positive = self._spread(training.values) + _PRIOR_MASS * training.rates[training.folds]
        return positive / (mass + _PRIOR_MASS)[:, training.pattern_of], (mass > 1e-5).any(axis=1)
