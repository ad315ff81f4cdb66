"""A trained model of the default method, in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from fuseloc.connectors.builtin.sequence import FoldHeads
from fuseloc.data.known import Known
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.organisms import ANY_EUKARYOTE, Organism
from fuseloc.data.proteins import Proteins
from fuseloc.features.homology.relatives import Relatives
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.fused.factors import ROOT_ODDS, Weights
from fuseloc.fgga.fused.revision import Revision
from fuseloc.fgga.graph import TermGraph

FUSED = "fused"
HEADS = 5
WITHOUT_SEQUENCE = "without sequence"  # in `weights`: those for runs in which external tools are all there is
_KINGDOMS = ("animal", "fungi", "plant")
_NEAREST = {"fungi": "yeast", "animal": "human"}


class TrainingProteins(NamedTuple):
    """The known proteins that a user's model was trained on, from which its trainable predictors predict."""

    proteins: Proteins
    known: Known
    folds: NDArray[np.int64]
    vectors: NDArray[np.float32] | None
    predictors: tuple[str, ...]


class SecondReading(NamedTuple):
    """A larger language model, for the proteins whose `doubt` is above this. Its log odds get this `share`."""

    embedder: Embedder
    heads: FoldHeads
    doubt: float
    share: float


class LibraryParts(NamedTuple):
    """What a model that is built on the library has besides.

    Attributes:
        name: That of the library, whose families say which head never saw a protein.
        close_only: Whether the search looks for close homologues alone.
        revision: The weights of annotations.
        detector: Log odds of a shuffled and of a bacterial sequence. From `foreign_above`, it gets a note.
        network_terms: The terms that partners are asked about.
        trust: How far the network is believed, as weights for `TRUST_FEATURES`.
    """

    name: str
    close_only: bool
    revision: Revision
    detector: FoldHeads
    foreign_above: NDArray[np.float64]
    network_terms: tuple[str, ...]
    trust: NDArray[np.float64]
    second: SecondReading | None = None


def with_kingdom(vectors: NDArray, kingdoms: NDArray | str | None) -> NDArray[np.float32]:
    """The heads' input. Dropout hides the kingdom in training, so they can do without it."""
    marks = np.broadcast_to(np.asarray(kingdoms, dtype=object)[..., None] == _KINGDOMS, (len(vectors), len(_KINGDOMS)))
    return np.hstack([vectors, 3 * marks], dtype=np.float32)


@dataclass(frozen=True)
class Model:
    embedder: Embedder
    graph: TermGraph
    heads: FoldHeads
    relatives: Relatives | None  # which head never saw a protein, if the library's families do not say
    base_odds: NDArray[np.float64]  # each term given its parents, before anything is observed
    weights: Mapping[str, Mapping[str, Weights]] = field(default_factory=dict)  # by organism, then by source
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by place
    added_terms: tuple[str, ...] = ()  # terms that have weights, though the heads do not predict them
    reads_sequence: bool = True  # whether the weights were fitted with the heads among the sources
    training_proteins: TrainingProteins | None = None
    about: Mapping[str, Any] = field(default_factory=dict)
    library: LibraryParts | None = None
    predictors: tuple[str, ...] = ()  # the only sources that it was trained with, if they were named
    literal: bool = False  # from format 1: GO's links alone define the compartments, and headers set nothing

    def odds(self, heads: FoldHeads, vectors: NDArray, folds: NDArray, kingdom: NDArray | str | None) -> NDArray:
        """Conditional log odds, term by protein, from some of this model's heads.

        The library's heads have ten more outputs: whether curators would name a compartment in which the protein is
        seen. Each is folded into its compartment's factor.
        """
        odds = heads.predict(with_kingdom(vectors, kingdom) if self.library else vectors, folds).T.copy()
        if self.library:
            odds = with_curated(self.graph, odds)
        odds[0] = ROOT_ODDS
        return odds

    def weights_for(self, organism: Organism, source: str) -> Weights | None:
        """A source's weights from the organism itself, or else from the nearest one that has any."""
        kingdom, others = organism.kingdom or "", (name for name in self.weights if name != WITHOUT_SEQUENCE)
        nearest_first = (organism.name, kingdom, ANY_EUKARYOTE.name, _NEAREST.get(kingdom, "human"), *others)
        return next((self.weights[n][source] for n in nearest_first if source in self.weights.get(n, ())), None)


def with_curated(graph: TermGraph, outputs: NDArray) -> NDArray:
    """The graph's rows of the library heads' outputs, with the compartments in the curators' sense."""
    odds, columns = outputs[: len(graph)], graph.columns_among(COMPARTMENTS.places.values())
    both = np.minimum(log_expit(odds[columns]) + log_expit(outputs[len(graph) :]), -1e-12)
    odds[columns] = both - np.log(-np.expm1(both))
    return odds
