"""Searches one batch of queries: a shortlist by seeds, then a banded alignment of each candidate."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fuseloc.features.homology.alignment import ENDS, align
from fuseloc.features.homology.scoring import Codes, coded, end_to_end, masked, self_scores
from fuseloc.features.homology.shortlist import Sensitivity, shortlist

CLOSE_IDENTITY, CLOSE_COVERAGE = 0.3, 0.5
# `similarity` is the alignment's score over the geometric mean of the two sequences' scores with themselves, and
# `identity` is the share of its columns that match. `close` is 30% identity over half of both sequences.
HIT = np.dtype(
    [("query", "<i4"), ("target", "<i4"), ("similarity", "<f4"), ("identity", "<f4")]
    + [(name, "<i4") for name in ENDS]
    + [("close", "?")]
)

VERSION = "4"  # names the caches: change it with anything that changes the hits
LEAST_SCORE = 92  # 40 bits, however few the targets are
# Masking can hide a whole family of short or repetitive proteins, such as toxins or collagens. A query that it leaves
# with few residues, or with under half, is seeded unmasked. From this similarity, its unmasked score is what counts.
_FEW_RESIDUES, _ALIKE_THROUGHOUT = 150, 0.3
# The seeds of one batch of queries. More would not fit the processor's cache, and fewer would not be worth a core.
_MOST_SEEDS, _LEAST_SEEDS = 2_000_000, 150_000
MOST_JOBS = 8  # each takes about 40 MB


class Targets:
    """The sequences to search in.

    Args:
        residues: The ASCII capitals of all sequences, end to end.
        starts: Where each sequence starts in them. The end of the last may follow.
        name: Keys the cache of hits, so other sequences need another name.
        loader: A module's function that returns these targets. Dask's workers then call it, once each,
            and the sequences are not sent to them.
    """

    def __init__(
        self,
        residues: NDArray[np.uint8],
        starts: NDArray[np.int64],
        name: str,
        loader: Callable[[], "Targets"] | None = None,
    ) -> None:
        self.residues = np.ascontiguousarray(residues, dtype=np.uint8).view()
        self.residues.flags.writeable = False  # or numba would compile once for each kind of array
        ended = len(starts) and starts[-1] == len(residues)
        self.starts = np.array(starts if ended else [*starts, len(residues)], dtype=np.int64)
        self.name, self.loader = name, loader
        if (np.diff(self.starts, prepend=0) < 0).any():  # the compiled code does not check its indices
            raise ValueError("starts must ascend, and lie within the residues")

    @classmethod
    def of(cls, sequences: Sequence[str], name: str) -> "Targets":
        """From sequences as text."""
        return cls(*end_to_end(sequences), name)

    def __reduce__(self) -> tuple:
        return (_loaded, (self.loader,)) if self.loader else (Targets, (self.residues, self.starts, self.name))


@cache
def _loaded(loader: Callable[[], Targets]) -> Targets:
    return loader()


def batches(sequences: Sequence[str], sensitivity: Sensitivity, jobs: int) -> list[slice]:
    """Cuts the queries into batches, each for one scan of the targets, so that all cores are equally busy."""
    sizes = np.cumsum([len(sequence) + 100 for sequence in sequences]) * sensitivity.shapes  # with the padding
    count = min(math.ceil(sizes[-1] / _MOST_SEEDS / jobs) * jobs, math.ceil(sizes[-1] / _LEAST_SEEDS))
    cuts = np.unique([0, *np.searchsorted(sizes, np.arange(1, count + 1) * sizes[-1] // count, side="right")])
    return [slice(start, end) for start, end in pairwise(cuts.tolist())]


def scan_and_align(
    sequences: Sequence[str], targets: Targets, sensitivity: Sensitivity, least_scores: NDArray[np.int64]
) -> tuple[NDArray, NDArray[np.int32], NDArray[np.float64]]:
    """Searches one batch, with no cache.

    Args:
        sequences: The queries.
        targets: What to search in.
        sensitivity: How hard to look.
        least_scores: The score that a hit of each query needs.

    Returns:
        An array of `HIT`; each hit's score with low complexity masked; and the similarity by that score.
    """
    queries, seeded, exempt = coded(sequences), [], []
    for query in queries:
        rest, hidden = masked(query)
        exempt.append(len(query) - hidden < max(hidden, _FEW_RESIDUES))
        seeded.append(query if exempt[-1] else rest)
    candidates = shortlist(seeded, targets.residues, targets.starts, sensitivity)
    hits, scores, masked_scores, masked_similarities = align_candidates(
        queries, targets, candidates, sensitivity.margin, np.where(exempt, 0, least_scores)
    )
    least = least_scores[hits["query"]]
    kept = (scores >= least) & ((masked_scores >= least) | (hits["similarity"] >= _ALIKE_THROUGHOUT))
    return hits[kept], masked_scores[kept], masked_similarities[kept]


def align_candidates(
    queries: Sequence[Codes], targets: Targets, candidates: NDArray, margin: int, least_masked_scores: NDArray[np.int64]
) -> tuple[NDArray, NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
    """`alignment.align` as an array of `HIT`, with each hit's score, masked score and masked similarity."""
    found = align(queries, targets.residues, targets.starts, candidates, margin, least_masked_scores)
    aligned = found["score"] > 0
    found, rows = found[aligned], aligned.nonzero()[0]
    hits = np.zeros(len(found), dtype=HIT)
    hits["query"], hits["target"], hits[list(ENDS)] = rows, candidates["target"][aligned], found[list(ENDS)]
    scale = np.sqrt(self_scores(queries)[rows] * found["target_self_score"])
    hits["similarity"] = found["score"] / scale
    hits["identity"] = identity = found["matches"] / found["columns"]
    coverage = np.minimum(
        (hits["query_end"] - hits["query_start"]) / np.array([len(query) for query in queries])[rows],
        (hits["target_end"] - hits["target_start"]) / np.diff(targets.starts)[hits["target"]],
    )
    hits["close"] = (identity >= CLOSE_IDENTITY) & (coverage >= CLOSE_COVERAGE)
    return hits, found["score"], found["masked_score"], found["masked_score"] / scale
