"""Turns each residue's odds of lying in a membrane into whole helices and strands."""

import numpy as np

from fuseloc.compiled import compiled
from fuseloc.features.signals.convolution import Floats

_SHORTEST, _LONGEST = (15, 6), (32, 14)  # residues in a helix, and in a strand
_COST = 4.0  # of starting a segment, in summed log-odds, so that a shallow dip does not split one


@compiled
def membrane_segments(log_odds: Floats) -> Floats:
    """The segments, at least one residue apart, with the greatest sum of log-odds. It is found by dynamic programming.

    Args:
        log_odds: For each residue, those of a helix and of a strand against lying outside the membrane.

    Returns:
        A row for each segment, in order: its first and last residue from 1, and its residues' mean log-odds.
    """
    length = len(log_odds)
    best = np.zeros(length + 2)  # best[end + 1] is the greatest sum within the first `end` residues
    sizes, means = np.zeros(length + 1, np.int64), np.zeros(length + 1)
    for end in range(1, length + 1):
        best[end + 1] = best[end]
        for kind in range(2):
            if log_odds[end - 1, kind] < -3:
                continue
            total = 0.0
            for size in range(1, min(_LONGEST[kind], end) + 1):
                total += log_odds[end - size, kind]
                if size >= _SHORTEST[kind] and best[end - size] + total - _COST > best[end + 1]:
                    best[end + 1], sizes[end], means[end] = best[end - size] + total - _COST, size, total / size
    segments = np.empty((length // min(_SHORTEST) + 1, 3), np.float32)
    row, end = len(segments), length
    while end > 0:
        if sizes[end]:
            row -= 1
            segments[row, 0], segments[row, 1], segments[row, 2] = end - sizes[end] + 1, end, means[end]
        end -= sizes[end] + 1
    return segments[row:]
