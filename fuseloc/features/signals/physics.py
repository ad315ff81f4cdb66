"""Finds signal peptides, presequences and membrane helices from hydropathy and charge.

These are textbook rules (von Heijne 1983, 1986; Kyte and Doolittle 1982), with nothing learned from labels.
Positions count from 0, and a stretch ends before its `end`.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
Residues = NDArray[np.uint8]
HELIX = 19  # residues that span a membrane
_MEMBRANE_HYDROPATHY = 1.6


def residues(sequence: str) -> Residues:
    return np.frombuffer(sequence.encode("ascii", "replace"), dtype=np.uint8)


def scale(values: Mapping[str, float]) -> NDArray[np.float64]:
    """A table to index with `residues`. Each key is one or more letters, and all other letters get 0."""
    table = np.zeros(256)
    for letters, value in values.items():
        table[residues(letters)] = value
    return table


HYDROPATHY = scale(
    {"I": 4.5, "V": 4.2, "L": 3.8, "F": 2.8, "C": 2.5, "M": 1.9, "A": 1.8, "G": -0.4, "T": -0.7, "S": -0.8}
    | {"W": -0.9, "Y": -1.3, "P": -1.6, "H": -3.2, "DENQ": -3.5, "K": -3.9, "R": -4.5}
)
CHARGE = scale({"KR": 1, "DE": -1})
_BEFORE_CLEAVAGE = scale({"A": 2, "GS": 1.5, "C": 1, "TQ": 0.5})
_THIRD_BEFORE_CLEAVAGE = scale({"AV": 1.5, "STC": 1, "GIL": 0.5})
_ARGININE = ord("R")


@compiled
def hydrophobic_core(codes: Residues) -> tuple[int, int, float]:
    """The start, end and summed surplus of hydropathy of the best h-region among the first 40 residues."""
    best, total, first, start, end = 0.0, 0.0, 1, 0, 0
    for place in range(1, min(len(codes), 40)):
        total += HYDROPATHY[codes[place]] - 1 - 2 * abs(CHARGE[codes[place]])
        if total <= 0:
            total, first = 0.0, place + 1
        elif total > best:
            best, start, end = total, first, place + 1
    return start, end, best


@compiled
def cleavage_site(codes: Residues, core_start: int, core_end: int) -> tuple[int, float]:
    """The length of the signal peptide that best obeys the (-3, -1) rule, and how well; 0 if none does."""
    best, site = 0.0, 0
    for cut in range(max(core_start + 12, core_end - 2, 14), min(core_end + 12, len(codes))):
        last, third = _BEFORE_CLEAVAGE[codes[cut - 1]], _THIRD_BEFORE_CLEAVAGE[codes[cut - 3]]
        fit = last + third - 0.1 * abs(cut - core_end - 5)
        if last > 0 and third > 0 and fit > best:
            best, site = fit, cut
    return site, best


@compiled
def signal_peptide(codes: Residues) -> int:
    """Its length, or 0: an early hydrophobic core, too short for an anchor, and then a cleavage site."""
    start, end, strength = hydrophobic_core(codes)
    if strength < 13 or start > 22 or not 7 <= end - start <= 22:
        return 0
    return cleavage_site(codes, start, end)[0]


@compiled
def hydrophobic_moment(codes: Residues, degrees: float) -> float:
    """The greatest hydrophobic moment of 18 residues among the first 50, for a helix with this turn per residue."""
    angles = np.arange(18) * math.radians(degrees)
    sines, cosines, best = np.sin(angles), np.cos(angles), 0.0
    for start in range(min(len(codes), 50) - 17):
        x, y = 0.0, 0.0
        for step in range(18):
            x += HYDROPATHY[codes[start + step]] * cosines[step]
            y += HYDROPATHY[codes[start + step]] * sines[step]
        best = max(best, x * x + y * y)
    return math.sqrt(best) / 18


@compiled
def acid_free_leader(codes: Residues) -> tuple[int, int, int]:
    """The length (at most 100), basic residues and arginines of the start, up to its first acidic residue."""
    length, basic, arginines = 0, 0, 0
    while length < min(len(codes), 100) and CHARGE[codes[length]] >= 0:
        basic += CHARGE[codes[length]] > 0
        arginines += codes[length] == _ARGININE
        length += 1
    return length, basic, arginines


@compiled
def presequence(codes: Residues) -> int:
    """The length of a start like a transit peptide, or 0: long, basic, amphipathic, with no acid or h-region."""
    length, basic, arginines = acid_free_leader(codes)
    if length < 22 or basic < 4 or arginines < 2 or basic > 0.3 * length or hydrophobic_core(codes)[2] >= 13:
        return 0
    return length if hydrophobic_moment(codes[:length], 100.0) >= 0.9 else 0


@compiled
def membrane_helices(codes: Residues, skipped: int) -> tuple[NDArray[np.int64], float]:
    """Where each helix starts, after the first `skipped` residues, and the greatest mean hydropathy of any window."""
    starts = np.empty(len(codes) // HELIX + 1, dtype=np.int64)
    count, total, peak, greatest = 0, 0.0, 0.0, -4.5
    for place in range(skipped, len(codes)):
        total += HYDROPATHY[codes[place]]
        start = place + 1 - HELIX
        if start < skipped:
            continue
        mean = total / HELIX
        total -= HYDROPATHY[codes[start]]
        greatest = max(greatest, mean)
        if mean < _MEMBRANE_HYDROPATHY:
            continue
        if count == 0 or start >= starts[count - 1] + HELIX:
            starts[count], peak = start, mean
            count += 1
        elif mean > peak and start < starts[count - 1] + HELIX // 2:
            starts[count - 1], peak = start, mean
    return starts[:count], greatest
