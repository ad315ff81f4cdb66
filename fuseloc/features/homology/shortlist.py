"""Finds the few targets that are worth aligning to each query, and the band of diagonals to align them in.

The queries are indexed and the targets are scanned, so nothing has to be built or stored for a large library.
A shared seed must lie in a window of similar residues. It is then extended without gaps, and the segments of a pair
are chained. The targets with the best chains make a query's shortlist.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.features.homology.lanes import WIDTH, WINDOW, broadcast, count_alike, counting, load, store
from fuseloc.features.homology.scoring import CODE_OF, GAP_OPEN, PADDING, SUBSTITUTIONS, UNKNOWN, Codes

# A seed is the first 20 bits of its residues' groups in a prefix code, where a common group takes few bits.
# So it holds from 4 rare residues to 10 common ones, and all seeds are about equally rare.
_SEED_BITS = 20
_SEED_MASK = 2**_SEED_BITS - 1
# The codes are in the order of `GROUPS`, and then the padding's. X and the padding borrow a rare group's.
_PREFIX_CODE = ("00", "0100", "01010", "010110", "010111", "011", "10", "110", "1110", "1111", "010110", "010110")
_BITS = np.repeat([int(code[::-1], 2) for code in _PREFIX_CODE], 4).astype(np.uint8)  # by residue code
_WIDTHS = np.repeat([len(code) for code in _PREFIX_CODE], 4).astype(np.uint8)
_SHAPES = np.array(
    [
        [0, 1, 3, 6, 7, 9, 12, 14, 15, 18],
        [0, 1, 2, 4, 5, 8, 9, 11, 13, 14],
        [0, 3, 4, 5, 8, 10, 13, 14, 16, 17],
        [0, 2, 4, 7, 10, 11, 12, 15, 16, 19],
    ]
)  # the residues that a seed reads, from its start
_SEED_LETTERS = _SHAPES.shape[1]
_MOST_REPEATS = 3  # of one seed in one query, or the work on repetitive proteins would be quadratic
_PAD = WINDOW  # around each sequence, so that windows and seeds need no check of bounds
_BEFORE = WINDOW // 2 - 5  # centres the window on a seed
_PAIRS_AT_ONCE = 512
_DROP = 16  # an extension ends when its score has fallen this far
_LEAST_SEGMENT = 30
_RESIDUES_PER_POINT = 16  # a chain pays a point for so many residues between two segments
_MOST_CELLS = 24_000_000  # bounds the length of a pair times the spread of its chain's diagonals, and so memory

# A diagonal is a position in the query less one in the target.
CANDIDATE = np.dtype([(name, np.int32) for name in ("target", "score", "low_diagonal", "high_diagonal")])
_CHAIN = np.dtype([*CANDIDATE.descr, ("query_end", np.int32), ("target_end", np.int32)])


class Sensitivity(NamedTuple):
    """How hard the search looks."""

    shapes: int  # of seeds
    least_alike: int  # what `count_alike` must give the window around a seed
    least_chain: int  # the score that makes a candidate
    candidates: int  # the most that are aligned to one query
    margin: int  # diagonals that the band takes on each side of the chain's


def shortlist(
    queries: Sequence[Codes], residues: NDArray[np.uint8], starts: NDArray[np.int64], sensitivity: Sensitivity
) -> NDArray:
    """A row of `CANDIDATE` for each query, in no order. Unused places have a score of 0.

    Args:
        queries: Their codes. X makes no seed.
        residues: The targets' ASCII letters, end to end.
        starts: Where each target starts in them, and where the last ends.
        sensitivity: How hard to look.
    """
    padding = np.full(_PAD, PADDING, dtype=np.uint8)
    codes = np.concatenate([*(part for query in queries for part in (padding, query)), padding, padding])
    lengths = np.array([len(query) for query in queries], dtype=np.int64)
    query_starts = np.cumsum(lengths + _PAD) - lengths
    # The padding keeps any block of `_PAD` positions within one query.
    owners = np.searchsorted(query_starts + lengths, np.arange(0, len(codes), _PAD), side="right")
    longest = int(np.diff(starts).max(initial=0)) + 3 * _PAD
    found = np.zeros((len(queries), sensitivity.candidates), dtype=CANDIDATE)
    _scan(
        residues, starts, codes, owners, query_starts, lengths, *_index(codes, owners, sensitivity.shapes),
        sensitivity.shapes, sensitivity.least_alike, sensitivity.least_chain, found,
        np.zeros((3, longest), dtype=np.uint8),
        np.zeros((4, sensitivity.shapes * longest), dtype=np.int32),
        np.zeros((3, _PAIRS_AT_ONCE + _MOST_REPEATS * len(queries) + WIDTH), dtype=np.int32),
        np.zeros(2 ** len(codes).bit_length(), dtype=np.uint32),
        np.full((len(queries), 2), -1, dtype=_CHAIN),
        np.zeros((2, len(queries)), dtype=np.int32),
    )  # fmt: skip
    return found


def _index(codes: Codes, owners: NDArray[np.intp], shapes: int) -> tuple[NDArray, NDArray, NDArray]:
    """A bit for each seed, set if it occurs; where each seed's list of positions begins; and those lists."""
    count, widths = len(codes) - _PAD, _WIDTHS[codes]
    seeds, unknowns, places = np.empty((3, shapes * (count + -count % WIDTH - _PAD)), dtype=np.int32)
    _spell_seeds(_BITS[codes], widths, count, shapes, seeds, places)
    _spell_seeds((codes >= UNKNOWN).view(np.uint8), widths, count, shapes, unknowns, places)
    present, bounds = np.zeros(shapes << _SEED_BITS - 3, dtype=np.uint8), np.zeros((shapes << _SEED_BITS) + 1, np.int32)
    positions = np.empty_like(places)
    _sort_by_seed(seeds, unknowns, places, owners, present, bounds, positions)
    return present, bounds, positions


