"""`Evidence`: what every predictor makes and every combiner takes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.locations import COMPARTMENTS, Scheme
from fuseloc.data.ontology import Ontology, members
from fuseloc.errors import FuselocError, some

SEQUENCE = "sequence"  # the predictor that reads the sequence, to which all others add
HIGHEST_SCORE = 1.01  # SignalP 6 writes probabilities a little over 1
MOST_SUPPORT = 5  # partners or homologues that are named, for each protein and source
_NAME = re.compile(r"\w[\w.+ ()-]*")
NOT_LISTED = "not among its results"


@dataclass(frozen=True)
class Evidence:
    """One predictor's scores, by protein and place. A protein without a row has no call, which is not zero.

    >>> scores = pd.DataFrame({"GO:0005634": [0.9], "GO:0005739": [0.1]}, index=["p1"])
    >>> Evidence("mytool", scores, reasons={"p2": "too short"}).reason("p2")
    'too short'
    """

    predictor: str
    scores: pd.DataFrame  # indexed by protein id, with a column for each place, from 0 to 1
    scored: bool = True  # False if the predictor gave bare calls, which are then 1 and the rest 0
    reasons: Mapping[str, str] = field(default_factory=dict)  # why a protein has no call
    support: pd.DataFrame | None = None  # id, other, weight: the partners or homologues that counted
    seconds: float | None = None  # what the calls cost, where that is known
    partial: bool = False  # True if its classes cover only part of the cell, as SignalP's one class does

    def __post_init__(self) -> None:
        if not (isinstance(self.predictor, str) and _NAME.fullmatch(self.predictor)):
            raise FuselocError(f"{self.predictor!r} cannot name a predictor: use letters, digits, spaces and . + - _")
        kinds = {kind.kind for kind in self.scores.dtypes} if isinstance(self.scores, pd.DataFrame) else {"O"}
        if not kinds <= set("fiub") and not (isinstance(self.scores, pd.DataFrame) and self.scores.empty):
            raise FuselocError(f"the scores of {self.predictor} must be a data frame of numbers, by id and location")
        values = (
            self.scores.to_numpy(na_value=np.nan) if kinds == {"f"} else self.scores.to_numpy(float, na_value=np.nan)
        )
        if len(outside := values[(values < -1e-6) | (values > HIGHEST_SCORE)]):
            raise FuselocError(f"the scores of {self.predictor} must be from 0 to 1, not {outside[0]:g}")

    def with_places(self, scheme: Scheme, ontology: Ontology) -> "Evidence":
        """A user's evidence, with text for its ids, and places for its columns, which may be location names."""
        names = [str(column) for column in self.scores.columns]
        places = [
            name if all(map(ontology.__contains__, members(name))) else scheme.place_named(name, ontology)
            for name in names
        ]
        if unknown := [name for name, place in zip(names, places, strict=True) if not place]:
            raise FuselocError(
                f"the scores of {self.predictor} have columns that are no location or GO id: {some(unknown)}"
            )
        scores = self.scores.astype(float).clip(0, 1).set_axis(places, axis=1).rename(index=str)
        for kind, labels in (("id", scores.index), ("location", scores.columns)):
            if labels.has_duplicates:
                raise FuselocError(
                    f"the scores of {self.predictor} have the {kind} {labels[labels.duplicated()][0]} twice"
                )
        return replace(self, scores=scores, reasons={str(name): why for name, why in self.reasons.items()})

    def reason(self, protein_id: str) -> str | None:
        """Why a protein has no call, or None if it has one."""
        return None if protein_id in self.scores.index else self.reasons.get(protein_id, NOT_LISTED)

    def hardened(self) -> "Evidence":
        """The bare calls: 1 for each protein's best place, shared among ties."""
        if not self.scored:
            return self
        best = self._best(list(self.scores.columns))
        shares = best / np.maximum(best.sum(axis=1, keepdims=True), 1)
        return replace(self, scores=pd.DataFrame(shares, self.scores.index, self.scores.columns), scored=False)

    def at(self, places: Sequence[str], ontology: Ontology) -> pd.DataFrame:
        """Scores for other places. NaN fills the columns that this predictor does not cover.

        A place takes its own score if there is one, or else the sum of the outermost classes inside it. A
        coarse class is evidence for all its members alike, so they share its score evenly. A bare call
        counts for every place that holds it.
        """
        scores = self.scores.to_numpy(float)
        own = self.scores.columns.get_indexer(list(places)) if self.scored else np.full(len(places), -1)
        values = np.full((len(places), len(scores)), np.nan)
        values[own >= 0] = scores.T[own[own >= 0]]
        others = np.flatnonzero(own < 0)
        shares = self._shares([places[column] for column in others.tolist()], ontology)
        covered, used = shares.any(axis=1), shares.any(axis=0)
        shares, scores = shares[covered][:, used], scores.T[used]
        missing = np.isnan(scores)
        sums = np.minimum(shares @ np.where(missing, 0, scores), 1)
        if missing.any():
            sums[shares @ ~missing == 0] = np.nan
        values[others[covered]] = sums
        return pd.DataFrame(values.T, self.scores.index, list(places), copy=False)

    def by_location(self, scheme: Scheme, ontology: Ontology) -> pd.DataFrame:
        """Scores for the locations of a scheme that this predictor covers."""
        scores = self.at(list(scheme.places.values()), ontology).set_axis(scheme.locations, axis=1)
        rest = scheme.rest
        if rest and scheme.places[rest] not in self.scores and not (self.partial or self._nested(ontology)):
            others = [c for c in self.scores.columns if scheme.containing(c, ontology) == [rest]]
            if others:
                scores[rest] = self.scores[others].sum(axis=1, min_count=1).clip(upper=1)
        return scores.dropna(axis=1, how="all")

    def calls(self, scheme: Scheme, ontology: Ontology) -> pd.Series:
        """The location that holds each protein's best class; a tie goes to the scheme's earlier location.

        The call is missing (None) if that class lies outside the scheme, or spans several of its locations.
        """
        classes = list(self.scores.columns)
        if self.scored and self._nested(ontology):
            # A term always outscores the terms below it, so only compartments and locations can compete.
            rivals = {*scheme.places.values(), *COMPARTMENTS.places.values()}
            classes = [c for c in classes if c in rivals] or classes
        names = [*scheme.locations, None]
        ranks = [min(map(names.index, scheme.containing(c, ontology)), default=len(names) - 1) for c in classes]
        chosen = np.where(self._best(classes), ranks, len(names) - 1).min(axis=1, initial=len(names) - 1)
        return pd.Series(np.array(names, object)[chosen.astype(int)], self.scores.index, object, self.predictor)

    def _best(self, classes: list[str]) -> NDArray[np.bool_]:
        """Which of these classes come first for each protein. None does if "none of these" is likelier."""
        values = np.nan_to_num(self.scores[classes].to_numpy(float))
        floor = 1 - values.sum(axis=1, keepdims=True) if self.partial else 0
        return (values == values.max(axis=1, keepdims=True, initial=0)) & (values > np.maximum(floor, 0))

    def _nested(self, ontology: Ontology) -> bool:
        """Whether some class lies inside another."""
        nodes = [node for name in self.scores.columns for node in members(name) if node in ontology]
        distinct = set(nodes)
        return len(distinct) < len(nodes) or any(len(ontology.ancestors(node) & distinct) > 1 for node in nodes)

    def _shares(self, places: list[str], ontology: Ontology) -> NDArray[np.float64]:
        """How much of each class's score (columns) counts for each place (rows)."""
        classes = [members(name) for name in self.scores.columns]
        holders: dict[str, set[tuple[int, str]]] = {}  # by node: the classes' members that lie inside it
        for column, nodes in enumerate(classes):
            for node in filter(ontology.__contains__, nodes):
                for above in ontology.implied(node):
                    holders.setdefault(above, set()).add((column, node))
        covered = {node for nodes in classes for node in nodes}
        shares = np.zeros((len(places), len(classes)))
        for row, place in enumerate(places):
            if self.partial and not covered.issuperset(members(place)):
                continue
            inside = {found for node in members(place) for found in holders.get(node, ())}
            whole = {node for column, node in inside if len(classes[column]) == 1}
            for column, node in inside:
                counted_by = (ontology.ancestors(node) & whole) - {self.scores.columns[column]}
                if not (self.scored and counted_by):
                    shares[row, column] += 1
        return shares / [len(nodes) for nodes in classes]
