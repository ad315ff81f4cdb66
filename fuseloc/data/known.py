"""What is already known about where proteins are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.locations import Scheme
from fuseloc.data.ontology import COMPONENT_ROOT, PROCESS_ROOT, Ontology, members

Labels = NDArray[np.float32]  # protein by place: 1, 0, or NaN where nobody has looked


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
        """The labels for some places, propagated up the ontology."""
        seen = {place: _truths(place, columns, ontology) for place in frozenset().union(*self.places)}
        looked = {scope: _looked_for(scope, columns, ontology) for scope in set(self.scopes)}
        labels = np.full((len(self), len(columns)), np.nan, dtype=np.float32)
        for row, (places, scope) in enumerate(zip(self.places, self.scopes, strict=True)):
            if scope:
                # Positives outside the scope are left out too: with no negatives, they would bias a fit.
                best = np.max([np.zeros(len(columns)), *(seen[place] for place in places)], axis=0)
                np.copyto(labels[row], best, where=looked[scope] & (best != _PERHAPS), casting="same_kind")
        return labels

    def locations(self, scheme: Scheme, ontology: Ontology) -> list[list[str]]:
        """Each protein's known locations in a scheme."""
        placed = {place for place in frozenset().union(*self.places) if ontology.is_component(place)}
        found = {place: scheme.containing(place, ontology) for place in placed}
        each = ({name for place in places for name in found.get(place, ())} for places in self.places)
        return [[name for name in scheme.locations if name in names] for names in each]


_PERHAPS = 0.5


def _truths(place: str, columns: Sequence[str], ontology: Ontology) -> NDArray[np.float64]:
    """For a protein at `place`: 1 where it surely is, and `_PERHAPS` for the members of a coarse place."""
    implied = [ontology.implied(node) for node in members(place)]
    inside = np.array([[not nodes.isdisjoint(members(c)) for nodes in implied] for c in columns], dtype=bool)
    inside = inside.reshape(len(columns), len(implied))
    return np.where(inside.all(axis=1), 1, _PERHAPS * inside.any(axis=1))


def _looked_for(scope: frozenset[str], columns: Sequence[str], ontology: Ontology) -> NDArray[np.bool_]:
    def looked_for(column: str) -> bool:
        if not ontology.is_component(column):
            return PROCESS_ROOT in scope
        named = column in scope or (len(members(column)) > 1 and not scope.isdisjoint(members(column)))
        return named or COMPONENT_ROOT in scope

    return np.array([looked_for(column) for column in columns], dtype=bool)
