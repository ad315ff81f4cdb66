"""Linear discriminant analysis over the calls."""

import numpy as np
from scipy.special import softmax

from fuseloc.ensemble.schemes.base import CallClassifier, Shares, log_class_shares
from fuseloc.selection.coding import Calls, Codes


class LinearDiscriminant(CallClassifier):
    """Weighs each predictor's vote for each location by LDA.

    A reimplementation of ConLoc's scheme, as Lin et al. 2012 (BMC Bioinformatics 13:157) describe it.

    Args:
        ridge: Added to the variances. A predictor's votes sum to one, so the covariance is singular without it.
    """

    _relative_effort = 4

    def __init__(self, ridge: float = 1e-3) -> None:
        self.ridge = ridge

    def learn(self, calls: Calls, truth: Codes) -> None:
        votes, members = calls.indicators(), np.eye(calls.class_count)[truth]
        means = members.T @ votes / np.maximum(members.sum(axis=0), 1)[:, None]
        within = votes - means[truth]
        covariance = within.T @ within / len(votes) + self.ridge * np.eye(votes.shape[1])
        self.coef_ = np.linalg.solve(covariance, means.T)
        self.intercept_ = log_class_shares(calls, truth) - (means.T * self.coef_).sum(axis=0) / 2

    def shares(self, calls: Calls) -> Shares:
        return softmax(calls.indicators() @ self.coef_ + self.intercept_, axis=1)
