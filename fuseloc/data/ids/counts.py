"""The account that a run gives of each input file: what was skipped, and which names matched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuseloc.data.ids.headers import species_of
from fuseloc.data.ids.matching import AMBIGUOUS, Identifiers, Names
from fuseloc.data.organisms import ANY_EUKARYOTE
from fuseloc.data.readers.tables import BadRows
from fuseloc.errors import InputError, some

_EXAMPLES = 5
_ENOUGH_TO_JUDGE, _GENOME = 50, 3000  # proteins
_LEAST_SHARE = 0.02
_LEAST_SHARE_BY_SYMBOL = 0.25  # about a tenth of yeast's gene symbols are also human ones
_YEAST_ORF = re.compile(r"Y[A-P][LR]\d{3}[WC](-[A-Z])?")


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


def _are_chance_matches(subjects: Sequence[Names], matched: Sequence[Names], identifiers: Identifiers) -> bool:
    """Whether so few ids match that the file must be about other proteins.

    The share is of the smaller side, so a few proteins may come with a genome's file, or a short list with a proteome.
    """
    fewer, more = sorted([len(subjects), len(identifiers.proteins)])
    share = len(matched) / fewer
    if fewer >= _ENOUGH_TO_JUDGE and share < _LEAST_SHARE:
        return True
    if 2 * sum(map(identifiers.has_id, matched[:1000])) >= len(matched[:1000]):
        return False
    if species_of(identifiers.proteins, ANY_EUKARYOTE).name not in ("", "Saccharomyces cerevisiae"):
        orfs = sum(any(map(_YEAST_ORF.fullmatch, names.ids)) for names in subjects)
        if 2 * orfs > len(subjects) and share < _LEAST_SHARE_BY_SYMBOL:
            return True
    return fewer >= _ENOUGH_TO_JUDGE and more >= _GENOME and share < _LEAST_SHARE_BY_SYMBOL


def count_matches(
    bad: BadRows, kind: str, subjects: Sequence[Names], rows: Sequence[int], identifiers: Identifiers
) -> Match:
    """Counts the matches in the file `bad.path`. No match, or almost none, is an error."""
    missed = [str(names) for names, row in zip(subjects, rows, strict=True) if row < 0]
    examples = sorted(set(missed))[:_EXAMPLES]
    ambiguous = sum(row == AMBIGUOUS for row in rows)
    matched = sorted(names for names, row in zip(subjects, rows, strict=True) if row >= 0)
    if not matched or (kind != "exclude" and _are_chance_matches(subjects, matched, identifiers)):
        advice = "check the organism, or give a table of both kinds of id with --ids"
        if ambiguous > len(matched):
            advice = "some fit several proteins, so keep one protein for each gene"
        few = f"only {len(matched):,} of its {len(subjects):,} ids match; no other" if matched else "none of its ids"
        own = some(identifiers.proteins.ids, 3)
        raise InputError(bad.path, f"{few} ({', '.join(examples)}) matches a protein ({own}); {advice}")
    problems = [f"line {line}: {problem}" for problem, line in bad.first_lines.items()]
    return Match(str(bad.path), kind, len(rows), len(rows) - len(missed), examples, ambiguous, bad.count, problems)
