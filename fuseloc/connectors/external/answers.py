"""`Answer`: what a reader makes of one protein's result, and how answers become `Evidence`."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import pandas as pd

from fuseloc.connectors.external.merging import fill_gaps
from fuseloc.data.evidence import HIGHEST_SCORE, Evidence
from fuseloc.data.ids.matching import Names
from fuseloc.data.location_names import GO_ID
from fuseloc.data.readers.account import Account
from fuseloc.data.readers.rows import Frame, TableSource, is_workbook, read_rows
from fuseloc.data.readers.tables import number, plain
from fuseloc.data.storage.files import read_lines
from fuseloc.errors import InputError, some

log = logging.getLogger(__name__)
Scores = Mapping[str, float]  # from 0 to 1, by the tool's own class names
Places = Callable[[Sequence[str]], list[str]]  # the place for each class name; "" for one that says nothing
NO_CALL_MADE = "it made no call"
NUMBER = r"\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_LABELLED_SCORE = re.compile(r'[\t;,][ "]*([A-Za-z][A-Za-z_ ]*): *(\d+(?:[.,]\d+)?(?:[eE]-\d+)?)(?![\w.])')


class Answer(NamedTuple):
    line: int
    id: str = ""
    scores: Scores | None = None  # None if the line cannot be read; empty if the tool made no call

    @property
    def readable(self) -> bool:
        return bool(self.id) and self.scores is not None and all(0 <= s <= HIGHEST_SCORE for s in self.scores.values())


def labelled_scores(text: str) -> tuple[str, Scores]:
    """The first cell of a line, and the `class: score` cells that follow it.

    >>> labelled_scores("p1\\tnuclear: 0.9\\tplasma membrane: 0.1")
    ('p1', {'nuclear': 0.9, 'plasma membrane': 0.1})
    """
    name, *cells = _LABELLED_SCORE.split(text)
    return name.strip('" '), dict(zip(cells[::3], map(number, cells[1::3]), strict=True))


def distribution(scores: Scores) -> Scores | None:
    """The scores, if they add up to 1 but for rounding. They do not in a record that was cut short."""
    return scores if abs(sum(scores.values()) - 1) < 0.06 else None


def with_underscores(name: str) -> list[str]:
    """An id or header as the servers of SignalP, TargetP and DeepLoc write it.

    >>> with_underscores("sp|P1|A.1 a kinase")
    ['sp_P1_A.1 a kinase', 'sp_P1_A.1_a_kinase']
    """
    return [re.sub(r"[^\w. -]", "_", name), re.sub(r"[^\w.-]", "_", name)]


def text_lines(path: TableSource) -> Iterator[tuple[int, str]]:
    """The number and stripped text of each line that is not blank. A spreadsheet's cells are joined by tabs."""
    if isinstance(path, Frame) or is_workbook(path):
        return ((line, "\t".join(cells).strip()) for line, cells in read_rows(path))
    return (
        (line, stripped)
        for line, text in read_lines(path)
        if (stripped := text.replace("\xa0", " ").strip().lstrip("\ufeff"))
    )


def column_answers(path: TableSource, id_column: str, classes: Iterable[str]) -> Iterator[Answer]:
    """The answers in a table that has a column of scores for each class. Tables may follow one another.

    Args:
        path: The table.
        id_column: A pattern for the title of its ids, in lower case and without punctuation.
        classes: The titles of the scores. A table need not have them all.
    """
    wanted = {plain(name): name for name in classes}
    is_id_title = cache(lambda cell: bool(re.fullmatch(id_column, plain(cell))))
    columns: dict[str, int] = {}
    id_at = width = 0
    for line, cells in read_rows(path):
        titled = [at for at, cell in enumerate(cells) if (at == id_at or not columns) and is_id_title(cell)]
        if titled and (found := {wanted[name]: at for at, name in enumerate(map(plain, cells)) if name in wanted}):
            columns, id_at, width = found, titled[0], max(*found.values(), titled[0]) + 1
        elif columns and not cells[0].startswith("#"):
            cells += [""] * (width - len(cells))
            yield Answer(line, cells[id_at], {name: number(cells[at]) for name, at in columns.items()})


def evidence_from(
    account: Account, predictor: str, answers: Iterable[Answer], places: Places, *, scored: bool, partial: bool
) -> Evidence:
    """One file's answers, counted in `account`. It skips a few bad ones, and ids with two different results."""
    path, found, conflicts = account.path, dict[str, Scores](), dict[str, int]()
    counts, line = Counter[str](), 0
    for answer in answers:
        account.rows, line = account.rows + 1, answer.line
        if answer.scores is None or not answer.readable:
            account.add_bad_row(line, "an id or a score is missing, or a score is out of range")
            account.last_broken_line = line
            continue
        counts[answer.id] += 1
        if found.setdefault(answer.id, answer.scores) != answer.scores:
            conflicts.setdefault(answer.id, line)
    if not account.rows:
        raise InputError(path, "holds no predictions")
    account.check(line, f"a result of {predictor}")
    if conflicts:
        problem = f"has different results under one id ({some(conflicts)}); were the names cut short?"
        if len(conflicts) == len(found):
            raise InputError(path, f"{problem} Run the tool again with short, distinct ids", min(conflicts.values()))
        log.warning("%s %s These get no call.", path, problem)
    scores = by_place(by_class({name: row for name, row in found.items() if name not in conflicts}), places, scored)
    reasons = dict.fromkeys(sorted(found.keys() - set(scores.index)), NO_CALL_MADE)
    reasons |= dict.fromkeys(conflicts, "its results have this id twice, with different scores")
    account.kept.update({Names((name,)): counts[name] for name in scores.index})
    return Evidence(predictor, scores, scored, reasons, partial=partial)


def by_class(found: Mapping[str, Scores]) -> pd.DataFrame:
    return pd.DataFrame(list(found.values()), index=pd.Index(list(found), dtype=object), dtype=float)


def by_place(scores: pd.DataFrame, places: Places, scored: bool) -> pd.DataFrame:
    """Scores by place, from those by class name. Classes that mean the same place add up, unless they are GO ids."""
    meant = pd.Series(places(list(scores.columns)), scores.columns, dtype=object)
    columns = {}
    for place in sorted(set(meant) - {""}):
        own = scores.loc[:, meant == place]
        # The score of GO's cytoplasm includes that of the cytosol.
        columns[place] = own.max(axis=1) if all(map(GO_ID.match, own.columns)) else own.sum(axis=1, min_count=1)
    return fill_gaps(pd.DataFrame(columns, scores.index, dtype=float).dropna(how="all"), scored).clip(upper=1)
