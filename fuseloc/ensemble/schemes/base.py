"""What all schemes share: scikit-learn's interface over coded calls, and cross-validation of subsets."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from fuseloc.selection.calls import Calls, Codes, Coding, Subset

Shares = NDArray[np.float64]  # proteins x classes; each row sums to 1
Verdict = tuple[Codes, NDArray[np.float64]]  # each protein's out-of-fold call, and each fold's training accuracy


class CallClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """Combines predictors' calls. `X` has a column of labels for each predictor; None, NaN or "" is no call.

    A data frame may also have `predictor:Location` columns of scores, for the schemes that use them.
    """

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

    def effort(self, calls: Calls) -> float:
        """Roughly the CPU seconds that one fold takes with these predictors. It bounds exhaustive search."""
        return 2e-4 + 3e-8 * calls.codes.size

    def cross_validate(self, calls: Calls, truth: Codes, folds: Codes, subsets: Sequence[Subset]) -> Iterator[Verdict]:
        """Judges each subset of the predictors. `folds` counts from 0, with none empty."""
        scheme, trainings = clone(self), [folds != fold for fold in range(folds.max() + 1)]
        for subset in subsets:
            chosen, held_out, fitted = calls.of(subset), np.empty_like(truth), []
            for training in trainings:
                scheme.learn(chosen.rows(training), truth[training])
                called = scheme.shares(chosen).argmax(axis=1)
                held_out[~training] = called[~training]
                fitted.append((called == truth)[training].mean())
            yield held_out, np.array(fitted)


def class_shares(calls: Calls, truth: Codes) -> NDArray[np.float64]:
    return np.bincount(truth, minlength=calls.class_count) / len(truth)


def log_class_shares(calls: Calls, truth: Codes) -> NDArray[np.float64]:
    with np.errstate(divide="ignore"):
        return np.log(class_shares(calls, truth))
