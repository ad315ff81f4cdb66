"""Calls each protein's sorting signals and its membrane type (docs/signals.md)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from fuseloc.data.proteins import Proteins, digest
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.features.language_model.workers import run_backbone
from fuseloc.features.signals.motifs import Context, found_motifs
from fuseloc.features.signals.scoring import (
    MEMBRANE_TYPES,
    PEPTIDES,
    SignalScores,
    model_name,
    scores_cache,
    shipped_model,
)
from fuseloc.runtime import SERIAL, Runtime

SEGMENT = "transmembrane segment"
_COLUMN_TYPES = {"id": "str", "signal": "str", "start": int, "end": int, "probability": float}
Row = tuple[str, int, int, float]  # a signal, its first and last residue, and its probability
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class SortingSignals:
    """The signals of a set of proteins.

    Attributes:
        table: A row for each called signal: `id`, `signal`, `start` and `end` (its first and last residue, from 1) and
            `probability`, which a motif lacks. The proteins keep their order.
        membrane: For each protein one of MEMBRANE_TYPES, or "" if it has no sequence. A protein is transmembrane if
            and only if it has a segment in the table.
    """

    table: pd.DataFrame
    membrane: list[str]


def signal_scores(sequences: Sequence[str], embedder: Embedder | None, runtime: Runtime) -> dict[str, SignalScores]:
    """The scores of each sequence that is not empty. A pass of the backbone for them also fills the vectors' cache."""
    distinct = list(dict.fromkeys(filter(None, sequences)))
    if embedder is None:
        return {sequence: shipped_model("fast").scores_from_letters(sequence) for sequence in distinct}
    name, keys = model_name(embedder.backbone), {sequence: digest(sequence) for sequence in distinct}
    model, found = shipped_model(name), scores_cache(name).get(list(keys.values()))
    missing = [sequence for sequence in distinct if keys[sequence] not in found]
    backbone = embedder.backbone if model.is_fed_by(embedder.backbone) else model.backbone
    with closing(run_backbone(backbone, missing, len(distinct), runtime)) as batches:
        for batch in batches:
            found.update(batch.signals)
            if backbone == embedder.backbone:
                embedder.keep(batch)
    return {sequence: SignalScores.from_bytes(found[key]) for sequence, key in keys.items()}


def _against_the_rest(logits: Sequence[float], kind: str) -> float:
    """The log-odds of one of MEMBRANE_TYPES."""
    odds = dict(zip(MEMBRANE_TYPES, logits, strict=True))
    return odds.pop(kind) - np.logaddexp.reduce(list(odds.values()))


def _peptide(sequence: str, scores: SignalScores, has_plastids: bool) -> list[Row]:
    """The one N-terminal peptide that is likelier than all else together, if there is one."""
    odds = [math.exp(value) for value in scores.peptides.tolist()[: None if has_plastids else -1]]
    kind = odds.index(max(odds))
    probability, site = odds[kind] / (1 + sum(odds)), int(scores.sites[kind])
    mostly_unknown = sequence.count("X", 0, site) >= site / 2
    return [(PEPTIDES[kind], 1, site, probability)] if probability > 0.5 and not mostly_unknown else []


def _membrane(scores: SignalScores, cleaved: int) -> tuple[str, list[Row]]:
    """The membrane type, and the segments after the first `cleaved` residues.

    The log-odds of the perceptron, for the whole protein, are added to those of the network on its residues.
    """
    logits = scores.membrane.tolist()
    if _against_the_rest(logits, "gpi-anchored") + scores.anchor[0] > 0:
        return "gpi-anchored", []  # its hydrophobic end is cut off as the anchor is attached
    segments = [(start, end, odds) for start, end, odds in scores.segments.tolist() if (start + end) / 2 > cleaved]
    crosses = _against_the_rest(logits, "transmembrane") + max((odds for *_, odds in segments), default=-math.inf)
    if crosses > 0:
        return "transmembrane", [
            (SEGMENT, max(int(start), cleaved + 1), int(end), expit(min(odds, crosses)))
            for start, end, odds in segments
        ]
    *_, peripheral, soluble = logits
    return "peripheral" if peripheral > soluble else "soluble", []


def call_signals(proteins: Proteins, scores: Mapping[str, SignalScores], contexts: Iterable[Context]) -> SortingSignals:
    """Turns scores, by sequence, into calls that agree with each other. Each protein has a context."""
    rows, types = [], []
    for protein, context in zip(proteins, contexts, strict=True):
        if not protein.sequence:
            types.append("")
            continue
        own = scores[protein.sequence]
        peptide = _peptide(protein.sequence, own, context.has_plastids) if context.has_start else []
        membrane, segments = _membrane(own, cleaved=peptide[0][2] if peptide else 0)
        secretory = bool(peptide) and peptide[0][0] == "signal peptide"
        context = context._replace(signal_peptide=secretory, transmembrane=bool(segments))
        motifs = [(*motif, math.nan) for motif in found_motifs(protein.sequence, context)]
        rows += [(protein.id, *signal) for signal in sorted(peptide + segments + motifs, key=lambda signal: signal[1])]
        types.append(membrane)
    table = pd.DataFrame(rows, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)
    return SortingSignals(table.round({"probability": 3}), types)


def read_signals(
    proteins: Proteins,
    embedder: Embedder | None,
    runtime: Runtime = SERIAL,
    *,
    partial: Flags,
    has_plastids: bool,
    lacks_end: Flags | bool = False,
    nuclear: Flags | bool = False,
    peroxisomal: Flags | bool = False,
) -> SortingSignals:
    """Finds signal and transit peptides, transmembrane segments, motifs and the membrane type.

    Args:
        proteins: The proteins. Each of the flags below has a value for each of them.
        embedder: Its backbone's pass is shared through the cache. With None, no language model is loaded: the
            networks read the letters alone, which is less accurate, and nothing is called peripheral.
        runtime: Where the backbone runs.
        partial: Whether the sequence starts after the N terminus, so that no signal is sought there.
        has_plastids: False for animals and fungi, which then get no plastid transit peptide.
        lacks_end: Whether it stops before the C terminus, so that no motif is sought there.
        nuclear: Whether the protein is called in the nucleus. Bipartite import motifs are listed only then.
        peroxisomal: Whether it is called in the peroxisome. Peroxisomal signal 2 is listed only then.

    Returns:
        The called signals, and each protein's membrane type.
    """
    scores = signal_scores(proteins.sequences, embedder, runtime)
    flags = (np.broadcast_to(flag, len(proteins)).tolist() for flag in (partial, lacks_end, nuclear, peroxisomal))
    contexts = [
        Context(not no_start, not no_end, has_plastids, nuclear=in_nucleus, peroxisomal=in_peroxisome)
        for no_start, no_end, in_nucleus, in_peroxisome in zip(*flags, strict=True)
    ]
    return call_signals(proteins, scores, contexts)
