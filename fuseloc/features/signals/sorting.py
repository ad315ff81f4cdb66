"""Calls each protein's sorting signals and its membrane type (docs/signals.md)."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logsumexp, softmax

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
_TRANSMEMBRANE, _ANCHORED, _PERIPHERAL, _SOLUBLE = range(len(MEMBRANE_TYPES))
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


def _against_the_rest(logits: NDArray, column: int) -> NDArray:
    return logits[:, column] - logsumexp(np.delete(logits, column, axis=1), axis=1)


def call_signals(
    proteins: Proteins, scores: Sequence[SignalScores | None], contexts: Sequence[Context], has_plastids: Flags | bool
) -> SortingSignals:
    """Turns scores into calls that agree with each other. `scores` is None for a protein without a sequence."""
    scored = [(row, score) for row, score in enumerate(scores) if score is not None]
    peptide_odds = np.array([score.peptides for _, score in scored], float).reshape(-1, len(PEPTIDES))
    peptide_odds[~np.broadcast_to(has_plastids, len(proteins))[[row for row, _ in scored]], -1] = -np.inf
    kinds = softmax(np.column_stack([peptide_odds, np.zeros(len(scored))]), axis=1)[:, :-1].tolist()
    logits = np.array([score.membrane for _, score in scored], float).reshape(-1, len(MEMBRANE_TYPES))
    crossing, anchored = (_against_the_rest(logits, column).tolist() for column in (_TRANSMEMBRANE, _ANCHORED))

    rows, membrane = [], [""] * len(proteins)
    for index, (row, score) in enumerate(scored):
        protein, context, signals, cleaved = proteins.records[row], contexts[row], [], 0
        probability = max(kinds[index])
        kind = kinds[index].index(probability)
        site = int(score.sites[kind])
        if context.has_start and probability > 0.5 and protein.sequence.count("X", 0, site) < site / 2:
            cleaved = site
            signals.append((PEPTIDES[kind], 1, cleaved, probability))
        segments = [(max(start, cleaved + 1), end, odds) for start, end, odds in score.segments.tolist()
                    if (start + end) / 2 > cleaved]  # fmt: skip
        # The perceptron's log-odds and those of the network on the residues are added.
        crosses = crossing[index] + max((odds for *_, odds in segments), default=-np.inf)
        if anchored[index] + score.anchor[0] > 0:
            which = _ANCHORED  # its hydrophobic end is cut off as the anchor is attached
        elif crosses > 0:
            which = _TRANSMEMBRANE
            signals += [(SEGMENT, int(start), int(end), expit(min(odds, crosses))) for start, end, odds in segments]
        else:
            which = _PERIPHERAL if logits[index, _PERIPHERAL] > logits[index, _SOLUBLE] else _SOLUBLE
        membrane[row] = MEMBRANE_TYPES[which]
        context = context._replace(signal_peptide=cleaved > 0 and kind == 0, transmembrane=which == _TRANSMEMBRANE)
        signals += [(*motif, np.nan) for motif in found_motifs(protein.sequence, context)]
        rows += [(protein.id, *signal) for signal in sorted(signals, key=lambda signal: signal[1])]
    table = pd.DataFrame(rows, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)
    return SortingSignals(table.round({"probability": 3}), membrane)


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
        Context(not no_start, not no_end, nuclear=in_nucleus, peroxisomal=in_peroxisome)
        for no_start, no_end, in_nucleus, in_peroxisome in zip(*flags, strict=True)
    ]
    return call_signals(proteins, [scores.get(sequence) for sequence in proteins.sequences], contexts, has_plastids)
