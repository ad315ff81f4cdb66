"""The rows of a call table that have a true location, with their folds."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.connectors.external import tool_named
from fuseloc.connectors.registry import BUILT_IN
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.location_names import place_named
from fuseloc.data.locations import Scheme
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.readers.call_table import CallTable, read_call_table, score_owners
from fuseloc.data.readers.tables import is_name_column, plain
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.folds import stratified_folds
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.selection.coding import Calls, Codes, Coding, Subset

log = logging.getLogger(__name__)

FOLDS = 10
MAX_FOLDS = 100
MAX_CLASSES = 50
MAX_PREDICTORS = 100
MAX_WEIGHTS = 12_000  # predictors x classes x different calls: 100 predictors of the ten compartments fit


@dataclass(frozen=True)
class LabelledCalls:
    """The rows are sorted by their content, so that no result depends on the table's order."""

    predictors: list[str]  # as the table names them
    calls: Calls
    truth: Codes
    folds: Codes
    seconds: dict[str, float]  # each predictor's running time, where it is known
    facts: dict[str, Any]  # for the record of the run

    @property
    def classes(self) -> list[str]:
        return [str(label) for label in self.calls.labels[: self.calls.class_count]]

    @property
    def everything(self) -> Subset:
        return tuple(range(len(self.predictors)))

    def names(self, subset: Iterable[int]) -> list[str]:
        return [self.predictors[index] for index in subset]

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    def find(self, name: str) -> str | None:
        """The predictor that a user means, by its column's name or the one that `annotate` knows."""
        alike = [own for own in self.predictors if plain(annotate_name(own)) == plain(annotate_name(name))]
        return name if name in alike else alike[0] if len(alike) == 1 else None

    def named(self, name: str, option: str) -> str:
        if found := self.find(name):
            return found
        raise FuselocError(f"{option} names {name!r}, but the predictors are {some(self.predictors, 20)}")


def _known_name(column: str) -> str | None:
    own = {plain(name): name for name in BUILT_IN}
    return own.get(plain(column)) or tool_named(column)


def annotate_name(column: str) -> str:
    """What `annotate --predictors` calls the predictor in a column."""
    return _known_name(column) or column


def _column(table: CallTable, name: str, option: str) -> str:
    if column := table.column(name):
        return column
    others = [column for column in table.cells if column not in score_owners(table.cells.columns)]
    raise InputError(table.source, f"has no column {name!r} ({option}); its columns are {some(others, 20)}")


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def _unified(labels: pd.DataFrame, truth: str) -> pd.DataFrame:
    """One spelling for each location: the truth's commonest, which takes `nucl` and `NUCLEUS` as well as `Nucleus`."""
    spelling: dict[str, str] = {}
    for name in (truth, *labels):
        for label, _ in sorted(labels[name].value_counts().items(), key=lambda item: (-item[1], item[0])):
            spelling.setdefault(_folded(label), label)
    classes = {spelling[_folded(label)] for label in labels[truth].unique()}
    if unmatched := [key for key, label in spelling.items() if key and label not in classes]:
        ontology = load_ontology()
        scheme = Scheme("truth", {name: place for name in classes if (place := place_named(name, ontology))})
        for key in unmatched:
            if place := place_named(key, ontology):
                same = [name for name, other in scheme.places.items() if other == place]
                if len(found := same or scheme.containing(place, ontology)) == 1:
                    spelling[key] = found[0]
    return labels.apply(lambda column: column.map({label: spelling[_folded(label)] for label in column.unique()}))


def _candidates(table: CallTable, truth: str, columns: Words) -> list[str]:
    scores = score_owners(table.cells.columns)
    # A column that is titled UniProt may hold UniProt's locations, and not its ids.
    classes = {label for label in table.labels(truth).unique() if label and not label.isdigit()}
    ids = [c for c in table.cells if is_name_column(c) and classes.isdisjoint(table.cells[c])]
    usable = [c for c in table.cells if c not in (truth, *scores, *ids) and plain(c) != "fold"]
    if columns is None:
        return usable
    named = {_column(table, name, "--columns") for name in words(columns)}
    if barred := sorted(named.difference(usable)):
        raise InputError(table.source, f"--columns names {barred[0]!r}, which is not a column of a predictor's calls")
    return [column for column in usable if column in named]


def _recognised(table: CallTable, labels: pd.DataFrame, truth: pd.Series) -> list[str]:
    """The predictors, where the user did not name them. Beside known tools, other calls may be labels."""
    with_scores = set(score_owners(table.cells.columns).values())
    known = [name for name in labels if name in with_scores or _known_name(name)]
    unknown = [name for name in labels if name not in known and labels[name].isin(truth.unique()).any()]
    if unknown and any(map(_known_name, known)):
        raise InputError(
            table.source,
            f"has known predictors ({some(known, 100)}) beside unknown columns ({some(unknown, 100)}), "
            f'which may be labels; name the predictors, as in --columns "{",".join(known)}"',
        )
    if ignored := [name for name in labels if name not in known + unknown]:
        log.warning("Not taken for predictors, as they name no class of %s: %s", truth.name, some(ignored, 20))
    return [name for name in labels if name not in ignored]


def _scores(table: CallTable, predictors: Sequence[str], rows: pd.Index) -> pd.DataFrame:
    owners = {column: owner for column, owner in score_owners(table.cells.columns).items() if owner in predictors}
    scores = pd.DataFrame({column: table.numbers(column)[rows] for column in owners}, index=rows)
    if odd := sorted({owners[name] for name, column in scores.items() if ((column < 0) | (column > 1)).any()}):
        log.warning("Only the calls of %s are used, as the scores are not between 0 and 1", some(odd))
    return scores[[column for column, owner in owners.items() if owner not in odd]]


