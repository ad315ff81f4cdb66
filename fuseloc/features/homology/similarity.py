"""Which proteins are homologues: a shortlist by seeds, then Smith-Waterman alignment by Opal."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import pyopal
from numpy.typing import NDArray

from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.cache import ResultCache
from fuseloc.features.composition import RESIDUES, encode
from fuseloc.features.homology.distinct import Distinct
from fuseloc.features.homology.shortlist import Codes, SeedIndex, mask_low_complexity
from fuseloc.runtime import SERIAL, Runtime

CLUSTER_IDENTITY, CLUSTER_COVERAGE = 0.3, 0.5
# `similarity` is the alignment's score over the geometric mean of the two sequences' scores with themselves.
# `close` is whether the pair has the identity and coverage of a cluster.
PAIR = np.dtype([("first", "<i4"), ("second", "<i4"), ("similarity", "<f4"), ("close", "?")])

_SETTINGS = "3"  # names the cache: change it with anything that changes the hits
_ALIGNER = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)  # BLAST's 11 and 1, as Opal counts them
_LETTERS = RESIDUES + "X"
_SUBSTITUTIONS = np.array([[_ALIGNER.scoring_matrix[a, b] for b in _LETTERS] for a in _LETTERS], dtype=np.int8)
_LEAST_SCORE = 92  # 40 bits: an E-value near 0.001 in a yeast proteome
_KEPT_AT_EACH_END = 750  # alignment is quadratic in length, so a giant is known by its ends
# A pair's score over the larger self-score settles most cases of `close` without a slow traceback.
_NEVER_CLOSE, _ALWAYS_CLOSE = 0.08, 0.5
_QUERIES_PER_TASK = 100


@dataclass(frozen=True)
class Hits:
    """Significant alignments, each once. They go by sequence, so they serve any subset of the proteins."""

    digests: Sequence[bytes]
    pairs: NDArray  # of `PAIR`, by index into `digests`

    def among(self, digests: Sequence[bytes]) -> NDArray:
        """The pairs between these distinct sequences, by index into them."""
        index = {key: place for place, key in enumerate(digests)}
        moved = np.array([index.get(key, -1) for key in self.digests], dtype=np.int32)
        pairs = self.pairs.copy()
        pairs["first"], pairs["second"] = moved[pairs["first"]], moved[pairs["second"]]
        return pairs[(pairs["first"] >= 0) & (pairs["second"] >= 0)]


class Likeness(NamedTuple):
    identity: float  # the share of the alignment's columns that match
    coverage: float  # the share of a sequence that is aligned, the smaller of the two


def find_hits(proteins: Proteins, runtime: Runtime = SERIAL, sought: int | None = None) -> Hits:
    """Searches all proteins, or the first `sought`, against all. The result is cached for the set of sequences."""
    distinct = Distinct(proteins)
    queries = set(distinct.of[:sought].tolist())
    passed_over = [key for index, key in enumerate(distinct.digests) if index not in queries]
    cache, key = ResultCache("homology", _SETTINGS), hashlib.sha256(b"".join(distinct.digests + passed_over)).digest()
    stored = cache.get([key]).get(key)
    if stored is None:
        stored = _search(distinct.sequences, queries, runtime).tobytes()
        cache.put({key: stored})
    return Hits(distinct.digests, np.frombuffer(stored, dtype=PAIR))


def _ends(sequence: str) -> Codes:
    middle = max(len(sequence) - _KEPT_AT_EACH_END, _KEPT_AT_EACH_END)
    return encode(sequence[:_KEPT_AT_EACH_END] + sequence[middle:])


def _text(codes: Codes) -> str:
    return np.frombuffer(_LETTERS.encode(), dtype=np.uint8)[codes].tobytes().decode()


def _traced(query: str, targets: pyopal.Database) -> list[Likeness]:
    found = []
    for result in cast(list[pyopal.FullResult], _ALIGNER.align(query, targets, mode="full")):
        query_share = (result.query_end - result.query_start + 1) / result.query_length
        target_share = (result.target_end - result.target_start + 1) / result.target_length
        found.append(Likeness(result.alignment.count("M") / len(result.alignment), min(query_share, target_share)))
    return found


def _search(sequences: Sequence[str], queries: set[int], runtime: Runtime) -> NDArray:
    count = len(sequences)
    if count < 2:
        return np.empty(0, dtype=PAIR)
    whole = [_ends(sequence) for sequence in sequences]
    masked = [mask_low_complexity(codes) for codes in whole]
    index = SeedIndex(masked, _SUBSTITUTIONS)

    def candidates(query: int) -> NDArray:
        return index.candidates(query) if query in queries else np.empty(0, dtype=int)

    shortlists = _for_each(candidates, count, "Shortlisting homologues", runtime)
    partners: list[set[int]] = [set() for _ in sequences]
    for query, shortlist in enumerate(shortlists):
        for target in shortlist.tolist():
            # Opal aligns many targets in the time of one, so a pair goes to the member that has more.
            asker, asked = sorted((query, target), key=lambda one: (-len(shortlists[one]), one))
            partners[asker].add(asked)

    lengths = np.array([len(codes) for codes in whole])
    self_scores = np.array([np.maximum(_SUBSTITUTIONS.diagonal(), 0)[codes].sum() for codes in whole], dtype=float)
    masked_database, database = pyopal.Database(map(_text, masked)), pyopal.Database(map(_text, whole))

    def align(query: int) -> NDArray:
        if not partners[query]:
            return np.empty(0, dtype=PAIR)
        targets = np.array(sorted(partners[query]))
        results = _ALIGNER.align(masked_database[query], masked_database.extract(targets.tolist()))
        scores = np.array([result.score for result in results])
        targets, scores = targets[scores >= _LEAST_SCORE], scores[scores >= _LEAST_SCORE]
        pairs = np.zeros(len(targets), dtype=PAIR)
        pairs["first"], pairs["second"] = query, targets
        pairs["similarity"] = scores / np.sqrt(self_scores[query] * self_scores[targets])
        share = scores / np.maximum(self_scores[query], self_scores[targets])
        comparable = np.abs(np.log(lengths[targets] / lengths[query])) <= -np.log(CLUSTER_COVERAGE)
        pairs["close"] = share >= _ALWAYS_CLOSE
        if (unsure := comparable & (share > _NEVER_CLOSE) & ~pairs["close"]).any():
            traced = np.array(_traced(database[query], database.extract(targets[unsure].tolist())))
            pairs["close"][unsure] = (traced >= (CLUSTER_IDENTITY, CLUSTER_COVERAGE)).all(axis=1)
        return pairs

    return np.concatenate(_for_each(align, count, "Aligning homologues", runtime))


def _for_each(work: Callable[[int], NDArray], count: int, task: str, runtime: Runtime) -> list[NDArray]:
    def some(start: int) -> list[NDArray]:
        return [work(query) for query in range(start, min(start + _QUERIES_PER_TASK, count))]

    return [found for part in runtime.map(some, range(0, count, _QUERIES_PER_TASK), task) for found in part]
