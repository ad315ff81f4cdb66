"""What all schemes share: scikit-learn's interface over coded calls, and cross-validation of subsets."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from fuseloc.ensemble.folds import out_of_fold
from fuseloc.selection.coding import Calls, Codes, Coding, Subset

Shares = NDArray[np.float64]  # proteins x classes; each row sums to 1
FoldCalls = tuple[Codes, NDArray[np.float64]]  # each protein's out-of-fold call; each fold's training accuracy


class CallClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """Combines predictors' calls into one.

    In `fit`, `predict` and `predict_proba`, `X` has a column of labels for each predictor, where None, NaN or "" is no
    call. A data frame may also have `predictor:Location` columns of scores. `y` has the true locations.

    Attributes:
        classes_: The locations, in the order of `predict_proba`'s columns.
    """

    gives_probabilities = True  # False if `shares` only rank the classes
    _relative_effort = 1  # one fit's time, against a vote's

    @abstractmethod
    def learn(self, calls: Calls, truth: Codes) -> None:
        """Fits the scheme. A class may have no row."""

    @abstractmethod
    def shares(self, calls: Calls) -> Shares: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.coding_, truth = Coding.learn(X, y)
        validate_data(self, X, skip_check_array=True)
        self.classes_ = self.coding_.classes
        self.learn(self.coding_.encode(X), truth)
        return self

    def predict_proba(self, X: ArrayLike) -> Shares:
        check_is_fitted(self)
        validate_data(self, X, skip_check_array=True, reset=False)
        return self.shares(self.coding_.encode(X))

    def predict(self, X: ArrayLike) -> NDArray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def reads_scores(self) -> bool:
        return False

    def parameters(self) -> dict[str, Any]:
        """What `learn` found, as JSON. The names are part of the saved format."""
        return {name: np.asarray(value).tolist() for name, value in vars(self).items() if name.endswith("_")}

    def restore(self, parameters: dict[str, Any]) -> None:
        """The reverse of `parameters`."""
        for name, value in parameters.items():
            setattr(self, name, np.array(value))

    def call_subsets(self, training: Calls, truth: Codes, test: Calls, subsets: Sequence[Subset]) -> Iterator[Codes]:
        """The calls for `test` from a fit with each subset of the predictors. Neighbouring subsets should be alike."""
        scheme = clone(self)
        for subset in subsets:
            scheme.learn(training.of(subset), truth)
            yield scheme.shares(test.of(subset)).argmax(axis=1)

    def effort(self, calls: Calls) -> float:
        """Roughly the CPU seconds that one fold takes with these predictors. It bounds exhaustive search."""
        return self._relative_effort * (2e-4 + 3e-8 * calls.codes.size)

    def cross_validate(
        self, calls: Calls, truth: Codes, folds: Codes, subsets: Sequence[Subset]
    ) -> Iterator[FoldCalls]:
        """Cross-validates each subset of the predictors. `folds` counts from 0, with none empty."""
        return (clone(self)._held_out(calls.of(subset), truth, folds) for subset in subsets)

    def _held_out(self, calls: Calls, truth: Codes, folds: Codes) -> FoldCalls:
        fitted = []

        def predict(test: NDArray[np.bool_]) -> Codes:
            self.learn(calls.rows(~test), truth[~test])
            called = self.shares(calls).argmax(axis=1)
            fitted.append((called == truth)[~test].mean())
            return called[test]

        return out_of_fold(predict, folds), np.array(fitted)


def class_shares(calls: Calls, truth: Codes) -> NDArray[np.float64]:
    return np.bincount(truth, minlength=calls.class_count) / len(truth)


def log_class_shares(calls: Calls, truth: Codes) -> NDArray[np.float64]:
    with np.errstate(divide="ignore"):
        return np.log(class_shares(calls, truth))
