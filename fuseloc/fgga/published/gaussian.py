"""The published observed nodes: each term's SVM margin, and other predictors' scores, with Gaussian noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from fuseloc.data.known import Labels
from fuseloc.errors import FuselocError
from fuseloc.fgga.published.training_sets import FEWEST_PER_CLASS, BalancedSet
from fuseloc.runtime import SERIAL, Runtime

MAX_KERNEL_PROTEINS = 40_000  # their kernel takes 6.4 GB
_VALIDATION_FOLDS = 3
_LEAST_VARIANCE = 0.02  # a small validation set can be flawless by luck
_PROTEINS_PER_TASK = 512
Floats = NDArray[np.float64]


def _fit_term(kernel: NDArray, signs: Floats) -> tuple[Floats, float, float]:
    """One SVM's dual weights and intercept, and the variance of held-out margins about the true signs."""
    svm, weights = SVC(kernel="precomputed"), np.zeros(len(signs))
    folds = PredefinedSplit(np.arange(len(signs)) // 2 % _VALIDATION_FOLDS)  # a positive and a negative in turn
    noise = cross_val_predict(svm, kernel, signs, cv=folds, method="decision_function") - signs
    svm.fit(kernel, signs)
    weights[svm.support_] = svm.dual_coef_[0]
    return weights, float(svm.intercept_[0]), max(float(np.mean(noise**2)), _LEAST_VARIANCE)


class SvmNodes(NamedTuple):
    """One soft-margin RBF SVM for each term, with e1071's defaults: scaled features, C = 1, gamma = 1 / features."""

    centre: Floats
    stretch: Floats  # for each feature; it includes gamma, and is 0 for a constant one
    support: NDArray[np.float32]  # protein by feature, scaled
    weights: NDArray[np.float32]  # protein by term
    intercepts: Floats
    variances: Floats

    @classmethod
    def fit(
        cls, features: NDArray, labels: Labels, sets: Sequence[BalancedSet], runtime: Runtime = SERIAL
    ) -> "SvmNodes":
        """A missing feature is NaN. A term with too few positives or negatives keeps its frequency."""
        used = np.unique(np.concatenate([rows for rows, _ in sets]))
        if not len(used):
            raise FuselocError(f"no term has {FEWEST_PER_CLASS} known proteins with it and as many without it")
        if len(used) > MAX_KERNEL_PROTEINS:
            raise FuselocError(f"the SVMs would learn from over {MAX_KERNEL_PROTEINS:,} proteins; use --method fused")
        present = np.ma.masked_invalid(features[used].astype(float))
        centre, deviation = present.mean(axis=0).filled(0), present.std(axis=0).filled(0)
        varies = deviation > 1e-9
        stretch = np.divide(1, deviation * np.sqrt(varies.sum()), out=np.zeros(len(centre)), where=varies)
        vectors = ((present - centre) * stretch).filled(0).astype(np.float32)
        kernel = rbf_kernel(vectors, gamma=1)

        def fit_term(term: int) -> tuple[int, NDArray, tuple[Floats, float, float]]:
            rows = np.searchsorted(used, sets[term].rows)
            return term, rows, _fit_term(kernel[np.ix_(rows, rows)].astype(float), sets[term].signs)

        weights = np.zeros((len(used), len(sets)), dtype=np.float32)
        intercepts = np.log(((labels == 1).sum(axis=0) + 0.5) / ((labels == 0).sum(axis=0) + 0.5))
        variances = np.full(len(sets), 2.0)  # at which the intercept is the log odds
        terms = [term for term, (rows, _) in enumerate(sets) if len(rows)]
        for term, rows, fitted in runtime.map(fit_term, terms, "Training the SVMs"):
            weights[rows, term], intercepts[term], variances[term] = fitted
        needed = weights.any(axis=1)
        return cls(centre, stretch, vectors[needed], weights[needed], intercepts, variances)

    def odds(self, features: NDArray, runtime: Runtime = SERIAL) -> Floats:
        """Log odds, protein by term: twice the margin over the variance."""
        support, weights = self.support.astype(float), self.weights.astype(float)

        def margins(start: int) -> Floats:
            vectors = np.nan_to_num((features[start : start + _PROTEINS_PER_TASK] - self.centre) * self.stretch)
            return rbf_kernel(vectors, support, gamma=1) @ weights + self.intercepts

        starts = range(0, len(features), _PROTEINS_PER_TASK)
        return 2 * np.vstack(list(runtime.map(margins, starts))) / self.variances


class ScoreNodes(NamedTuple):
    """Another predictor's score for each term, as one mean if the term holds and another if not, plus noise."""

    slopes: Floats
    midpoints: Floats

    @classmethod
    def fit(cls, scores: NDArray, labels: Labels) -> "ScoreNodes":
        """`scores` are NaN where there is no call. A score that is no higher with the term gets a slope of 0."""
        nodes = cls(np.zeros(labels.shape[1]), np.zeros(labels.shape[1]))
        for term, (score, label) in enumerate(zip(scores.T, labels.T, strict=True)):
            yes, no = (score[(label == value) & ~np.isnan(score)] for value in (1, 0))
            if min(len(yes), len(no)) >= FEWEST_PER_CLASS:
                variance = max((yes.var() + no.var()) / 2, _LEAST_VARIANCE)
                nodes.slopes[term] = max(yes.mean() - no.mean(), 0) / variance
                nodes.midpoints[term] = (yes.mean() + no.mean()) / 2
        return nodes

    def odds(self, scores: NDArray) -> Floats:
        return np.nan_to_num(self.slopes * (scores - self.midpoints))
