"""The residue codes, the substitution scores and the masking of low complexity that the search works with."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled

Codes = NDArray[np.uint8]

GAP_OPEN, GAP_EXTEND = 11, 1  # BLAST's: a gap of n residues costs 11 + n
# The ten-letter alphabet of Murphy et al. 2000. A residue's code is four times its group, plus its place in the group.
GROUPS = ("LVIM", "FYW", "P", "C", "H", "KR", "EDNQ", "ST", "A", "G", "X")
LETTERS = np.array([4 * number + place for number, group in enumerate(GROUPS) for place in range(len(group))])
UNKNOWN = int(LETTERS[-1])
PADDING = UNKNOWN + 4  # stands before and after each sequence, and ends any alignment
CODE_OF = np.full(256, UNKNOWN, dtype=np.uint8)  # by ASCII letter
CODE_OF[list("".join(GROUPS).encode())] = LETTERS

# Henikoff and Henikoff 1992, in the order of `GROUPS`.
_BLOSUM62 = """
     4  1  2  2  0 -1 -2 -3 -1 -3 -2 -2 -3 -4 -3 -2 -2 -1 -1 -4 -1
     1  4  3  1 -1 -1 -3 -2 -1 -3 -2 -3 -2 -3 -3 -2 -2  0  0 -3 -1
     2  3  4  1  0 -1 -3 -3 -1 -3 -3 -3 -3 -3 -3 -3 -2 -1 -1 -4 -1
     2  1  1  5  0 -1 -1 -2 -1 -2 -1 -1 -2 -3 -2  0 -1 -1 -1 -3 -1
     0 -1  0  0  6  3  1 -4 -2 -1 -3 -3 -3 -3 -3 -3 -2 -2 -2 -3 -1
    -1 -1 -1 -1  3  7  2 -3 -2  2 -2 -2 -2 -3 -2 -1 -2 -2 -2 -3 -1
    -2 -3 -3 -1  1  2 11 -4 -2 -2 -3 -3 -3 -4 -4 -2 -3 -2 -3 -2 -2
    -3 -2 -3 -2 -4 -3 -4  7 -3 -2 -1 -2 -1 -1 -2 -1 -1 -1 -1 -2 -2
    -1 -1 -1 -1 -2 -2 -2 -3  9 -3 -3 -3 -4 -3 -3 -3 -1 -1  0 -3 -2
    -3 -3 -3 -2 -1  2 -2 -2 -3  8 -1  0  0 -1  1  0 -1 -2 -2 -2 -1
    -2 -2 -3 -1 -3 -2 -3 -1 -3 -1  5  2  1 -1  0  1  0 -1 -1 -2 -1
    -2 -3 -3 -1 -3 -2 -3 -2 -3  0  2  5  0 -2  0  1 -1 -1 -1 -2 -1
    -3 -2 -3 -2 -3 -2 -3 -1 -4  0  1  0  5  2  0  2  0 -1 -1 -2 -1
    -4 -3 -3 -3 -3 -3 -4 -1 -3 -1 -1 -2  2  6  1  0  0 -1 -2 -1 -1
    -3 -3 -3 -2 -3 -2 -4 -2 -3  1  0  0  0  1  6  0  1  0 -2  0 -1
    -2 -2 -3  0 -3 -1 -2 -1 -3  0  1  1  2  0  0  5  0 -1 -1 -2 -1
    -2 -2 -2 -1 -2 -2 -3 -1 -1 -1  0 -1  0  0  1  0  4  1  1  0  0
    -1  0 -1 -1 -2 -2 -2 -1 -1 -2 -1 -1 -1 -1  0 -1  1  5  0 -2  0
    -1  0 -1 -1 -2 -2 -3 -1  0 -2 -1 -1 -1 -2 -2 -1  1  0  4  0  0
    -4 -3 -4 -3 -3 -3 -2 -2 -3 -2 -2 -2 -2 -1  0 -2  0 -2  0  6 -1
    -1 -1 -1 -1 -1 -1 -2 -2 -2 -1 -1 -1 -1 -1 -1 -1  0  0  0 -1 -1
"""
SUBSTITUTIONS = np.full((64, 64), -128, dtype=np.int8)  # by pair of codes
SUBSTITUTIONS[np.ix_(LETTERS, LETTERS)] = np.array(_BLOSUM62.split(), dtype=np.int8).reshape(len(LETTERS), -1)
SELF_SCORES = SUBSTITUTIONS.diagonal().clip(0)

# A window of 14 residues with under 2.1 bits of entropy is of low complexity. It is summed in millionths, exactly.
_WINDOW, _LEAST_ENTROPY = 14, 2_100_000
_SHARES = np.arange(_WINDOW + 1) / _WINDOW
_ENTROPY_STEPS = np.diff(np.rint(-1e6 * _SHARES * np.log2(_SHARES.clip(1e-9))).astype(np.int64))


def end_to_end(sequences: Sequence[str]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The sequences' ASCII letters in one array, and where each sequence starts in it, with the end last."""
    letters = np.frombuffer("".join(sequences).encode("ascii", "replace"), dtype=np.uint8)
    return letters, np.cumsum([0, *map(len, sequences)], dtype=np.int64)


def coded(sequences: Sequence[str]) -> list[Codes]:
    """Each sequence's codes."""
    letters, starts = end_to_end(sequences)
    return np.split(CODE_OF[letters], starts[1:-1])


def self_scores(sequences: Sequence[Codes]) -> NDArray[np.float64]:
    """Each sequence's score with itself."""
    return np.array([SELF_SCORES[codes].sum() for codes in sequences], dtype=np.float64)


def masked(codes: Codes) -> tuple[Codes, int]:
    """The codes with low complexity masked, and how many that is."""
    copy = np.empty_like(codes)
    return copy, mask_low_complexity(codes, copy, np.empty(PADDING, dtype=np.int32))


@compiled
def mask_low_complexity(codes: Codes, masked: Codes, counts: NDArray[np.int32]) -> int:
    """Copies `codes` to `masked` with X for stretches of few kinds of residue, which align in unrelated proteins.

    `counts` is scratch space, with a place for each code. Returns how many residues were masked.
    """
    for code in range(len(counts)):
        counts[code] = 0
    entropy = hidden = done = 0
    for end in range(len(codes)):
        masked[end] = codes[end]
        if end >= _WINDOW:
            counts[codes[end - _WINDOW]] -= 1
            entropy -= _ENTROPY_STEPS[counts[codes[end - _WINDOW]]]
        entropy += _ENTROPY_STEPS[counts[codes[end]]]
        counts[codes[end]] += 1
        if end >= _WINDOW - 1 and entropy < _LEAST_ENTROPY:
            for at in range(max(done, end - _WINDOW + 1), end + 1):
                masked[at] = UNKNOWN
                hidden += 1
            done = end + 1
    return hidden
