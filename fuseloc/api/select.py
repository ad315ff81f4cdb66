"""Which predictors to keep: the minimalist ensemble of Lin et al. 2012, and its rivals."""

import logging
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.schemes import ON_SCORES, CallClassifier, scheme_named
from fuseloc.ensemble.schemes.statistics import accuracy_interval, paired_difference
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import FuselocError
from fuseloc.evaluation.calls import Pool, annotate_name, load_pool
from fuseloc.evaluation.costs import CostChoice, load_costs, total_cost
from fuseloc.evaluation.subsets import Judged, choose_in_folds, exhaustive_effort, judge
from fuseloc.runtime import Progress, running, silent
from fuseloc.selection.calls import NO_CALL, Calls, Codes, Subset
from fuseloc.selection.cfs import associations
from fuseloc.selection.contribution import contribution_scores, normalised
from fuseloc.selection.search import EXHAUSTIVE, STRATEGIES, Worth, all_subsets, fixed_worth

log = logging.getLogger(__name__)

MAX_EXHAUSTIVE_SECONDS = 400  # of estimated CPU time


@dataclass(frozen=True)
class Answer:
    """The smallest, or cheapest, set that loses no more than the tolerance against all predictors."""

    predictors: list[str]
    option: str  # to paste into `fuseloc annotate`
    strategy: str
    accuracy: float  # this and the loss are with the choice made inside each training fold
    accuracy_of_all: float
    loss: float
    loss_low: float
    loss_high: float
    seconds: float | None  # running time, if it is known for any predictor that is dropped
    seconds_of_all: float | None
    untimed: list[str]  # predictors that those times leave out


@dataclass(frozen=True)
class Selection:
    answer: Answer
    subsets: pd.DataFrame  # a row for each strategy and size
    choices: pd.DataFrame  # how many training folds chose each subset
    contributions: pd.DataFrame
    redundancy: pd.DataFrame  # predictors x predictors
    exhaustive: pd.DataFrame  # every subset; no rows if the pool is too large
    run: dict[str, Any]

    @property
    def recommendation(self) -> str:
        answer, count, tolerance = self.answer, len(self.contributions), self.run["tolerance"]
        if len(answer.predictors) == count:
            return f"Keep all the predictors: no smaller set was found within {tolerance:g} of their accuracy."
        text = (
            f"Keep {len(answer.predictors)} of the {count} predictors: {', '.join(answer.predictors)}. "
            f"Accuracy is {answer.accuracy:.3f} against {answer.accuracy_of_all:.3f} with all, "
            f"a loss of {answer.loss:.3f} (95% interval {answer.loss_low:.3f} to {answer.loss_high:.3f})."
        )
        if answer.loss_high > tolerance:
            text += f" These proteins are too few to rule out a loss above the tolerance of {tolerance:g}."
        if answer.seconds is not None and answer.seconds_of_all:
            saved = answer.seconds_of_all - answer.seconds
            untimed = f", not counting {', '.join(answer.untimed)}" if answer.untimed else ""
            text += f" It saves {saved:,.1f} of {answer.seconds_of_all:,.1f} seconds of running time{untimed}."
        return text


@dataclass(frozen=True)
class _Candidate:
    strategy: str
    subset: Subset
    choices: Sequence[Subset]  # what the same rule chose in each training fold


def _most_chosen(strategy: str, choices: Sequence[Subset]) -> _Candidate:
    return _Candidate(strategy, Counter(sorted(choices)).most_common(1)[0][0], choices)


def _best_among(groups: Iterable[Iterable[Subset]], judged: Judged, cumulative: bool) -> Iterator[_Candidate]:
    """Each group's best by cross-validation. A training fold may not see that, and takes what fits it best."""
    subsets, merits = list(judged.place), np.column_stack([judged.hits.mean(axis=1), judged.fitted])
    leaders: list[int] = []
    for group in groups:
        rows = np.array([*(leaders if cumulative else ()), *(judged.place[subset] for subset in group)])
        before, leaders = leaders, rows[merits[rows].argmax(axis=0)].tolist()
        if leaders != before:
            yield _Candidate(EXHAUSTIVE, subsets[leaders[0]], [subsets[row] for row in leaders[1:]])


