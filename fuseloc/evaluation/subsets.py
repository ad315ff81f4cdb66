"""Finds the subsets of predictors that `select` chooses among, and cross-validates the finding of them."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from math import comb
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import NDArray

from fuseloc.ensemble.folds import each_fold
from fuseloc.ensemble.schemes import CallClassifier
from fuseloc.evaluation.costs import total_cost
from fuseloc.evaluation.labelled_calls import LabelledCalls
from fuseloc.evaluation.statistics import Correct
from fuseloc.runtime import Runtime
from fuseloc.selection.coding import Calls, Codes, Subset
from fuseloc.selection.search import EXHAUSTIVE, STRATEGIES, Worth, all_subsets, eliminate, fixed_worth

log = logging.getLogger(__name__)

MAX_EXHAUSTIVE_SECONDS = 400  # of estimated CPU time
_PIECE = 64  # subsets that one worker takes in a row; fixed, so that results do not depend on the jobs
_WORTH_PROCESSES = 15  # seconds of work, below which starting workers does not pay
_TASK = "Judging subsets"


@dataclass(frozen=True)
class Candidate:
    strategy: str
    subset: Subset
    choices: Sequence[Subset]  # what the same rule chose in each training fold
    correct: Correct  # when each fold uses its own choice
    optimistic: Correct | None = None  # with `subset` in every fold, if it was picked by that very result


@dataclass(frozen=True)
class _Search:
    """A scheme's cross-validated results with every subset."""

    row_of: dict[Subset, int]  # each subset's row in the arrays
    correct: NDArray[np.bool_]  # subsets x proteins: whether the out-of-fold call is right
    fitted: NDArray[np.float64]  # subsets x folds: the accuracy on that fold's training rows
    folds: Codes

    def held_out(self, choices: Sequence[Subset]) -> Correct:
        rows = np.array([self.row_of[subset] for subset in choices])
        return self.correct[rows[self.folds], np.arange(len(self.folds))]

    def best_by(self, key: Callable[[Subset], Any], strategy: str, cumulative: bool) -> Iterator[Candidate]:
        """For each value of `key`, or up to it: the best subset, and each fold's best by training accuracy."""
        subsets, merits = list(self.row_of), np.column_stack([self.correct.mean(axis=1), self.fitted])
        leaders: list[int] = []
        for _, group in groupby(sorted(sorted(subsets), key=key), key):
            rows = np.array([*(leaders if cumulative else ()), *(self.row_of[subset] for subset in group)])
            before, leaders = leaders, rows[merits[rows].argmax(axis=0)].tolist()
            if leaders[:1] != before[:1]:  # or a cheap set would get the accuracy of the folds' dearer choices
                best, *choices = (subsets[row] for row in leaders)
                yield Candidate(strategy, best, choices, self.held_out(choices), self.correct[leaders[0]])


def _exhaustive_effort(scheme: CallClassifier, labelled: LabelledCalls, kept: int) -> float:
    """Roughly the CPU seconds that all subsets would take. It is worked out, not timed, so every run decides alike."""
    free = len(labelled.predictors) - kept
    sizes = range(0 if kept else 1, free + 1)
    return labelled.fold_count * sum(comb(free, k) * scheme.effort(labelled.calls.of(range(kept + k))) for k in sizes)


def _cross_validate_piece(
    scheme: CallClassifier, labelled: LabelledCalls, subsets: Sequence[Subset]
) -> list[tuple[Correct, NDArray]]:
    results = scheme.cross_validate(labelled.calls, labelled.truth, labelled.folds, subsets)
    return [(called == labelled.truth, fitted) for called, fitted in results]


