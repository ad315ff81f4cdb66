"""Cross-validates subsets of the predictors, and ways of choosing them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import NDArray

from fuseloc.ensemble.folds import each_fold
from fuseloc.ensemble.schemes import CallClassifier
from fuseloc.evaluation.labelled_calls import LabelledCalls
from fuseloc.evaluation.statistics import Correct
from fuseloc.runtime import Runtime
from fuseloc.selection.coding import Calls, Codes, Subset
from fuseloc.selection.search import Worth, eliminate

_PIECE = 64  # subsets that one worker takes in a row; fixed, so that results do not depend on the jobs
_WORTH_PROCESSES = 15  # seconds of work, below which starting workers does not pay


@dataclass(frozen=True)
class SubsetResults:
    """A scheme's cross-validated results with each of some subsets."""

    row_of: dict[Subset, int]  # each subset's row in the arrays
    correct: NDArray[np.bool_]  # subsets x proteins: whether the out-of-fold call is right
    fitted: NDArray[np.float64]  # subsets x folds: the accuracy on that fold's training rows
    folds: Codes

    def correct_with(self, subset: Subset) -> Correct:
        return self.correct[self.row_of[subset]]

    def held_out(self, choices: Sequence[Subset]) -> Correct:
        """Which calls are right when each fold uses the subset that was chosen without it."""
        rows = np.array([self.row_of[subset] for subset in choices])
        return self.correct[rows[self.folds], np.arange(len(self.folds))]


def exhaustive_effort(scheme: CallClassifier, labelled: LabelledCalls, kept: int) -> float:
    """Roughly the CPU seconds that all subsets would take. It is worked out, not timed, so every run decides alike."""
    free = len(labelled.predictors) - kept
    sizes = range(0 if kept else 1, free + 1)
    return labelled.fold_count * sum(comb(free, k) * scheme.effort(labelled.calls.of(range(kept + k))) for k in sizes)


def _cross_validate_piece(
    scheme: CallClassifier, labelled: LabelledCalls, subsets: Sequence[Subset]
) -> list[tuple[Correct, NDArray]]:
    results = scheme.cross_validate(labelled.calls, labelled.truth, labelled.folds, subsets)
    return [(called == labelled.truth, fitted) for called, fitted in results]


def cross_validate_subsets(
    scheme: CallClassifier, labelled: LabelledCalls, subsets: Sequence[Subset], runtime: Runtime
) -> SubsetResults:
    effort = labelled.fold_count * len(subsets) * scheme.effort(labelled.calls.of(subsets[len(subsets) // 2]))
    pieces = (subsets[start : start + _PIECE] for start in range(0, len(subsets), _PIECE))
    results: list[tuple[Correct, NDArray]] = []
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(runtime.jobs if effort > _WORTH_PROCESSES else 1, return_as="generator")
        for piece in parallel(delayed(_cross_validate_piece)(scheme, labelled, piece) for piece in pieces):
            results += piece
            runtime.progress("Judging subsets", len(results), len(subsets))
    correct, fitted = zip(*results, strict=True)
    row_of = {subset: row for row, subset in enumerate(subsets)}
    return SubsetResults(row_of, np.array(correct), np.array(fitted), labelled.folds)


def choose_in_folds(
    strategy: Callable[[Calls, Codes], Worth], labelled: LabelledCalls, keep: Collection[int]
) -> dict[int, list[Subset]]:
    """For each size, the subset that the strategy chooses on each fold's training rows."""

    def choose(test: NDArray[np.bool_]) -> dict[int, Subset]:
        return eliminate(len(labelled.predictors), strategy(labelled.calls.rows(~test), labelled.truth[~test]), keep)

    chosen = [subsets for _, subsets in each_fold(choose, labelled.folds)]
    return {size: [subsets[size] for subsets in chosen] for size in sorted(chosen[0])}
