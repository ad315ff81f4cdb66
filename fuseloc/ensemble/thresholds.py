"""From probabilities to calls."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.locations import SCHEMES, Scheme
from fuseloc.fgga.measures import multilabel_measures

DEFAULT_THRESHOLD = 0.5
EXACTNESS = 1.5  # what getting the whole set of locations right counts for, beside micro and macro F1
_CANDIDATES = np.arange(50, 15, -5) / 100  # none above the terms' threshold, or a compartment and its term could differ


class Rule(NamedTuple):
    terms: float
    locations: NDArray[np.float64]  # in the scheme's order
    likeliest: float  # what the likeliest location needs, to be called whatever its own threshold

    @classmethod
    def of(cls, scheme: Scheme, by_place: Mapping[str, float], chosen: float | None) -> "Rule":
        """The user's threshold for everything, or else the model's."""
        own = [chosen or by_place.get(place, DEFAULT_THRESHOLD) for place in scheme.places.values()]
        # A user's scheme may cover a part of the cell, and then some proteins are in none of its locations.
        likeliest = 0 if scheme in SCHEMES.values() else _CANDIDATES.min()
        return cls(chosen or DEFAULT_THRESHOLD, np.array(own), chosen or likeliest)


def called_locations(probabilities: NDArray, thresholds: NDArray, likeliest: float = 0) -> NDArray[np.bool_]:
    """
    >>> called_locations(np.array([[0.6, 0.7], [0.3, 0.2]]), np.array([0.5, 0.5])).tolist()
    [[True, True], [True, False]]
    """
    called = probabilities >= thresholds
    called[np.arange(len(called)), probabilities.argmax(axis=1)] |= probabilities.max(axis=1) >= likeliest
    return called


def best_thresholds(labels: NDArray, probabilities: NDArray, exactness: float) -> list[float]:
    """For each location in turn, the threshold at which out-of-fold calls are best in three measures together."""
    thresholds = np.full(labels.shape[1], DEFAULT_THRESHOLD)
    for column in range(len(thresholds)):
        merits = []
        for thresholds[column] in _CANDIDATES:
            scores = multilabel_measures(labels, called_locations(probabilities, thresholds))
            merits.append(exactness * scores.accuracy + scores.micro_f1 + scores.macro_f1)
        thresholds[column] = _CANDIDATES[np.argmax(merits)]
    return thresholds.tolist()