def _grouped(subsets: Iterable[Subset], key: Callable[[Subset], Any]) -> Iterator[Iterable[Subset]]:
    return (group for _, group in groupby(sorted(sorted(subsets), key=key), key))


def _by_accuracy_for_cost(pool: Pool, costs: Mapping[str, float]) -> Callable[[Calls, Codes], Worth]:
    prices = np.array([costs.get(name, 0) for name in pool.predictors]) + 1e-9
    return lambda calls, truth: fixed_worth(np.log(calls.accuracies(truth) + 1e-9) - np.log(prices))


def _names(pool: Pool, subset: Subset) -> list[str]:
    return [pool.predictors[place] for place in subset]


def _measure(candidate: _Candidate, pool: Pool, judged: Judged) -> dict[str, Any]:
    everything = tuple(range(len(pool.predictors)))
    held_out = judged.held_out(candidate.choices)
    optimistic = candidate.strategy == EXHAUSTIVE
    shown = judged.hits_of(candidate.subset) if optimistic else held_out
    is_all = set(candidate.choices) == {everything}
    loss = (0.0, 0.0, 0.0) if is_all else paired_difference(judged.hits_of(everything), held_out)
    return {
        "strategy": candidate.strategy,
        "k": len(candidate.subset),
        "predictors": ",".join(_names(pool, candidate.subset)),
        "accuracy": shown.mean(),
        **dict(zip(("accuracy_low", "accuracy_high"), accuracy_interval(shown), strict=True)),
        "optimistic": optimistic,
        "folds_chosen": candidate.choices.count(candidate.subset),
        "held_out_accuracy": held_out.mean(),
        **dict(zip(("loss", "loss_low", "loss_high"), loss, strict=True)),
    }


def _answer(candidate: _Candidate, measured: dict[str, Any], pool: Pool) -> Answer:
    names = _names(pool, candidate.subset)
    timed = any(name in pool.seconds for name in pool.predictors if name not in names)
    return Answer(
        predictors=names,
        option=f"--predictors {shlex.quote(','.join(dict.fromkeys(map(annotate_name, names))))}",
        strategy=candidate.strategy,
        accuracy=float(measured["held_out_accuracy"]),
        accuracy_of_all=float(measured["held_out_accuracy"] + measured["loss"]),
        loss=float(measured["loss"]),
        loss_low=float(measured["loss_low"]),
        loss_high=float(measured["loss_high"]),
        seconds=total_cost(names, pool.seconds) if timed else None,
        seconds_of_all=total_cost(pool.predictors, pool.seconds) if timed else None,
        untimed=[name for name in pool.predictors if name not in pool.seconds],
    )


def _contributions(pool: Pool, associated: np.ndarray) -> pd.DataFrame:
    raw = contribution_scores(pool.calls, pool.truth)
    table = {
        "predictor": pool.predictors,
        "contribution": normalised(raw),
        "raw_contribution": raw,
        "accuracy": pool.calls.accuracies(pool.truth),
        "coverage": (pool.calls.codes != NO_CALL).mean(axis=0),
        "relevance": associated[-1, :-1],
        "seconds": [pool.seconds.get(name, np.nan) for name in pool.predictors],
    }
    return pd.DataFrame(table).sort_values("raw_contribution", ascending=False, kind="stable", ignore_index=True)


def _choices(candidates: Iterable[_Candidate], pool: Pool) -> pd.DataFrame:
    rows = [
        (candidate.strategy, len(subset), ",".join(_names(pool, subset)), count)
        for candidate in candidates
        for subset, count in Counter(sorted(candidate.choices)).most_common()
    ]
    return pd.DataFrame(rows, columns=["strategy", "k", "predictors", "folds_chosen"])


