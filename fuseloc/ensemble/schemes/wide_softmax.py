"""The fit of `Softmax` for designs too wide to form a Hessian: conjugate gradients, on several subsets at once."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fuseloc.ensemble.schemes.softmax import INTERCEPT_SHARE, Array

_CONVERGED = 1e-7  # the gradient's length, for each feature
_ROUGHLY = 1e-5  # the same, in single precision
_MOST_STEPS = 2000


def _times(stack: Array, matrix: Array) -> Array:
    return (stack.reshape(-1, stack.shape[-1]) @ matrix).reshape(*stack.shape[:-1], -1)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("scf,scf->s", first, second)[:, None, None]


def fit_masked(features: Array, members: Array, ridge: float, masks: NDArray[np.bool_], rough: bool = False) -> Array:
    """Weights, subsets x (classes - 1) x features, each subset with the features that its mask leaves.

    `features` is features x rows, with a constant first. `members` is classes x rows, with a 1 at each row's class.
    A `rough` fit takes half the time, and its log odds can be off by a few thousandths.
    """
    kind, tolerance, tiny = (np.float32, _ROUGHLY, 1e-30) if rough else (np.float64, _CONVERGED, 1e-300)
    features, members = features.astype(kind), members.astype(kind)
    ridges = np.r_[ridge * INTERCEPT_SHARE, np.full(len(features) - 1, ridge)].astype(kind)
    weights: NDArray = np.zeros((len(masks), len(members), len(features)), kind)
    logits, direction, last = _times(weights, features), np.zeros_like(weights), None
    for _ in range(_MOST_STEPS):
        shares = softmax(logits, axis=1)
        gradient = (_times(shares - members, features.T) + ridges * weights) * masks[:, None]
        size = _dot(gradient, gradient) + tiny
        moving = size > (tolerance * len(features)) ** 2
        if not moving.any():
            break
        if last is not None:  # Polak and Ribière's rule
            direction *= np.maximum(size - _dot(gradient, last[0]), 0) / last[1]
        direction = (direction - gradient) * moving
        last, change = (gradient, size), _times(direction, features)
        centred = change - (shares * change).sum(axis=1, keepdims=True)
        curvature = _dot(shares * centred, centred) + _dot(ridges * direction, direction)
        step = -_dot(gradient, direction) / (curvature + tiny)
        # Newton's step along the line, damped so that the loss must fall.
        reach = np.abs(step) * np.ptp(change, axis=(1, 2), keepdims=True) + tiny
        step *= np.log1p(reach) / reach
        weights += step * direction
        logits += step * change
    return weights[:, :-1] - weights[:, -1:]
