"""A decision tree over the calls."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from fuseloc.ensemble.schemes.base import CallClassifier, Shares
from fuseloc.selection.coding import Calls, Codes


class DecisionTree(CallClassifier):
    """Asks in turn whether a predictor made a certain call.

    As a scheme: Lin et al. 2012, BMC Bioinformatics 13:157. The tree is scikit-learn's, not Weka's.

    Args:
        min_samples_leaf: The fewest proteins in a leaf.
    """

    _relative_effort = 8

    def __init__(self, min_samples_leaf: int = 10) -> None:
        self.min_samples_leaf = min_samples_leaf

    def learn(self, calls: Calls, truth: Codes) -> None:
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=self.min_samples_leaf, random_state=0)
        self.tree_ = tree.fit(calls.indicators(), truth)

    def shares(self, calls: Calls) -> Shares:
        shares = np.zeros((len(calls), calls.class_count))
        shares[:, self.tree_.classes_] = self.tree_.predict_proba(calls.indicators())
        return shares
