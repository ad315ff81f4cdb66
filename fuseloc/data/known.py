"""What is already known about where proteins are."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.data.location_names import CELL_MEMBRANE, ELSEWHERE, SECRETORY
from fuseloc.data.locations import COMPARTMENTS, COMPLEX, Scheme
from fuseloc.data.ontology import COMPONENT_ROOT, CYTOPLASM, GO_EXTRACELLULAR_VESICLE, PROCESS_ROOT, Ontology, members

Labels = NDArray[np.float32]  # protein by place: 1, 0, or NaN where nobody has looked
_COMPARTMENTS = list(COMPARTMENTS.places.values())


@dataclass(frozen=True)
class Known:
    """For each protein, the places where it was seen, and the places where it was looked for.

    Unannotated is not negative, so a place is negative only if it was looked for. In `scopes`,
    `COMPONENT_ROOT` stands for every component and `PROCESS_ROOT` for every boundary term: that is what a
    GO annotation in that aspect gives. A table of location names gives only the places that it names.
    """

    places: Sequence[frozenset[str]]
    scopes: Sequence[frozenset[str]]

    @classmethod
    def nothing(cls, count: int) -> "Known":
        return cls([frozenset()] * count, [frozenset()] * count)

    def __len__(self) -> int:
        return len(self.places)

    def __or__(self, other: "Known") -> "Known":
        return Known(
            [a | b for a, b in zip(self.places, other.places, strict=True)],
            [a | b for a, b in zip(self.scopes, other.scopes, strict=True)],
        )

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """Which proteins have a known location; a process annotation alone is none."""
        return np.array([bool(scope - {PROCESS_ROOT}) for scope in self.scopes], dtype=bool)

    def take(self, rows: Iterable[int]) -> "Known":
        rows = list(rows)
        return Known([self.places[row] for row in rows], [self.scopes[row] for row in rows])

    def without(self, hidden: NDArray[np.bool_]) -> "Known":
        """The same proteins, with nothing known about the hidden ones."""
        return Known(
            [frozenset() if hide else places for places, hide in zip(self.places, hidden, strict=True)],
            [frozenset() if hide else scope for scope, hide in zip(self.scopes, hidden, strict=True)],
        )

    def labels(self, columns: Sequence[str], ontology: Ontology) -> Labels:
        """Each protein's labels, propagated up the ontology.

        Args:
            columns: The places to label.
            ontology: Says what each annotation implies.

        Returns:
            A row for each protein, with 1, 0 or NaN. A place is NaN if it was not looked for, or if the protein's
            annotations leave it open: as "ER or Golgi" does for both, and `membrane` for every organelle.
        """
        targets = _Columns(columns, ontology)
        scopes = {scope: row for row, scope in enumerate(set(self.scopes))}
        # Positives outside the scope are left out too: with no negatives, they would bias a fit.
        blank = np.where(_incidence(map(targets.looked_for, scopes), len(columns)).toarray(), 0, np.nan)
        labels = blank.astype(np.float32)[[scopes[scope] for scope in self.scopes]]

        places = {place: column for column, place in enumerate(frozenset().union(*self.places))}
        seen = _incidence(([places[place] for place in own] for own in self.places), len(places))
        sure = (seen @ _incidence(map(targets.holding, places), len(columns))).nonzero()
        positives = labels[sure] + 1
        coarse = (targets.touching(members(place)) if "|" in place else () for place in places)
        labels[(seen @ _incidence(coarse, len(columns))).nonzero()] = np.nan
        if not ontology.is_literal:
            above = (targets.touching([node]) if node in ontology else () for node in _COMPARTMENTS)
            labels[(_left_open(seen, list(places), ontology) @ _incidence(above, len(columns))).nonzero()] = np.nan
        labels[sure] = positives
        return labels

    def locations(self, scheme: Scheme, ontology: Ontology) -> list[list[str]]:
        """Each protein's known locations in a scheme."""
        placed = {place for place in frozenset().union(*self.places) if ontology.is_component(place)}
        found = {place: scheme.containing(place, ontology) for place in placed}
        each = ({name for place in places for name in found.get(place, ())} for places in self.places)
        return [[name for name in scheme.locations if name in names] for names in each]


def _incidence(rows: Iterable[Collection[int]], width: int) -> csr_array:
    """A matrix that is True in each row's listed columns."""
    rows = list(rows)
    columns = np.fromiter(chain.from_iterable(rows), np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(rows), width))


class _Columns:
    """Finds the columns that a place or a scope bears on."""

    def __init__(self, columns: Sequence[str], ontology: Ontology) -> None:
        self._ontology = ontology
        self._by_node: dict[str, set[int]] = defaultdict(set)
        self._by_scope: dict[str, set[int]] = defaultdict(set)
        for column, place in enumerate(columns):
            is_component = ontology.is_component(place)
            for node in members(place):
                self._by_node[node].add(column)
            for scope in (COMPONENT_ROOT, place, *members(place)) if is_component else (PROCESS_ROOT,):
                self._by_scope[scope].add(column)

    def touching(self, nodes: Iterable[str]) -> set[int]:
        """The columns that hold any of these nodes."""
        return {c for node in nodes for above in self._ontology.implied(node) for c in self._by_node.get(above, ())}

    def holding(self, place: str) -> set[int]:
        """The columns in which a protein at this place surely is."""
        return set.intersection(*(self.touching([node]) for node in members(place)))

    def looked_for(self, scope: frozenset[str]) -> set[int]:
        return set().union(*(self._by_scope.get(place, ()) for place in scope))


def _possible_compartments(place: str, ontology: Ontology) -> Collection[str]:
    """The compartments in which a protein may be, if its place lies in none of them."""
    if place == ELSEWHERE or "|" in place or not ontology.is_component(place):
        return ()
    above = ontology.implied(place)
    if not above.isdisjoint(_COMPARTMENTS):
        return ()
    if COMPLEX in above or GO_EXTRACELLULAR_VESICLE in above:
        return _COMPARTMENTS
    below = {node for term in ontology.descendants(place) for node in ontology.implied(term) if node in _COMPARTMENTS}
    # Curators put structures such as the bud neck, synapses and vesicles in the cytoplasm or the secretory pathway.
    return below if CELL_MEMBRANE in ontology.descendants(place) else {*below, CYTOPLASM, *members(SECRETORY)}


def _left_open(seen: csr_array, places: list[str], ontology: Ontology) -> csr_array:
    """Protein by compartment: those that a vague term leaves open.

    A term is no longer vague once the protein is known in a compartment that it allows: `membrane` with the ER.
    """
    count, compartments = len(_COMPARTMENTS), (_possible_compartments(place, ontology) for place in places)
    possible = _incidence(([_COMPARTMENTS.index(node) for node in own] for own in compartments), count)
    inside = ([c for c, node in enumerate(_COMPARTMENTS) if ontology.within(place, node)] for place in places)
    definite = (seen @ _incidence(inside, count)).toarray()
    proteins, own = seen.nonzero()
    vague = ~(definite[proteins] & possible.toarray()[own]).any(axis=1)
    return csr_array((vague, (proteins, own)), shape=seen.shape) @ possible
