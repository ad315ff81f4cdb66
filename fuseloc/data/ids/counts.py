"""The account that a run gives of each input file: what was skipped, and which names matched."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuseloc.data.ids.matching import AMBIGUOUS, Names
from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.files import FilePath, ends_in_mid_line
from fuseloc.errors import InputError, some

_EXAMPLES = 5


@dataclass
class BadRows:
    """The rows of a file that could not be used."""

    path: FilePath
    count: int = 0
    first_lines: dict[str, int] = field(default_factory=dict)  # where each of the first few problems was met
    _last_short_line: int = 0

    def add(self, line: int, problem: str) -> None:
        self.count += 1
        if len(self.first_lines) < _EXAMPLES:
            self.first_lines.setdefault(problem, line)

    def add_short(self, line: int, cells: int, needed: int) -> None:
        self.add(line, f"the row has {cells} of {needed} columns")
        self._last_short_line = line

    def check(self, rows: int, last_line: int, kind: str) -> None:
        """Refuses a file that is empty, mostly bad or cut short."""
        if not rows:
            raise InputError(self.path, "has no rows of data")
        if 2 * self.count > rows:
            problem, line = next(iter(self.first_lines.items()))
            raise InputError(self.path, f"{problem}; {self.count:,} of {rows:,} rows are bad, so is this {kind}?", line)
        if self._last_short_line == last_line and ends_in_mid_line(self.path):
            raise InputError(self.path, "is cut short; download or copy it again", last_line)


@dataclass(frozen=True)
class Match:
    """How many of the proteins that a file names are among the user's."""

    path: str
    kind: str  # network, known, ids, predictions or exclude
    found: int  # proteins that the file names
    matched: int
    unmatched: list[str]  # examples
    ambiguous: int = 0  # unmatched because the name fits several proteins
    skipped: int = 0  # bad rows
    problems: list[str] = field(default_factory=list)  # examples of those, with their lines

    def __str__(self) -> str:
        text = f"{self.path} ({self.kind}): {self.matched:,} of {self.found:,} ids matched"
        if self.unmatched:
            text += f" (not {', '.join(self.unmatched)}{', ...' * (self.found - self.matched > len(self.unmatched))})"
        if self.ambiguous:
            text += f"; {self.ambiguous:,} fit more than one protein"
        if self.skipped:
            text += f"; {self.skipped:,} bad row{'s' * (self.skipped > 1)} skipped ({'; '.join(self.problems)})"
        return text


def count_matches(bad: BadRows, kind: str, subjects: Sequence[Names], rows: Sequence[int], proteins: Proteins) -> Match:
    """The account of the file `bad.path`. No match at all is an error."""
    missed = [str(names) for names, row in zip(subjects, rows, strict=True) if row < 0]
    examples = sorted(set(missed))[:_EXAMPLES]
    ambiguous = sum(row == AMBIGUOUS for row in rows)
    if len(missed) == len(subjects):
        advice = (
            "some fit several proteins, so keep one protein for each gene"
            if ambiguous
            else "check the organism, or give a table of both kinds of id with --ids"
        )
        problem = f"none of its ids ({', '.join(examples)}) matches a protein ({some(proteins.ids, 3)}); {advice}"
        raise InputError(bad.path, problem)
    problems = [f"line {line}: {problem}" for problem, line in bad.first_lines.items()]
    return Match(str(bad.path), kind, len(rows), len(rows) - len(missed), examples, ambiguous, bad.count, problems)
