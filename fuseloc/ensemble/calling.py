"""From probabilities to calls."""

import numpy as np
from numpy.typing import NDArray

from fuseloc.fgga.measures import multilabel_measures

_CANDIDATES = np.arange(30, 51) / 100


def called_locations(probabilities: NDArray, threshold: float, at_least_one: bool = True) -> NDArray[np.bool_]:
    """
    >>> called_locations(np.array([[0.6, 0.7], [0.3, 0.2]]), 0.5).tolist()
    [[True, True], [True, False]]
    """
    called = probabilities >= threshold
    if at_least_one:
        called[np.arange(len(called)), probabilities.argmax(axis=1)] = True
    return called


def best_threshold(labels: NDArray, probabilities: NDArray) -> float:
    """The threshold at which out-of-fold calls are best in exact matches, micro F1 and macro F1 together."""

    def merit(threshold: float) -> float:
        scores = multilabel_measures(labels, called_locations(probabilities, threshold))
        return scores.accuracy + 2 * (scores.micro_f1 + scores.macro_f1)

    return float(max(_CANDIDATES, key=merit))
