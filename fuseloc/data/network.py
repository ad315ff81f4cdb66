"""Interaction networks: pairs of names, and the matrix that they make."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.data.ids.matching import Names
from fuseloc.data.readers.account import Account


@dataclass
class Pairs:
    """The interactions of one file. `ends` has two indices into `subjects` for each weight."""

    account: Account
    subjects: list[Names] = field(default_factory=list)
    ends: "array[int]" = field(default_factory=lambda: array("i"))
    weights: "array[float]" = field(default_factory=lambda: array("f"))
    lines: "array[int]" = field(default_factory=lambda: array("i"))  # only where a row can have several pairs

    @classmethod
    def of(cls, account: Account, subjects: list[Names], ends: NDArray[np.int32], weights: NDArray) -> "Pairs":
        return cls(account, subjects, array("i", ends.tobytes()), array("f", weights.tobytes()))

    def _matched(self, rows: Sequence[int]) -> tuple[NDArray, NDArray, NDArray[np.bool_]]:
        """The rows of each pair's two proteins, and whether the pair goes into the matrix."""
        first, second = np.asarray(rows, dtype=np.int64)[np.asarray(self.ends)].reshape(-1, 2).T
        return first, second, (first >= 0) & (second >= 0) & (first != second) & (np.asarray(self.weights) > 0)

    def count_rows(self, rows: Sequence[int]) -> tuple[int, int]:
        """How many of the file's rows give a pair, and how many give none because an id matches no protein."""
        first, second, kept = self._matched(rows)
        unmatched = (first < 0) | (second < 0)
        if not self.lines:
            return int(kept.sum()), int(unmatched.sum())
        lines = np.asarray(self.lines)
        return len(np.unique(lines[kept])), len(np.setdiff1d(lines[unmatched], lines[kept]))

    def matrix(self, rows: Sequence[int], size: int) -> csr_array:
        """The symmetric matrix for each subject's row. A pair that is repeated keeps its highest weight."""
        (first, second, kept), weights = self._matched(rows), np.asarray(self.weights, dtype=np.float32)
        keys = (np.minimum(first, second) * size + np.maximum(first, second))[kept]
        keys, pair = np.unique(keys, return_inverse=True)
        highest = np.zeros(len(keys), dtype=np.float32)
        np.maximum.at(highest, pair, weights[kept])
        low, high = (side.astype(np.int32) for side in np.divmod(keys, size))
        upper = csr_array((highest, (low, high)), shape=(size, size))
        return csr_array(upper + upper.T)
