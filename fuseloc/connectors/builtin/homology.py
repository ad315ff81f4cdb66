"""Transfer from known homologues, in the manner of KnowPred (Lin et al. 2009) and CELLO2GO (Yu et al. 2014)."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.predictor import Floats, Predictor, Training

_SHARPNESS = 2  # the power of a hit's similarity that is its weight
_PRIOR_WEIGHT = 0.05  # of the base rate: that of a hit with a similarity of 0.22


class Homology(Predictor):
    """The weighted mean of the homologues' labels and the base rate."""

    unreached = "no known homologue"
    links: csr_array

    def __init__(self, name: str, material: Material) -> None:
        super().__init__(name, material)
        pairs, count = material.hits.among(material.distinct.digests), len(material.distinct)
        one_way = csr_array((pairs["similarity"] ** _SHARPNESS, (pairs["first"], pairs["second"])), (count, count))
        self.links = one_way + one_way.T

    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        weight = self.links @ training.patterns
        positive = self.links @ training.values + _PRIOR_WEIGHT * training.rates[training.folds]
        return positive / (weight + _PRIOR_WEIGHT)[:, training.pattern_of], weight.any(axis=1)
