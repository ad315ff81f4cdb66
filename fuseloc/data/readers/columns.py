"""Chooses a table's columns where their titles do not settle it: by `--use-column`, or by the proteins in them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from fuseloc.data.ids.matching import Identifiers
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import NO_TITLE, RowTest, Table, is_number, plain
from fuseloc.data.storage.files import MemberChoice
from fuseloc.errors import FuselocError, InputError, some

ROLES = ("id", "location", "partner", "weight", "score", "sheet")
NO_WEIGHT = "none"
_BY_CHANCE = 0.1  # a column with this share of the best one's matches, or less, is not one of ids


class ColumnChooser:
    """Opens a run's tables, and knows what the user has said about their columns.

    Args:
        proteins: Those that the tables are about.
        choices: The values of `--use-column`, such as `location=markers`. Each applies to every table that has a
            column of that title. A number stands for a column that has no title.
    """

    def __init__(self, proteins: Proteins | None = None, choices: Iterable[str] = ()) -> None:
        self.proteins = proteins or Proteins([])
        self._choices = [_role_and_title(choice) for choice in choices]
        self._applied: set[tuple[str, str]] = set()
        self._sheets: dict[str, list[str]] = {}  # by workbook

    @cached_property
    def _identifiers(self) -> Identifiers:
        return Identifiers(self.proteins)

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(self.proteins.ids)

    def is_protein(self, name: str) -> bool:
        """Whether a FASTA header has this name."""
        return name in self.ids or bool(self._identifiers.candidates(name))

    def _meant(self, cell: str) -> Collection[int]:
        """The proteins that a cell names. One with spaces is a whole header, or else free text."""
        return self._identifiers.candidates(cell) if " " not in cell or cell.split()[0] in self.ids else ()

    def open(self, source: TableSource, member: MemberChoice | None = None) -> Table:
        """A table, from the sheet that the user names. Failing that, `member` picks a sheet, or a file in a zip."""
        sheets = [title for role, title in self._choices if role == "sheet"]
        table = Table(source, member, sheets)
        self._applied |= {("sheet", title) for title in sheets if plain(title) in map(plain, table.account.sheets[:1])}
        self._sheets[str(source)] = table.account.sheets
        return table

    @contextmanager
    def naming_sheets(self) -> Iterator[None]:
        """Adds to an error about a workbook that it has other sheets."""
        try:
            yield
        except InputError as error:
            if len(sheets := self._sheets.get(str(error.path), [])) > 1:
                others = some(map(repr, sheets[1:]))
                error.problem += (
                    f". That is in the sheet {sheets[0]!r}; for one of {others}, add --use-column sheet=NAME"
                )
            raise

    def find_header(
        self, table: Table, is_header: RowTest, is_data: RowTest | None = None, required: bool = False
    ) -> Table:
        """`Table.find_header`, where a row with a chosen title is a header, and one with a protein is data."""
        titles = {plain(title) for role, title in self._choices if role != "sheet" and not title.isdigit()}
        titles.discard(NO_WEIGHT)
        return table.find_header(
            lambda cells: (is_header(cells) or not titles.isdisjoint(map(plain, cells))) and self.ids.isdisjoint(cells),
            is_data=lambda cells: bool(is_data and is_data(cells)) or any(map(self.is_protein, cells)),
            required=required,
        )

    def named(self, table: Table, role: str) -> list[int]:
        """The columns that the user has named for a role."""
        found: list[int] = []
        for title in (title for own, title in self._choices if own == role):
            columns = [c for c, own in enumerate(table.header) if own == title] or table.columns(
                plain(title) or NO_TITLE
            )
            if title.isdigit() and not columns and 0 < int(title) <= table.width:
                columns = [] if any(table.header[int(title) - 1 : int(title)]) else [int(title) - 1]
            if columns:
                self._applied.add((role, title))
                found += columns
        return list(dict.fromkeys(found))

    def without_weights(self) -> bool:
        """Whether the user has said `weight=none`."""
        said = {(role, title) for role, title in self._choices if (role, title.lower()) == ("weight", NO_WEIGHT)}
        self._applied |= said
        return bool(said)

    def id_column(self, table: Table, candidates: Sequence[int]) -> int:
        """The column that names the proteins. Of several that do, it is the fullest, if they never disagree."""
        if len(candidates) == 1:
            return candidates[0]
        meant = {column: [self._meant(cell) for cell in table.cells(column)] for column in candidates}
        hits = {column: sum(map(bool, rows)) for column, rows in meant.items()}
        naming = [column for column in candidates if hits[column] > _BY_CHANCE * max(hits.values())]
        naming.sort(key=lambda column: (-hits[column], table.title(column)))
        rows = zip(*(meant[column] for column in naming), strict=True)
        if naming and all(set.intersection(*map(set, filter(None, row))) for row in rows if any(row)):
            return naming[0]
        raise ambiguous(table, "id", naming or candidates)

    def untitled_id_column(self, table: Table, taken: Collection[int]) -> int:
        """The id column of a table that has no title for it. Bare numbers are ids only if they can be nothing else."""
        others = [column for column in range(table.width) if column not in taken and any(table.cells(column))]
        words = [column for column in others if not table.holds(column, is_number)]
        if not words and (table.header or len(others) != 1):
            hint = f"; if the numbers are ids, say so with {option('id', table, others[0])}" if others else ""
            raise InputError(table.source, f"has no column of ids{hint}")
        return self.id_column(table, words or others)

    def check_all_applied(self) -> None:
        """Refuses a choice that fitted no table, which is most likely misspelt."""
        for role, title in self._choices:
            if (role, title) not in self._applied:
                what = "sheet" if role == "sheet" else f"column, among those that can take {role}="
                raise FuselocError(f"--use-column {role}={title}: no table has such a {what}")


def _role_and_title(choice: str) -> tuple[str, str]:
    role, _, title = (part.strip() for part in choice.partition("="))
    if role.lower() not in ROLES or not title:
        raise FuselocError(f"--use-column takes ROLE=TITLE, not {choice!r}; the roles are {', '.join(ROLES)}")
    return role.lower(), title


def option(role: str, table: Table, column: int) -> str:
    """The option that names a column, as it is typed."""
    choice = f"{role}={''.join(table.header[column : column + 1]) or column + 1}"
    return f"--use-column {choice}" if re.fullmatch(r"[\w=.-]+", choice) else f'--use-column "{choice}"'


def ambiguous(table: Table, role: str, columns: Sequence[int]) -> InputError:
    """The error for a table in which several columns could have one role."""
    titles = some(map(table.title, columns), 20)
    return InputError(
        table.source, f"could have its {role}s in {titles}; choose, as in {option(role, table, columns[0])}"
    )
