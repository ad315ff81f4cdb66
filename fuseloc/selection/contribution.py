"""Contribution scores: high for a predictor that is right where the others are wrong.

Lin et al. 2012, BMC Bioinformatics 13:157.
"""

import numpy as np
from numpy.typing import NDArray

from fuseloc.selection.coding import NO_CALL, Calls, Codes


def contribution_scores(calls: Calls, truth: Codes) -> NDArray[np.int64]:
    """Each predictor's score, summed over the proteins. No call scores 0."""
    votes = np.pad(calls.votes(), ((0, 0), (0, 1)))  # so that there is always a second largest count
    second, most = np.split(np.sort(votes, axis=1)[:, -2:], 2, axis=1)
    own = np.take_along_axis(votes, calls.codes, axis=1)
    true = np.take_along_axis(votes, truth[:, None], axis=1)
    if_right = np.where(true < most, 2 * most - true, second)
    scores = np.where(calls.codes == truth[:, None], if_right, true - own - most)
    return scores.sum(axis=0, where=calls.codes != NO_CALL)


def normalised(scores: NDArray) -> NDArray[np.float64]:
    """Z-scores across the predictors, by the sample deviation.

    >>> normalised(np.array([1, 2, 3])).tolist(), normalised(np.array([4, 4])).tolist()
    ([-1.0, 0.0, 1.0], [0.0, 0.0])
    """
    return (scores - scores.mean()) / scores.std(ddof=1) if np.ptp(scores) else np.zeros(len(scores))
