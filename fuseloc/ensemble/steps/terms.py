"""Which GO terms a run has, and which of them the user's labels may teach."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.data.known import Known, Labels
from fuseloc.data.library import Library
from fuseloc.data.ontology import Ontology, members
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.fused import Model
from fuseloc.errors import FuselocError
from fuseloc.fgga.graph import TermGraph

_FEWEST = 5  # proteins in a location, for it to count towards a broad list
_LARGEST_SHARE, _LARGEST_SHARE_FOR_REUSE = 0.85, 0.65
_MOST_SKEW = 0.1  # the share of the listed proteins that would have to move, to be spread as all are


@lru_cache(maxsize=8)
def graph_of(ontology: Ontology, places: frozenset[str]) -> TermGraph:
    return TermGraph.from_ontology(ontology, places)


def components(places: Iterable[str], ontology: Ontology) -> list[str]:
    """The current components that some places name."""
    nodes = filter(None, (ontology.resolve(node) for place in places for node in members(place)))
    return [node for node in nodes if ontology.is_component(node)]


def implied_terms(places: Sequence[str], graph: TermGraph, ontology: Ontology) -> csr_array:
    """Place by term: what follows from an annotation."""
    resolved = ("|".join(components([place], ontology)) for place in places)
    columns = [graph.columns_among(ontology.implied(place)) if place else [] for place in resolved]
    starts, flat = np.cumsum([0, *map(len, columns)]), np.array([c for own in columns for c in own], np.int64)
    return csr_array((np.ones(len(flat), np.float32), flat, starts), (len(places), len(graph)))


def factor_graph(
    model: Model, inputs: Inputs, known: Known, supported: Sequence[str], library: Library | None
) -> TermGraph:
    """The terms that have factors: the model's, and those that the user's labels support, linked as in the ontology."""
    ontology, scheme = inputs.ontology, inputs.scheme
    nodes = {*(node for node in (*model.graph.nodes, *model.added_terms) if node in ontology), *supported}
    reached = set(graph_of(ontology, frozenset(nodes)).nodes)
    for name, place in scheme.places.items():
        if reached >= set(members(place)) or (known.labels([place], ontology) == 1).any():
            nodes.add(place)
        elif not (library and set(members(place)) <= reached | set(library.annotations.places)):
            raise FuselocError(f"the model has no term for the location {name}; give proteins there with --known")
    return graph_of(ontology, frozenset(nodes))


def is_broad(labels: Labels, predicted: NDArray | None, for_reuse: bool) -> bool:
    """Whether known proteins are enough like a sample of the run for base rates to be learned from them.

    Args:
        labels: Protein by location, for all proteins of the run.
        predicted: The same, as the sequence has it, if it is read.
        for_reuse: Whether the weights will be used on other proteins, of which this run may be no sample either.
    """
    placed, counts = (labels == 1).any(axis=1), (labels == 1).sum(axis=0)
    largest = _LARGEST_SHARE_FOR_REUSE if for_reuse and labels.shape[1] > 2 else _LARGEST_SHARE
    if (counts >= _FEWEST).sum() < min(3, labels.shape[1]) or counts.max() > largest * placed.sum():
        return False
    if predicted is None:
        return True
    listed, everyone = predicted[placed].sum(axis=0), predicted.sum(axis=0)
    return bool(np.abs(listed / listed.sum() - everyone / everyone.sum()).sum() / 2 <= _MOST_SKEW)


def lacks_negatives(labels: Labels) -> NDArray[np.bool_]:
    return (labels == 0).sum(axis=0) < _FEWEST
