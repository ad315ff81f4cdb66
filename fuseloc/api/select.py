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
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import FuselocError
from fuseloc.evaluation.costs import CostChoice, load_costs, total_cost
from fuseloc.evaluation.labelled_calls import LabelledCalls, annotate_name, load_labelled_calls
from fuseloc.evaluation.statistics import accuracy_with_interval, paired_difference
from fuseloc.evaluation.subsets import SubsetResults, choose_in_folds, cross_validate_subsets, exhaustive_effort
from fuseloc.runtime import Progress, running, silent
from fuseloc.selection.cfs import associations
from fuseloc.selection.coding import NO_CALL, Calls, Codes, Subset
from fuseloc.selection.contribution import contribution_scores, normalised
from fuseloc.selection.search import EXHAUSTIVE, STRATEGIES, Worth, all_subsets, fixed_worth

log = logging.getLogger(__name__)

MAX_EXHAUSTIVE_SECONDS = 400  # of estimated CPU time


@dataclass(frozen=True)
class KeptPredictors:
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
    answer: KeptPredictors
    subsets: pd.DataFrame  # a row for each strategy and size
    choices: pd.DataFrame  # how many training folds chose each subset
    contributions: pd.DataFrame
    redundancy: pd.DataFrame  # predictors x predictors
    exhaustive: pd.DataFrame  # every subset; no rows if there are too many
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


def _best_among(groups: Iterable[Iterable[Subset]], results: SubsetResults, cumulative: bool) -> Iterator[_Candidate]:
    """Each group's best subset by cross-validation, and each fold's own choice: its best by training accuracy."""
    subsets, merits = list(results.row_of), np.column_stack([results.correct.mean(axis=1), results.fitted])
    leaders: list[int] = []
    for group in groups:
        rows = np.array([*(leaders if cumulative else ()), *(results.row_of[subset] for subset in group)])
        before, leaders = leaders, rows[merits[rows].argmax(axis=0)].tolist()
        if leaders != before:
            yield _Candidate(EXHAUSTIVE, subsets[leaders[0]], [subsets[row] for row in leaders[1:]])


def _grouped(subsets: Iterable[Subset], key: Callable[[Subset], Any]) -> Iterator[Iterable[Subset]]:
    return (group for _, group in groupby(sorted(sorted(subsets), key=key), key))


def _by_accuracy_for_cost(labelled: LabelledCalls, costs: Mapping[str, float]) -> Callable[[Calls, Codes], Worth]:
    prices = np.array([costs.get(name, 0) for name in labelled.predictors]) + 1e-9
    return lambda calls, truth: fixed_worth(np.log(calls.accuracies(truth) + 1e-9) - np.log(prices))


def _measure(candidate: _Candidate, labelled: LabelledCalls, results: SubsetResults) -> dict[str, Any]:
    held_out = results.held_out(candidate.choices)
    optimistic = candidate.strategy == EXHAUSTIVE
    shown = results.correct_with(candidate.subset) if optimistic else held_out
    is_all = set(candidate.choices) == {labelled.everything}
    loss = (0.0, 0.0, 0.0) if is_all else paired_difference(results.correct_with(labelled.everything), held_out)
    return {
        "strategy": candidate.strategy,
        "k": len(candidate.subset),
        "predictors": ",".join(labelled.names(candidate.subset)),
        **accuracy_with_interval(shown),
        "optimistic": optimistic,
        "folds_chosen": candidate.choices.count(candidate.subset),
        "held_out_accuracy": held_out.mean(),
        **dict(zip(("loss", "loss_low", "loss_high"), loss, strict=True)),
    }


def _answer(candidate: _Candidate, measured: dict[str, Any], labelled: LabelledCalls) -> KeptPredictors:
    names = labelled.names(candidate.subset)
    timed = any(name in labelled.seconds for name in labelled.predictors if name not in names)
    return KeptPredictors(
        predictors=names,
        option=f"--predictors {shlex.quote(','.join(dict.fromkeys(map(annotate_name, names))))}",
        strategy=candidate.strategy,
        accuracy=float(measured["held_out_accuracy"]),
        accuracy_of_all=float(measured["held_out_accuracy"] + measured["loss"]),
        loss=float(measured["loss"]),
        loss_low=float(measured["loss_low"]),
        loss_high=float(measured["loss_high"]),
        seconds=total_cost(names, labelled.seconds) if timed else None,
        seconds_of_all=total_cost(labelled.predictors, labelled.seconds) if timed else None,
        untimed=[name for name in labelled.predictors if name not in labelled.seconds],
    )


