"""`Prediction`: the probabilities for some proteins, with what they rest on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.known import Known
from fuseloc.ensemble.inputs import Inputs
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.fused.reasons import FactorOdds, Step
from fuseloc.fgga.graph import TermGraph

KNOWN, HOMOLOGUE, PREDICTED = "known", "homologue", "predicted"
CONFIDENT, MOST_IF_DOUBTED = 0.8, 0.79  # a doubtful sequence gets no confident call


@dataclass(frozen=True)
class Prediction:
    """Arrays have a row for each protein of `inputs`. A model without the library leaves most fields empty.

    Attributes:
        probabilities: A column for each term of `graph`.
        usable: Whether some source made a call. Base rates alone are no prediction.
        unsettled: Whether sum-product failed to converge.
        odds: The factors' log odds, on `odds_graph`, with each source's part. The published methods have none.
        steps: How the annotations moved the probabilities afterwards, by source.
        support: Tables of the partners and homologues that counted.
        blind: `probabilities` without the annotations of the protein and its family; likewise `blind_usable`.
        basis: `KNOWN`, `HOMOLOGUE` or `PREDICTED`.
        foreign: Why the sequence may be no eukaryotic protein, or nothing. Its own annotation overrules that.
        curated: The places that curators or the user's tables give. They are called if `forces_curated` is set.
        genes: From the library.
        labels: What the blind probabilities can be checked against.
        embedder: The one that read the sequences, if any did.
    """

    inputs: Inputs
    graph: TermGraph
    probabilities: NDArray[np.float64]
    usable: NDArray[np.bool_]
    unsettled: NDArray[np.bool_] | None = None
    odds: FactorOdds | None = None
    odds_graph: TermGraph | None = None
    steps: Mapping[str, Step] = field(default_factory=dict)
    support: Sequence[pd.DataFrame] = ()
    blind: NDArray[np.float64] | None = None
    blind_usable: NDArray[np.bool_] | None = None
    basis: NDArray | None = None
    foreign: NDArray | None = None
    curated: Known | None = None
    forces_curated: bool = False
    genes: Sequence[str] = ()
    labels: Known | None = None
    embedder: Embedder | None = None

    def table(self) -> pd.DataFrame:
        """By id and term. A protein with no call has NaN."""
        values = np.where(self.usable[:, None], self.probabilities, np.nan)
        return pd.DataFrame(values, pd.Index(self.inputs.proteins.ids, name="id"), list(self.graph.nodes))

    def shifts(self, places: Sequence[str]) -> Iterator[tuple[str, NDArray[np.float64]]]:
        """How far each source moved each place, in log odds, protein by place. NaN is no call."""
        if self.odds and self.odds_graph:
            yield from self.odds.shifts(self.odds_graph, places)
        for source, step in self.steps.items():
            yield source, step.shifts(self.graph, places)
