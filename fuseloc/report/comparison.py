"""The files and the page that `compare` writes."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from fuseloc.api.compare import SIGNIFICANT, Comparison
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.ensemble.schemes.fitted import SCHEME_FILE
from fuseloc.evaluation.labelled_calls import describe
from fuseloc.report.page import Section, draw_grid, file_names, warning_sections, write_fit, write_page, write_results
from fuseloc.report.style import PALETTE, new_figure

_TABLES = ("schemes", "tests", "confusion", "predictions")
FILES = (*file_names(_TABLES, ["accuracy", "mcc", "confusion"]), SCHEME_FILE)
_KINDS = {"scheme": ("Ensemble scheme", "o", PALETTE[0]), "predictor": ("Single predictor", "s", PALETTE[1])}


def accuracy_figure(schemes: pd.DataFrame) -> Figure:
    figure = new_figure(6.4, 1.2 + 0.24 * len(schemes))
    axes = figure.subplots()
    for kind, (label, marker, colour) in _KINDS.items():
        rows = schemes[schemes["kind"] == kind]
        axes.hlines(rows.index, rows["accuracy_low"], rows["accuracy_high"], color=colour)
        axes.plot(rows["accuracy"], rows.index, marker, color=colour, markersize=5, label=label)
    axes.set_yticks(schemes.index, schemes["method"])
    axes.set(xlabel="Accuracy, with 95% interval", ylim=(len(schemes) - 0.4, -0.6))
    axes.grid(color="0.92")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def mcc_figure(schemes: pd.DataFrame) -> Figure:
    mcc = schemes.set_index("method").filter(regex="^mcc:").rename(columns=lambda name: name.removeprefix("mcc:"))
    figure = new_figure(2.6 + 0.55 * mcc.shape[1], 1.4 + 0.24 * len(mcc))
    axes = figure.subplots()
    draw_grid(axes, mcc)
    axes.set_xlabel("MCC in each location")
    return figure


def confusion_figure(confusion: pd.DataFrame, methods: Sequence[str], classes: Sequence[str]) -> Figure:
    tables = []
    for method in methods:
        counts = confusion[confusion["method"] == method].pivot(index="truth", columns="called", values="proteins")
        called = [*classes, *(name for name in counts.columns if name not in classes)]
        tables.append(counts.reindex(index=classes, columns=called).fillna(0).astype(int))
    figure = new_figure(3 + 0.5 * max(t.shape[1] for t in tables), len(tables) * (1.6 + 0.26 * len(classes)))
    for place, (method, counts) in enumerate(zip(methods, tables, strict=True), 1):
        axes = figure.add_subplot(len(tables), 1, place)
        draw_grid(axes, counts.div(counts.sum(axis=1), axis=0), counts)
        axes.set(title=method, xlabel="Called", ylabel="True location")
    return figure


def _sections(comparison: Comparison) -> list[Section]:
    schemes, tests = comparison.schemes, comparison.tests
    best = schemes["method"].iloc[0]
    leaders = schemes.groupby("kind", sort=False)["method"].first().tolist()
    return [
        Section(
            "Accuracy",
            f"{describe(comparison.run)}\n\nEach scheme is scored on proteins that it was not fitted on. "
            "No call counts as wrong; coverage is the share of proteins with a call.",
            accuracy_figure(schemes),
            "accuracy",
            schemes.loc[:, :"coverage"],
        ),
        Section(
            f"Which differences from {best} are real",
            f"McNemar's exact test on the same proteins. `p_holm` is corrected for all {len(tests)} pairs of methods, "
            f"which are in `tests.tsv`, and is significant below {SIGNIFICANT}. The intervals are not corrected.",
            table=tests[tests["first"] == best].drop(columns="first").rename(columns={"second": "method"}),
        ),
        Section(
            "Each location",
            "Matthews correlation (MCC): 1 is perfect, and 0 is no better than guessing.",
            mcc_figure(schemes),
            "mcc",
        ),
        Section(
            "What is confused with what",
            "The best scheme and the best single predictor. Cells count proteins, and are shaded by their share of the "
            "row. `confusion.tsv` has every method.",
            confusion_figure(comparison.confusion, leaders, list(comparison.run["classes"])),
            "confusion",
        ),
    ]


def save_comparison(comparison: Comparison, folder: FilePath, source: FilePath | None = None) -> None:
    """Writes `FILES`. `source` is the table that was compared, for the record."""
    tables = {name: getattr(comparison, name) for name in _TABLES}
    with output_folder(folder, FILES, command="compare") as staging:
        write_results(staging, tables, comparison.run, [source])
        sections = [*warning_sections(comparison.run), write_fit(staging, comparison.fit), *_sections(comparison)]
        write_page(staging, "Ensemble schemes compared", comparison.recommendation, sections)
