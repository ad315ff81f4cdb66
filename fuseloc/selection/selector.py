"""The strategies as a scikit-learn transformer."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fuseloc.selection.coding import Coding, named_table
from fuseloc.selection.search import EXHAUSTIVE, STRATEGIES, by_merit, eliminate


class PredictorSelector(SelectorMixin, BaseEstimator):
    """Keeps `k` predictors of a table of calls, with their columns of scores.

    Args:
        k: How many predictors to keep.
        strategy: `minimalist` (Lin et al. 2012, BMC Bioinformatics 13:157), `contribution`, `top-k` or `exhaustive`.
        keep: Predictors that must stay.
        scorer: For `exhaustive`: given a subset's table and the truth, says how good the subset is.
        missing_separate: Whether `minimalist` counts no call as one more value (Weka's -M).

    Attributes:
        predictors_: The names of those that `fit` kept.

    >>> table = pd.DataFrame({"good": list("aabbcc"), "copy": list("aabbcc"), "poor": list("ababab")})
    >>> PredictorSelector(k=1).fit(table, list("aabbcc")).predictors_
    ['good']
    """

    def __init__(
        self,
        k: int = 3,
        strategy: str = "minimalist",
        keep: Sequence[str] = (),
        scorer: Callable[[pd.DataFrame, Any], float] | None = None,
        missing_separate: bool = False,
    ) -> None:
        self.k, self.strategy, self.keep = k, strategy, keep
        self.scorer, self.missing_separate = scorer, missing_separate

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        validate_data(self, X, skip_check_array=True)
        table = named_table(X)
        coding, truth = Coding.learn(table, y)
        names = list(coding.predictors)
        if absent := [name for name in self.keep if name not in names]:
            raise ValueError(f"keep names {absent[0]!r}, which is not a predictor in the table")
        keep = {names.index(name) for name in self.keep}
        if not max(len(keep), 1) <= self.k <= len(names):
            raise ValueError(f"k must be from {max(len(keep), 1)} to {len(names)}, not {self.k}")

        def columns(subset: Sequence[int]) -> NDArray[np.bool_]:
            return table.columns.isin([c for i in subset for c in (names[i], *coding.predictors[names[i]])])

        if self.strategy in STRATEGIES:
            calls, strategy = coding.encode(table), STRATEGIES[self.strategy]
            worth = by_merit(calls, truth, self.missing_separate) if strategy is by_merit else strategy(calls, truth)
            chosen = eliminate(len(names), worth, keep)[self.k]
        elif self.strategy == EXHAUSTIVE and (scorer := self.scorer):
            subsets = (subset for subset in combinations(range(len(names)), self.k) if keep <= set(subset))
            chosen = max(subsets, key=lambda subset: scorer(table.loc[:, columns(subset)], y))
        else:
            raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}, or {EXHAUSTIVE} with a scorer")
        self.predictors_ = [names[index] for index in chosen]
        self.support_ = columns(chosen)
        return self

    def transform(self, X: ArrayLike) -> pd.DataFrame | NDArray:
        """The kept columns. A data frame stays one, since schemes find scores by their columns' names."""
        support = self.get_support()
        validate_data(self, X, skip_check_array=True, reset=False)
        return X.loc[:, support] if isinstance(X, pd.DataFrame) else np.asarray(X, dtype=object)[:, support]

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_
