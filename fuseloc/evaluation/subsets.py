"""Cross-validates subsets of a pool's predictors, and ways of choosing them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import NDArray

from fuseloc.ensemble.schemes import CallClassifier
from fuseloc.ensemble.schemes.statistics import Hits
from fuseloc.evaluation.calls import Pool
from fuseloc.runtime import Runtime
from fuseloc.selection.calls import Calls, Codes, Subset
from fuseloc.selection.search import Worth, eliminate

_PIECE = 64  # subsets that one worker takes in a row; fixed, so that results do not depend on the jobs
_WORTH_PROCESSES = 15  # seconds of work, below which starting workers does not pay


@dataclass(frozen=True)
class Judged:
    """How a scheme did with each of some subsets."""

    place: dict[Subset, int]  # each subset's row in the arrays
    hits: NDArray[np.bool_]  # subsets x proteins: whether the out-of-fold call is right
    fitted: NDArray[np.float64]  # subsets x folds: the accuracy on that fold's training rows
    folds: Codes

    def hits_of(self, subset: Subset) -> Hits:
        return self.hits[self.place[subset]]

    def held_out(self, choices: Sequence[Subset]) -> Hits:
        """The hits when each fold uses the subset that was chosen without it."""
        rows = np.array([self.place[subset] for subset in choices])
        return self.hits[rows[self.folds], np.arange(len(self.folds))]


def exhaustive_effort(scheme: CallClassifier, pool: Pool, kept: int) -> float:
    """Roughly the CPU seconds that all subsets would take. It is worked out, not timed, so every run decides alike."""
    free = len(pool.predictors) - kept
    sizes = range(0 if kept else 1, free + 1)
    return pool.fold_count * sum(comb(free, k) * scheme.effort(pool.calls.of(range(kept + k))) for k in sizes)


def _judge_piece(scheme: CallClassifier, pool: Pool, subsets: Sequence[Subset]) -> list[tuple[Hits, NDArray]]:
    verdicts = scheme.cross_validate(pool.calls, pool.truth, pool.folds, subsets)
    return [(called == pool.truth, fitted) for called, fitted in verdicts]


def judge(scheme: CallClassifier, pool: Pool, subsets: Sequence[Subset], runtime: Runtime) -> Judged:
    effort = pool.fold_count * len(subsets) * scheme.effort(pool.calls.of(subsets[len(subsets) // 2]))
    pieces = (subsets[start : start + _PIECE] for start in range(0, len(subsets), _PIECE))
    verdicts: list[tuple[Hits, NDArray]] = []
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(runtime.jobs if effort > _WORTH_PROCESSES else 1, return_as="generator")
        for piece in parallel(delayed(_judge_piece)(scheme, pool, piece) for piece in pieces):
            verdicts += piece
            runtime.progress("Judging subsets", len(verdicts), len(subsets))
    hits, fitted = zip(*verdicts, strict=True)
    return Judged({subset: row for row, subset in enumerate(subsets)}, np.array(hits), np.array(fitted), pool.folds)


def choose_in_folds(
    strategy: Callable[[Calls, Codes], Worth], pool: Pool, keep: Collection[int]
) -> dict[int, list[Subset]]:
    """For each size, the subset that the strategy chooses on each fold's training rows."""
    trainings = (pool.folds != fold for fold in range(pool.fold_count))
    worths = (strategy(pool.calls.rows(training), pool.truth[training]) for training in trainings)
    chosen = [eliminate(len(pool.predictors), worth, keep) for worth in worths]
    return {size: [subsets[size] for subsets in chosen] for size in sorted(chosen[0])}
