"""The strategies that give a subset of predictors for each size."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import NDArray

from fuseloc.selection.cfs import Merit, associations
from fuseloc.selection.coding import Calls, Codes, Subset
from fuseloc.selection.contribution import contribution_scores

Worth = Callable[[Subset], NDArray]  # scores each member of a subset; the lowest is dropped first
_TIE = 1e-12


def eliminate(count: int, worth: Worth, keep: Collection[int] = ()) -> dict[int, Subset]:
    """The subset left at each size as the member of least worth is dropped; on a tie, the last column goes.

    >>> eliminate(3, lambda subset: np.array([5, 1, 1])[list(subset)])
    {3: (0, 1, 2), 2: (0, 1), 1: (0,)}
    """
    subset = tuple(range(count))
    subsets = {count: subset}
    while len(subset) > max(len(keep), 1):
        values = np.where(np.isin(subset, list(keep)), np.inf, worth(subset))
        dropped = np.flatnonzero(values <= values.min() + _TIE)[-1]
        subset = subset[:dropped] + subset[dropped + 1 :]
        subsets[len(subset)] = subset
    return subsets


def fixed_worth(values: NDArray) -> Worth:
    return lambda subset: values[list(subset)]


def by_merit(calls: Calls, truth: Codes, missing_separate: bool = False) -> Worth:
    """CFS with backward greedy stepwise: the member to go is the one that leaves the highest merit."""
    merit = Merit(associations(calls, truth, missing_separate))
    return lambda subset: -merit.without_each(subset)


def by_contribution(calls: Calls, truth: Codes) -> Worth:
    """The scores are worked out again among the members that are left."""
    return lambda subset: contribution_scores(calls.of(subset), truth)


def by_accuracy(calls: Calls, truth: Codes) -> Worth:
    return fixed_worth(calls.accuracies(truth))


STRATEGIES: dict[str, Callable[[Calls, Codes], Worth]] = {
    "minimalist": by_merit,
    "contribution": by_contribution,
    "top-k": by_accuracy,
}
EXHAUSTIVE = "exhaustive"


def all_subsets(count: int, keep: Collection[int] = ()) -> list[Subset]:
    """Every subset that holds `keep`, each one member away from the last, so that a fit can start from its neighbour's.

    >>> all_subsets(3, keep=[1])
    [(1,), (0, 1), (0, 1, 2), (1, 2)]
    """
    free = [index for index in range(count) if index not in keep]
    gray_codes = (number ^ (number >> 1) for number in range(0 if keep else 1, 2 ** len(free)))
    return [tuple(sorted([*keep, *(p for bit, p in enumerate(free) if code >> bit & 1)])) for code in gray_codes]
