"""`fuseloc apply`: the scheme that `compare` or `select` chose, on other proteins."""

import logging
from dataclasses import replace
from itertools import islice
from os import PathLike
from typing import Any

import pandas as pd

from fuseloc.connectors.registry import BUILT_IN
from fuseloc.data.locations import COMPARTMENTS, SCHEMES
from fuseloc.data.readers.call_table import CallTable, read_call_table
from fuseloc.data.readers.objects import is_path
from fuseloc.data.readers.rows import read_rows
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.collect import tabulate
from fuseloc.ensemble.inputs import Sequences, load_inputs
from fuseloc.ensemble.schemes.fitted import FittedScheme
from fuseloc.ensemble.sources import Sources, Words
from fuseloc.errors import FuselocError, some
from fuseloc.evaluation.applying import apply_to_table
from fuseloc.evaluation.labelled_calls import has_one_location, row_ids
from fuseloc.evaluation.spellings import find_predictor, respelled, standard_name

log = logging.getLogger(__name__)


def _from_result_files(fit: FittedScheme, proteins: Sequences, sources: Sources) -> pd.DataFrame:
    if not sources.locations:  # the locations that the first table was collected in
        fitting = (name for name, scheme in SCHEMES.items() if set(fit.coding.labels) <= set(scheme.locations))
        sources = replace(sources, locations=next(fitting, COMPARTMENTS.name))
    inputs = load_inputs(proteins, sources)
    given = [evidence.predictor for evidence in inputs.external]
    if missing := [name for name in fit.coding.predictors if not find_predictor(name, given)]:
        built_in = any(standard_name(name) in BUILT_IN for name in missing)
        advice = (
            "make a table with fuseloc collect, and apply it to that" if built_in else "add them with --predictions"
        )
        raise FuselocError(f"the scheme also needs the calls of {some(missing, 20)}; {advice}")
    return tabulate(inputs.external, inputs)


def _is_sequences(table: Sequences | pd.DataFrame) -> bool:
    if isinstance(table, str | PathLike) and is_path(table):
        return any(cells[0].startswith(">") for _, cells in islice(read_rows(table), 1))
    return not isinstance(table, pd.DataFrame)


def _log_accuracy(fit: FittedScheme, table: CallTable, called: pd.Series) -> None:
    if (column := table.column(fit.about["truth"])) and (known := has_one_location(table.labels(column))).any():
        truth = respelled(table.labels(column)[known].to_frame(), fit.coding.classes.tolist())[column]
        log.info(
            "Accuracy %.3f on the %s rows with a location in %s. It is optimistic if the scheme was fitted on them; "
            "its held-out accuracy was %.3f.",
            *((called[known] == truth).mean(), f"{len(truth):,}", column, fit.about["accuracy"]),
        )


def apply(
    scheme: FilePath | FittedScheme,
    table: Sequences | pd.DataFrame,
    *,
    predictions: Any = None,
    columns: Words = None,
    class_map: FilePath | None = None,
    locations: FilePath | None = None,
    ids: Any = None,
    use_column: Any = None,
) -> pd.DataFrame:
    """Calls each protein with the scheme that `compare` or `select` fitted.

    Args:
        scheme: The folder that either wrote, or the `fit` of its result.
        table: A table with the same predictors' calls. With `predictions`, it is the proteins' sequences.
        predictions: The predictors' result files, in place of a table.
        columns, class_map, locations, ids, use_column: How to read those files, as for `collect`.

    Returns:
        `id`, `location` and `probability`, for every row of the table or every protein.
    """
    fit = scheme if isinstance(scheme, FittedScheme) else FittedScheme.read(scheme)
    reading = {"columns": columns, "class_map": class_map, "locations": locations, "ids": ids, "use_column": use_column}
    sources = Sources(predictions=predictions, **reading)
    if not sources.predictions and (given := [name for name, value in reading.items() if value is not None]):
        raise FuselocError(f"--{given[0].replace('_', '-')} is about result files; give those with --predictions")
    if not sources.predictions and _is_sequences(table):
        raise FuselocError("apply needs a table of calls or, beside sequences, the tools' results with --predictions")
    source: Any = _from_result_files(fit, table, sources) if sources.predictions else table
    calls = read_call_table(source, next(iter(fit.coding.predictors)))
    called = apply_to_table(fit, calls)
    _log_accuracy(fit, calls, called["location"])
    called.insert(0, "id", row_ids(calls, source, fit.coding.labels))
    return called.reset_index(drop=True)
