"""The rows of a call table that have a true location, with their folds."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.readers.call_table import CallTable, read_call_table, score_owners
from fuseloc.data.readers.tables import ID_COLUMN, is_name_column, plain
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.folds import stratified_folds
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.evaluation.spellings import find_predictor, folded, known_predictor, one_spelling, respelled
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
    coding: Coding
    table: CallTable  # all its rows, with or without a truth
    ids: pd.Series  # for each row of `table`
    row_of: Codes  # for each row of `table`, its row here, or -1
    facts: dict[str, Any]  # for the record of the run

    @property
    def seconds(self) -> dict[str, float]:
        """Each predictor's running time, where it is known."""
        return self.table.seconds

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

    def named(self, name: str, option: str) -> str:
        if found := find_predictor(name, self.predictors):
            return found
        raise FuselocError(f"{option} names {name!r}, but the predictors are {some(self.predictors, 20)}")


def _column(table: CallTable, name: str, option: str) -> str:
    if column := table.column(name):
        return column
    others = [column for column in table.cells if column not in score_owners(table.cells.columns)]
    raise InputError(table.source, f"has no column {name!r} ({option}); its columns are {some(others, 20)}")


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
    known = [name for name in labels if name in with_scores or known_predictor(name)]
    unknown = [name for name in labels if name not in known and labels[name].isin(truth.unique()).any()]
    if unknown and any(map(known_predictor, known)):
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
    scores = pd.DataFrame({column: table.numbers(column) for column in owners}, index=table.cells.index)
    if odd := sorted({owners[name] for name, column in scores.items() if ((column < 0) | (column > 1)).any()}):
        log.warning("Only the calls of %s are used, as the scores are not between 0 and 1", some(odd))
    return scores.loc[rows, [column for column, owner in owners.items() if owner not in odd]]


def _check_classes(table: CallTable, truth: pd.Series) -> None:
    classes = truth.unique().tolist()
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
    found, folds = np.unique(numbers if numbers.notna().all() else names.map(folded), return_inverse=True)
    if not 2 <= len(found) <= MAX_FOLDS:
        raise InputError(table.source, f"the column {column!r} must name 2 to {MAX_FOLDS} folds, not {len(found):,}")
    return folds


def has_one_location(truth: pd.Series) -> pd.Series:
    return truth.isin([label for label in truth.unique() if label and ";" not in label and "|" not in label])


def row_ids(table: CallTable, source: FilePath | pd.DataFrame, labels: Iterable[object]) -> pd.Series:
    """The column of ids. Failing that: a data frame's index, a first column of distinct texts, or the rows' numbers."""
    cells, locations = table.cells, {label for label in map(str, labels) if not label.isdigit()}
    if (column := table.id_column) and locations.isdisjoint(cells[column]):
        return cells[column].rename("id")
    if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex):
        return pd.Series(source.index.map(str), cells.index, name="id")
    first = cells.iloc[:, 0]
    is_named = first.is_unique and locations.isdisjoint(first) and ":" not in str(first.name)
    return (first if is_named else pd.Series(range(1, len(cells) + 1), cells.index).map(str)).rename("id")


def _first_copies(table: CallTable, ids: pd.Series, content: pd.DataFrame) -> pd.Series:
    """For each row of `content`, the first with the same id and content. A copy could be tested on its original."""
    lines, column = content.index.to_series(), table.id_column
    if not (column and ids.equals(table.cells[column])):
        return lines
    ids = ids[content.index]
    keys = [ids.mask(ids == "", lines), pd.util.hash_pandas_object(content, index=False)]
    first = lines.groupby(keys, sort=False).transform("first")
    distinct = ids[(first == lines) & (ids != "")]
    if ID_COLUMN.fullmatch(plain(column)) and len(twice := distinct[distinct.duplicated()]):  # a gene may have several
        name = twice.iloc[0]
        problem = f"{name} is also on line {(distinct == name).idxmax()}, with another truth or other calls"
        raise InputError(table.source, f"{problem}; give each protein one row, and an id of its own", twice.index[0])
    if copies := int(first.duplicated().sum()):
        log.warning("Rows that repeat an earlier row's id and calls, and are not counted again: %s", f"{copies:,}")
    return first


def load_labelled_calls(
    source: FilePath | pd.DataFrame, truth: str, columns: Words = None, seed: int = 0
) -> LabelledCalls:
    table = read_call_table(source, truth)
    truth = _column(table, truth, "--truth")
    given = table.labels(truth)
    single = has_one_location(given)
    if single.sum() > MAX_PROTEINS_COMBINED:
        raise InputError(table.source, f"has more than the limit of {MAX_PROTEINS_COMBINED:,} rows with a truth")
    known = one_spelling(given[single])
    _check_classes(table, known)

    predictors = _candidates(table, truth, columns)
    labels = pd.DataFrame({name: table.labels(name)[single] for name in predictors}, known.index)
    labels = respelled(labels, known.unique().tolist())
    if columns is None:
        predictors = _recognised(table, labels, known)
    frame = pd.concat([labels[predictors], _scores(table, predictors, known.index)], axis=1)
    ids = row_ids(table, source, known.unique())
    first = _first_copies(table, ids, pd.concat([known, frame], axis=1))
    rows = pd.Index(first.unique())
    frame, known = frame.loc[rows], known[rows]
    coding, truth_codes = Coding.learn(frame, known)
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
        "several_locations": int(((given != "") & ~single).sum()),
        "classes": dict(sorted(Counter(known).items())),
        "predictors": predictors,
        "folds": int(folds.max()) + 1,
        "folds_from": "the fold column" if fold_column else f"a stratified split with seed {seed}",
    }
    row_of = rows[order].get_indexer(first.reindex(table.cells.index))
    labelled = LabelledCalls(predictors, calls, truth_codes, folds, coding, table, ids, row_of, facts)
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
