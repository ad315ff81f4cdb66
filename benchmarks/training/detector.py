"""Learns to tell shuffled and bacterial sequences from the library's proteins."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from benchmarks.datasets import DATA
from benchmarks.training.altered import SHUFFLED, sample, shuffled
from benchmarks.training.presets import Design
from benchmarks.training.vectors import vectors_of
from fuseloc import read_fasta
from fuseloc.connectors.builtin.sequence import FoldHeads, Recipe
from fuseloc.data.library import Library
from fuseloc.data.proteins import Proteins
from fuseloc.ensemble.folds import cluster_folds, homology_clusters
from fuseloc.ensemble.model.fused import HEADS
from fuseloc.ensemble.steps.homologues import Homologues
from fuseloc.ensemble.steps.reading import detector_input
from fuseloc.features.homology.similarity import find_hits
from fuseloc.runtime import Runtime

_RECIPE = Recipe(hidden=96, epochs=6, input_dropout=0.05, dropout=0.3, decay=10)
_FALSE_ALARMS = (0.0017, 0.004)  # the shares of library proteins that are taken for shuffled and for bacterial
_FOREIGN_WEIGHT = 5


@cache
def bacteria() -> tuple[Proteins, NDArray[np.intp]]:
    """With folds of whole homology clusters."""
    proteins = read_fasta(DATA / "library/bacteria.fasta.gz")
    return proteins, cluster_folds(homology_clusters(find_hits(proteins), proteins), proteins, HEADS)


def _gradient(odds: NDArray, labels: NDArray) -> NDArray:
    return (expit(odds) - labels) * (1 + (_FOREIGN_WEIGHT - 1) * labels)


def train_detector(library: Library, design: Design, runtime: Runtime, held_out: int | None = None) -> tuple:
    """Its heads, and the log odds from which a sequence gets a note. `held_out` is a fold of the bacteria."""
    real, (foreign, foreign_folds) = np.flatnonzero(~library.hidden), bacteria()
    sources, kept = [row for row in sample(SHUFFLED) if not library.hidden[row]], foreign_folds != held_out
    sequences = [library.sequences[row] for row in real] + [shuffled(library.sequences[row]) for row in sources]
    sequences += foreign.take(np.flatnonzero(kept)).sequences
    kinds = np.repeat([0, 1, 2], [len(real), len(sources), kept.sum()])
    folds, labels = np.r_[library.families[[*real, *sources]] % HEADS, foreign_folds[kept]], np.eye(3, dtype=np.float32)
    # A new proteome is not in the library, so a library protein's hits in its own species are left out.
    hits, taxa = Homologues.find(sequences, library, design.close_only, runtime).hits, library.table["taxon"].cat.codes
    own_taxa = np.r_[taxa.to_numpy()[real], np.full(len(sequences) - len(real), -1)]
    hits = hits[~hits["same"] & (own_taxa[hits["query"]] != taxa.to_numpy()[hits["target"]])]
    vectors, start = detector_input(vectors_of(design.first, sequences, runtime), hits), np.full(2, -2.0)
    heads = FoldHeads.fit(vectors, labels[kinds, 1:], folds, _gradient, start, _RECIPE, runtime, HEADS)
    odds = heads.predict(vectors, folds)
    above = np.array([np.quantile(odds[kinds == 0, kind], 1 - share) for kind, share in enumerate(_FALSE_ALARMS)])
    return heads, above
