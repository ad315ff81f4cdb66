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
        nodes = tree.fit(calls.indicators(), truth).tree_
        # Plain arrays, which can be saved. Each node has a column of indicators, and a child for 0 and for 1.
        self.questions_, self.children_ = nodes.feature, np.column_stack([nodes.children_left, nodes.children_right])
        self.node_shares_ = np.zeros((nodes.node_count, calls.class_count))
        self.node_shares_[:, tree.classes_] = nodes.value[:, 0]

    def shares(self, calls: Calls) -> Shares:
        answers, node = calls.indicators().astype(np.int8), np.zeros(len(calls), dtype=np.intp)
        while len(rows := np.flatnonzero(self.questions_[node] >= 0)):
            node[rows] = self.children_[node[rows], answers[rows, self.questions_[node[rows]]]]
        return self.node_shares_[node]
