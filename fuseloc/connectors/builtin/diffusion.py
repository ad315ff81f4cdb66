"""A reimplementation of NetLoc (Mondal and Hu 2010): logistic regression on the kernel exp(tau (A - D))."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, ive, log_expit

from fuseloc.connectors.builtin.network import NetworkPredictor
from fuseloc.connectors.builtin.predictor import Floats, Training

_TAUS = (0.01, 0.03, 0.1)
_NEGLIGIBLE = 1e-7
_PENALTY = 0.1
_MOST_STEPS = 30


def diffuse(adjacency: csr_array, values: Floats, taus: tuple[float, ...]) -> Floats:
    """exp(tau (A - D)) @ values for each tau, by a Chebyshev series: some 25 times as fast as `expm_multiply`."""
    degrees = adjacency.sum(axis=1)
    # No eigenvalue of D - A is above the largest sum of a node's degree and its partners' mean degree.
    radius = max(float((degrees + adjacency @ degrees / np.maximum(degrees, 1e-9)).max(initial=0)), 1) / 2
    doubled = csr_array(2 * (adjacency + diags_array(radius - degrees)) / radius, dtype=np.float32)
    widths = radius * np.array(taus)
    sums = ive(0, widths).astype(np.float32)[:, None, None] * values
    before, term, order = values, doubled @ values / 2, 1
    while (weights := 2 * ive(order, widths)).max() > _NEGLIGIBLE:
        for which in np.flatnonzero(weights > _NEGLIGIBLE):
            sums[which] += float(weights[which]) * term
        before, term, order = term, doubled @ term - before, order + 1
    return sums


class DiffusionNetLoc(NetworkPredictor):
    """For each place, the two features are the kernel's sums over the proteins that have it and that lack it."""

    cross_fitted = True
    unreached = "no known protein of another fold in the network"

    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        connected, places = self.adjacency.sum(axis=1) > 0, training.values.shape[1]
        labels = np.hstack([training.values, training.patterns])
        # The kernel is linear, so each fold's labels are spread once, and any folds can then be left out.
        by_fold = [
            diffuse(self.adjacency, labels * (training.folds == fold)[:, None], _TAUS)
            for fold in range(len(training.fold_rows))
        ]
        own = np.empty_like(by_fold[0])
        for spread, rows in zip(by_fold, training.fold_rows, strict=True):
            own[:, rows] = spread[:, rows]
        from_other_folds = np.sum(by_fold, axis=0, dtype=float) - own

        def features(sums: NDArray) -> NDArray:
            having, looked = sums[:, :places].T, sums[:, places:][:, training.pattern_of].T
            return np.stack([having, looked - having, np.ones_like(having)], axis=1)

        probabilities, reached = np.zeros_like(training.values), np.zeros_like(connected)
        for fold, rows in enumerate(training.fold_rows):
            others = np.flatnonzero(training.labelled & connected & (training.folds != fold))
            if not len(others):
                continue
            truth, looked = training.values[others].T, training.patterns[others][:, training.pattern_of].T
            # These features come from neither this fold nor the row's own, so the loss cross-validates tau.
            sums = from_other_folds[:, others] - by_fold[fold][:, others]
            fits = [_logistic(features(of_tau), truth, looked) for of_tau in sums]
            best = int(np.argmin([loss for _, loss in fits]))
            probabilities[rows] = expit(fits[best][0] @ features(from_other_folds[best, rows]))[:, 0].T
            reached[rows] = connected[rows]
        return probabilities, reached


def _logistic(features: NDArray, truth: NDArray, looked: NDArray) -> tuple[NDArray, float]:
    """One regression for each place, side by side by Newton's method. Gives the weights and the summed loss."""
    scale = np.sqrt(np.square(features).mean(axis=2, keepdims=True)) + 1e-3
    features = features / scale
    turned, weights = features.swapaxes(1, 2), np.zeros((len(features), 1, features.shape[1]))
    truth, looked = truth[:, None], looked[:, None]
    for _ in range(_MOST_STEPS):
        fitted = expit(weights @ features)
        gradient = (looked * (fitted - truth)) @ turned + _PENALTY * weights
        curvature = (features * (looked * fitted * (1 - fitted))) @ turned + _PENALTY * np.eye(features.shape[1])
        step = np.linalg.solve(curvature, gradient.swapaxes(1, 2)).swapaxes(1, 2)
        weights -= step / np.maximum(np.abs(step).max(axis=2, keepdims=True) / 2, 1)  # long steps can overshoot
        if np.abs(step).max() < 1e-3:
            break
    margins = weights @ features
    return weights / scale.swapaxes(1, 2), float((looked * ((1 - truth) * margins - log_expit(margins))).sum())
