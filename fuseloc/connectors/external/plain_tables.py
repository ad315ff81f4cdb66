"""Anyone's table of ids with class names or GO ids: wide or long, with or without scores."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from math import isnan
from pathlib import Path

import numpy as np
import pandas as pd

from fuseloc.connectors.external.answers import HIGHEST_SCORE, NO_CALL_MADE, Answer, by_place, evidence_from
from fuseloc.connectors.external.class_names import ClassNames
from fuseloc.connectors.external.tool import all_tools, tool_named
from fuseloc.connectors.registry import BUILT_IN, NETLOC_PREDICTED
from fuseloc.data.evidence import Evidence
from fuseloc.data.location_names import GO_ID
from fuseloc.data.locations import SCHEMES
from fuseloc.data.readers.call_table import CallTable
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import ID_COLUMN, is_missing, is_name_column, plain, read_numbers, read_table
from fuseloc.errors import InputError, some

log = logging.getLogger(__name__)

# What headers call things, once they are `plain`.
_CALL = re.compile(
    r"(predicted|subcellular)*(locations?|locali[sz]ations?|compartments?|class|predictions?|calls?)|go(ids?|terms?)*|term"
)
_SCORE = re.compile(r"score|prob|(posterior)?probability|posterior|confidence|percent(age)?")
_PREDICTOR = re.compile(r"predictor|tool|method")
_NEVER_A_PREDICTOR = re.compile(
    r"truth|folds?|labels?|known|notes?|cluster|(true|actual|known|experimental).*|description|"
    r"proteinname|sequence|organism"
)


class PlainTable:
    """A table whose predictors are columns of calls, groups of `predictor:Location` scores, or the file itself."""

    def __init__(self, path: TableSource, names: ClassNames) -> None:
        self.path, self.names = path, names
        cells = read_table(path, lambda cells: any(ID_COLUMN.fullmatch(plain(cell)) for cell in cells[:2]))
        self.calls = CallTable(path, self._with_header(cells), {})
        table = self.calls.cells
        if table.empty or table.shape[1] < 2:
            raise InputError(path, "holds no predictions: a table needs ids, and calls or scores beside them")
        key = self.calls.id_column or table.columns[0]
        self.ids, self.table = table[key], table.drop(columns=key)
        self.groups: dict[str, dict[str, str]] = {}  # by predictor and location: the column of scores
        for column in self.table.columns:
            predictor, colon, location = column.partition(":")
            if colon and not GO_ID.match(column):
                self.groups.setdefault(predictor.strip(), {})[location.strip()] = column
        grouped = {column for group in self.groups.values() for column in group.values()}
        self.columns = [c for c in dict.fromkeys([*self.table.columns, *self.groups]) if c not in grouped]

    def _with_header(self, table: pd.DataFrame) -> pd.DataFrame:
        """Puts the first row back among the data, if the table has no header."""
        first = list(table.columns)
        if len(first) not in (2, 3) or ID_COLUMN.fullmatch(plain(first[0])) or not self.names.place(first[1]):
            return table
        if len(table) and _numeric(table[first[1]]):
            return table
        above = pd.DataFrame([first], [table.index[0] - 1 if len(table) else 1], first, dtype=object)
        return pd.concat([above, table]).set_axis(["id", "location", "score"][: len(first)], axis=1)

    def _named(self, wanted: Sequence[str]) -> list[str]:
        names = set(map(plain, wanted))
        return [column for column in self.columns if plain(column) in names or tool_named(column) in names]

    def evidence(self, wanted: Sequence[str]) -> list[Evidence]:
        chosen = self._named(wanted) or [column for column in self.columns if tool_named(column)]
        if not chosen:
            usable = [column for column in self.columns if not _NEVER_A_PREDICTOR.fullmatch(plain(column))]
            located = [column for column in usable if column in self.table and self.names.place(column)]
            if located and all(_numeric(self.table[column]) for column in located):
                return [self._from_scores(self._file_name(), {c: c for c in self._score_columns(usable, located)})]
            chosen = self._holding_calls(usable)
        if absent := [name for name in wanted if not self._named([name])]:
            problem = f"has no column {some(absent)}, which --columns names; it has {some(self.columns, 20)}"
            if len(absent) == len(wanted) and len(chosen) > 1:
                raise InputError(self.path, problem)
            log.warning("%s %s.", self.path, problem)  # they may be in another table
        if others := [column for column in self.columns if column not in chosen and not _is_detail(column)]:
            log.info("%s: not used, unless --columns names them: %s.", self.path, some(others, 20))
        filled = [column for column in chosen if column in self.groups or self.calls.labels(column).any()]
        if not filled:
            raise InputError(self.path, "holds no predictions: no column has calls or scores")
        return [evidence for column in filled for evidence in self._from_column(column, alone=len(chosen) == 1)]

    def _score_columns(self, usable: list[str], located: list[str]) -> list[str]:
        """The columns of class scores, with those whose class names are unknown, so that they are reported."""
        return [
            column
            for column in usable
            if column in located
            or (not _is_detail(column) and _numeric(self.table[column]) and self._numbers(column).max() <= 1)
        ]

    def _holding_calls(self, usable: list[str]) -> list[str]:
        """The predictors of a table that names no known tool."""
        if generic := [column for column in usable if _CALL.fullmatch(plain(column))]:
            return generic[:1]
        texts = [
            column
            for column in usable
            if column not in self.groups
            and not (is_name_column(column) or _is_detail(column) or _numeric(self.table[column]))
        ]
        if len(texts) > 3 and 2 * sum(self._has_locations(self.table[column]) for column in texts) < len(texts):
            problem = f"few of its columns ({some(self.columns)}) hold locations; name the predictors with --columns"
            raise InputError(self.path, f"does not look like a table of calls: {problem}")
        return [column for column in usable if column in self.groups or column in texts]

    def _has_locations(self, cells: pd.Series) -> bool:
        return any(self.names.place(name) for cell in cells.iloc[:200].unique() for name in self._split(cell))

    def _from_column(self, column: str, alone: bool) -> Iterator[Evidence]:
        if column in self.groups:
            yield self._from_scores(_predictor_name(column), self.groups[column])
            return
        score = _column(self.table, _SCORE) if alone else None
        by_predictor = _column(self.table, _PREDICTOR) if alone else None
        if by_predictor:
            for name, rows in self.table.groupby(self.table[by_predictor].map(cache(_predictor_name))):
                yield self._from_calls(str(name) or self._file_name(), rows[column], score)
        else:
            name = self._file_name() if alone and _CALL.fullmatch(plain(column)) else _predictor_name(column)
            yield self._from_calls(name, self.table[column], score)

    def _file_name(self) -> str:
        stem = Path(str(self.path)).name.lstrip(".").split(".")[0]
        return next(filter(None, map(tool_named, [stem, *re.split(r"[\W_]+", stem)])), _predictor_name(stem))

    def _split(self, cell: str) -> list[str]:
        """The calls in one cell. A comma may also be part of a name."""
        names = []
        for part in re.split(r"[;|]", cell):
            if go_ids := GO_ID.findall(part):
                names += [f"GO:{digits}" for digits in go_ids]
            else:
                names += re.split(r",| and ", part) if self.names.place(part.strip()) is None else [part]
        return [name.strip() for name in names if name.strip()]

    def _numbers(self, column: str) -> pd.Series:
        cells = self.table[column]
        if "%" in column or "percent" in plain(column) or "%" in "".join(cells):
            return read_numbers(self.path, cells.str.rstrip("% ")) / 100
        return read_numbers(self.path, cells)

    def _scores(self, column: str) -> pd.Series:
        scores = self._numbers(column)
        if len(outside := scores[(scores < 0) | (scores > HIGHEST_SCORE)]):
            problem = (
                f"{outside.iloc[0]:g} in column {column!r} is not from 0 to 1; for percentages, add % to the header"
            )
            raise InputError(self.path, problem, outside.index[0])
        return scores

    def _from_scores(self, predictor: str, columns: dict[str, str]) -> Evidence:
        values = np.column_stack([self._scores(column) for column in columns.values()]).tolist()
        rows = ({name: s for name, s in zip(columns, row, strict=True) if not isnan(s)} for row in values)
        names, tool = self.names, all_tools().get(predictor)
        if any(name != column for name, column in columns.items()):
            # `collect` writes a scheme's names, which need not be the tool's: BaCelLo's Extracellular is wider.
            fitting = (s for s in (names.scheme, *SCHEMES.values()) if columns.keys() <= s.places.keys())
            names, tool = replace(names, scheme=next(fitting, names.scheme)), None
        places, answers = partial(names.places, path=self.path, tool=tool), map(Answer, self.ids.index, self.ids, rows)
        return self._completed(evidence_from(self.path, predictor, answers, places, scored=True, partial=False))

    def _from_calls(self, predictor: str, cells: pd.Series, score_column: str | None) -> Evidence:
        split = {cell: [n for n in self._split(cell) if not is_missing(n)] for cell in cells.unique()}
        ids, names = self.ids[cells.index], cells.map(split).explode().dropna()
        values = self._scores(score_column)[names.index] if score_column else pd.Series(1.0, names.index)
        for lacking, what in ((self.ids[names.index] == "", "id"), (values.isna(), "score")):
            if lacking.any():
                raise InputError(self.path, f"the call has no {what}", lacking.idxmax())
        named = values.groupby([self.ids[names.index].to_numpy(), names.to_numpy()]).max().unstack()
        places = partial(self.names.places, path=self.path, tool=all_tools().get(predictor))
        scores = by_place(named, places, bool(score_column))
        reasons = dict.fromkeys(ids[~ids.isin(scores.index) & (ids != "")], NO_CALL_MADE)
        return self._completed(Evidence(predictor, scores, bool(score_column), reasons))

    def _completed(self, evidence: Evidence) -> Evidence:
        """Adds the scores that the table implies: for parent terms, and 0 for the classes that were never called."""
        tool, scores = all_tools().get(evidence.predictor), evidence.scores
        if evidence.scored:  # such tables often list the most specific term alone
            ontology = self.names.ontology
            inside = {outer: [c for c in scores.columns if outer in ontology.implied(c)] for outer in scores.columns}
            scores = scores.assign(**{outer: scores[cs].max(axis=1) for outer, cs in inside.items() if len(cs) > 1})
        elif tool:  # a class that it could have called, and did not, counts against
            scores = scores.reindex(columns=sorted({*scores.columns, *tool.classes.values()} - {""}), fill_value=0.0)
        return replace(evidence, scores=scores, partial=bool(tool and tool.partial))


def _column(table: pd.DataFrame, header: re.Pattern[str]) -> str | None:
    return next((column for column in table.columns if header.fullmatch(plain(column))), None)


def _is_detail(column: str) -> bool:
    return bool(_SCORE.fullmatch(plain(column)) or _PREDICTOR.fullmatch(plain(column)))


def _numeric(cells: pd.Series) -> bool:
    filled = [cell for cell in cells.iloc[:200] if not is_missing(cell)]
    return 2 * sum(bool(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)? ?%?", cell)) for cell in filled) > len(filled)


def _predictor_name(column: str) -> str:
    """A name for an imported predictor that clashes with no built-in predictor and no output column."""
    name = tool_named(column) or re.sub(r"[^\w.+]+", "-", column.lower()).strip("-")
    taken = (*BUILT_IN, NETLOC_PREDICTED, "id", "location", "target", "protein", "truth", "fold")
    return f"imported-{name}" if name in taken else name
