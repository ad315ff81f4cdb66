"""`--predictions`: recognises each file by its content, and reads it."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import cast

from fuseloc.connectors.external.answers import evidence_from, text_lines
from fuseloc.connectors.external.class_names import ClassMap, ClassNames, load_class_names
from fuseloc.connectors.external.plain_tables import PlainTable
from fuseloc.connectors.external.tool import Tool, all_tools
from fuseloc.data.evidence import Evidence
from fuseloc.data.locations import Scheme
from fuseloc.data.ontology import Ontology
from fuseloc.data.readers.rows import Frame, TableSource
from fuseloc.data.storage.files import spooled
from fuseloc.errors import InputError

_LINES_LOOKED_AT, _CHARACTERS_LOOKED_AT = 200, 2000


def _author(path: TableSource) -> Tool | None:
    start = "\n".join(text[:_CHARACTERS_LOOKED_AT] for _, text in islice(text_lines(path), _LINES_LOOKED_AT))
    if not start:
        raise InputError(path, "holds no predictions: it is empty")
    tool = next((tool for tool in all_tools().values() if tool.wrote(start)), None)
    if not tool and start.startswith((">", "<", "!gaf")):
        raise InputError(path, "is no localizer's result file or table of calls; see `fuseloc predictors`")
    return tool


def _read(path: TableSource, names: ClassNames, columns: Sequence[str]) -> list[Evidence]:
    tool = _author(path)
    if not (tool and tool.read):
        return PlainTable(path, names).evidence(columns)
    places = partial(names.places, path=path, tool=tool)
    answers = tool.read(cast(Path, path))  # `text_lines` and `read_rows` take a data frame as they do a file
    return [evidence_from(path, tool.name, answers, places, scored=tool.scored, partial=tool.partial)]


def read_predictions(
    paths: Iterable[TableSource],
    ontology: Ontology,
    scheme: Scheme,
    *,
    columns: Sequence[str] | None = None,
    class_map: ClassMap = None,
) -> list[tuple[str, Evidence]]:
    """Each predictor in each file, with ids as the file writes them.

    `columns` picks the predictors of plain tables, and `class_map` says what unknown class names mean.
    """
    names = load_class_names(ontology, scheme, class_map)
    found = []
    for path in paths:
        with nullcontext(path) if isinstance(path, Frame) else spooled(path) as readable:
            found += [(str(path), evidence) for evidence in _read(readable, names, columns or ())]
    return found
