"""What the sequence alone says: the heads' log odds, and whether it looks like a eukaryotic protein at all."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.builtin.sequence import NO_FOLD
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.ensemble.batches import batch_rows
from fuseloc.ensemble.model.fused import HEADS, Model
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.fgga.fused.factors import products

FOREIGN = ("looks like a shuffled or random sequence", "looks like a bacterial protein")
_NEARNESS = np.array([4, 12, 12])  # scales, so that these few inputs count among the hundreds of the vector


def head_folds(cohort: Cohort) -> NDArray[np.int64]:
    """The head that never saw each protein's family, or `NO_FOLD` where no head did."""
    if cohort.model.relatives:
        return cohort.model.relatives.folds(cohort.inputs.proteins.sequences)
    folds = cohort.homologues.folds
    return np.where(folds < 0, NO_FOLD, folds % HEADS)


def doubt(model: Model, odds: NDArray) -> NDArray[np.float64]:
    """The sum of p(1 - p) over the compartments."""
    columns = model.graph.columns_among(COMPARTMENTS.places.values())
    probabilities = products(model.graph, odds, columns)
    return (probabilities * (1 - probabilities)).sum(axis=1)


def sequence_odds(cohort: Cohort) -> NDArray[np.float32]:
    """Conditional log odds, term by protein. The larger language model, if any, reads the doubtful proteins too."""
    model, vectors, kingdom = cohort.model, cohort.material.embeddings, cohort.inputs.organism.kingdom
    assert vectors is not None
    folds, odds = head_folds(cohort), np.empty((len(model.graph), len(cohort)), np.float32)
    unsure = np.zeros(len(cohort), bool)
    second = model.library.second if model.library else None
    for rows in batch_rows(len(cohort)):
        odds[:, rows] = model.odds(model.heads, vectors[rows], folds[rows], kingdom)
        if second:
            unsure[rows] = doubt(model, odds[:, rows]) > second.doubt
    if second:
        # The weights for fragments are fitted to the first reading, and a trained model's proteins get no row.
        rows = np.flatnonzero((unsure & ~cohort.partial)[: len(cohort.row_of)])
        vectors = second.embedder.embed(
            [cohort.inputs.proteins.sequences[row] for row in rows], cohort.material.runtime
        )
        for some in batch_rows(len(rows)):
            again = model.odds(second.heads, vectors[some], folds[rows[some]], kingdom)
            odds[:, rows[some]] = second.share * again + (1 - second.share) * odds[:, rows[some]]
    return odds


def detector_input(vectors: NDArray, hits: pd.DataFrame) -> NDArray[np.float32]:
    """The vectors, with how near each protein comes to any in the library, which is all eukaryotic."""
    best = hits.assign(hit=1, identity=hits["identity"] * hits["family"]).groupby("query")[
        ["hit", "similarity", "identity"]
    ]
    return np.hstack([vectors, _NEARNESS * best.max().reindex(range(len(vectors)), fill_value=0)], dtype=np.float32)


def foreign_notes(cohort: Cohort) -> NDArray[np.object_]:
    """For each protein, why it may be no eukaryotic protein, or else nothing."""
    notes, parts = np.full(len(cohort), "", dtype=object), cohort.model.library
    if parts and cohort.material.embeddings is not None:
        inputs = detector_input(cohort.material.embeddings, cohort.homologues.hits)
        excess = parts.detector.predict(inputs, head_folds(cohort)) - parts.foreign_above
        flagged = (excess.max(axis=1) > 0) & cohort.inputs.proteins.has_sequence
        notes[flagged] = np.array(FOREIGN, dtype=object)[excess[flagged].argmax(axis=1)]
    return notes