def _contributions(labelled: LabelledCalls, associated: np.ndarray) -> pd.DataFrame:
    raw = contribution_scores(labelled.calls, labelled.truth)
    table = {
        "predictor": labelled.predictors,
        "contribution": normalised(raw),
        "raw_contribution": raw,
        "accuracy": labelled.calls.accuracies(labelled.truth),
        "coverage": (labelled.calls.codes != NO_CALL).mean(axis=0),
        "relevance": associated[-1, :-1],
        "seconds": [labelled.seconds.get(name, np.nan) for name in labelled.predictors],
    }
    return pd.DataFrame(table).sort_values("raw_contribution", ascending=False, kind="stable", ignore_index=True)


def _choices(candidates: Iterable[_Candidate], labelled: LabelledCalls) -> pd.DataFrame:
    rows = [
        (candidate.strategy, len(subset), ",".join(labelled.names(subset)), count)
        for candidate in candidates
        for subset, count in Counter(sorted(candidate.choices)).most_common()
    ]
    return pd.DataFrame(rows, columns=["strategy", "k", "predictors", "folds_chosen"])


def _every_subset(subsets: Iterable[Subset], labelled: LabelledCalls, results: SubsetResults) -> pd.DataFrame:
    rows = [(len(s), ",".join(labelled.names(s)), results.correct_with(s).mean()) for s in sorted(subsets)]
    table = pd.DataFrame(rows, columns=["k", "predictors", "accuracy"])
    return table.sort_values(["k", "accuracy"], ascending=[True, False], ignore_index=True)


def _subsets_to_search(scheme: CallClassifier, labelled: LabelledCalls, keep: Collection[int]) -> list[Subset]:
    if exhaustive_effort(scheme, labelled, len(keep)) <= MAX_EXHAUSTIVE_SECONDS:
        return all_subsets(len(labelled.predictors), keep)
    log.warning(
        "Exhaustive search is left out: %d predictors on %s proteins are more than it can finish. The other strategies "
        "are given. To have it, choose fewer predictors with --columns, or fix some with --keep.",
        len(labelled.predictors),
        f"{len(labelled.truth):,}",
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

    Args:
        table, truth, columns, seed, jobs, progress: As for `compare`.
        scheme: The scheme that combines each subset, by name or as an estimator.
        tolerance: The loss of accuracy that is acceptable.
        keep: Predictors that are in every subset.
        cost: Find the cheapest set. Costs by predictor, a file of them, or "measured" for `collect`'s times.

    Returns:
        The `answer`, its `recommendation` in words, and the tables behind it. `save_selection` writes them.
    """
    if not 0 <= tolerance < 1:
        raise FuselocError(f"--tolerance is a loss of accuracy from 0 to under 1, such as 0.01, not {tolerance:g}")
    scheme_name, scheme = scheme_named(scheme) if isinstance(scheme, str) else (repr(scheme), scheme)
    labelled = load_labelled_calls(table, truth, columns, seed)
    kept = {labelled.predictors.index(labelled.named(name, "--keep")) for name in words(keep)}
    costs = {} if cost is None else load_costs(cost, labelled)

    def price(subset: Subset) -> tuple[float, int]:
        return round(total_cost(labelled.names(subset), costs), 9), len(subset)

    def in_folds(name: str, strategy: Callable[[Calls, Codes], Worth]) -> list[_Candidate]:
        return [_most_chosen(name, choices) for choices in choose_in_folds(strategy, labelled, kept).values()]

    with running(jobs, progress=progress) as runtime:
        listed = [candidate for name, strategy in STRATEGIES.items() for candidate in in_folds(name, strategy)]
        cheap = in_folds("accuracy-for-cost", _by_accuracy_for_cost(labelled, costs)) if costs else []
        searched = _subsets_to_search(scheme, labelled, kept)
        chosen = sorted({subset for candidate in listed + cheap for subset in candidate.choices})
        results = cross_validate_subsets(scheme, labelled, searched or sorted(chosen, key=len), runtime)
    listed += _best_among(_grouped(searched, len), results, cumulative=False)
    if costs:
        cheap += _best_among(_grouped(searched, price), results, cumulative=True)

    measured = [(candidate, _measure(candidate, labelled, results)) for candidate in listed + cheap]
    within = [(candidate, row) for candidate, row in measured if row["loss"] <= tolerance]
    associated = associations(labelled.calls, labelled.truth)
    names = pd.Index(labelled.predictors)
    return Selection(
        answer=_answer(*min(within, key=lambda pair: (price(pair[0].subset), pair[1]["loss"])), labelled),
        subsets=pd.DataFrame([row for _, row in measured[: len(listed)]]),
        choices=_choices(listed, labelled),
        contributions=_contributions(labelled, associated),
        redundancy=pd.DataFrame(associated[:-1, :-1], names.rename("predictor"), names),
        exhaustive=_every_subset(searched, labelled, results),
        run={**labelled.facts, "scheme": scheme_name, "tolerance": tolerance, "keep": labelled.names(sorted(kept))}
        | {"costs": costs},
    )