def _every_subset(subsets: Iterable[Subset], pool: Pool, judged: Judged) -> pd.DataFrame:
    rows = [(len(s), ",".join(_names(pool, s)), judged.hits_of(s).mean()) for s in sorted(subsets)]
    table = pd.DataFrame(rows, columns=["k", "predictors", "accuracy"])
    return table.sort_values(["k", "accuracy"], ascending=[True, False], ignore_index=True)


def _subsets_to_search(scheme: CallClassifier, pool: Pool, keep: Collection[int]) -> list[Subset]:
    if exhaustive_effort(scheme, pool, len(keep)) <= MAX_EXHAUSTIVE_SECONDS:
        return all_subsets(len(pool.predictors), keep)
    log.warning(
        "Exhaustive search is left out: %d predictors on %s proteins are more than it can finish. The other strategies "
        "are given. To have it, choose fewer predictors with --columns, or fix some with --keep.",
        len(pool.predictors),
        f"{len(pool.truth):,}",
    )
    return []


def select(
    table: FilePath | pd.DataFrame,
    truth: str = "truth",
    *,
    columns: Words = None,
    scheme: str | CallClassifier = ON_SCORES,
    tolerance: float = 0.01,
    keep: Words = None,
    cost: CostChoice | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Selection:
    """Finds the fewest predictors in a table of calls that are within `tolerance` of the accuracy of all.

    `scheme` judges the subsets. The predictors in `keep` are in every one. With `cost` (costs by predictor, a file of
    them, or "measured" for the times that `collect` recorded), the answer is the cheapest such set.
    """
    if not 0 <= tolerance < 1:
        raise FuselocError(f"--tolerance is a loss of accuracy from 0 to under 1, such as 0.01, not {tolerance:g}")
    scheme_name, scheme = scheme_named(scheme) if isinstance(scheme, str) else (repr(scheme), scheme)
    pool = load_pool(table, truth, columns, seed)
    kept = {pool.predictors.index(pool.named(name, "--keep")) for name in words(keep)}
    costs = {} if cost is None else load_costs(cost, pool)

    def price(subset: Subset) -> tuple[float, int]:
        return round(total_cost(_names(pool, subset), costs), 9), len(subset)

    def in_folds(name: str, strategy: Callable[[Calls, Codes], Worth]) -> list[_Candidate]:
        return [_most_chosen(name, choices) for choices in choose_in_folds(strategy, pool, kept).values()]

    with running(jobs, progress=progress) as runtime:
        listed = [candidate for name, strategy in STRATEGIES.items() for candidate in in_folds(name, strategy)]
        cheap = in_folds("accuracy-for-cost", _by_accuracy_for_cost(pool, costs)) if costs else []
        searched = _subsets_to_search(scheme, pool, kept)
        chosen = sorted({subset for candidate in listed + cheap for subset in candidate.choices})
        judged = judge(scheme, pool, searched or sorted(chosen, key=len), runtime)
    listed += _best_among(_grouped(searched, len), judged, cumulative=False)
    if costs:
        cheap += _best_among(_grouped(searched, price), judged, cumulative=True)

    measured = [(candidate, _measure(candidate, pool, judged)) for candidate in listed + cheap]
    within = [(candidate, row) for candidate, row in measured if row["loss"] <= tolerance]
    associated = associations(pool.calls, pool.truth)
    return Selection(
        answer=_answer(*min(within, key=lambda pair: (price(pair[0].subset), pair[1]["loss"])), pool),
        subsets=pd.DataFrame([row for _, row in measured[: len(listed)]]),
        choices=_choices(listed, pool),
        contributions=_contributions(pool, associated),
        redundancy=pd.DataFrame(associated[:-1, :-1], pd.Index(pool.predictors, name="predictor"), pool.predictors),
        exhaustive=_every_subset(searched, pool, judged),
        run={**pool.facts, "scheme": scheme_name, "tolerance": tolerance, "keep": _names(pool, tuple(sorted(kept)))}
        | {"costs": costs},
    )
