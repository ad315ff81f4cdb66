"""Smith-Waterman alignment with affine gaps, in a band of diagonals, sixteen cells at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.features.homology.lanes import (
    WIDTH,
    broadcast,
    broadcast_last,
    counting,
    largest,
    load,
    maximum,
    running_maximum,
    shift_in,
    store,
)
from fuseloc.features.homology.scoring import (
    CODE_OF,
    GAP_EXTEND,
    GAP_OPEN,
    LETTERS,
    PADDING,
    SELF_SCORES,
    SUBSTITUTIONS,
    Codes,
    mask_low_complexity,
)

ENDS = ("query_start", "query_end", "target_start", "target_end")  # from 0, and an end is excluded
# `masked_score` is that of the two sequences with their low complexity masked. The other fields are of the whole ones.
ALIGNMENT = np.dtype(
    [(name, np.int32) for name in ("score", "masked_score", "target_self_score", "matches", "columns", *ENDS)]
)


def align(
    queries: Sequence[Codes],
    residues: NDArray[np.uint8],
    starts: NDArray[np.int64],
    candidates: NDArray,
    margin: int,
    least_masked_scores: NDArray[np.int64],
) -> NDArray:
    """Aligns each query to its candidates.

    Args:
        queries: Their codes.
        residues: The targets' ASCII letters, end to end.
        starts: Where each target starts in them, and where the last ends.
        candidates: A row of `shortlist.CANDIDATE` for each query.
        margin: How many diagonals the band takes on each side of a candidate's.
        least_masked_scores: For each query, the masked score below which a pair is given up.

    Returns:
        An `ALIGNMENT` for each place in `candidates`, with a score of 0 for a pair that was given up.
    """
    query_starts = np.cumsum([0, *map(len, queries)], dtype=np.int64)
    widths = (np.diff(query_starts)[:, None] + WIDTH - 1) & -WIDTH
    lengths = np.diff(starts, append=starts[-1])[candidates["target"]]
    bands = candidates["high_diagonal"] - candidates["low_diagonal"] + 2 * margin
    cells = np.minimum(lengths, widths + bands) * np.minimum(bands + 2 * WIDTH, widths)
    found = np.zeros(candidates.shape, dtype=ALIGNMENT)
    _align_each(
        np.concatenate(queries), query_starts, residues, starts, candidates, margin, least_masked_scores, found,
        np.empty((2, max(lengths.max(), widths.max())), dtype=np.uint8),
        np.empty(PADDING, dtype=np.int32),
        np.empty((2, PADDING * widths.max()), dtype=np.int8),
        np.empty(2 * widths.max(), dtype=np.int32),
        np.empty(cells.max(), dtype=np.uint16),
    )  # fmt: skip
    return found


@compiled
def _align_each(
    queries: Codes,
    query_starts: NDArray[np.int64],
    residues: NDArray[np.uint8],
    starts: NDArray[np.int64],
    candidates: NDArray,
    margin: int,
    least_masked_scores: NDArray[np.int64],
    found: NDArray,
    spelling: Codes,
    counts: NDArray[np.int32],
    profiles: NDArray[np.int8],
    rows: NDArray[np.int32],
    matrix: NDArray[np.uint16],
) -> None:
    """Fills `found`. The arrays from `spelling` on are scratch space."""
    profile, masked_profile = profiles[0], profiles[1]  # each code's score against each residue of the query
    for number in range(len(candidates)):
        query, masked = queries[query_starts[number] : query_starts[number + 1]], spelling[1]
        query_hidden, width = mask_low_complexity(query, masked, counts), (len(query) + WIDTH - 1) & -WIDTH
        for code in LETTERS:
            for at in range(width):
                inside = at < len(query)
                profile[code * width + at] = SUBSTITUTIONS[code, query[at] if inside else PADDING]
                masked_profile[code * width + at] = SUBSTITUTIONS[code, masked[at] if inside else PADDING]

        for place in range(candidates.shape[1]):
            candidate, result = candidates[number, place], found[number, place]
            if candidate.score == 0:
                continue
            start, length = starts[candidate.target], starts[candidate.target + 1] - starts[candidate.target]
            target, masked, self_score = spelling[0][:length], spelling[1][:length], 0
            for at in range(length):
                target[at] = code = CODE_OF[residues[np.uint64(start + at)]]
                self_score += SELF_SCORES[code]
            hidden = mask_low_complexity(target, masked, counts)
            low, high = candidate.low_diagonal - margin, candidate.high_diagonal + margin
            score, row = _fill(masked_profile, width, masked, low, high, rows, matrix)
            if score >= least_masked_scores[number]:
                result.masked_score, result.target_self_score = score, self_score
                if hidden or query_hidden:
                    score, row = _fill(profile, width, target, low, high, rows, matrix)
                if score > 0:
                    _trace_back(query, width, target, low, high, matrix, score, row, result)


@compiled
def _fill(
    profile: NDArray[np.int8],
    width: int,
    target: Codes,
    low: int,
    high: int,
    rows: NDArray[np.int32],
    matrix: NDArray[np.uint16],
) -> tuple[int, int]:
    """The best score between two diagonals, and its position in the target.

    `matrix` gets each cell's score modulo 65,536, which is enough to trace back. It has a row for each target
    residue, and a row has the whole blocks of `WIDTH` query residues that the band touches.
    """
    first_row, stride = max(0, -high), min(high - low + 2 * WIDTH, width)
    zero, opening, extending = broadcast(0), broadcast(GAP_OPEN + GAP_EXTEND), broadcast(GAP_EXTEND)
    for at in range(0, 2 * width, WIDTH):
        store(rows, at, zero)  # the last row's scores, then those that end in a gap down each column
    best = best_row = 0
    for row in range(first_row, min(len(target), width - low)):
        left = max(0, row + low) & -WIDTH
        scores_at, cells_at = target[row] * width, (row - first_row) * stride - left
        before = carried = row_best = zero
        for at in range(left, min(width, row + high + 1), WIDTH):
            above = load(rows, at)
            down = maximum(load(rows, width + at) - extending, above - opening)
            cells = maximum(maximum(shift_in(before, above) + load(profile, scores_at + at), zero), down)
            # With each cell's distance along the row added, the best cell to open a gap from is a running maximum.
            distance = counting(at) * extending
            across = maximum(running_maximum(cells + distance), carried)
            cells = maximum(cells, across - (distance + broadcast(GAP_OPEN)))
            before, carried, row_best = above, broadcast_last(across), maximum(row_best, cells)
            store(rows, at, cells)
            store(rows, width + at, down)
            store(matrix, cells_at + at, cells)
        score = largest(row_best)
        if score > best:
            best, best_row = score, row
    return best, best_row


@compiled
def _trace_back(
    query: Codes,
    width: int,
    target: Codes,
    low: int,
    high: int,
    matrix: NDArray[np.uint16],
    score: int,
    row: int,
    result: np.record,
) -> None:
    """Walks back from the best cell of `_fill`, and writes the alignment's score, ends and matches into `result`."""
    first_row, stride = max(0, -high), min(high - low + 2 * WIDTH, width)

    def holds(row: int, column: int, value: int) -> bool:
        left = max(0, row + low) & -WIDTH
        inside = row >= first_row and left <= column <= (row + high) | (WIDTH - 1)
        return inside and matrix[(row - first_row) * stride + column - left] == value & 0xFFFF

    column = max(0, row + low) & -WIDTH
    while not holds(row, column, score):
        column += 1
    result.score, result.query_end, result.target_end = score, column + 1, row + 1
    matches = columns = 0
    while True:
        before = score - SUBSTITUTIONS[query[column], target[row]]
        if before == 0 or holds(row - 1, column - 1, before):
            matches, columns = matches + (query[column] == target[row]), columns + 1
            if before == 0:
                break
            row, column, score = row - 1, column - 1, before
            continue
        for gap in range(1, max(row, column) + 1):
            before = score + GAP_OPEN + gap * GAP_EXTEND
            across = holds(row, column - gap, before)
            if across or holds(row - gap, column, before):
                row, column = (row, column - gap) if across else (row - gap, column)
                score, columns = before, columns + gap
                break
    result.matches, result.columns, result.query_start, result.target_start = matches, columns, column, row
