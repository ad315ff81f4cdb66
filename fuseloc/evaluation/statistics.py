"""Confidence intervals, all at 95%, and tests of whether two methods differ."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binomtest, friedmanchisquare, wilcoxon

ALPHA = 0.01  # of Friedman's and Wilcoxon's tests, as in Spetale et al.
_Z = 1.959964
Correct = NDArray[np.bool_]  # whether each protein's call is right


def accuracy_with_interval(correct: Correct) -> dict[str, float]:
    """The accuracy, with Wilson's interval."""
    low, high = binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
    return {"accuracy": correct.mean(), "accuracy_low": low, "accuracy_high": high}


def paired_difference(first: Correct, second: Correct) -> tuple[float, float, float]:
    """The first accuracy less the second, and its interval (Wald's, with half a protein added to each cell)."""
    gained, lost, count = (first & ~second).sum(), (second & ~first).sum(), len(first) + 2
    middle, reach = (gained - lost) / count, _Z * np.sqrt(gained + lost + 1 - (gained - lost) ** 2 / count) / count
    return (gained - lost) / len(first), max(-1.0, middle - reach), min(1.0, middle + reach)


def mcnemar(first: Correct, second: Correct) -> float:
    """The exact two-sided p-value for the two being equally accurate."""
    differing = int((first != second).sum())
    return binomtest(int((first & ~second).sum()), differing).pvalue if differing else 1.0


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """P-values corrected for there being several.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    values = np.array(p_values, dtype=float)
    order = np.argsort(values)
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1)).clip(max=1)
    return values


def paired_tests(values: pd.DataFrame) -> pd.DataFrame:
    """Friedman's test, then Wilcoxon's signed-rank tests with Bonferroni's correction, between the columns.

    A pair differs significantly only if Friedman's test, which needs three columns, finds a difference too.
    """
    values = values.dropna().round(12)  # so that rounding errors do not break ties
    pairs, rows, overall = list(combinations(values.columns, 2)), [], 0.0
    if values.shape[1] > 2:
        differ = (values.max(axis=1) > values.min(axis=1)).any()
        overall = friedmanchisquare(*values.to_numpy().T).pvalue if differ else 1.0
        rows.append(("friedman", "", "", np.nan, overall, overall))
    for first, second in pairs:
        gaps = values[first] - values[second]
        p = wilcoxon(gaps, method="approx").pvalue if gaps.any() else 1.0
        rows.append(("wilcoxon", first, second, gaps.mean(), p, min(p * len(pairs), 1.0)))
    tests = pd.DataFrame(rows, columns=["test", "first", "second", "difference", "p", "p_adjusted"])
    return tests.assign(significant=(tests["p_adjusted"] < ALPHA) & (overall < ALPHA))