def _check_classes(table: CallTable, truth: pd.Series) -> None:
    classes = list({_folded(label): label for label in truth.unique()}.values())
    if len(classes) < 2:
        held = f"only one class, {classes[0]!r}" if len(classes) else "no protein with one location"
        raise InputError(table.source, f"the column {truth.name!r} has {held}; two or more classes are needed")
    if len(classes) > MAX_CLASSES:
        problem = f"the column {truth.name!r} has {len(classes):,} classes, over the limit of {MAX_CLASSES}"
        raise InputError(table.source, problem)


def _check_size(table: CallTable, coding: Coding) -> None:
    predictors, classes, labels = len(coding.predictors), len(coding.classes), len(coding.labels)
    if not predictors:
        raise InputError(table.source, "has no column of predictors' calls; name them with --columns")
    if predictors > MAX_PREDICTORS:
        raise InputError(
            table.source, f"has {predictors} predictors, over the limit of {MAX_PREDICTORS}; use --columns"
        )
    if predictors * classes * labels > MAX_WEIGHTS:
        problem = f"{predictors} predictors x {classes} classes x {labels:,} different calls is over the limit"
        raise InputError(table.source, f"{problem} of {MAX_WEIGHTS:,}; choose fewer predictors with --columns")


def _given_folds(table: CallTable, column: str, rows: pd.Index) -> Codes:
    names = table.labels(column)[rows]
    if (names == "").any():
        raise InputError(table.source, f"a row with a truth has nothing in {column!r}", names.index[names == ""].min())
    numbers = pd.to_numeric(names.str.replace(",", "."), errors="coerce")
    found, folds = np.unique(numbers if numbers.notna().all() else names.map(_folded), return_inverse=True)
    if not 2 <= len(found) <= MAX_FOLDS:
        raise InputError(table.source, f"the column {column!r} must name 2 to {MAX_FOLDS} folds, not {len(found):,}")
    return folds


def load_labelled_calls(
    source: FilePath | pd.DataFrame, truth: str, columns: Words = None, seed: int = 0
) -> LabelledCalls:
    table = read_call_table(source, truth)
    truth = _column(table, truth, "--truth")
    given = table.labels(truth)
    several = given.isin([label for label in given.unique() if ";" in label or "|" in label])
    rows = given.index[(given != "") & ~several]
    _check_classes(table, given[rows])
    if len(rows) > MAX_PROTEINS_COMBINED:
        raise InputError(table.source, f"has more than the limit of {MAX_PROTEINS_COMBINED:,} rows with a truth")

    predictors = _candidates(table, truth, columns)
    labels = _unified(pd.DataFrame({name: table.labels(name)[rows] for name in (truth, *predictors)}), truth)
    if columns is None:
        predictors = _recognised(table, labels[predictors], labels[truth])
    frame = pd.concat([labels[predictors], _scores(table, predictors, rows)], axis=1)
    coding, truth_codes = Coding.learn(frame, labels[truth])
    _check_size(table, coding)

    calls = coding.encode(frame)
    by_name = calls.of(np.argsort([plain(name) for name in predictors]).tolist())
    order = np.lexsort([*np.hstack(by_name.scores).T, *by_name.codes.T, truth_codes])
    calls, truth_codes = calls.rows(order), truth_codes[order]
    fold_column = table.column("fold")
    folds = _given_folds(table, fold_column, rows[order]) if fold_column else stratified_folds(truth_codes, FOLDS, seed)

    facts = {
        "truth": truth,
        "proteins": len(rows),
        "without_truth": int((given == "").sum()),
        "several_locations": int(several.sum()),
        "classes": dict(sorted(Counter(labels[truth]).items())),
        "predictors": predictors,
        "folds": int(folds.max()) + 1,
        "folds_from": "the fold column" if fold_column else f"a stratified split with seed {seed}",
    }
    labelled = LabelledCalls(predictors, calls, truth_codes, folds, table.seconds, facts)
    _log_summary(labelled)
    return labelled


def describe(facts: dict[str, Any]) -> str:
    """What a result was measured on."""
    several = f", and {facts['several_locations']:,} with several locations" if facts["several_locations"] else ""
    return (
        f"{facts['proteins']:,} proteins in {len(facts['classes'])} classes, {len(facts['predictors'])} predictors, "
        f"{facts['folds']} folds from {facts['folds_from']}. "
        f"Left out: {facts['without_truth']:,} rows without a truth{several}."
    )


def _log_summary(labelled: LabelledCalls) -> None:
    log.info("%s", describe(labelled.facts))
    if small := [f"{name} ({count})" for name, count in labelled.facts["classes"].items() if count < FOLDS]:
        log.warning("Classes with fewer than %d rows, whose figures say little: %s", FOLDS, some(small, MAX_CLASSES))
    if unmatched := labelled.calls.labels[labelled.calls.class_count :]:
        log.info(
            "Calls that name no class of %s, and so are never right: %s", labelled.facts["truth"], some(unmatched, 10)
        )
    for name, accuracy in zip(labelled.predictors, labelled.calls.accuracies(labelled.truth), strict=True):
        if accuracy == 0:
            log.warning("%s is never right: it makes few calls, or has other names for the locations", name)
        elif accuracy == 1:
            log.warning("%s is always right: if it holds labels, leave it out with --columns", name)