def _search(scheme: CallClassifier, labelled: LabelledCalls, subsets: Sequence[Subset], runtime: Runtime) -> _Search:
    effort = labelled.fold_count * len(subsets) * scheme.effort(labelled.calls.of(subsets[len(subsets) // 2]))
    pieces = (subsets[start : start + _PIECE] for start in range(0, len(subsets), _PIECE))
    results: list[tuple[Correct, NDArray]] = []
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(runtime.jobs if effort > _WORTH_PROCESSES else 1, return_as="generator")
        for piece in parallel(delayed(_cross_validate_piece)(scheme, labelled, piece) for piece in pieces):
            results += piece
            runtime.progress(_TASK, len(results), len(subsets))
    correct, fitted = zip(*results, strict=True)
    row_of = {subset: row for row, subset in enumerate(subsets)}
    return _Search(row_of, np.array(correct), np.array(fitted), labelled.folds)


def _choices_by_size(
    strategy: Callable[[Calls, Codes], Worth], labelled: LabelledCalls, keep: Collection[int]
) -> list[list[Subset]]:
    """From the smallest size up, the subset that the strategy chooses on each fold's training rows."""

    def choose(test: NDArray[np.bool_]) -> dict[int, Subset]:
        return eliminate(len(labelled.predictors), strategy(labelled.calls.rows(~test), labelled.truth[~test]), keep)

    chosen = [subsets for _, subsets in each_fold(choose, labelled.folds)]
    return [[subsets[size] for subsets in chosen] for size in sorted(chosen[0])]


def _held_out(
    scheme: CallClassifier, labelled: LabelledCalls, choices: Sequence[Sequence[Subset]], runtime: Runtime
) -> list[Correct]:
    """Which calls are right under each list of choices. A subset is fitted only for the folds that chose it."""

    def in_fold(fold: int) -> list[Correct]:
        test, subsets = labelled.folds == fold, list(dict.fromkeys(own[fold] for own in choices))
        calls = scheme.call_subsets(
            labelled.calls.rows(~test), labelled.truth[~test], labelled.calls.rows(test), subsets
        )
        correct = {subset: called == labelled.truth[test] for subset, called in zip(subsets, calls, strict=True)}
        return [correct[own[fold]] for own in choices]

    correct = np.empty((len(choices), len(labelled.truth)), dtype=bool)
    for fold, part in enumerate(runtime.map(in_fold, range(labelled.fold_count), _TASK)):
        correct[:, labelled.folds == fold] = part
    return list(correct)


def price(subset: Subset, labelled: LabelledCalls, costs: Mapping[str, float]) -> tuple[float, int]:
    """What ranks subsets that are accurate enough: their cost, and then their size."""
    return round(total_cost(labelled.names(subset), costs), 9), len(subset)


def find_candidates(
    scheme: CallClassifier, labelled: LabelledCalls, keep: Collection[int], costs: Mapping[str, float], runtime: Runtime
) -> tuple[list[Candidate], dict[Subset, float]]:
    """Each strategy's subset of each size, and the accuracy of every subset if there is time to try them all."""
    prices = np.array([costs.get(name, 0) for name in labelled.predictors]) + 1e-9

    def for_cost(calls: Calls, truth: Codes) -> Worth:
        return fixed_worth(np.log(calls.accuracies(truth) + 1e-9) - np.log(prices))

    strategies = STRATEGIES | ({"accuracy-for-cost": for_cost} if costs else {})
    chosen = [(name, own) for name, rule in strategies.items() for own in _choices_by_size(rule, labelled, keep)]
    if _exhaustive_effort(scheme, labelled, len(keep)) <= MAX_EXHAUSTIVE_SECONDS:
        search = _search(scheme, labelled, all_subsets(len(labelled.predictors), keep), runtime)
        correct = [search.held_out(choices) for _, choices in chosen]
        searched = list(search.best_by(len, EXHAUSTIVE, cumulative=False))
        if costs:
            searched += search.best_by(partial(price, labelled=labelled, costs=costs), "best-for-cost", cumulative=True)
        accuracies = dict(zip(search.row_of, search.correct.mean(axis=1), strict=True))
    else:
        log.warning(
            "Exhaustive search is left out: %d predictors on %s proteins are more than it can finish. The other "
            "strategies are given. To have it, choose fewer predictors with --columns, or fix some with --keep.",
            len(labelled.predictors),
            f"{len(labelled.truth):,}",
        )
        correct, searched, accuracies = _held_out(scheme, labelled, [own for _, own in chosen], runtime), [], {}
    stepwise = [
        Candidate(name, Counter(sorted(choices)).most_common(1)[0][0], choices, right)
        for (name, choices), right in zip(chosen, correct, strict=True)
    ]
    return stepwise + searched, accuracies
