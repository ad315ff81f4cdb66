"""Least squares on fixed features, for all places and folds at the cost of about one fit."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, logit

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.predictor import Floats, Predictor, Training

_SLOPE = 3.0  # log odds for each standard deviation of the label that the fit explains


class RidgePredictor(Predictor):
    """Each fold is scored by a fit to the others, whose sums are the totals less its own."""

    cross_fitted = True

    def __init__(self, name: str, material: Material, features: NDArray, penalty: float) -> None:
        """`features` has a row for each distinct sequence. `penalty` is for rows whose mean square length is 1."""
        super().__init__(name, material)
        self._usable = np.array([bool(sequence) for sequence in material.distinct.sequences], dtype=bool)
        self._features = np.zeros((len(features), features.shape[1] + 1), dtype=np.float32)
        if self._usable.any():
            centred = features[self._usable] - features[self._usable].mean(axis=0)
            length = np.sqrt(np.square(centred).sum(axis=1).mean()) or 1
            self._features[self._usable] = np.column_stack([centred / length, np.ones(len(centred), np.float32)])
        self._penalty = penalty

    def _sums(self, training: Training, rows: NDArray) -> list[NDArray[np.float64]]:
        rows = rows[training.labelled[rows] & self._usable[rows]]
        features = self._features[rows]
        sums = features.T @ features, features.T @ training.values[rows], features.T @ training.patterns[rows]
        return [part.astype(float) for part in sums]

    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        by_fold = [self._sums(training, rows) for rows in training.fold_rows]
        totals = [sum(parts) for parts in zip(*by_fold, strict=True)]
        probabilities = np.empty_like(training.values)
        reached = np.zeros(len(probabilities), dtype=bool)
        for rows, own, rates, scales in zip(training.fold_rows, by_fold, training.rates, training.scales, strict=True):
            gram, positive, looked = (total - part for total, part in zip(totals, own, strict=True))
            count = gram[-1, -1]  # the last feature is 1
            targets = (_SLOPE * scales * (positive - rates * looked[:, training.pattern_of])).astype(np.float32)
            gram[np.diag_indices_from(gram)] += self._penalty
            weights = cho_solve(cho_factor(gram.astype(np.float32), check_finite=False), targets, check_finite=False)
            # Spread in the log odds draws the mean probability towards a half; the intercept undoes that.
            variance = np.maximum((weights * (targets - self._penalty * weights)).sum(axis=0), 0) / max(count, 1)
            weights[-1] += logit(rates) * np.sqrt(1 + np.pi / 8 * variance)
            probabilities[rows], reached[rows] = expit(self._features[rows] @ weights), count > 0
        return probabilities, reached
