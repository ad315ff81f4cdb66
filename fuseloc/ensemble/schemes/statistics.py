"""How good a method's calls are, and how sure one can be that it differs from another. Intervals are at 95%."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr

_Z = 1.959964
Hits = NDArray[np.bool_]  # whether each protein was called rightly


def matthews(both: NDArray, called: NDArray, true: NDArray, total: int) -> NDArray[np.float64]:
    """MCC, from how many proteins are called in a location, truly there, and both. It is 0 where undefined."""
    spread = np.sqrt(called * (total - called) * 1.0 * true * (total - true))
    return (both * total - called * true) / np.maximum(spread, 1)


def accuracy_interval(hits: Hits) -> tuple[float, float]:
    """Wilson's interval.

    >>> np.round(accuracy_interval(np.arange(263) < 81), 4).tolist()
    [0.2553, 0.3662]
    """
    count, right = len(hits), hits.sum()
    middle, reach = right + _Z**2 / 2, _Z * np.sqrt(right * (count - right) / count + _Z**2 / 4)
    return max(0.0, (middle - reach) / (count + _Z**2)), min(1.0, (middle + reach) / (count + _Z**2))


def paired_difference(first: Hits, second: Hits) -> tuple[float, float, float]:
    """The first accuracy less the second, and its interval (Wald's, with half a protein added to each cell)."""
    gained, lost, count = (first & ~second).sum(), (second & ~first).sum(), len(first) + 2
    middle, reach = (gained - lost) / count, _Z * np.sqrt(gained + lost + 1 - (gained - lost) ** 2 / count) / count
    return (gained - lost) / len(first), max(-1.0, middle - reach), min(1.0, middle + reach)


def mcnemar(first: Hits, second: Hits) -> float:
    """The exact two-sided p-value for the two being equally accurate."""
    gained, lost = int((first & ~second).sum()), int((second & ~first).sum())
    return min(1.0, 2 * bdtr(min(gained, lost), gained + lost, 0.5))


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """P-values corrected for there being several.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    values = np.array(p_values, dtype=float)
    order = np.argsort(values)
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1)).clip(max=1)
    return values
