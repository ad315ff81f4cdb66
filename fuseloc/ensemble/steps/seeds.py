"""The network's evidence without labels: NetLoc, seeded with the best prediction for each partner."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from fuseloc.connectors.registry import NETLOC, NETLOC_PREDICTED, make_predictor
from fuseloc.data.evidence import Evidence
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.ensemble.folds import cluster_folds, each_fold
from fuseloc.ensemble.steps.cohort import Cohort

TRUST_FEATURES = ("bias", "log partners", "log known partners", "agreement")
_FOLDS = 10


class Seeds(NamedTuple):
    """Probabilities, protein by term."""

    terms: Sequence[str]
    predicted: NDArray[np.float32]  # from the sequence alone
    best: NDArray[np.float32]  # with the annotations of the protein and its family
    known: NDArray[np.bool_]  # whether it has any of its own


class NetworkEvidence(NamedTuple):
    evidence: Evidence
    neighbourhood: NDArray[np.float64]  # protein by `TRUST_FEATURES`

    def trust(self, weights: NDArray) -> NDArray[np.float32]:
        """From 0 to 1 for each protein: two partners from one screen count for less than forty that agree."""
        return expit(self.neighbourhood @ weights).astype(np.float32)


class Partners:
    """What its partners say of each protein.

    A partner's best prediction can rest on the protein itself, as its homologue. So while a protein is scored, its
    whole family is seeded from the sequences alone.
    """

    def __init__(self, cohort: Cohort, seeds: Seeds) -> None:
        self.cohort, self.seeds, self._netloc = cohort, seeds, make_predictor(NETLOC, cohort.material)
        self._support: pd.DataFrame | None = None

    def without(self, hidden: NDArray[np.bool_]) -> NetworkEvidence:
        """The evidence for all proteins, from no annotation of the `hidden` ones, which must be whole families."""
        seeds, network, proteins = self.seeds, self.cohort.inputs.network, self.cohort.inputs.proteins
        assert network is not None
        shown, count = np.where(hidden[:, None], seeds.predicted, seeds.best), network.sum(axis=1)
        compartments = [column for column, term in enumerate(seeds.terms) if term in COMPARTMENTS.places.values()]
        agreement = (network @ shown[:, compartments]).max(axis=1, initial=0) / (count + 1)
        features = np.ones(len(count)), np.log1p(count), np.log1p(network @ (seeds.known & ~hidden)), agreement
        shown[~proteins.has_sequence] = np.nan
        # These folds serve only the base rate, which must not hold a protein's own seed.
        netloc = copy(self._netloc).fit(shown, seeds.terms, np.array([key[0] % 2 for key in proteins.digests]))
        found = netloc.predict(support=self._support is None)
        self._netloc = netloc  # every protein has a seed each time, so its support and its factorisation stay the same
        self._support = self._support if found.support is None else found.support
        return NetworkEvidence(
            Evidence(NETLOC_PREDICTED, found.scores, support=self._support), np.column_stack(features)
        )

    def out_of_fold(self) -> NetworkEvidence:
        """Each protein's evidence from a pass that hides a tenth of the families, its own among them."""
        cohort, ids = self.cohort, pd.Index(self.cohort.inputs.proteins.ids)
        if self.seeds.best is self.seeds.predicted:
            return self.without(np.ones(len(ids), bool))
        scores, neighbourhood = [], np.zeros((len(ids), len(TRUST_FEATURES)))
        folds = cluster_folds(cohort.families, cohort.inputs.proteins, _FOLDS)
        for test, found in each_fold(self.without, folds, "Reading the network", cohort.material.runtime):
            scores.append(found.evidence.scores[found.evidence.scores.index.isin(ids[test])])
            neighbourhood[test] = found.neighbourhood[test]
        return NetworkEvidence(replace(found.evidence, scores=pd.concat(scores)), neighbourhood)
