"""How far each source moved each probability, read from the factors themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.ontology import members
from fuseloc.fgga.fused.factors import Factors, at_places, products, summand
from fuseloc.fgga.fused.observed import OWN, Observed
from fuseloc.fgga.graph import TermGraph

_CERTAIN = 1e-6


@dataclass(frozen=True)
class FactorOdds:
    """The factors' log odds, term by protein, with how far they would fall if each source made no call."""

    odds: NDArray[np.float64]
    falls: dict[str, NDArray[np.float32]]
    called: dict[str, NDArray[np.bool_]]

    @classmethod
    def of(cls, factors: Factors, observations: Sequence[Observed], uninformed: Observed) -> "FactorOdds":
        """`uninformed` stands in for the sequence when that is left out: one protein at the base rates."""
        odds = factors.odds(observations)
        falls = {observed.predictor: np.zeros(odds.shape, np.float32) for observed in observations}
        for observed in observations:
            weights = factors.aligned(observed)
            falls[observed.predictor][observed.terms] += summand(observed, weights)
            if observed.predictor == SEQUENCE:
                falls[SEQUENCE] -= summand(uninformed, weights)
            else:  # its weight on the sequence's log odds counts towards the sequence
                overlap = OWN.index("overlap")
                taken = observed.own[:, overlap] - uninformed.own[observed.terms, 0] * observed.context[0]
                falls[SEQUENCE][observed.terms] += weights[:, [overlap]] * taken
        return cls(odds, falls, {observed.predictor: observed.called.copy() for observed in observations})

    @property
    def heard(self) -> NDArray[np.bool_]:
        """Which proteins have a call from some source."""
        return np.any([np.zeros(self.odds.shape[1], bool), *self.called.values()], axis=0)

    @classmethod
    def joined(cls, parts: Sequence[tuple[NDArray[np.intp], "FactorOdds"]]) -> "FactorOdds":
        """From parts that each have some of the proteins, at these positions."""
        if len(parts) == 1:
            return parts[0][1]
        shape = (len(parts[0][1].odds), sum(len(rows) for rows, _ in parts))
        sources = dict.fromkeys(source for _, part in parts for source in part.falls)
        falls = {source: np.zeros(shape, np.float32) for source in sources}
        whole = cls(np.zeros(shape), falls, {source: np.zeros(shape[1], bool) for source in sources})
        for rows, part in parts:
            whole.odds[:, rows] = part.odds
            for source in part.falls:
                whole.falls[source][:, rows], whole.called[source][rows] = part.falls[source], part.called[source]
        return whole

    def shifts(self, graph: TermGraph, places: Sequence[str]) -> Iterator[tuple[str, NDArray[np.float64]]]:
        """How far each source moved each place, in log odds, protein by place; NaN where it made no call."""
        nodes = {node for place in places for node in members(place)}
        graph, terms = graph.subgraph(np.array([node in nodes or not term for term, node in enumerate(graph.nodes)]))
        odds = self.odds[terms]
        now = products(graph, odds)
        for source, fall in self.falls.items():
            yield source, Step(products(graph, odds - fall[terms]), now, self.called[source]).shifts(graph, places)


class Step(NamedTuple):
    """Probabilities, protein by term, without and with one source, and where that made a call."""

    before: NDArray[np.float64]
    after: NDArray[np.float64]
    called: NDArray[np.bool_]

    def shifts(self, graph: TermGraph, places: Sequence[str]) -> NDArray[np.float64]:
        before, after = (logit(at_places(graph, p, places).clip(_CERTAIN, 1 - _CERTAIN)) for p in self[:2])
        return np.where(self.called[:, None], after - before, np.nan)
