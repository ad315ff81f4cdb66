"""What local programs and web services have in common."""

from collections.abc import Callable
from dataclasses import dataclass

STANDARD_LETTERS = "ACDEFGHIKLMNPQRSTVWY"
Ask = Callable[[str], str]  # FASTA in, and out comes the text of the tool's result file


class Rejected(Exception):
    """The tool gave no results for a batch, perhaps because of one sequence in it."""


class Down(Exception):
    """The tool cannot be used now, whatever it is sent."""


@dataclass(frozen=True, kw_only=True)
class Runner:
    batch_size: int
    shortest: int = 1
    longest: int | None = None
    letters: str = STANDARD_LETTERS
    needs_kingdom: bool = True

    def objection(self, sequence: str) -> str | None:
        """Why the tool cannot take a sequence, or None if it can.

        >>> Runner(batch_size=1, shortest=4).objection("MKV"), Runner(batch_size=1).objection("MKUV")
        ('shorter than 4 residues', 'it cannot take the letter U')
        """
        if not sequence:
            return "no usable sequence"
        if len(sequence) < self.shortest:
            return f"shorter than {self.shortest} residues"
        if self.longest and len(sequence) > self.longest:
            return f"longer than {self.longest:,} residues"
        if odd := set(sequence).difference(self.letters):
            return f"it cannot take the letter {min(odd)}"
        if not set(sequence).intersection(STANDARD_LETTERS):
            return "none of its residues is known"
        return None
