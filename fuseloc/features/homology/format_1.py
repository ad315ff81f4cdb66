"""The search that a stored model of format 1 was fitted with, which it needs to give the results that it gave.

Its shortlist asks for two seeds on a diagonal, so it finds other remote pairs than `shortlist` does, and it aligns
with no band. It takes several times as long.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.features.homology.engine import CLOSE_COVERAGE, LEAST_SCORE, Targets, align_candidates
from fuseloc.features.homology.scoring import GROUPS, SUBSTITUTIONS, UNKNOWN, Codes, coded, masked, self_scores
from fuseloc.features.homology.shortlist import CANDIDATE

# The ten-letter alphabet of Murphy et al. 2000: a seed survives conservative changes.
_GROUPS = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")
_GROUP_OF = np.repeat([_GROUPS.index(group) for group in GROUPS[:-1]], 4)  # by residue code
_GROUP_BITS = -np.log2([0.23, 0.02, 0.07, 0.06, 0.14, 0.05, 0.09, 0.21, 0.11, 0.02])  # how rare each letter is
# A seed takes letters until it is so rare that it has at most `_CHANCE_MATCHES`. Time is then linear in the residues.
_SEED_OFFSETS = np.array([0, 1, 3, 6, 7, 9, 12, 14, 15, 18])
_CHANCE_MATCHES, _LEAST_BITS = 600, 11.0
_BUCKETS = 1_000_003
_MOST_PER_SEED = 5000  # bounds the work on huge families
_LEAST_SEGMENT = 32  # chance segments rarely score this much
_LEAST_TOTAL = 25  # of what a pair's segments score above that
_MOST_CANDIDATES = 32
_DROP = 16  # an extension ends when its score has fallen this far
_NEVER_CLOSE, _ALWAYS_CLOSE = 0.08, 0.5  # a pair's masked score over the larger self-score


class Format1Search:
    """Searches some sequences, each shorter than 32,768 residues, against each other."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self._queries, self._targets = coded(sequences), Targets.of(sequences, "own")
        self._self_scores, self._lengths = self_scores(self._queries), np.diff(self._targets.starts)
        self._codes = np.concatenate([masked(codes)[0] for codes in self._queries])
        bits = max(_LEAST_BITS, np.log2(len(self._codes) / _CHANCE_MATCHES + 1))
        self._seeds = _seeds(self._codes, self._targets.starts, bits)
        self._occurrences = _occurrences(self._seeds, self._targets.starts)

    def hits(self, rows: Sequence[int]) -> NDArray:
        """The `HIT`s of these sequences, with the similarity of the masked ones."""
        candidates = np.zeros((len(rows), _MOST_CANDIDATES), dtype=CANDIDATE)
        for row, own in zip(rows, candidates, strict=True):
            totals = _segment_totals(row, self._codes, self._targets.starts, self._seeds, *self._occurrences)
            found = np.flatnonzero(totals >= _LEAST_TOTAL)
            found = found[np.argsort(-totals[found], kind="stable")[:_MOST_CANDIDATES]]
            own["target"][: len(found)], own["score"][: len(found)] = found, totals[found]
        queries, least = [self._queries[row] for row in rows], np.full(len(rows), LEAST_SCORE, dtype=np.int64)
        hits, _, scores, similarities = align_candidates(queries, self._targets, candidates, self._lengths.max(), least)
        hits["query"], hits["similarity"] = np.array(rows)[hits["query"]], similarities
        both = np.array([hits["query"], hits["target"]])
        share, lengths = scores / self._self_scores[both].max(axis=0), self._lengths[both]
        comparable = lengths.min(axis=0) >= CLOSE_COVERAGE * lengths.max(axis=0)
        hits["close"] = (share >= _ALWAYS_CLOSE) | hits["close"] & comparable & (share > _NEVER_CLOSE)
        return hits


@compiled
def _seeds(codes: Codes, starts: NDArray, bits: float) -> NDArray[np.int32]:
    """The bucket of the seed that starts at each residue, or -1."""
    seeds = np.full(len(codes), -1, dtype=np.int32)
    for sequence in range(len(starts) - 1):
        for at in range(starts[sequence], starts[sequence + 1]):
            seed, rarity = 1, 0.0
            for offset in _SEED_OFFSETS:
                if at + offset >= starts[sequence + 1] or codes[at + offset] == UNKNOWN:
                    break
                group = _GROUP_OF[codes[at + offset]]
                seed, rarity = seed * len(_GROUPS) + group, rarity + _GROUP_BITS[group]
                if rarity >= bits:
                    seeds[at] = seed % _BUCKETS
                    break
    return seeds


@compiled
def _occurrences(seeds: NDArray, starts: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Where each seed's list begins, and the sequences and positions in those lists."""
    bounds = np.zeros(_BUCKETS + 1, dtype=np.int64)
    for seed in seeds:
        if seed >= 0:
            bounds[seed + 1] += 1
    bounds = np.cumsum(bounds)
    free = bounds.copy()
    owners, positions = np.empty(bounds[-1], dtype=np.uint32), np.empty(bounds[-1], dtype=np.int16)
    for sequence in range(len(starts) - 1):
        for at in range(starts[sequence], starts[sequence + 1]):
            if seeds[at] >= 0:
                owners[free[seeds[at]]], positions[free[seeds[at]]] = sequence, at - starts[sequence]
                free[seeds[at]] += 1
    return bounds, owners, positions


@compiled
def _extend(codes: Codes, here: int, there: int, step: int, room: int) -> tuple[int, int]:
    """The best score of a gapless extension in one direction, and its length."""
    score = best = length = 0
    for moved in range(room):
        score += SUBSTITUTIONS[codes[here + step * moved], codes[there + step * moved]]
        if score > best:
            best, length = score, moved + 1
        elif score < best - _DROP:
            break
    return best, length


@compiled
def _segment_totals(
    query: int,
    codes: Codes,
    starts: NDArray,
    seeds: NDArray,
    bounds: NDArray,
    owners: NDArray,
    positions: NDArray,
) -> NDArray[np.int32]:
    """For each sequence, the summed scores of its gapless segments with the query, which do not overlap there."""
    count = len(starts) - 1
    totals, covered = np.zeros(count, dtype=np.int32), np.zeros(count, dtype=np.int16)
    last_diagonal = np.full(count, -32768, dtype=np.int16)
    length = starts[query + 1] - starts[query]
    for at in range(length):
        here = starts[query] + at
        if seeds[here] < 0:
            continue
        first = bounds[seeds[here]]
        for entry in range(first, min(bounds[seeds[here] + 1], first + _MOST_PER_SEED)):
            target, position = owners[entry], positions[entry]
            repeated = last_diagonal[target] == at - position
            last_diagonal[target] = at - position
            if repeated and at >= covered[target] and target != query:
                there = starts[target] + position
                room = min(length - at, starts[target + 1] - there)
                ahead, reach = _extend(codes, here, there, 1, room)
                behind, _ = _extend(codes, here - 1, there - 1, -1, min(at - covered[target], position))
                if ahead + behind > _LEAST_SEGMENT:
                    totals[target] += ahead + behind - _LEAST_SEGMENT
                    covered[target] = at + reach
    return totals
