"""Whether methods really differ: Friedman's test, then Wilcoxon's signed-rank tests with Bonferroni's correction."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare, wilcoxon

ALPHA = 0.01
_COLUMNS = ["test", "first", "second", "difference", "p", "p_adjusted"]


def paired_tests(values: pd.DataFrame) -> pd.DataFrame:
    """Takes a column for each method, and a row for each protein or term. `difference` is first minus second.

    A pair differs significantly only if Friedman's test, which needs three methods, finds a difference too.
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
    tests = pd.DataFrame(rows, columns=_COLUMNS)
    return tests.assign(significant=(tests["p_adjusted"] < ALPHA) & (overall < ALPHA))
