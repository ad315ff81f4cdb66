"""Majority and accuracy-weighted voting."""

import numpy as np

from fuseloc.ensemble.schemes.base import CallClassifier, Shares, class_shares
from fuseloc.selection.coding import Calls, Codes

_TIE_BREAK = 1e-9


class Voting(CallClassifier):
    """Calls the location with most votes. A tie, or a protein with no vote, goes to the commoner class.

    Args:
        weighted: Weigh a vote by the predictor's training accuracy, as in Lin et al. 2012 (BMC Bioinformatics 13:157).

    >>> Voting().fit([["a", "a", "b"], ["b", None, "b"]], ["a", "b"]).predict([["b", "a", "b"]]).tolist()
    ['b']
    """

    gives_probabilities = False

    def __init__(self, weighted: bool = False) -> None:
        self.weighted = weighted

    def learn(self, calls: Calls, truth: Codes) -> None:
        self.weights_ = calls.accuracies(truth) if self.weighted else np.ones(calls.predictor_count)
        self.prior_ = class_shares(calls, truth)

    def shares(self, calls: Calls) -> Shares:
        votes = calls.votes(self.weights_)[:, : calls.class_count] + _TIE_BREAK * self.prior_
        return votes / votes.sum(axis=1, keepdims=True)
