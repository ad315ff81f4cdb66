"""`Answer`: what a reader makes of one protein's result, and how answers become `Evidence`."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from fuseloc.connectors.external.merging import fill_gaps
from fuseloc.data.evidence import Evidence
from fuseloc.data.readers.rows import Frame, TableSource, read_rows
from fuseloc.data.readers.tables import BadRows, number, plain
from fuseloc.data.storage.files import read_lines
from fuseloc.errors import InputError, some

log = logging.getLogger(__name__)
Scores = Mapping[str, float]  # from 0 to 1, by the tool's own class names
Places = Callable[[Sequence[str]], list[str]]  # the place for each class name; "" for one that says nothing
HIGHEST_SCORE = 1.01  # SignalP 6 writes probabilities a little over 1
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


def text_lines(path: TableSource) -> Iterator[tuple[int, str]]:
    """The number and stripped text of each line that is not blank. A spreadsheet's cells are joined by tabs."""
    if isinstance(path, Frame) or Path(path).suffix.lower() == ".xlsx":
        return ((line, "\t".join(cells).strip()) for line, cells in read_rows(path))
    return ((line, stripped) for line, text in read_lines(path) if (stripped := text.strip().lstrip("\ufeff")))


def column_answers(path: TableSource, id_column: str, classes: Iterable[str]) -> Iterator[Answer]:
    """The answers in a table that has a column of scores for each class. Tables may follow one another."""
    wanted = {plain(name): name for name in classes}
    columns: dict[str, int] = {}
    id_at = width = 0
    for line, cells in read_rows(path):
        if id_column in map(plain, cells[id_at : id_at + 1] if columns else cells) and wanted.keys() & (
            names := list(map(plain, cells))
        ):
            columns = {wanted[name]: at for at, name in enumerate(names) if name in wanted}
            id_at, width = names.index(id_column), max(columns.values()) + 1
        elif columns and not cells[0].startswith("#"):
            cells += [""] * (width - len(cells))
            yield Answer(line, cells[id_at], {name: number(cells[at]) for name, at in columns.items()})


def evidence_from(
    path: TableSource, predictor: str, answers: Iterable[Answer], places: Places, *, scored: bool, partial: bool
) -> Evidence:
    """One file's answers. A few bad lines are skipped, and so is an id with two different results."""
    found: dict[str, Scores] = {}
    conflicts: dict[str, int] = {}
    bad, count = BadRows(path), 0
    for answer in answers:
        count += 1
        if answer.scores is None or not answer.readable:
            bad.add(answer.line, "an id or a score is missing, or a score is out of range")
            bad.last_broken_line = answer.line
        elif found.setdefault(answer.id, answer.scores) != answer.scores:
            conflicts.setdefault(answer.id, answer.line)
    if not count:
        raise InputError(path, "holds no predictions")
    bad.check(count, answer.line, f"a result of {predictor}")
    for problem, line in bad.first_lines.items():
        log.warning("%s, line %d: %s; %d of %d results are skipped.", path, line, problem, bad.count, count)
    if conflicts:
        problem = f"has different results under one id ({some(conflicts)}); were the names cut short?"
        if len(conflicts) == len(found):
            raise InputError(path, f"{problem} Run the tool again with short, distinct ids", min(conflicts.values()))
        log.warning("%s %s These get no call.", path, problem)
    scores = by_place(by_class({name: row for name, row in found.items() if name not in conflicts}), places, scored)
    reasons = dict.fromkeys(sorted(found.keys() - set(scores.index)), NO_CALL_MADE)
    reasons |= dict.fromkeys(conflicts, "its results have this id twice, with different scores")
    return Evidence(predictor, scores, scored, reasons, partial=partial)


def by_class(found: Mapping[str, Scores]) -> pd.DataFrame:
    return pd.DataFrame(list(found.values()), index=pd.Index(list(found), dtype=object), dtype=float)


def by_place(scores: pd.DataFrame, places: Places, scored: bool) -> pd.DataFrame:
    """Scores by place, from those by class name. Classes that mean the same place add up."""
    meant = pd.Series(places(list(scores.columns)), scores.columns, dtype=object)
    columns = {place: scores.loc[:, meant == place].sum(axis=1, min_count=1) for place in sorted(set(meant) - {""})}
    return fill_gaps(pd.DataFrame(columns, scores.index, dtype=float).dropna(how="all"), scored).clip(upper=1)
