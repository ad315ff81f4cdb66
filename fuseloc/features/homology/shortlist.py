"""Finds the few sequences that are worth aligning to each one, by shared seeds on a common diagonal."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.features.composition import RESIDUES, UNKNOWN

Codes = NDArray[np.uint8]

# The ten-letter alphabet of Murphy et al. 2000: a seed survives conservative changes.
_GROUPS = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")
_GROUP_OF = np.array([next(n for n, group in enumerate(_GROUPS) if residue in group) for residue in RESIDUES])
_GROUP_BITS = -np.log2([0.23, 0.02, 0.07, 0.06, 0.14, 0.05, 0.09, 0.21, 0.11, 0.02])  # how rare each letter is
# A seed takes letters until it is so rare that it has at most `_CHANCE_MATCHES`. Time is then linear in the residues.
_SEED_OFFSETS = np.array([0, 1, 3, 6, 7, 9, 12, 14, 15, 18])
_CHANCE_MATCHES, _LEAST_BITS = 600, 11.0
_BUCKETS = 1_000_003
_MOST_PER_SEED = 5000  # bounds the work on huge families
_DROP = 16  # an extension ends when its score has fallen this far
_LEAST_SEGMENT = 32  # chance segments rarely score this much
_LEAST_TOTAL = 25  # of what a pair's segments score above that
_MOST_CANDIDATES = 32
_WINDOW, _LEAST_ENTROPY = 14, 2.1  # residues, bits


@compiled
def mask_low_complexity(codes: Codes) -> Codes:
    """Hides stretches of few kinds of residue, which align well in unrelated proteins."""
    masked = codes.copy()
    shares = np.arange(_WINDOW + 1) / _WINDOW
    bits = -shares * np.log2(np.maximum(shares, 1e-9))
    counts = np.zeros(UNKNOWN + 1, dtype=np.int64)
    for end in range(len(codes)):
        if end >= _WINDOW:
            counts[codes[end - _WINDOW]] -= 1
        counts[codes[end]] += 1
        entropy = 0.0
        for count in counts:
            entropy += bits[count]
        if end >= _WINDOW - 1 and entropy < _LEAST_ENTROPY:
            masked[end - _WINDOW + 1 : end + 1] = UNKNOWN
    return masked


class SeedIndex:
    """Where each seed occurs in some sequences, each shorter than 32,768 residues."""

    def __init__(self, sequences: Sequence[Codes], substitutions: NDArray[np.int8]) -> None:
        self._substitutions = substitutions
        self._codes = np.concatenate(sequences)
        self._starts = np.cumsum([0, *map(len, sequences)])
        bits = max(_LEAST_BITS, np.log2(len(self._codes) / _CHANCE_MATCHES + 1))
        self._seeds = _seeds(self._codes, self._starts, bits)
        self._occurrences = _occurrences(self._seeds, self._starts)

    def candidates(self, query: int) -> NDArray[np.intp]:
        """The other sequences with the best gapless matches to one of them."""
        totals = _segment_totals(query, self._codes, self._starts, self._seeds, *self._occurrences, self._substitutions)
        found = np.flatnonzero(totals >= _LEAST_TOTAL)
        return found[np.argsort(-totals[found], kind="stable")[:_MOST_CANDIDATES]]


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
def _extend(codes: Codes, here: int, there: int, step: int, room: int, substitutions: NDArray) -> tuple[int, int]:
    """The best score of a gapless extension in one direction, and its length."""
    score = best = length = 0
    for moved in range(room):
        score += substitutions[codes[here + step * moved], codes[there + step * moved]]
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
    substitutions: NDArray,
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
                ahead, reach = _extend(codes, here, there, 1, room, substitutions)
                behind, _ = _extend(codes, here - 1, there - 1, -1, min(at - covered[target], position), substitutions)
                if ahead + behind > _LEAST_SEGMENT:
                    totals[target] += ahead + behind - _LEAST_SEGMENT
                    covered[target] = at + reach
    return totals
