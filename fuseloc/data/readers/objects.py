"""What a notebook has in place of files: sequences, lists, pairs, data frames, open files and Biopython's records."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

import pandas as pd

from fuseloc.data.evidence import Evidence
from fuseloc.data.proteins import Protein
from fuseloc.data.readers.rows import Frame
from fuseloc.data.readers.tables import ID_COLUMN, SYMBOL_COLUMN, plain
from fuseloc.data.storage.files import Content
from fuseloc.errors import FuselocError, some

_SEQUENCE = re.compile(
    r"[A-Z\s]+\*?\s*|[A-Za-z\s]{30,}\*?\s*"
)  # a few lower-case letters are more likely a file's name
_FILE_NAME = re.compile(r".*\.(fa|faa|fasta|pep|txt|gz|zip)", re.IGNORECASE)
_SEQUENCE_COLUMN = re.compile(r"(protein|aa|aminoacid)?(seq|sequence)s?|translation")


def is_path(given: object) -> bool:
    """Whether something that was given as the proteins names a file, and is not a sequence or FASTA text."""
    if not isinstance(given, str):
        return isinstance(given, PathLike)
    return os.path.exists(given) or not ("\n" in given or _SEQUENCE.fullmatch(given))  # noqa: PTH110 (never raises)


def opened(file: Any, name: str) -> Content:
    """What is left to read of an open file."""
    try:
        data = file.read()
    except (OSError, ValueError) as error:
        raise FuselocError(f"{name} cannot be read: {error}") from error
    own = getattr(file, "name", None)
    return Content(own if isinstance(own, str) else name, data.encode() if isinstance(data, str) else data)


def _is_biopython_seq(given: object) -> bool:
    return hasattr(given, "reverse_complement") and not hasattr(given, "seq")


def _letters(name: str, given: Any) -> str:
    given = getattr(given, "seq", given)
    if isinstance(given, str) or _is_biopython_seq(given):
        return str(given)
    if given is None or (pd.api.types.is_scalar(given) and pd.isna(given)):
        return ""
    raise FuselocError(f"the sequence of {name} must be text, not {type(given).__name__}")


def _frame_pairs(table: pd.DataFrame) -> Iterable[Any]:
    def titled(pattern: re.Pattern[str]) -> list[int]:
        return [column for column, title in enumerate(table.columns) if pattern.fullmatch(plain(str(title)))]

    if list(table.columns) == [0, 1]:
        return table.itertuples(index=False)
    ids = [column for column, title in enumerate(table.columns) if str(title).lower() == "id"]
    ids, sequences = ids or titled(ID_COLUMN) or titled(SYMBOL_COLUMN), titled(_SEQUENCE_COLUMN)
    if len(sequences) != 1 or len(ids) > 1:
        problem = "a data frame of proteins needs one column `sequence`, and one column `id` or its ids as the index"
        raise FuselocError(f"{problem}; this one has {some(table.columns, 20)}")
    return zip(table.iloc[:, ids[0]] if ids else table.index, table.iloc[:, sequences[0]], strict=True)


def sequence_records(given: Any) -> Iterator[tuple[str, str]]:
    """The header and letters of each protein in a Python object. Those that have no id are seq1, seq2 and so on.

    >>> list(sequence_records(["MKV", ("p2", "MSK")]))
    [('seq1', 'MKV'), ('p2', 'MSK')]
    """
    if isinstance(given, pd.DataFrame):
        given = _frame_pairs(given)
    elif isinstance(given, Mapping | pd.Series):
        given = given.items()
    elif isinstance(given, str | Protein) or hasattr(given, "seq") or _is_biopython_seq(given):
        given = [given]
    elif isinstance(given, bytes) or not isinstance(given, Iterable):
        raise FuselocError(f"the proteins must be a FASTA file or sequences, not {type(given).__name__}")
    for number, item in enumerate(given, 1):
        if isinstance(item, PathLike) or (isinstance(item, str) and _FILE_NAME.fullmatch(item)):
            raise FuselocError(f"the proteins must be one FASTA file, and not a list with {item}; join the files")
        if isinstance(item, Protein):
            item = (f"{item.id} {item.description}", item.sequence)
        name, letters = item if isinstance(item, tuple | list) and len(item) == 2 else (None, item)
        if name is None:
            name = getattr(letters, "id", "").replace("<unknown id>", "") or f"seq{number}"
        elif pd.api.types.is_scalar(name) and pd.isna(name):
            raise FuselocError(f"sequence {number} has no id")
        # Biopython repeats the id in the description.
        description = getattr(letters, "description", "").replace("<unknown description>", "")
        yield f"{name} {description.removeprefix(getattr(letters, 'id', ''))}".strip(), _letters(name, letters)


def _are_rows(option: str, items: list[Any]) -> bool:
    if all(isinstance(item, tuple | list) for item in items):
        return True
    are_words = all(isinstance(item, str) and not os.path.exists(item) for item in items)  # noqa: PTH110
    return option == "exclude" and are_words and not any(map(_FILE_NAME.fullmatch, items))


def _as_table(given: Any, name: str) -> Any:
    if isinstance(given, str | PathLike | Frame | Content):
        return given
    if hasattr(given, "read"):
        return opened(given, name)
    if hasattr(given, "edges") and callable(given.edges):  # networkx
        return Frame(name, pd.DataFrame(given.edges(data="weight", default=1), columns=["from", "to", "weight"]))
    if isinstance(given, Mapping):
        given = pd.Series(dict(given), dtype=object).explode().rename_axis("id")
    if isinstance(given, pd.DataFrame | pd.Series):
        return Frame(name, given)
    raise FuselocError(
        f"{name} must be a path, an open file, a data frame or a list of rows, not {type(given).__name__}"
    )


def as_tables(option: str, given: Any) -> tuple[Any, ...]:
    """The tables of an option such as `known`: paths as they are, and each other object with a name for messages.

    >>> [str(table) for table in as_tables("network", ["a.tsv", pd.DataFrame()]) + as_tables("known", [("p1", "ER")])]
    ['a.tsv', 'network table 2', 'known table 1']
    """
    if given is None:
        return ()
    is_one = isinstance(given, str | bytes | Mapping | pd.DataFrame | pd.Series) or hasattr(given, "read")
    items = [given] if is_one or hasattr(given, "edges") or not isinstance(given, Iterable) else list(given)
    if items and not is_one and _are_rows(option, items):
        items = [pd.DataFrame(items)]
    return tuple(
        item if option == "predictions" and isinstance(item, Evidence) else _as_table(item, f"{option} table {number}")
        for number, item in enumerate(items, 1)
    )
