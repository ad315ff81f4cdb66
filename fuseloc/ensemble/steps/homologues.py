"""Each protein's homologues among annotated proteins, and which of those are its family."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.data.library import FOLDS, Library, load_library
from fuseloc.data.proteins import Proteins
from fuseloc.data.sequence_checks import lacks_end, lacks_start
from fuseloc.features.homology.search import Targets, search
from fuseloc.features.signals.descriptors import MOTIFS
from fuseloc.runtime import SERIAL, Runtime

_ORTHOLOGUE, _NEAR_COPY, _SAME_PROTEIN = 0.6, 0.9, 0.97  # identities
_SHORTEST_SIGNAL = 10  # residues
_SIGNAL_AT_END = re.compile(
    "|".join(MOTIFS[name].pattern.pattern for name in ("weak peroxisomal signal 1", "weak ER retention"))
)


@cache
def library_targets() -> Targets:
    library = load_library()
    return Targets(library.residues, library.starts, library.name, library_targets)


def is_family(hits: pd.DataFrame) -> NDArray[np.bool_]:
    """30% identity over half of both; or, for fragments and fusions, 50% over half of the shorter."""
    aligned = hits["query_end"] - hits["query_start"]
    shorter = np.minimum(hits["query_length"], hits["target_length"])
    return (hits["close"] | (hits["identity"] >= 0.5) & (2 * aligned >= shorter)).to_numpy()


def library_hits(sequences: Sequence[str], library: Library, runtime: Runtime, close_only: bool) -> pd.DataFrame:
    """A row for each hit that is not hidden: the fields of `HIT`, and both sequences' lengths."""
    found = search(sequences, library_targets(), runtime, close_only)
    hits = pd.DataFrame(found[~library.hidden[found["target"]]])
    hits["query_length"] = np.array(list(map(len, sequences)), np.int32)[hits["query"]]
    hits["target_length"] = np.diff(library.starts).astype(np.int32)[hits["target"]]
    return hits


@dataclass(frozen=True)
class Homologues:
    """Hits of a run's proteins, by `query`, the best first.

    A `target` is a row of the library or, after those, a known protein of the run. `same` marks the protein's own
    entries in the library, and `family` the hits that a blind prediction must not use.
    """

    hits: pd.DataFrame
    count: int
    targets: int

    @classmethod
    def find(
        cls, sequences: Sequence[str], library: Library, close_only: bool = False, runtime: Runtime = SERIAL
    ) -> "Homologues":
        hits = library_hits(sequences, library, runtime, close_only)
        hits["library_family"] = library.families[hits["target"]]
        pairs = hits["query"].to_numpy(np.int64) * len(library) + hits["library_family"].to_numpy()
        hits["family"] = np.isin(pairs, pairs[is_family(hits)])
        alike = hits[(hits["query_length"] == hits["target_length"]) & (hits["similarity"] > 0.99)]
        rows = zip(alike["query"].tolist(), alike["target"].tolist(), strict=True)
        same = [sequences[query] == library.sequence(target) for query, target in rows]
        hits["same"] = hits.index.isin(alike.index[np.array(same, bool)])
        hits["family"] |= hits["same"]
        return cls(hits, len(sequences), len(library))

    @property
    def folds(self) -> NDArray[np.int64]:
        """The library's fold of each protein's family, or -1 for a protein that has none there."""
        best = self.hits[self.hits["family"]].sort_values("same", ascending=False, kind="stable")
        best, folds = best.drop_duplicates("query"), np.full(self.count, -1)
        folds[best["query"]] = best["library_family"] % FOLDS
        return folds

    def among(self, rows: NDArray[np.int64]) -> "Homologues":
        """Of some proteins, which are numbered anew in this order."""
        bounds = np.searchsorted(self.hits["query"].to_numpy(), [rows, rows + 1])
        counts = bounds[1] - bounds[0]
        taken = np.repeat(bounds[0] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        hits = self.hits.iloc[taken].assign(query=np.repeat(np.arange(len(rows)), counts))
        return Homologues(hits.reset_index(drop=True), len(rows), self.targets)

    def matrix(self, chosen: NDArray[np.bool_] | pd.Series) -> csr_array:
        """The similarities of the chosen hits, protein by target."""
        hits = self.hits[chosen]
        # Most sorting signals are at the N terminus, so a homologue that starts elsewhere says a little less.
        starts_apart = (hits["query_start"] - hits["target_start"]).abs() > _SHORTEST_SIGNAL
        return csr_array(
            (hits["similarity"] * np.where(starts_apart, 0.8, 1), (hits["query"], hits["target"])),
            (self.count, self.targets),
        )


def differ_in_signal(
    hits: pd.DataFrame, proteins: Proteins, target_ends: Sequence[str], by_start: NDArray, by_end: NDArray
) -> NDArray[np.bool_]:
    """The hits that differ from the protein in a sorting signal, so that they must not vote.

    An isoform or a construct without its presequence or its final SKL is a near copy with another location.

    Args:
        hits: As in `Homologues`.
        proteins: The queries. One that is marked as partial is not missing a signal: its sequence is.
        target_ends: The last residues of each hit's target.
        by_start: For each hit, whether its target is in a compartment that an N-terminal signal leads to.
        by_end: Likewise for a C-terminal signal.
    """
    query, identity = hits["query"].to_numpy(), hits["identity"].to_numpy()
    ours, theirs = hits["query_start"].to_numpy(), hits["target_start"].to_numpy()
    has_start = np.array([not lacks_start(protein) for protein in proteins], bool)[query]
    ends_plainly = [not (lacks_end(p) or _SIGNAL_AT_END.search(p.sequence[-4:])) for p in proteins]
    their_signal = np.array([bool(_SIGNAL_AT_END.search(end)) for end in target_ends], bool)

    shorter = theirs - ours >= _SHORTEST_SIGNAL
    replaced = (theirs >= _SHORTEST_SIGNAL) & (identity >= _SAME_PROTEIN)
    cut_start = by_start & has_start & (replaced | shorter & ((ours < 5) | (identity >= _NEAR_COPY)))
    cut_end = by_end & their_signal & np.array(ends_plainly, bool)[query]

    # The nearest homologue shows best what the protein lacks. If it is a near copy, its verdict holds for all.
    nearest = np.r_[True, query[1:] != query[:-1]][: len(query)]
    lost_start, lost_end = (
        np.isin(query, query[nearest & cut & (identity >= _NEAR_COPY)]) for cut in (cut_start, cut_end)
    )
    # The other way round: BiP has a signal peptide, and must not be outvoted by its many cytosolic relatives.
    keeps_start = np.isin(query, query[nearest & (identity >= _ORTHOLOGUE) & by_start & has_start & ~cut_start])
    without_ours = keeps_start & ~by_start & (ours - theirs >= _SHORTEST_SIGNAL)
    return cut_start | cut_end | lost_start & by_start | lost_end | without_ours
