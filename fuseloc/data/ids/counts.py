"""The account that a run gives of each input file: what was skipped, and which names matched."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fuseloc.data.ids.matching import AMBIGUOUS, Names
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.tables import BadRows
from fuseloc.errors import InputError, some

_EXAMPLES = 5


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
    """Counts the matches in the file `bad.path`. No match at all is an error."""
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