@compiled
def _sort_by_seed(
    seeds: NDArray[np.int32],
    unknowns: NDArray[np.int32],
    places: NDArray[np.int32],
    owners: NDArray[np.intp],
    present: NDArray[np.uint8],
    bounds: NDArray[np.int32],
    positions: NDArray[np.int32],
) -> None:
    """A counting sort into the last three arrays. It leaves out seeds that read an X, and a query's later repeats."""
    for entry in range(len(seeds)):
        bounds[seeds[entry] + 1] += unknowns[entry] & _SEED_MASK == 0
    for seed in range(1, len(bounds)):
        bounds[seed] += bounds[seed - 1]
    for entry in range(len(seeds)):
        if unknowns[entry] & _SEED_MASK == 0:
            positions[bounds[seeds[entry]]] = places[entry]
            bounds[seeds[entry]] += 1
    first = kept = 0
    for seed in range(len(bounds)):
        last, bounds[seed] = bounds[seed], kept
        for entry in range(first, last):
            earlier = kept - _MOST_REPEATS
            if earlier < bounds[seed] or owners[positions[earlier] // _PAD] != owners[positions[entry] // _PAD]:
                positions[kept] = positions[entry]
                present[seed >> 3] |= 1 << (seed & 7)
                kept += 1
        first = last


@compiled
def _spell_seeds(
    bits: Codes, widths: Codes, end: int, shapes: int, seeds: NDArray[np.int32], places: NDArray[np.int32]
) -> int:
    """Lists the seeds and their positions, from the padding to `end` in whole blocks, and returns their number.

    A seed's high bits are the number of its shape.
    """
    count = 0
    for at in range(_PAD, end, WIDTH):
        for shape in range(shapes):
            seed = broadcast(0)
            for letter in range(_SEED_LETTERS):
                place = at + _SHAPES[shape, _SEED_LETTERS - 1 - letter]
                seed = seed << load(widths, place) | load(bits, place)
            store(seeds, count, seed & broadcast(_SEED_MASK) | broadcast(shape << _SEED_BITS))
            store(places, count, counting(at))
            count += WIDTH
    return count


@compiled
def _scan(
    residues: NDArray[np.uint8],
    starts: NDArray[np.int64],
    queries: Codes,
    owners: NDArray[np.intp],
    query_starts: NDArray[np.int64],
    query_lengths: NDArray[np.int64],
    present: NDArray[np.uint8],
    bounds: NDArray[np.int32],
    positions: NDArray[np.int32],
    shapes: int,
    least_alike: int,
    least_chain: int,
    found: NDArray,
    spelling: Codes,
    lookups: NDArray[np.int32],
    pairs: NDArray[np.int32],
    extended_to: NDArray[np.uint32],
    chains: NDArray,
    per_query: NDArray[np.int32],
) -> None:
    """Fills `found`. The arrays from `spelling` on are scratch space, since allocating here is slow to compile.

    `here` is a position in `queries`, and `there` one in the padded target.
    Each step is a loop of its own, with no branch to mispredict, so that its cache misses overlap.
    An unsigned index spares numba's test for a negative one.
    """
    codes, bits, widths = spelling[0], spelling[1], spelling[2]
    seeds, places, firsts, counts = lookups[0], lookups[1], lookups[2], lookups[3]
    heres, theres, alike, touched, weakest = pairs[0], pairs[1], pairs[2], per_query[0], per_query[1]
    for target in range(len(starts) - 1):
        start, length = starts[target], starts[target + 1] - starts[target]
        for at in range(_PAD):
            codes[at] = codes[_PAD + length + at] = PADDING + 4  # unlike the queries' padding
            bits[_PAD + length + at], widths[_PAD + length + at] = _BITS[PADDING], _WIDTHS[PADDING]
        for at in range(length):
            code, place = CODE_OF[residues[np.uint64(start + at)]], np.uint64(_PAD + at)
            codes[place], bits[place], widths[place] = code, _BITS[code], _WIDTHS[code]

        # The target's seeds that some query has.
        shared = 0
        for lookup in range(_spell_seeds(bits, widths, _PAD + length, shapes, seeds, places)):
            seed = seeds[lookup]
            seeds[np.uint64(shared)], places[np.uint64(shared)] = seed, places[lookup]
            shared += present[np.uint64(seed >> 3)] >> (seed & 7) & 1
        for lookup in range(shared):
            first = bounds[np.uint64(seeds[lookup])]
            firsts[lookup], counts[lookup] = first, bounds[np.uint64(seeds[lookup] + 1)] - first

        lookup = touches = 0
        while lookup < shared:
            # Each pair of places with the same seed, and then those pairs whose windows are alike.
            listed = 0
            while lookup < shared and listed < _PAIRS_AT_ONCE:
                first, count, there = firsts[lookup], counts[lookup], places[lookup]
                for copied in range(0, count, WIDTH):
                    store(heres, listed + copied, counting(first + copied))
                    store(theres, listed + copied, broadcast(there))
                listed += count
                lookup += 1
            for pair in range(listed):
                heres[pair] = positions[np.uint64(heres[pair])]
            for pair in range(listed):
                alike[pair] = count_alike(queries, heres[pair] - _BEFORE, codes, theres[pair] - _BEFORE)
            kept = 0
            for pair in range(listed):
                heres[np.uint64(kept)], theres[np.uint64(kept)] = heres[pair], theres[pair]
                kept += alike[pair] >= least_alike
            # Gapless segments, each extended once.
            for pair in range(kept):
                here, there = heres[pair], theres[pair]
                scanned = start + there - _PAD
                diagonal = (here - scanned) & (len(extended_to) - 1)
                if scanned < extended_to[diagonal]:
                    continue
                ahead, reach = _extend(queries, here, codes, there, np.int64(1))
                behind, back = _extend(queries, here - 1, codes, there - 1, np.int64(-1))
                extended_to[diagonal] = scanned + reach
                if ahead + behind >= _LEAST_SEGMENT:
                    query = owners[here // _PAD]
                    if chains[query, 0].target != target:
                        touched[touches] = query
                        touches += 1
                    ends = here + reach - query_starts[query], there + reach - _PAD
                    spread = _MOST_CELLS // min(length, query_lengths[query])
                    _chain(chains, query, target, ahead + behind, reach + back, *ends, spread)

        # The target takes the weakest place on the shortlist of each query where it scores more.
        for touch in range(touches):
            query = touched[touch]
            best, entry = chains[query, 0], found[query, weakest[query]]
            if best.score >= least_chain and best.score > entry.score:
                entry.target, entry.score = target, best.score
                entry.low_diagonal, entry.high_diagonal = best.low_diagonal, best.high_diagonal
                for other in range(found.shape[1]):
                    if found[query, other].score < found[query, weakest[query]].score:
                        weakest[query] = other


@compiled
def _extend(query: Codes, here: int, target: Codes, there: int, step: np.int64) -> tuple[int, int]:
    """The best score of a gapless extension in one direction, and its length. The padding ends it."""
    score = best = length = moved = 0
    while score >= best - _DROP:
        score += SUBSTITUTIONS[query[np.uint64(here + step * moved)], target[np.uint64(there + step * moved)]]
        moved += 1
        length = moved if score > best else length
        best = max(best, score)
    return best, length


@compiled
def _chain(
    chains: NDArray, query: int, target: int, score: int, length: int, query_end: int, target_end: int, spread: int
) -> None:
    """Adds a segment to the pair's best chain or to its latest, or starts one. `chains` has both for each query."""
    diagonal = query_end - target_end
    total, low, high = score, diagonal, diagonal
    for slot in range(2):
        chain = chains[query, slot]
        advance = min(query_end - chain.query_end, target_end - chain.target_end)
        if chain.target != target or advance <= 0:
            continue
        shift = abs(diagonal - chain.query_end + chain.target_end)
        gain = score * advance // length if advance < length else score - (advance - length) // _RESIDUES_PER_POINT
        joined = chain.score + gain - (GAP_OPEN + shift if shift else 0)
        lowest, highest = min(chain.low_diagonal, diagonal), max(chain.high_diagonal, diagonal)
        if joined > total and highest - lowest <= spread:
            total, low, high = joined, lowest, highest
    for slot in range(2):
        chain = chains[query, slot]
        if slot == 1 or chain.target != target or total > chain.score:
            chain.target, chain.score, chain.low_diagonal, chain.high_diagonal = target, total, low, high
            chain.query_end, chain.target_end = query_end, target_end
