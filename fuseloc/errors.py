"""The errors that a user can act on. The command line prints them as one line."""

from collections.abc import Iterable


class FuselocError(Exception):
    """Something that the user can put right; the message says how."""


class InputError(FuselocError):
    """A file that cannot be used as it is.

    >>> print(InputError("a.fasta", "no header", line=3))
    a.fasta, line 3: no header
    """

    def __init__(self, path: object, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = f"{self.path}" if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.problem}"


def some(items: Iterable[object], most: int = 5) -> str:
    """The first few items, for a message.

    >>> some("abcd", most=2)
    'a, b and 2 more'
    """
    listed = [str(item) for item in items]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
