"""Interaction networks: pairs of names, and the matrix that they make."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from fuseloc.data.ids.matching import Names
from fuseloc.data.readers.tables import BadRows


@dataclass
class Pairs:
    """The interactions of one file. `ends` has two indices into `subjects` for each weight."""

    bad: BadRows
    subjects: list[Names] = field(default_factory=list)
    ends: "array[int]" = field(default_factory=lambda: array("i"))
    weights: "array[float]" = field(default_factory=lambda: array("f"))

    def matrix(self, rows: Sequence[int], size: int) -> csr_array:
        """The symmetric matrix for each subject's row. A pair that is repeated keeps its highest weight."""
        first, second = np.asarray(rows, dtype=np.int64)[np.asarray(self.ends)].reshape(-1, 2).T
        weights = np.asarray(self.weights, dtype=np.float32)
        kept = (first >= 0) & (second >= 0) & (first != second) & (weights > 0)
        keys = (np.minimum(first, second) * size + np.maximum(first, second))[kept]
        keys, pair = np.unique(keys, return_inverse=True)
        highest = np.zeros(len(keys), dtype=np.float32)
        np.maximum.at(highest, pair, weights[kept])
        low, high = (side.astype(np.int32) for side in np.divmod(keys, size))
        upper = csr_array((highest, (low, high)), shape=(size, size))
        return csr_array(upper + upper.T)
