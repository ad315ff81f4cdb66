"""Anyone's table of ids with class names or GO ids: wide or long, with or without scores."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from math import isnan
from pathlib import Path

import numpy as np
import pandas as pd

from fuseloc.connectors.external.answers import NO_CALL_MADE, Answer, by_place, evidence_from
from fuseloc.connectors.external.class_names import ClassNames
from fuseloc.connectors.external.tool import TAKEN_NAMES, all_tools, tool_named
from fuseloc.data.evidence import HIGHEST_SCORE, Evidence
from fuseloc.data.ids.matching import Names
from fuseloc.data.location_names import GO_ID
from fuseloc.data.locations import SCHEMES
from fuseloc.data.ontology import GO_CYTOPLASM, GO_EXTRACELLULAR_REGION, PROPAGATED
from fuseloc.data.readers.account import Account
from fuseloc.data.readers.call_table import CallTable
from fuseloc.data.readers.columns import ColumnChooser, ambiguous
from fuseloc.data.readers.tables import (
    ID_COLUMN,
    SYMBOL_COLUMN,
    Table,
    is_missing,
    is_name_column,
    is_number,
    most_pass,
    number,
    plain,
    read_numbers,
)
from fuseloc.errors import InputError, some

log = logging.getLogger(__name__)

# Column titles, once they are `plain`.
_CALL = re.compile(
    r"(predicted|subcellular)*(locations?|locali[sz]ations?|compartments?|class|predictions?|calls?)|go(ids?|terms?)*|"
    r"gos|term"
)
_SCORE = re.compile(r"score|prob|(posterior)?probability|posterior|confidence|percent(age)?")
_PREDICTOR = re.compile(r"predictor|tool|method")
_NEVER_A_PREDICTOR = re.compile(
    r"truth|folds?|labels?|known|markers?|notes?|cluster|(true|actual|known|experimental|blind).*|basis|description|"
    r"proteinname|sequence|organism|column\d+"
)
CAFA_SIGNATURE = re.compile(r"^MODEL\s\d$", re.MULTILINE)
_CAFA_KEYWORD = re.compile(r"(AUTHOR|MODEL|KEYWORDS|ACCURACY|END)\b(?!.*GO:)")


class PlainTable:
    """A table whose predictors are columns of calls, groups of `predictor:Location` scores, or the file itself."""

    def __init__(self, table: Table, names: ClassNames, chooser: ColumnChooser) -> None:
        self.path, self.names, self.source, self.chooser = table.source, names, table, chooser
        self._find_header()
        if not table.sample or table.width < 2:
            raise InputError(self.path, "holds no predictions: a table needs ids, and calls or scores beside them")
        key = table.use("id", [self._id_column()])[0]
        ids, self.calls = table.cells(key), CallTable(self.path, table.frame(), {})
        self.ids = pd.Series(ids, self.calls.cells.index, object)
        self.table = self.calls.cells.drop(columns=self._name(key), errors="ignore")
        self.groups: dict[str, dict[str, str]] = {}  # by predictor and location: the column of scores
        for column in self.table.columns:
            predictor, colon, location = column.partition(":")
            if colon and not GO_ID.match(column):
                self.groups.setdefault(predictor.strip(), {})[location.strip()] = column
        grouped = {column for group in self.groups.values() for column in group.values()}
        self.columns = [c for c in dict.fromkeys([*self.table.columns, *self.groups]) if c not in grouped]
        self._used_lines: set[int] = set()

    def _find_header(self) -> None:
        table = self.source
        table.account.format = "table of predictions"
        if CAFA_SIGNATURE.search(table.start):
            table.start_at(lambda cells: GO_ID.search(" ".join(cells)))
            table.edit(lambda cells: [] if _CAFA_KEYWORD.match(" ".join(cells)) else cells)
            table.header, table.account.format = ["id", "location", "score"], "CAFA submission"
            return

        def is_header(cells: list[str]) -> bool:
            if cells is table.sample[0][1] and not cells[0]:
                return True  # pandas and R leave the ids without a title
            titles = (is_name_column(cell) or tool_named(cell) or _CALL.fullmatch(plain(cell)) for cell in cells)
            return sum(map(bool, cells)) > 1 and any(titles) and not any(map(is_number, cells))

        def is_call(cells: list[str]) -> bool:
            # Scores under a location's name make that a title.
            below = [row[1] for _, row in table.sample[1:] if len(row) > 1]
            return len(cells) > 1 and self._is_location(cells[1]) and not most_pass(Counter(below), is_number)

        rows = (list(filter(None, cells)) for _, cells in table.sample if not cells[0].startswith("#"))
        first = next((cells for cells in rows if len(cells) > 1), [""])
        reads_as_data = len(first) < 4 and (is_call(first) or is_missing(first[-1]) or is_number(first[-1]))
        self.chooser.find_header(
            table, is_header, is_call, required=not (reads_as_data or first[0] in self.chooser.ids)
        )
        if not table.header:
            kinds = ("score" if table.holds(column, is_number) else "location" for column in range(1, table.width))
            table.header = ["id", *kinds]
            if len(set(table.header)) < len(table.header):
                raise InputError(self.path, "needs a header that names its ids and its predictors")

    def _id_column(self) -> int:
        table, chooser = self.source, self.chooser
        # A column that is titled UniProt may hold UniProt's locations.
        located = [c for c in table.columns("uniprot") if table.holds(c, self._is_location)]
        titled = ([c for c in table.columns(kind) if c not in located] for kind in (ID_COLUMN, SYMBOL_COLUMN))
        if columns := chooser.named(table, "id") or table.row_names() + next(filter(None, titled), []):
            return chooser.id_column(table, columns)
        calls = [column for column in range(table.width) if table.holds(column, self._is_location)]
        calls += [
            column for column, title in enumerate(table.header) if tool_named(title) or _CALL.fullmatch(plain(title))
        ]
        return chooser.untitled_id_column(table, calls)

    def _name(self, column: int) -> str:
        return self.source.header[column] or f"column {column + 1}"

    def _use(self, role: str, names: Iterable[str]) -> None:
        self.source.use(role, [self.source.header.index(name) for name in names if name in self.source.header])

    def _is_location(self, cell: str) -> bool:
        return not is_number(cell) and bool(GO_ID.search(cell) or any(map(self.names.place, self._split(cell))))

    def _one_column(self, role: str, names: list[str]) -> str | None:
        if len(names) > 1:
            raise ambiguous(self.source, role, [self.source.header.index(name) for name in names])
        return next(iter(names), None)

    def _named(self, wanted: Sequence[str]) -> list[str]:
        names = set(map(plain, wanted))
        return [column for column in self.columns if plain(column) in names or tool_named(column) in names]

    def evidence(self, wanted: Sequence[str]) -> list[Evidence]:
        """Each predictor's evidence. `wanted` is what `--columns` names."""
        found, account = self._evidence(wanted), self.source.account
        account.kept.update(Names((name,)) for name in self.ids[sorted(self._used_lines)])
        return sorted(found, key=lambda evidence: evidence.predictor)

    def _evidence(self, wanted: Sequence[str]) -> list[Evidence]:
        named = [self._name(column) for column in self.chooser.named(self.source, "location")]
        chosen = self._named(wanted) or named or [column for column in self.columns if tool_named(column)]
        if not chosen:
            usable = [column for column in self.columns if not _NEVER_A_PREDICTOR.fullmatch(plain(column))]
            if located := [c for c in usable if c in self.table and self.names.place(c) and _numeric(self.table[c])]:
                return [self._from_scores(self._file_name(), {c: c for c in self._score_columns(usable, located)})]
            chosen = self._holding_calls(usable)
        if absent := [name for name in wanted if not self._named([name])]:
            problem = f"has no column {some(absent)}, which --columns names; it has {some(self.columns, 20)}"
            if len(absent) == len(wanted) and len(chosen) > 1:
                raise InputError(self.path, problem)
            log.warning("%s %s.", self.path, problem)  # they may be in another table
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
            located = [column for column in generic if self._has_locations(self.table[column])] or generic
            # GO ids and their names, say, are one set of calls.
            meanings = {tuple(self.table[column].map(cache(self._meaning))): column for column in sorted(located)}
            self._one_column("location", list(meanings.values()))
            return list(meanings.values())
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
        return any(map(self._is_location, cells.unique()))

    def _meaning(self, cell: str) -> frozenset[str | None]:
        return frozenset(map(self.names.place, self._split(cell)))

    def _from_column(self, column: str, alone: bool) -> Iterator[Evidence]:
        if column in self.groups:
            yield self._from_scores(_predictor_name(column), self.groups[column])
            return
        score = by_predictor = None
        if alone:
            named = [self._name(own) for own in self.chooser.named(self.source, "score")]
            score = self._one_column(
                "score", named or [c for c in _titled(self.table, _SCORE) if _numeric(self.table[c])]
            )
            by_predictor = min(_titled(self.table, _PREDICTOR), default=None)
        for role, own in (("calls", column), ("score", score), ("predictor", by_predictor)):
            self._use(role, filter(None, [own]))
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
        if "%" in "".join(cells) or column in self._in_percent:
            return read_numbers(self.path, cells.str.rstrip("% ")) / 100
        return read_numbers(self.path, cells)

    @cached_property
    def _in_percent(self) -> list[str]:
        """The columns whose titles say percent, unless they hold fractions, as a workbook's percentages are stored."""
        titled = [column for column in self.table.columns if "%" in column or "percent" in plain(column)]
        cells = {cell for column in titled for cell in self.table[column]}
        if titled and not any("%" in cell or number(cell) > 1 for cell in cells):
            self.source.account.notes.append(f"no score under {titled[0]!r} is over 1, so 1 is read as 100%")
            return []
        return titled

    def _scores(self, column: str) -> pd.Series:
        scores = self._numbers(column)
        if len(outside := scores[(scores < 0) | (scores > HIGHEST_SCORE)]):
            problem = (
                f"{outside.iloc[0]:g} in column {column!r} is not from 0 to 1; for percentages, add % to the header"
            )
            raise InputError(self.path, problem, outside.index[0])
        return scores

    def _from_scores(self, predictor: str, columns: dict[str, str]) -> Evidence:
        self._use("scores", columns.values())
        values = np.column_stack([self._scores(column) for column in columns.values()]).tolist()
        rows = ({name: s for name, s in zip(columns, row, strict=True) if not isnan(s)} for row in values)
        names, tool = self.names, all_tools().get(predictor)
        if any(name != column for name, column in columns.items()):
            # `collect` writes a scheme's names, which need not be the tool's: BaCelLo's Extracellular is wider.
            fitting = (s for s in (names.scheme, *SCHEMES.values()) if columns.keys() <= s.places.keys())
            names, tool = replace(names, scheme=next(fitting, names.scheme)), None
        places, answers = partial(names.places, path=self.path, tool=tool), map(Answer, self.ids.index, self.ids, rows)
        account = Account(self.path)
        evidence = evidence_from(account, predictor, answers, places, scored=True, partial=False)
        for problem, line in account.first_lines.items():
            self.source.account.add_problem(line, problem)
        self._used_lines.update(self.ids.index[self.ids.isin(evidence.scores.index)])
        return self._completed(evidence)

    def _from_calls(self, predictor: str, cells: pd.Series, score_column: str | None) -> Evidence:
        split = {cell: [n for n in self._split(cell) if not is_missing(n)] for cell in cells.unique()}
        ids, names = self.ids[cells.index], cells.map(split).explode().dropna()
        values = self._scores(score_column)[names.index] if score_column else pd.Series(1.0, names.index)
        for lacking, what in ((self.ids[names.index] == "", "id"), (values.isna(), "score")):
            if lacking.any():
                raise InputError(self.path, f"the call has no {what}", lacking.idxmax())
        places = partial(self.names.places, path=self.path, tool=all_tools().get(predictor))
        distinct = sorted(names.unique())
        counted = names.isin([name for name, place in zip(distinct, places(distinct), strict=True) if place]).to_numpy()
        names, values = names[counted], values[counted]
        self._used_lines.update(names.index)
        named = values.groupby([self.ids[names.index].to_numpy(), names.to_numpy()]).max().unstack()
        scores = by_place(self._without_inherited(named), places, bool(score_column))
        reasons = dict.fromkeys(ids[~ids.isin(scores.index) & (ids != "")], NO_CALL_MADE)
        return self._completed(Evidence(predictor, scores, bool(score_column), reasons))

    def _without_inherited(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Drops the GO terms that would pass for a compartment, where a list has them only as ancestors."""
        if PROPAGATED.isdisjoint(scores.columns):
            return scores
        for term in {GO_CYTOPLASM, GO_EXTRACELLULAR_REGION}.intersection(scores.columns):
            ontology, outside = self.names.ontology, self.names.place(term) or term
            others = [
                c
                for c in scores.columns.intersection(list(ontology.descendants(term)))
                if not ontology.within(c, outside)
            ]
            scores[term] = scores[term].mask(scores[term] <= scores[others].max(axis=1))
        return scores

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


def _titled(table: pd.DataFrame, titles: re.Pattern[str]) -> list[str]:
    return [column for column in table.columns if titles.fullmatch(plain(column))]


def _is_detail(column: str) -> bool:
    return bool(_SCORE.fullmatch(plain(column)) or _PREDICTOR.fullmatch(plain(column)))


def _numeric(cells: pd.Series) -> bool:
    return most_pass(Counter(cells), is_number)


def _predictor_name(column: str) -> str:
    """A name for an imported predictor that clashes with no built-in predictor and no output column."""
    name = tool_named(column) or re.sub(r"[^\w.+]+", "-", column.lower()).strip("-.+") or "imported"
    return f"imported-{name}" if name in TAKEN_NAMES else name
