"""The files and the page that `compare` writes."""

from fuseloc.api.compare import SIGNIFICANT, Comparison
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.evaluation.calls import describe
from fuseloc.report.comparison_figures import accuracy_figure, confusion_figure, mcc_figure
from fuseloc.report.page import Section, write_page
from fuseloc.report.records import write_results

FILES = (
    *("schemes.tsv", "tests.tsv", "confusion.tsv", "run.json"),
    *("report.html", "accuracy.svg", "mcc.svg", "confusion.svg"),
)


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
    tables = {"schemes.tsv": comparison.schemes, "tests.tsv": comparison.tests, "confusion.tsv": comparison.confusion}
    with output_folder(folder, FILES) as staging:
        write_results(staging, tables, comparison.run, [source])
        write_page(staging, "Ensemble schemes compared", comparison.recommendation, _sections(comparison))
