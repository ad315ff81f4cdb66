"""What the predictors on an interaction network share."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.predictor import Predictor
from fuseloc.errors import FuselocError


class NetworkPredictor(Predictor):
    unreached = "no known protein near it in the network"

    def __init__(self, name: str, material: Material) -> None:
        super().__init__(name, material)
        if material.network is None:
            raise FuselocError(f"the predictor {name} needs --network")
        self._outside = material.network.sum(axis=1) == 0
        # Between distinct sequences: the strongest edge between any of their proteins.
        edges, of, count = material.network.tocoo(), material.distinct.of, len(material.distinct)
        kept = np.flatnonzero((of[edges.row] != of[edges.col]) & (edges.data > 0))
        kept = kept[np.argsort(-edges.data[kept], kind="stable")]
        cells, first = np.unique(of[edges.row[kept]] * count + of[edges.col[kept]], return_index=True)
        self.adjacency = csr_array((edges.data[kept[first]], np.divmod(cells, count)), (count, count), np.float32)

    def _unusable(self) -> tuple[NDArray[np.bool_], str]:
        return self._outside, "not in the network"
