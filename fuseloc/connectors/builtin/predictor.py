"""What every trainable predictor does the same way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.connectors.builtin import Material
from fuseloc.data.evidence import MOST_SUPPORT, Evidence
from fuseloc.data.known import Labels

Floats = NDArray[np.float32]
_LEAST_PROBABILITY = 1e-6


class Training:
    """Labels by distinct sequence."""

    def __init__(self, labels: Labels, folds: NDArray[np.integer]) -> None:
        missing = np.isnan(labels)
        self.values: Floats = np.where(missing, np.float32(0), labels)
        self.labelled = np.asarray(~missing.all(axis=1))
        self.folds = np.unique(folds, return_inverse=True)[1]
        self.fold_rows = [np.flatnonzero(self.folds == fold) for fold in range(self.folds.max(initial=-1) + 1)]
        # Most places were looked for in the same proteins, so sums over those are taken once for each pattern.
        packed = np.packbits(np.ascontiguousarray(missing.T), axis=1)
        self.pattern_of = pd.factorize(np.array([column.tobytes() for column in packed], dtype=object))[0]
        self.patterns: Floats = (~missing[:, np.unique(self.pattern_of, return_index=True)[1]]).astype(np.float32)

    def outside_folds(self, values: NDArray) -> NDArray[np.float64]:
        """For each fold, the sum of the other folds' rows."""
        sums = np.array([values[rows].sum(axis=0, dtype=float) for rows in self.fold_rows])
        return sums.sum(axis=0) - sums

    @cached_property
    def counts(self) -> NDArray[np.float64]:
        """By fold and place, how many labels the other folds have."""
        return self.outside_folds(self.patterns)[:, self.pattern_of]

    @cached_property
    def rates(self) -> Floats:
        """By fold and place, the base rate in the other folds.

        Leaving out the protein alone would not do: its rate would be lower just when its own label is 1.
        """
        return ((self.outside_folds(self.values) + 0.5) / (self.counts + 1)).astype(np.float32)

    @cached_property
    def scales(self) -> Floats:
        """By fold and place, what turns a least-squares estimate into standard deviations of the label.

        A missing label adds nothing to such a fit, so the others are scaled up to stand for it.
        """
        looked_at = (self.counts + 1) / (self.outside_folds(self.labelled[:, None]) + 1)
        return (1 / np.maximum(looked_at, 0.1) / np.sqrt(self.rates * (1 - self.rates))).astype(np.float32)


class Predictor(ABC):
    """Probabilities for all proteins, none of which depends on the protein's own label.

    Identical sequences count as one protein, so that they cannot vouch for each other.
    """

    cross_fitted = False  # whether a row depends on no label of its whole fold
    unreached = "no known protein in another fold"  # why a usable protein has no call
    links: csr_array | None = None  # the weight of each sequence as support for each other

    def __init__(self, name: str, material: Material) -> None:
        self.name, self.material = name, material
        self._ids = np.array(material.proteins.ids, dtype=object)

    @abstractmethod
    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        """For each distinct sequence, its probabilities and whether it has a call."""

    def _unusable(self) -> tuple[NDArray[np.bool_], str]:
        """The proteins that no labels could give a call, and why."""
        return ~self.material.proteins.has_sequence, "no sequence"

    def fit(self, labels: Labels, places: Sequence[str], folds: NDArray[np.integer]) -> Self:
        """Takes labels from 0 to 1, or NaN, by protein and place, and a fold for every protein."""
        distinct = self.material.distinct
        labels = np.asarray(labels, dtype=np.float32)
        merged, merged_folds = labels[distinct.rows], np.asarray(folds)[distinct.rows]
        twins = np.flatnonzero(np.bincount(distinct.of)[distinct.of] > 1)
        if len(twins):
            means = pd.DataFrame(labels[twins]).groupby(distinct.of[twins]).mean()
            merged[means.index] = means
            np.minimum.at(merged_folds, distinct.of, folds)
        self._training, self._places = Training(merged, merged_folds), list(places)
        self._labelled = ~np.isnan(labels).all(axis=1)
        return self

    def predict(self, support: NDArray[np.bool_] | bool = False) -> Evidence:
        """The scores of all proteins, with the partners or homologues of those that `support` marks."""
        probabilities, reached = self._probabilities(self._training)
        of = self.material.distinct.of
        unusable, why = self._unusable()
        called = reached[of] & ~unusable
        scores = probabilities[of[called]]
        np.clip(scores, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY, out=scores)
        reasons = dict.fromkeys(self._ids[~called], self.unreached) | dict.fromkeys(self._ids[unusable], why)
        return Evidence(
            self.name,
            pd.DataFrame(scores, self._ids[called], self._places, copy=False),
            reasons=reasons,
            support=self._support(self.links, called & support) if np.any(support) and self.links is not None else None,
        )

    def _support(self, links: csr_array, called: NDArray[np.bool_]) -> pd.DataFrame:
        """Each called protein's heaviest labelled links, with their share of the weight of all."""
        of = self.material.distinct.of
        names = pd.Series(self._ids[self._labelled], of[self._labelled]).sort_values()
        names = names[~names.index.duplicated()].sort_index()
        found = links[of[called]][:, names.index.to_numpy()].tocoo()
        table = pd.DataFrame({"row": found.row, "column": found.col, "weight": found.data})
        table["weight"] /= np.bincount(found.row, found.data)[found.row]
        table = table.iloc[np.lexsort((found.col, -found.data, found.row))].groupby("row").head(MOST_SUPPORT)
        columns = {"id": self._ids[called][table["row"]], "other": names.to_numpy()[table["column"]]}
        return pd.DataFrame(columns | {"weight": table["weight"].to_numpy()})
