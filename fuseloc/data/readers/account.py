"""What a reader notes about a file as it goes: its format, its columns, and the rows that it could not use."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from fuseloc.data.storage.files import ends_in_mid_line
from fuseloc.errors import InputError

_EXAMPLES = 5


@dataclass(eq=False)
class Account:
    path: object  # what messages call the file
    format: str = ""
    sheets: list[str] = field(default_factory=list)  # of a workbook: the one that was read, and then the others
    columns: dict[str, list[str]] = field(default_factory=dict)  # the titles that were taken for each role
    unused: list[str] = field(default_factory=list)  # the other titles
    notes: list[str] = field(default_factory=list)  # what else the user should know
    rows: int = 0  # without titles, header and comments
    kept: Counter[Hashable] = field(default_factory=Counter)  # the rows that said something, by the protein's names
    bad_rows: int = 0
    first_lines: dict[str, int] = field(default_factory=dict)  # where each of the first few problems was met
    last_broken_line: int = 0  # a file that ends in a broken row may be cut short
    altered_ids: Callable[[str], Iterable[str]] | None = None  # how the tool that wrote the file may change an id

    def __str__(self) -> str:
        return str(self.path)

    def add_problem(self, line: int, problem: str) -> None:
        """Notes something wrong in a row that may still be of use."""
        if len(self.first_lines) < _EXAMPLES:
            self.first_lines.setdefault(problem, line)

    def add_bad_row(self, line: int, problem: str) -> None:
        self.add_problem(line, problem)
        self.bad_rows += 1

    def check(self, last_line: int, kind: str) -> None:
        """Refuses a file that is empty, mostly bad or cut short. `kind` is what it should have been."""
        if not self.rows:
            raise InputError(self.path, "has no rows of data")
        if 2 * self.bad_rows > self.rows:
            problem, line = next(iter(self.first_lines.items()))
            share = f"{self.bad_rows:,} of {self.rows:,} rows are bad"
            raise InputError(self.path, f"{problem}; {share}, so is this {kind}?", line)
        if self.last_broken_line == last_line and ends_in_mid_line(str(self.path)):
            raise InputError(self.path, "is cut short; download or copy it again", last_line)
