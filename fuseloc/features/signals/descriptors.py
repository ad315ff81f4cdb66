"""The Signal+ descriptors: rules and motifs of sorting signals, as numbers (docs/features.md lists them).

Stored models read `signal_features`, so its values must not change.
"""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fuseloc.features.signals import physics
from fuseloc.features.signals.physics import AMINO_ACIDS, HELIX, residues


class _Motif:
    """A pattern, sought in the first `reach` residues, or the last if that is negative, or else anywhere."""

    def __init__(self, pattern: str, reach: int = 0) -> None:
        self.pattern, self.reach = re.compile(pattern), reach

    def spans(self, sequence: str) -> list[tuple[int, int]]:
        start = max(len(sequence) + self.reach, 0) if self.reach < 0 else 0
        end = self.reach if self.reach > 0 else len(sequence)
        return [match.span() for match in self.pattern.finditer(sequence, start, end)]


MOTIFS = {
    "Tom20 motif": _Motif("[LFIVWYMCA].[RKH][LFIVWYMCA]{2}", 40),
    "nuclear import motif": _Motif("[KR][KR]{3,}|P.{0,2}K[KR].[KR]"),
    "bipartite nuclear import motif": _Motif("[KR][KR].{9,12}(?:K[KR].?[KR]|K.[KR][KR])"),
    "nuclear export motif": _Motif("L.{2,3}[LIVFM][^LIVFMWP]{2,3}L[^LIVFMWP][LI]"),
    "ER retention (KDEL)": _Motif("[KHR][DEN]EL$", -4),
    "ER retention (dilysine)": _Motif("K.?K..$", -5),
    "peroxisomal signal 1": _Motif("[SAC][KRH][LM]$", -3),
    "peroxisomal signal 2": _Motif("[RK][LVIQ]..[LVIH][LSGAK].[HQ][LAF]", 40),
    "weak ER retention": _Motif("[KRHQSAT][DENQ]E[LFI]$", -4),
    "weak peroxisomal signal 1": _Motif("[SACPGTN][KRHNQS][LMIF]$", -3),
    "N-terminal diarginine": _Motif("^M.{0,3}R.?R", 7),
    "presequence cleavage motif": _Motif("R.[FYL].?[SAT]", 60),
    "alanine at 2": _Motif("^MA", 2),
    "myristoylation motif": _Motif("^MG[^EDRKHPFYW]..[STAGCN]", 6),
    "prenylation motif": _Motif("C[^DENQ][LIVMAT].$|CC.{0,2}$|C.C$", -4),
    "tyrosine sorting motif": _Motif("Y..[LIMF]", -20),
    "dileucine sorting motif": _Motif("[DE]...L[LI]", -30),
    "glycosylation sequon": _Motif("N[^P][ST]"),
    "zinc finger": _Motif("C.{2,4}C.{12}H.{3,5}H"),
}
_DESCRIPTORS = (
    "length",
    "signal peptide",
    "n-region charge",
    "h-region start",
    "h-region length",
    "h-region strength",
    "cleavage fit",
    "presequence",
    "acid-free length",
    "acid-free basic residues",
    "acid-free arginines",
    "charge of first 20",
    "charge of first 60",
    "moment at 100 degrees",
    "moment at 75 degrees",
    "helices",
    "share in helices",
    "greatest hydropathy",
    "before first helix",
    "after last helix",
    "charge across first helix",
    "hydropathy of last 20",
    "charge of last 10",
)
SIGNAL_FEATURES = (
    *_DESCRIPTORS,
    *MOTIFS,
    *(f"{letter} in first 40" for letter in AMINO_ACIDS),
    *(f"{letter} overall" for letter in AMINO_ACIDS),
)
DESCRIPTOR_RANGE = 5  # standard deviations; the models see none of them further from its mean
_LETTERS = residues(AMINO_ACIDS)


def _charge(stretch: str) -> int:
    return stretch.count("K") + stretch.count("R") - stretch.count("D") - stretch.count("E")


def _descriptors(sequence: str) -> list[float]:
    codes, length = residues(sequence), len(sequence)
    core_start, core_end, strength = physics.hydrophobic_core(codes)
    peptide = physics.signal_peptide(codes)
    helices, greatest = physics.membrane_helices(codes, peptide)
    first, last = (helices[0], helices[-1] + HELIX) if len(helices) else (length, 0)
    flanks = sequence[max(first - 15, 0) : first], sequence[first + HELIX : first + HELIX + 15]
    return [
        math.log(length),
        peptide > 0,
        _charge(sequence[:core_start]),
        core_start,
        core_end - core_start,
        strength,
        physics.cleavage_site(codes, core_start, core_end)[1],
        physics.presequence(codes) > 0,
        *map(math.log1p, physics.acid_free_leader(codes)),
        _charge(sequence[:20]),
        _charge(sequence[:60]),
        physics.hydrophobic_moment(codes, 100.0),
        physics.hydrophobic_moment(codes, 75.0),
        math.log1p(len(helices)),
        len(helices) * HELIX / length,
        greatest,
        math.log1p(first),
        math.log1p(length - last),
        _charge(flanks[0]) - _charge(flanks[1]) if len(helices) else 0,
        physics.HYDROPATHY[codes[-20:]].sum() / 20,
        _charge(sequence[-10:]),
        *(math.log1p(len(motif.spans(sequence))) for motif in MOTIFS.values()),
    ]


def signal_features(sequences: Sequence[str]) -> NDArray[np.float32]:
    """A row of `SIGNAL_FEATURES` for each sequence, unscaled. An empty sequence gets zeros."""
    features = np.zeros((len(sequences), len(SIGNAL_FEATURES)), dtype=np.float32)
    for row, sequence in zip(features, sequences, strict=True):
        if sequence:
            row[:-40] = _descriptors(sequence)
            for shares, codes in ((row[-40:-20], residues(sequence[:40])), (row[-20:], residues(sequence))):
                shares[:] = np.bincount(codes, minlength=256)[_LETTERS] / len(codes)
    return features
