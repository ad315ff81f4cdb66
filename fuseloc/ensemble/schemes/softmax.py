"""Multinomial logistic regression, quick enough to cross-validate thousands of subsets.

The objective is scikit-learn's: the log loss plus `ridge` / 2 times the squared weights. The last class's weights are
held at zero, and the penalty is that of the equivalent weights which sum to zero over the classes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

Array = NDArray[np.float64]

_CONVERGED = 1e-10  # Newton's decrement, squared
_ROUGHLY = 0.1
_MOST_STEPS = 60
INTERCEPT_SHARE = 1e-5  # of the ridge: enough to keep the intercept of a class with no rows finite
FIRM_RIDGE = 0.01  # from here up, the penalty alone makes the optimum unique


def _normalise(logits: Array) -> Array:
    """Turns logits into probabilities in place, and gives the totals. Classes are on the last axis but one."""
    np.exp(np.minimum(logits, 600, out=logits), out=logits)
    totals = 1 + logits.sum(axis=-2, keepdims=True)
    logits /= totals
    return totals


@dataclass(frozen=True)
class Softmax:
    """Weights are (classes - 1) x features, and counts are classes x rows, perhaps with an axis of folds first."""

    features: Array  # features x rows; the first feature is constant
    ridge: float

    def _shrinkage(self, weights: Array) -> Array:
        """The penalty's gradient."""
        gradient = self.ridge * (weights - weights.sum(axis=-2, keepdims=True) / (weights.shape[-2] + 1))
        gradient[..., 0] *= INTERCEPT_SHARE
        return gradient

    def logits(self, weights: Array) -> Array:
        return (weights.reshape(-1, weights.shape[-1]) @ self.features).reshape(*weights.shape[:-1], -1)

    def _curvature(self, shares: Array, sizes: Array) -> tuple[Array, bool]:
        """The Cholesky factor of the Hessian."""
        classes, width = len(shares), len(self.features)
        hessian, ridges = np.zeros((classes, width, classes, width)), np.diag(np.full(width, self.ridge))
        # The floor outweighs rounding, which could otherwise make the Hessian of copied predictors indefinite.
        ridges[0, 0], floor = self.ridge * INTERCEPT_SHARE, 1e-12 * sizes.sum() * np.eye(width)
        for first in range(classes):
            for second in range(first, classes):
                same = first == second
                spread = sizes * shares[first] * (same - shares[second])
                block = (self.features * spread) @ self.features.T
                hessian[first, :, second] = block + ridges * (same - 1 / (classes + 1)) + same * floor
        return cho_factor(hessian.reshape(classes * width, -1), check_finite=False)

    def _newton(self, counts: Array, weights: Array, tolerance: float) -> tuple[Array, tuple[Array, bool]]:
        sizes, observed = counts.sum(axis=0), counts[:-1] @ self.features.T

        def assess(weights: Array) -> tuple[float, Array]:
            shares = self.logits(weights)
            loss = np.log(_normalise(shares)[0]) @ sizes + np.vdot(weights, self._shrinkage(weights) / 2 - observed)
            return (loss if shares.min() > 1e-200 and np.abs(weights).max() < 1e4 else np.inf), shares

        loss, shares = assess(weights)
        for _ in range(_MOST_STEPS):
            gradient = (shares * sizes) @ self.features.T - observed + self._shrinkage(weights)
            factor = self._curvature(shares, sizes)
            step = cho_solve(factor, gradient.ravel(), check_finite=False).reshape(weights.shape)
            gain = np.vdot(gradient, step)
            for _ in range(30):
                trial, shares = assess(weights - step)
                if trial <= loss + 1e-11 * abs(loss):
                    break
                step /= 2
            weights, loss = weights - step, trial
            if gain < tolerance:
                break
        return weights, factor

    def fit(self, counts: Array) -> Array:
        return self._newton(counts, np.zeros((len(counts) - 1, len(self.features))), _CONVERGED)[0]

    def _has_one_optimum(self, counts: Array, overall: Array) -> bool:
        """Whether each fold has a unique optimum. If not, a start that saw the test rows would leak them."""
        shares = self.logits(overall)
        totals = _normalise(shares)
        moments = (self.features * counts.sum(axis=1, keepdims=True)) @ self.features.T
        return min(shares.min(), 1 / totals.max()) > 1e-6 and np.linalg.eigvalsh(moments).min() > 1e-6

    def fit_folds(self, counts: Array, start: Array) -> tuple[Array, Array]:
        """The weights of each training fold, and rough ones for all rows, as a `start` for a similar subset.

        The folds differ by a tenth of the rows, so they share a start and one Hessian, and take their steps together
        (Barzilai and Borwein's). Each ends at its own optimum, which does not depend on where it began.
        """
        firm = self.ridge >= FIRM_RIDGE
        overall, factor = self._newton(counts.mean(axis=0), start, _ROUGHLY if firm else 1e-6)
        if not (firm or self._has_one_optimum(counts, overall)):
            return np.array([self.fit(fold) for fold in counts]), np.zeros_like(start)

        folds, width = len(counts), len(self.features)
        sizes, observed = counts.sum(axis=1, keepdims=True), counts[:, :-1] @ self.features.T
        weights = np.repeat(overall[None], folds, axis=0)
        lengths, last = np.ones(folds), None
        for _ in range(_MOST_STEPS):
            shares = self.logits(weights)
            _normalise(shares)
            shares *= sizes
            expected = shares.reshape(-1, shares.shape[-1]) @ self.features.T
            gradient = (expected.reshape(folds, -1, width) - observed + self._shrinkage(weights)).reshape(folds, -1)
            step = cho_solve(factor, gradient.T, check_finite=False).T
            gains = (gradient * step).sum(axis=1)
            if gains.max() < _CONVERGED:
                break
            if last is not None:
                fall = last[1] - (gradient * last[0]).sum(axis=1)
                lengths = (lengths * last[1] / np.maximum(fall, 1e-300)).clip(0.1, 4)
            weights -= (lengths[:, None] * step).reshape(weights.shape)
            last = step, gains
        for fold in np.flatnonzero(~(gains < _CONVERGED)):
            weights[fold] = self.fit(counts[fold])
        return weights, overall
