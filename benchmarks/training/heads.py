"""The sequence heads, trained on all of the library, with each kind of label as a task."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.training.presets import Reader
from benchmarks.training.vectors import vectors_of
from fuseloc.connectors.builtin.sequence import FoldHeads, Recipe
from fuseloc.data.library import Library
from fuseloc.data.library.annotations import CURATED, KINDS
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.ensemble.model.fused import HEADS, with_curated, with_kingdom
from fuseloc.ensemble.steps.terms import components, graph_of, implied_terms
from fuseloc.fgga.fused.likelihood import Likelihood, base_odds
from fuseloc.fgga.graph import TermGraph
from fuseloc.runtime import Runtime

PLACES = list(COMPARTMENTS.places.values())
FEWEST_PROTEINS = 25  # for a term to get a head
RECIPE = Recipe(batch=512, least_steps=600)
_CURATED_IMPORTANCE, _OTHER_KINDS_IMPORTANCE = 15, 6  # beside 1 for each GO term


def labels_of(library: Library, graph: TermGraph, kinds: tuple[str, ...], terms: list[str] | None = None) -> NDArray:
    """Protein by term: whether any of these kinds of evidence gives it."""
    implied = implied_terms(library.annotations.places, graph, load_ontology())
    return library.annotations.at(implied[:, graph.columns_among(terms or graph.nodes)], [kinds]).astype(bool).toarray()


def common_terms(library: Library, fewest: int) -> TermGraph:
    """The compartments, and the terms that so many proteins have."""
    ontology = load_ontology()
    graph = graph_of(ontology, frozenset([*PLACES, *components(library.annotations.places, ontology)]))
    counts = library.annotations.at(implied_terms(library.annotations.places, graph, ontology), [KINDS]).sum(axis=0)
    return graph_of(ontology, frozenset([*PLACES, *np.array(graph.nodes, object)[counts >= fewest]]))


class Tasks(NamedTuple):
    """The graph of GO terms, and under each compartment a node for each kind of evidence, the curated ones first.

    So a term means "seen there by any evidence", and the curators' compartments are learned given that.
    """

    graph: TermGraph
    widened: TermGraph
    labels: NDArray[np.float32]
    start: NDArray[np.float64]

    @classmethod
    def of(cls, library: Library) -> "Tasks":
        graph, unknown = common_terms(library, FEWEST_PROTEINS), np.float32("nan")
        names = [f"{kind} {place}" for kind in KINDS for place in PLACES]
        parents = [[graph.column[place]] for _ in KINDS for place in PLACES]
        widened = TermGraph([*graph.nodes, *names], [*graph.parents, *parents])
        seen, in_go = labels_of(library, graph, KINDS), labels_of(library, graph, KINDS[1:], list(graph.nodes[:1]))
        parts = [np.where(seen | in_go, seen, unknown)]  # compartments alone make no negative for a deeper term
        for kind in KINDS:
            own = labels_of(library, graph, (kind,), PLACES)
            parts.append(np.where(own.any(axis=1, keepdims=True), own, unknown))
        labels = np.hstack(parts, dtype=np.float32)
        start = base_odds(widened, labels[~library.hidden][::4], widened.nodes)
        start[0] = 12  # the root holds for every protein
        return cls(graph, widened, labels, start)

    @property
    def base_odds(self) -> NDArray[np.float64]:
        return with_curated(self.graph, self.start[: len(self.graph) + len(PLACES)].copy())


def train_heads(library: Library, tasks: Tasks, reader: Reader, runtime: Runtime) -> FoldHeads:
    rows, extra = np.flatnonzero(~library.hidden), tasks.widened.nodes[len(tasks.graph) :]
    vectors = vectors_of(reader, [library.sequences[row] for row in rows], runtime)
    inputs = with_kingdom(vectors, library.table["kingdom"].to_numpy(object)[rows])
    importance = {name: _CURATED_IMPORTANCE if name.startswith(CURATED) else _OTHER_KINDS_IMPORTANCE for name in extra}
    loss, folds = Likelihood(tasks.widened, tasks.widened.nodes, importance), library.families[rows] % HEADS
    fitted = FoldHeads.fit(inputs, tasks.labels[rows], folds, loss.gradient, tasks.start, RECIPE, runtime, HEADS)
    kept = len(tasks.graph) + len(PLACES)  # the other kinds have done their work
    return FoldHeads([h._replace(output=h.output[:, :kept], output_bias=h.output_bias[:kept]) for h in fitted.heads])
