"""Which of a run's own proteins are homologues of each other."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.cache import ResultCache
from fuseloc.features.homology.distinct import Distinct
from fuseloc.features.homology.engine import HIT, LEAST_SCORE, MOST_JOBS, VERSION, Targets, batches, scan_and_align
from fuseloc.features.homology.format_1 import Format1Search
from fuseloc.features.homology.shortlist import Sensitivity
from fuseloc.runtime import SERIAL, Runtime

# The fields of a `HIT`, with `first` for its query and `second` for its target.
# Here `similarity` is that of the masked sequences, so that a shared stretch of low complexity adds nothing.
PAIR = np.dtype([(name.replace("query", "first").replace("target", "second"), kind) for name, kind, *_ in HIT.descr])

_SENSITIVITY = Sensitivity(shapes=4, least_alike=30, least_chain=50, candidates=33, margin=96)  # itself and 32 others
# Chance seeds grow with the square of the set, so one that is larger than a proteome is searched with fewer.
_MANY, _SENSITIVITY_FOR_MANY = 30_000, Sensitivity(shapes=2, least_alike=35, least_chain=58, candidates=33, margin=32)
_KEPT_AT_EACH_END = 750  # of a giant, whose repeated domains would otherwise take most of the time
_NEAR_COPY = 0.8  # the unmasked similarity from which sequences of low complexity are linked too


@dataclass(frozen=True)
class Hits:
    """Significant alignments, one for each pair. They are keyed by sequence, so they serve any subset of proteins."""

    digests: Sequence[bytes]
    pairs: NDArray  # of `PAIR`, by index into `digests`
    seconds: float = 0.0  # what the search took, even if this run read it from the cache

    def among(self, digests: Sequence[bytes]) -> NDArray:
        """The pairs between these distinct sequences, by index into them."""
        index = {key: place for place, key in enumerate(digests)}
        moved = np.array([index.get(key, -1) for key in self.digests], dtype=np.int32)
        pairs = self.pairs.copy()
        pairs["first"], pairs["second"] = moved[pairs["first"]], moved[pairs["second"]]
        return pairs[(pairs["first"] >= 0) & (pairs["second"] >= 0)]


def find_hits(proteins: Proteins, runtime: Runtime = SERIAL, sought: int | None = None, format_1: bool = False) -> Hits:
    """Searches some proteins against each other. The result is cached for the set of sequences.

    Args:
        proteins: The queries and the targets.
        runtime: The cores to use.
        sought: If given, only so many of the first proteins are queries.
        format_1: Find the very pairs that a model of format 1 expects, which is slower.

    Returns:
        The pairs of distinct sequences that score 40 bits or more. A query brings up to 32.
    """
    distinct = Distinct(proteins)
    queries = set(distinct.of[:sought].tolist())
    passed_over = [key for index, key in enumerate(distinct.digests) if index not in queries]
    cache = ResultCache("homology", f"{VERSION} {format_1}")
    key = hashlib.sha256(b"".join(distinct.digests + passed_over)).digest()
    stored = cache.get([key, key + b"seconds"])
    if len(stored) < 2:
        started = time.perf_counter()
        pairs = _search(distinct.sequences, sorted(queries), runtime, format_1)
        stored = {key: pairs.tobytes(), key + b"seconds": b"%f" % (time.perf_counter() - started)}
        cache.put(stored)
    return Hits(distinct.digests, np.frombuffer(stored[key], dtype=PAIR), float(stored[key + b"seconds"]))


def _ends(sequence: str) -> str:
    return sequence[:_KEPT_AT_EACH_END] + sequence[max(len(sequence) - _KEPT_AT_EACH_END, _KEPT_AT_EACH_END) :]


def _search(sequences: Sequence[str], queries: Sequence[int], runtime: Runtime, format_1: bool) -> NDArray:
    if len(sequences) < 2 or not queries:
        return np.empty(0, dtype=PAIR)
    cut = [_ends(sequence) for sequence in sequences]
    targets, sought = Targets.of(cut, "own"), [cut[query] for query in queries]
    sensitivity = _SENSITIVITY if len(sequences) <= _MANY else _SENSITIVITY_FOR_MANY
    older = Format1Search(cut) if format_1 else None

    def pairs_of(batch: slice) -> NDArray:
        if older:
            return older.hits(queries[batch]).view(PAIR)
        least_scores = np.full(len(sought[batch]), LEAST_SCORE, dtype=np.int64)
        hits, masked_scores, masked_similarities = scan_and_align(sought[batch], targets, sensitivity, least_scores)
        hits["query"] = np.array(queries[batch])[hits["query"]]
        significant, near_copy = masked_scores >= LEAST_SCORE, hits["similarity"] >= _NEAR_COPY
        hits["similarity"][significant] = masked_similarities[significant]
        return hits[(significant | near_copy) & (hits["query"] != hits["target"])].view(PAIR)

    runtime = replace(runtime, jobs=min(runtime.jobs, MOST_JOBS))
    parts = runtime.map(pairs_of, batches(sought, sensitivity, runtime.jobs), "Finding homologues")
    pairs = np.concatenate(list(parts))
    pairs = pairs[np.lexsort((pairs["first"], -pairs["similarity"], ~pairs["close"]))]  # the better direction first
    both = np.sort(np.c_[pairs["first"], pairs["second"]]).astype(np.int64)
    pairs = pairs[np.unique(both[:, 0] << 32 | both[:, 1], return_index=True)[1]]
    left_out = np.array([len(whole) - len(ends) for whole, ends in zip(sequences, cut, strict=True)], dtype=np.int32)
    for side in ("first", "second"):
        pairs[f"{side}_start"] += left_out[pairs[side]] * (pairs[f"{side}_start"] >= _KEPT_AT_EACH_END)
        pairs[f"{side}_end"] += left_out[pairs[side]] * (pairs[f"{side}_end"] > _KEPT_AT_EACH_END)
    return pairs
