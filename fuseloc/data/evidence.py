"""`Evidence`: what every predictor makes and every combiner takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.locations import Scheme
from fuseloc.data.ontology import Ontology, members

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

    def reason(self, protein_id: str) -> str | None:
        """Why a protein has no call, or None if it has one."""
        return None if protein_id in self.scores.index else self.reasons.get(protein_id, NOT_LISTED)

    def hardened(self) -> "Evidence":
        """The bare calls: 1 for each protein's best place, shared among ties."""
        values = self.scores.to_numpy()
        best = (values == values.max(axis=1, keepdims=True, initial=0)) & (values > 0)
        shares = best / np.maximum(best.sum(axis=1, keepdims=True), 1)
        return replace(self, scores=pd.DataFrame(shares, self.scores.index, self.scores.columns), scored=False)

    def at(self, places: Sequence[str], ontology: Ontology) -> pd.DataFrame:
        """Scores for other places. NaN fills the columns that this predictor does not speak for.

        A place takes its own score if there is one, or else the sum of the outermost classes inside it. A
        coarse class is evidence for all its members alike, so they share its score evenly.
        """
        classes = list(self.scores.columns)
        shares = np.column_stack([_shares(classes, place, ontology) for place in places])
        values = np.minimum(self.scores.to_numpy(float) @ shares, 1)
        values[:, ~shares.any(axis=0)] = np.nan
        return pd.DataFrame(values, self.scores.index, list(places))

    def by_location(self, scheme: Scheme, ontology: Ontology) -> pd.DataFrame:
        """Scores for the locations of a scheme that this predictor speaks for."""
        scores = self.at(list(scheme.places.values()), ontology).set_axis(scheme.locations, axis=1)
        if scheme.rest and scheme.places[scheme.rest] not in self.scores:
            others = [c for c in self.scores.columns if scheme.containing(c, ontology) == [scheme.rest]]
            scores[scheme.rest] = self.scores[others].sum(axis=1, min_count=1).clip(upper=1)
        return scores.dropna(axis=1, how="all")


def _shares(classes: list[str], place: str, ontology: Ontology) -> NDArray[np.float64]:
    """How much of each class's score counts for a place."""
    if place in classes:
        return np.array([name == place for name in classes], dtype=float)
    shares = np.array([np.mean([ontology.within(node, place) for node in members(c)]) for c in classes])
    inside = [c for c, share in zip(classes, shares, strict=True) if share and len(members(c)) == 1]
    nested = [any(c != other and other in ontology.ancestors(c) for other in inside) for c in inside]
    shares[[classes.index(c) for c, is_nested in zip(inside, nested, strict=True) if is_nested]] = 0
    return shares
