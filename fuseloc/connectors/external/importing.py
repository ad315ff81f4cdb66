"""`--predictions`: recognises each file by its content, and reads it."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import cast

from fuseloc.connectors.external.answers import evidence_from, text_lines
from fuseloc.connectors.external.class_names import ClassMap, ClassNames, load_class_names
from fuseloc.connectors.external.plain_tables import CAFA_SIGNATURE, PlainTable
from fuseloc.connectors.external.tool import author_of
from fuseloc.data.evidence import Evidence
from fuseloc.data.locations import Scheme
from fuseloc.data.ontology import Ontology
from fuseloc.data.readers.account import Account
from fuseloc.data.readers.columns import ColumnChooser
from fuseloc.data.readers.rows import SAMPLE_ROWS, TableSource
from fuseloc.data.storage.files import spooled
from fuseloc.errors import InputError

_CHARACTERS_LOOKED_AT = 2000
Imported = list[tuple[Account, Evidence]]


def predictor_of(start_of_file: str) -> str | None:
    """What wrote a file, if its first lines show that it holds predictions."""
    if tool := author_of(start_of_file):
        return tool.title
    return "a CAFA submission" if CAFA_SIGNATURE.search(start_of_file) else None


def _read(path: TableSource, names: ClassNames, columns: Sequence[str], chooser: ColumnChooser) -> Imported:
    table = chooser.open(path)
    if not table.sample:
        raise InputError(path, "holds no predictions: it is empty")
    start = "\n".join(text[:_CHARACTERS_LOOKED_AT] for _, text in islice(text_lines(path), SAMPLE_ROWS))
    tool = author_of(table.start if table.account.sheets else start)
    if not (tool and tool.read):
        if start.startswith((">", "<", "!gaf")):
            raise InputError(path, "is no localizer's result file or table of calls; see `fuseloc predictors`")
        return [(table.account, evidence) for evidence in PlainTable(table, names, chooser).evidence(columns)]
    account = table.account
    account.format, account.altered_ids = tool.title, tool.altered_ids
    # `text_lines` and `read_rows` take a data frame as they do a file.
    answers = tool.read(cast(Path, table.as_frame() if account.sheets else path))
    places = partial(names.places, path=path, tool=tool)
    return [(account, evidence_from(account, tool.name, answers, places, scored=tool.scored, partial=tool.partial))]


def read_predictions(
    paths: Iterable[TableSource],
    ontology: Ontology,
    scheme: Scheme,
    *,
    columns: Sequence[str] | None = None,
    class_map: ClassMap = None,
    chooser: ColumnChooser | None = None,
) -> Imported:
    """Reads localizers' result files and plain tables.

    Args:
        paths: The files or data frames.
        ontology: Gives the meaning of GO ids and names.
        scheme: Its locations' names may be used.
        columns: The predictors to take from plain tables.
        class_map: What unknown class names mean.
        chooser: Knows the proteins, and the columns that the user has named.

    Returns:
        Each predictor of each file, with the file's account, and with ids as the file writes them.
    """
    names = load_class_names(ontology, scheme, class_map)
    found = []
    for path in paths:
        with spooled(path) if isinstance(path, str | PathLike) else nullcontext(path) as readable:
            imported = _read(readable, names, columns or (), chooser or ColumnChooser())
        for account, _ in imported:
            account.path = path
        found += imported
    return found
