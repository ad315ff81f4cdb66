"""Which proteins each term's classifier learns from."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.known import Known, Labels
from fuseloc.data.ontology import Ontology
from fuseloc.fgga.graph import TermGraph

MOST_PER_CLASS = 1000  # an SVM's time grows with the square of its set
FEWEST_PER_CLASS = 5


class BalancedSet(NamedTuple):
    rows: NDArray[np.int64]  # as many positives as negatives, in turn; empty if either are too few
    signs: NDArray[np.float64]


def term_labels(graph: TermGraph, known: Known, ontology: Ontology) -> Labels:
    """Labels for every term. A term with none, such as one above a table's locations, takes its descendants'."""
    labels = known.labels(graph.nodes, ontology)
    components = np.array([ontology.is_component(node) for node in graph.nodes])
    unasked = np.ix_(known.labelled, components & np.isnan(labels).all(axis=0))
    labels[unasked] = graph.raised(labels == 1)[unasked]
    return labels


def inclusive_labels(graph: TermGraph, known: Known, ontology: Ontology) -> Labels:
    """`term_labels`, but a protein is no negative for a term below one of its most specific labels."""
    labels = term_labels(graph, known, ontology)
    above = {place: ontology.implied(place) - {place} for place in frozenset().union(*known.places)}
    for row, places in zip(labels, known.places, strict=True):
        most_specific = places.difference(*(above[place] for place in places))
        columns = [graph.column[place] for place in most_specific if place in graph.column]
        row[graph.lineage[:, columns].any(axis=1) & (row == 0)] = np.nan
    return labels


def balanced_set(term: str, labels: NDArray) -> BalancedSet:
    """A seeded sample of one term's labels. It is the same whichever other terms the graph has."""
    random = np.random.default_rng(zlib.crc32(term.encode()))
    positives, negatives = (random.permutation(np.flatnonzero(labels == label)) for label in (1, 0))
    size = min(len(positives), len(negatives), MOST_PER_CLASS)
    size *= size >= FEWEST_PER_CLASS
    return BalancedSet(np.column_stack([positives[:size], negatives[:size]]).ravel(), np.tile([1.0, -1.0], size))
