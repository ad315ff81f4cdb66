"""The ensemble schemes: scikit-learn classifiers over a table of predictors' calls."""

from sklearn.base import clone

from fuseloc.data.readers.tables import plain
from fuseloc.ensemble.schemes.base import CallClassifier
from fuseloc.ensemble.schemes.cascade import Cascade
from fuseloc.ensemble.schemes.factor_graph import FactorGraph
from fuseloc.ensemble.schemes.lda import LinearDiscriminant
from fuseloc.ensemble.schemes.logistic import Logistic
from fuseloc.ensemble.schemes.naive_bayes import NaiveBayes
from fuseloc.ensemble.schemes.tree import DecisionTree
from fuseloc.ensemble.schemes.voting import Voting
from fuseloc.errors import FuselocError

ON_SCORES = "logistic-scores"
SCHEMES: dict[str, CallClassifier] = {
    "majority-vote": Voting(),
    "weighted-vote": Voting(weighted=True),
    "lda": LinearDiscriminant(),
    "naive-bayes": NaiveBayes(),
    "decision-tree": DecisionTree(),
    "cascade": Cascade(),
    "logistic": Logistic(),
    ON_SCORES: Logistic(scores=True),
    "factor-graph": FactorGraph(),
}


def scheme_named(name: str) -> tuple[str, CallClassifier]:
    """The scheme's standard name, and an unfitted estimator."""
    for known, scheme in SCHEMES.items():
        if plain(known) == plain(name):
            return known, clone(scheme)
    raise FuselocError(f"there is no scheme {name!r}; choose from {', '.join(SCHEMES)}")
