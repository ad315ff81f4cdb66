"""Annotations by kind of evidence, the library's and the user's alike, as one sparse table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, diags_array, hstack

# From the most direct to the least. data/library/README.md says what each means.
KINDS = CURATED, EXPERIMENT, UNSTATED, STATEMENT, SCREEN, UNIPROT, PHYLOGENY = (
    "curated",
    "experiment",
    "unstated",
    "statement",
    "screen",
    "uniprot",
    "phylogeny",
)
OBSERVED = (EXPERIMENT, UNSTATED, STATEMENT, SCREEN)  # what CAFA counts as a GO annotation


@dataclass(frozen=True)
class AnnotationTable:
    """Direct annotations. The column for a place and a kind is `place * len(KINDS) + kind`."""

    direct: csr_array  # a row for each protein
    places: Sequence[str]

    @classmethod
    def of(cls, count: int, rows: ArrayLike, places: ArrayLike, kinds: ArrayLike) -> "AnnotationTable":
        """From one entry for each annotation, among `count` proteins."""
        named = pd.Categorical(places)
        columns = named.codes.astype(np.int64) * len(KINDS) + pd.Categorical(kinds).set_categories(KINDS).codes
        shape = (count, len(named.categories) * len(KINDS))
        return cls(
            csr_array((np.ones(len(columns), np.float32), (np.asarray(rows, np.int64), columns)), shape),
            list(named.categories),
        )

    def __or__(self, other: "AnnotationTable") -> "AnnotationTable":
        """Both tables' annotations of the same proteins."""
        return AnnotationTable(hstack([self.direct, other.direct], format="csr"), [*self.places, *other.places])

    def followed_by(self, other: "AnnotationTable") -> "AnnotationTable":
        """This table's proteins, and then the other's."""
        ours, theirs = self.direct, other.direct
        parts = np.r_[ours.data, theirs.data], np.r_[ours.indices, theirs.indices + ours.shape[1]]
        direct = csr_array(
            (*parts, np.r_[ours.indptr, theirs.indptr[1:] + ours.nnz]), tuple(np.add(ours.shape, theirs.shape))
        )
        return AnnotationTable(direct, [*self.places, *other.places])

    def take(self, rows: NDArray[np.integer]) -> "AnnotationTable":
        return AnnotationTable(self.direct[rows], self.places)

    def without(self, hidden: NDArray[np.bool_]) -> "AnnotationTable":
        kept = csr_array(self.direct.multiply(~hidden[:, None]))
        kept.eliminate_zeros()
        return AnnotationTable(kept, self.places)

    def at(self, implied: csr_array, pools: Sequence[Collection[str]]) -> csr_array:
        """Whether each protein has each term by some kind of each pool, in the column `pool * terms + term`.

        `implied` says, for each of `places`, which terms follow from it.
        """
        used = np.zeros(len(self.places), np.float32)
        used[self.direct.indices // len(KINDS)] = 1
        links = (diags_array(used) @ implied).tocoo()  # a few proteins have few of the places
        pairs = [(KINDS.index(kind), pool) for pool, kinds in enumerate(pools) for kind in kinds]
        rows = np.concatenate([links.row * len(KINDS) + kind for kind, _ in pairs])
        columns = np.concatenate([links.col + pool * implied.shape[1] for _, pool in pairs])
        shape = (self.direct.shape[1], len(pools) * implied.shape[1])
        found = self.direct @ csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
        found.data[:] = 1
        return found
