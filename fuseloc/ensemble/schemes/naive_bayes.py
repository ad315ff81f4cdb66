"""Naive Bayes over the calls."""

import numpy as np
from scipy.special import softmax

from fuseloc.ensemble.schemes.base import CallClassifier, Shares, log_class_shares
from fuseloc.selection.coding import NO_CALL, Calls, Codes


class NaiveBayes(CallClassifier):
    """Multiplies the predictors' confusion rates as if they were independent. No call is no evidence.

    As a scheme: Lin et al. 2012, BMC Bioinformatics 13:157.

    Args:
        alpha: Added to every count.
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def learn(self, calls: Calls, truth: Codes) -> None:
        counts = calls.counts(truth) + self.alpha
        self.log_rates_ = np.log(counts / counts[:, :NO_CALL].sum(axis=1, keepdims=True))
        self.log_rates_[:, NO_CALL] = 0
        self.log_prior_ = log_class_shares(calls, truth)

    def shares(self, calls: Calls) -> Shares:
        evidence = sum(rates[said] for rates, said in zip(self.log_rates_, calls.codes.T, strict=True))
        return softmax(self.log_prior_ + evidence, axis=1)
