"""A trained model, in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.connectors.builtin.sequence import FoldHeads
from fuseloc.data.known import Known
from fuseloc.data.organisms import ANY_EUKARYOTE, Organism
from fuseloc.data.proteins import Proteins
from fuseloc.features.homology.relatives import Relatives
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.fused.factors import ROOT_ODDS, Weights
from fuseloc.fgga.graph import TermGraph

FUSED = "fused"
_NEAREST = {"fungi": "yeast", "animal": "human"}


class TrainingProteins(NamedTuple):
    """The known proteins that a user's model was trained on, from which homology and the probe predict."""

    proteins: Proteins
    known: Known
    folds: NDArray[np.int64]
    vectors: NDArray[np.float32] | None
    predictors: tuple[str, ...]


@dataclass(frozen=True)
class Model:
    embedder: Embedder
    graph: TermGraph
    heads: FoldHeads
    relatives: Relatives
    base_odds: NDArray[np.float64]  # each term given its parents, before anything is observed
    weights: Mapping[str, Mapping[str, Weights]] = field(default_factory=dict)  # by organism, then by source
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by place
    added_terms: tuple[str, ...] = ()  # terms that have weights, though the heads do not predict them
    reads_sequence: bool = True  # whether the weights were fitted with the heads among the sources
    training_proteins: TrainingProteins | None = None
    about: Mapping[str, Any] = field(default_factory=dict)

    def sequence_odds(self, proteins: Proteins, embeddings: NDArray) -> NDArray[np.float64]:
        """Conditional log odds, term by protein. A training protein is scored by the head that never saw it."""
        odds = self.heads.predict(embeddings, self.relatives.folds(proteins.sequences)).T.copy()
        odds[0] = ROOT_ODDS
        return odds

    def weights_for(self, organism: Organism, source: str) -> Weights | None:
        """A source's weights from the organism itself, or else from the nearest one that has any."""
        kingdom = organism.kingdom or ""
        nearest_first = (organism.name, kingdom, ANY_EUKARYOTE.name, _NEAREST.get(kingdom, "human"), *self.weights)
        return next(
            (self.weights[name][source] for name in nearest_first if source in self.weights.get(name, ())), None
        )
