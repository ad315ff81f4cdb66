"""Which predictors to keep: the minimalist ensemble of Lin et al. 2012, and its rivals."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.schemes import ON_SCORES, CallClassifier, scheme_named
from fuseloc.ensemble.schemes.fitted import FittedScheme
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import FuselocError
from fuseloc.evaluation.applying import fit_choice
from fuseloc.evaluation.costs import CostChoice, load_costs, total_cost
from fuseloc.evaluation.labelled_calls import LabelledCalls, load_labelled_calls
from fuseloc.evaluation.run_warnings import records_warnings
from fuseloc.evaluation.spellings import standard_name
from fuseloc.evaluation.statistics import accuracy_with_interval, paired_difference
from fuseloc.evaluation.subsets import Candidate, find_candidates, price
from fuseloc.runtime import Progress, running, silent
from fuseloc.selection.cfs import associations
from fuseloc.selection.coding import NO_CALL, Subset
from fuseloc.selection.contribution import contribution_scores, normalised


@dataclass(frozen=True)
class KeptPredictors:
    """The smallest, or cheapest, set that loses no more than the tolerance against all predictors."""

    predictors: list[str]
    option: str  # for `fuseloc collect`, to run these alone
    strategy: str
    accuracy: float  # this and the loss are with the choice made inside each training fold
    accuracy_of_all: float
    loss: float
    loss_low: float
    loss_high: float
    seconds: float | None  # running time, if it is known for any predictor that is dropped
    seconds_of_all: float | None
    untimed: list[str]  # predictors that those times leave out
    cost: float | None  # by `--cost`, in its units
    cost_of_all: float | None


@dataclass(frozen=True)
class Selection:
    answer: KeptPredictors
    subsets: pd.DataFrame  # a row for each strategy and size
    choices: pd.DataFrame  # how many training folds chose each subset
    contributions: pd.DataFrame
    redundancy: pd.DataFrame  # predictors x predictors
    exhaustive: pd.DataFrame  # every subset; no rows if there are too many
    run: dict[str, Any]
    predictions: pd.DataFrame  # the answer's call for every row of the table
    fit: FittedScheme  # the scheme on the kept predictors, for `apply`

    @property
    def recommendation(self) -> str:
        answer, count, tolerance = self.answer, len(self.contributions), self.run["tolerance"]
        if len(answer.predictors) == count:
            return (
                f"Keep all the predictors: no {'smaller' if answer.cost is None else 'cheaper'} set was found within "
                f"{tolerance:g} of their accuracy, which is {answer.accuracy:.3f}."
            )
        text = (
            f"Keep {len(answer.predictors)} of the {count} predictors: {', '.join(answer.predictors)}. "
            f"Accuracy is {answer.accuracy:.3f} against {answer.accuracy_of_all:.3f} with all, "
            f"a loss of {answer.loss:.3f} (95% interval {answer.loss_low:.3f} to {answer.loss_high:.3f})."
        )
        if answer.loss_high > tolerance:
            text += f" These proteins are too few to rule out a loss above the tolerance of {tolerance:g}."
        alone = self.contributions.set_index("predictor")["accuracy"][answer.predictors[0]]
        if len(answer.predictors) == 1 and round(alone, 3) != round(answer.accuracy, 3):
            text += (
                f" The bare calls of {answer.predictors[0]} are right for {alone:.3f}; the figure above is that of the "
                "scheme, which learns what its calls and silences mean, with the predictor chosen anew in each fold."
            )
        if answer.cost is not None:
            text += (
                f" It costs {answer.cost:,.6g} against {answer.cost_of_all:,.6g} for all, and is the cheapest set "
                f"found that loses no more than {tolerance:g}."
            )
        if answer.seconds is not None and answer.seconds_of_all:
            saved = answer.seconds_of_all - answer.seconds
            untimed = f", not counting {', '.join(answer.untimed)}" if answer.untimed else ""
            text += f" It saves {saved:,.1f} of {answer.seconds_of_all:,.1f} seconds of running time{untimed}."
        return text


def _table(candidates: Sequence[Candidate], labelled: LabelledCalls) -> pd.DataFrame:
    with_all = next(each.correct for each in candidates if each.subset == labelled.everything)

    def row(candidate: Candidate) -> dict[str, Any]:
        is_all, optimistic = candidate.subset == labelled.everything, candidate.optimistic is not None
        is_all &= len(set(candidate.choices)) == 1
        loss = (0.0, 0.0, 0.0) if is_all else paired_difference(with_all, candidate.correct)
        return {
            "strategy": candidate.strategy,
            "k": len(candidate.subset),
            "predictors": ",".join(labelled.names(candidate.subset)),
            **accuracy_with_interval(candidate.correct if candidate.optimistic is None else candidate.optimistic),
            "optimistic": optimistic,
            "folds_chosen": candidate.choices.count(candidate.subset),
            "held_out_accuracy": candidate.correct.mean(),
            **dict(zip(("loss", "loss_low", "loss_high"), loss, strict=True)),
        }

    return pd.DataFrame(map(row, candidates))


def _answer(names: list[str], row: pd.Series, labelled: LabelledCalls, costs: Mapping[str, float]) -> KeptPredictors:
    timed = any(name in labelled.seconds for name in labelled.predictors if name not in names)
    return KeptPredictors(
        predictors=names,
        option=f"--predictors {shlex.quote(','.join(dict.fromkeys(map(standard_name, names))))}",
        strategy=row["strategy"],
        accuracy=float(row["held_out_accuracy"]),
        accuracy_of_all=float(row["held_out_accuracy"] + row["loss"]),
        loss=float(row["loss"]),
        loss_low=float(row["loss_low"]),
        loss_high=float(row["loss_high"]),
        seconds=total_cost(names, labelled.seconds) if timed else None,
        seconds_of_all=total_cost(labelled.predictors, labelled.seconds) if timed else None,
        untimed=[name for name in labelled.predictors if name not in labelled.seconds],
        cost=total_cost(names, costs) if costs else None,
        cost_of_all=total_cost(labelled.predictors, costs) if costs else None,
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


def _choices(candidates: Iterable[Candidate], labelled: LabelledCalls) -> pd.DataFrame:
    rows = [
        (candidate.strategy, len(subset), ",".join(labelled.names(subset)), count)
        for candidate in candidates
        for subset, count in Counter(sorted(candidate.choices)).most_common()
    ]
    return pd.DataFrame(rows, columns=["strategy", "k", "predictors", "folds_chosen"])


def _every_subset(accuracies: Mapping[Subset, float], labelled: LabelledCalls) -> pd.DataFrame:
    rows = [(len(subset), ",".join(labelled.names(subset)), value) for subset, value in sorted(accuracies.items())]
    table = pd.DataFrame(rows, columns=["k", "predictors", "accuracy"])
    return table.sort_values(["k", "accuracy"], ascending=[True, False], ignore_index=True)


@records_warnings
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
        The `answer`, its `recommendation` in words, the tables behind it, and the kept set's `predictions` and
        `fit`. `save_selection` writes them.
    """
    if not 0 <= tolerance < 1:
        raise FuselocError(f"--tolerance is a loss of accuracy from 0 to under 1, such as 0.01, not {tolerance:g}")
    scheme_name, scheme = scheme_named(scheme) if isinstance(scheme, str) else (repr(scheme), scheme)
    labelled = load_labelled_calls(table, truth, columns, seed)
    kept = {labelled.predictors.index(labelled.named(name, "--keep")) for name in words(keep)}
    costs = {} if cost is None else load_costs(cost, labelled)

    with running(jobs, progress=progress) as runtime:
        candidates, searched = find_candidates(scheme, labelled, kept, costs, runtime)
        subsets = _table(candidates, labelled)
        prices = [price(each.subset, labelled, costs) for each in candidates]
        best = min(subsets.index[subsets["loss"] <= tolerance], key=lambda row: (prices[row], subsets["loss"][row]))
        fit, predictions = fit_choice(labelled, scheme_name, scheme, candidates[best].subset, candidates[best].choices)
    subsets["answer"] = subsets.index == best
    if costs:
        subsets["cost"] = [amount for amount, _ in prices]
    associated, names = associations(labelled.calls, labelled.truth), pd.Index(labelled.predictors)
    options = {"scheme": scheme_name, "tolerance": tolerance, "keep": labelled.names(sorted(kept)), "costs": costs}
    return Selection(
        answer=_answer(labelled.names(candidates[best].subset), subsets.loc[best], labelled, costs),
        subsets=subsets,
        choices=_choices(candidates, labelled),
        contributions=_contributions(labelled, associated),
        redundancy=pd.DataFrame(associated[:-1, :-1], names.rename("predictor"), names),
        exhaustive=_every_subset(searched, labelled),
        run=labelled.facts | options,
        predictions=predictions,
        fit=fit,
    )
