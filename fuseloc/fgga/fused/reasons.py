"""How far each source moved each probability, read from the factors themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from fuseloc.data.evidence import SEQUENCE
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
            else:  # what this source took back of the sequence's word was the sequence's
                overlap = OWN.index("overlap")
                taken = observed.own[:, overlap] - uninformed.own[observed.terms, 0] * observed.called
                falls[SEQUENCE][observed.terms] += weights[:, [overlap]] * taken
        return cls(odds, falls, {observed.predictor: observed.called.copy() for observed in observations})

    @property
    def heard(self) -> NDArray[np.bool_]:
        """Which proteins have a call from some source."""
        return np.any([np.zeros(self.odds.shape[1], bool), *self.called.values()], axis=0)

    def take(self, rows: NDArray[np.int64]) -> "FactorOdds":
        falls = {source: fall[:, rows] for source, fall in self.falls.items()}
        return FactorOdds(self.odds[:, rows], falls, {source: called[rows] for source, called in self.called.items()})

    def put(self, rows: NDArray[np.int64], other: "FactorOdds") -> None:
        """Replaces some proteins' part."""
        self.odds[:, rows] = other.odds
        for source in self.falls:
            self.falls[source][:, rows] = other.falls.get(source, 0)
            self.called[source][rows] = other.called.get(source, False)

    def shifts(self, graph: TermGraph, places: Sequence[str]) -> Iterator[tuple[str, NDArray[np.float64]]]:
        """How far each source moved each place, in log odds, protein by place; NaN where it made no call."""

        def log_odds(odds: NDArray) -> NDArray[np.float64]:
            return logit(at_places(graph, products(graph, odds), places).clip(_CERTAIN, 1 - _CERTAIN))

        now = log_odds(self.odds)
        for source, fall in self.falls.items():
            yield source, np.where(self.called[source][:, None], now - log_odds(self.odds - fall), np.nan)
