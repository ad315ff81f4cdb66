"""The account that a run gives of each input file: what was skipped, and which names matched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuseloc.data.ids.headers import species_of
from fuseloc.data.ids.matching import AMBIGUOUS, Identifiers, Names
from fuseloc.data.organisms import ANY_EUKARYOTE
from fuseloc.data.readers.account import Account
from fuseloc.errors import InputError, some

_EXAMPLES = 5
_ENOUGH_TO_JUDGE, _GENOME = 50, 3000  # proteins
_LEAST_SHARE = 0.02
_LEAST_SHARE_BY_SYMBOL = 0.25  # about a tenth of yeast's gene symbols are also human ones
_YEAST_ORF = re.compile(r"Y[A-P][LR]\d{3}[WC](-[A-Z])?")


@dataclass(frozen=True)
class Match:
    """What was read from a file, and how many of the proteins that it names are among the user's."""

    path: str
    kind: str  # network, known, ids, predictions or exclude
    found: int  # proteins that the file names
    matched: int
    unmatched: list[str]  # examples
    ambiguous: int = 0  # unmatched because the name fits several proteins
    skipped: int = 0  # bad rows
    problems: list[str] = field(default_factory=list)  # examples of what was not understood, with their lines
    format: str = ""
    sheet: str = ""
    other_sheets: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)  # the titles that were taken for each role
    unused_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rows: int = 0  # the sum of the next three
    rows_used: int = 0
    rows_skipped: int = 0  # bad rows, and those that say nothing that counts
    rows_unmatched: int = 0

    @property
    def needs_attention(self) -> bool:
        return bool(self.problems or self.notes or self.other_sheets or 2 * self.ambiguous > self.matched)

    def __str__(self) -> str:
        ids = f"{self.matched:,} of {self.found:,} ids matched"
        if self.unmatched:
            ids += f" (not {', '.join(self.unmatched)}{', ...' * (self.found - self.matched > len(self.unmatched))})"
        sheet = f"sheet {self.sheet!r}" + f" (not {some(map(repr, self.other_sheets))})" * bool(self.other_sheets)
        rows = f"{self.rows_used:,} used, {self.rows_skipped:,} skipped, {self.rows_unmatched:,} unmatched"
        bad = f"{self.skipped:,} bad row{'s' * (self.skipped > 1)} skipped" if self.skipped else "partly read"
        parts = [
            ids,
            self.ambiguous and f"{self.ambiguous:,} fit more than one protein",
            self.format and f"format: {self.format}",
            self.sheet and sheet,
            *(f"{role}: {some(titles, 12)}" for role, titles in self.columns.items()),
            self.unused_columns and f"not used: {some(self.unused_columns, 8)}",
            self.rows and f"{self.rows:,} row{'s' * (self.rows > 1)}: {rows}",
            self.problems and f"{bad} ({'; '.join(self.problems)})",
            *self.notes,
        ]
        return f"{self.path} ({self.kind}): " + "; ".join(str(part) for part in parts if part)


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
    account: Account,
    kind: str,
    subjects: Sequence[Names],
    rows: Sequence[int],
    identifiers: Identifiers,
    counted: tuple[int, int] | None = None,
) -> Match:
    """Counts a file's matches. No match, or almost none, is an error.

    Args:
        account: What its reader noted.
        kind: The option that it was given to.
        subjects: The proteins that it names.
        rows: Each one's row among the run's proteins, or a negative number.
        identifiers: What they were matched by.
        counted: How many of the file's rows were used and unmatched, if a row names several proteins.
    """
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
        raise InputError(account.path, f"{few} ({', '.join(examples)}) matches a protein ({own}); {advice}")
    matched_rows = sum(account.kept[names] for names in set(matched))
    used, unmatched = counted or (matched_rows, account.kept.total() - matched_rows)
    return Match(
        str(account), kind, len(rows), len(matched), examples, ambiguous, account.bad_rows,
        problems=[f"line {line}: {problem}" for problem, line in account.first_lines.items()],
        format=account.format, sheet="".join(account.sheets[:1]), other_sheets=account.sheets[1:],
        columns=account.columns, unused_columns=account.unused, notes=account.notes,
        rows=account.rows, rows_used=used, rows_skipped=account.rows - used - unmatched, rows_unmatched=unmatched,
    )  # fmt: skip
