"""Correlation-based feature selection, with the conventions of Weka's CfsSubsetEval.

A subset has merit if its members go with the truth and not with one another. It is the minimalist
ensemble's criterion in Lin et al. 2012, BMC Bioinformatics 13:157.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from fuseloc.selection.coding import Calls, Codes

_NEGLIGIBLE = 1e-6


def _shares(counts: NDArray) -> NDArray[np.float64]:
    return counts / max(counts.sum(), 1)


def _spread_missing(counts: NDArray) -> NDArray:
    """Shares out the first row and column, which count missing calls, by the observed frequencies."""
    both, rows, columns = counts[1:, 1:], counts[1:].sum(axis=1), counts[:, 1:].sum(axis=0)
    if not (rows.any() and columns.any()):
        return counts
    return (
        both
        + np.outer(_shares(rows), counts[0, 1:])
        + np.outer(counts[1:, 0], _shares(columns))
        + _shares(both) * counts[0, 0]
    )


def _symmetric_uncertainty(counts: NDArray) -> float:
    joint = _shares(counts)
    apart = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()
    return 2 * (apart - entr(joint).sum()) / apart if apart > _NEGLIGIBLE else 0.0


def associations(calls: Calls, truth: Codes, missing_separate: bool = False) -> NDArray[np.float64]:
    """The symmetric uncertainty, from 0 to 1, of each pair of predictors. The truth is the last row and column.

    With `missing_separate`, no call is one more thing that a predictor can say (Weka's -M).
    """
    width = len(calls.labels) + 1
    columns = [column + 1 for column in (*calls.codes.T, truth)]
    found = np.eye(len(columns))
    for first, second in combinations(range(len(columns)), 2):
        counts = np.bincount(columns[first] * width + columns[second], minlength=width**2).reshape(width, width)
        value = _symmetric_uncertainty(counts if missing_separate else _spread_missing(counts))
        found[first, second] = found[second, first] = value if value >= _NEGLIGIBLE else 0
    return found


class Merit:
    """The merit of subsets, given `associations`."""

    def __init__(self, associated: NDArray[np.float64]) -> None:
        rounded = associated.astype(np.float32).astype(float)  # as Weka keeps them, so that ties fall alike
        self.relevance = rounded[-1, :-1]
        # Weka counts unrelated predictors as copies, which keeps a constant one from looking original.
        self.redundancy = np.where(rounded[:-1, :-1] == 0, 1, rounded[:-1, :-1])

    def __call__(self, subset: Sequence[int]) -> float:
        return float(self.relevance[list(subset)].sum() / np.sqrt(self.redundancy[np.ix_(subset, subset)].sum()))

    def without_each(self, subset: Sequence[int]) -> NDArray[np.float64]:
        """The merit that is left when each member in turn is removed."""
        relevance, overlap = self.relevance[list(subset)], self.redundancy[np.ix_(subset, subset)].sum(axis=0)
        return (relevance.sum() - relevance) / np.sqrt(overlap.sum() - 2 * overlap + 1)
