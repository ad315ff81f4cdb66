"""Finds each query's homologues in a fixed set of targets, such as the library."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.proteins import digest
from fuseloc.data.storage.cache import ResultCache
from fuseloc.features.homology.engine import HIT, LEAST_SCORE, MOST_JOBS, VERSION, Targets, batches, scan_and_align
from fuseloc.features.homology.scoring import end_to_end
from fuseloc.features.homology.shortlist import Sensitivity
from fuseloc.runtime import SERIAL, Runtime

__all__ = ["HIT", "MOST_HITS", "Targets", "search", "seconds_per_query"]

MOST_HITS = 50
_TIMING = b"timing"  # the cache's key for the size and the seconds of its largest search
_SENSITIVE = Sensitivity(shapes=3, least_alike=33, least_chain=55, candidates=64, margin=48)
_CLOSE_ONLY = Sensitivity(shapes=1, least_alike=48, least_chain=100, candidates=50, margin=16)
_LAMBDA, _K, _MOST_EXPECTED = 0.267, 0.041, 0.001  # Karlin and Altschul's constants for these scores, and the E-value


def search(sequences: Sequence[str], targets: Targets, runtime: Runtime = SERIAL, close_only: bool = False) -> NDArray:
    """Each sequence's homologues among the targets, with an E-value below 0.001, and any identical target.

    A query's hits depend on that query and the targets alone, and are cached.

    Args:
        sequences: The queries, in capitals. An empty one has no hits.
        targets: What to search in.
        runtime: The cores or the Dask cluster to use.
        close_only: Look only for homologues from about 50% identity, which is several times quicker.

    Returns:
        An array of `HIT`, sorted by query. A query has up to 50, the most similar first.

    >>> ubiquitin = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
    >>> nedd8 = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG"
    >>> (hit,) = search([nedd8], Targets.of(["MKKLLPTAAAGLLLLAAQPAMA", ubiquitin], "example"))
    >>> int(hit["target"]), round(float(hit["identity"]), 2), bool(hit["close"])
    (1, 0.58, True)
    """
    results = _cache(targets, close_only)
    keys = [digest(sequence) for sequence in sequences]
    stored = results.get(keys)
    wanted = {key: sequence for key, sequence in zip(keys, sequences, strict=True) if key not in stored}
    if wanted:
        queries, sensitivity = list(wanted.values()), _CLOSE_ONLY if close_only else _SENSITIVE
        runtime, started = replace(runtime, jobs=min(runtime.jobs, MOST_JOBS)), time.perf_counter()
        work = partial(_search_batches, targets, sensitivity)
        parts = [queries[batch] for batch in batches(queries, sensitivity, runtime.jobs)]
        with closing(runtime.spread(work, parts, 1, "Searching for homologues")) as found:
            for new in found:
                results.put(new)
                stored |= new
        if len(queries) > _largest_search(results)[0]:
            results.put({_TIMING: b"%d %f" % (len(queries), time.perf_counter() - started)})
    hits = np.frombuffer(bytearray().join(stored[key] for key in keys), dtype=HIT)
    hits["query"] = np.repeat(np.arange(len(keys)), [len(stored[key]) // HIT.itemsize for key in keys])
    return hits


def _cache(targets: Targets, close_only: bool) -> ResultCache:
    return ResultCache("search", f"{VERSION} {targets.name} {close_only}")


def _largest_search(results: ResultCache) -> tuple[int, float]:
    count, seconds = results.get([_TIMING]).get(_TIMING, b"0 0").split()
    return int(count), float(seconds)


def seconds_per_query(targets: Targets, close_only: bool = False) -> float:
    """What a query took in the largest search of these targets that the cache knows of; 0 if it knows none."""
    count, seconds = _largest_search(_cache(targets, close_only))
    return seconds / max(count, 1)


def _search_batches(
    targets: Targets, sensitivity: Sensitivity, parts: Sequence[Sequence[str]]
) -> list[dict[bytes, bytes]]:
    """For each batch, its queries' hits as the cache keeps them."""
    results = []
    for sequences in parts:
        space = np.array([len(sequence) * len(targets.residues) for sequence in sequences]).clip(1)
        least_scores = np.ceil(np.log(_K * space / _MOST_EXPECTED) / _LAMBDA).astype(np.int64).clip(LEAST_SCORE)
        aligned = scan_and_align(sequences, targets, sensitivity, least_scores)[0]
        hits = np.concatenate([_identical(sequences, targets), aligned])
        hits = hits[np.unique(hits["query"].astype(np.int64) << 32 | hits["target"], return_index=True)[1]]
        hits = hits[np.lexsort((-hits["identity"], -hits["similarity"], hits["query"]))]
        each = np.split(hits, np.searchsorted(hits["query"], np.arange(1, len(sequences))))
        results.append({digest(s): own[:MOST_HITS].tobytes() for s, own in zip(sequences, each, strict=True)})
    return results


def _identical(sequences: Sequence[str], targets: Targets) -> NDArray:
    """The hits to the same sequence, which may be too short or too repetitive for the seeds."""
    rows = {sequence.encode(): row for row, sequence in enumerate(sequences) if sequence}
    alike = np.isin(_fingerprints(targets.residues, targets.starts), _fingerprints(*end_to_end(sequences)))
    hits = []
    for target in np.flatnonzero(alike).tolist():
        letters = targets.residues[targets.starts[target] : targets.starts[target + 1]].tobytes()
        if letters in rows:
            hits.append((rows[letters], target, 1, 1, 0, len(letters), 0, len(letters), True))
    return np.array(hits, dtype=HIT)


def _fingerprints(letters: NDArray[np.uint8], starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each sequence's length and three of its letters, as one number."""
    lengths = np.diff(starts)
    prints, filled = lengths.copy(), lengths > 0
    for quarter in (1, 2, 3):
        prints[filled] = prints[filled] << 8 | letters[(starts[:-1] + lengths * quarter // 4)[filled]]
    return prints
