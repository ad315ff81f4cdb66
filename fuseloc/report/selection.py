"""The files and the page that `select` writes."""

from dataclasses import asdict

from fuseloc.api.select import Selection
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.evaluation.calls import describe
from fuseloc.report.page import Section, write_page
from fuseloc.report.records import write_results
from fuseloc.report.selection_figures import contribution_figure, redundancy_figure, subsets_figure

FILES = (
    *("subsets.tsv", "choices.tsv", "contributions.tsv", "redundancy.tsv", "exhaustive.tsv", "run.json"),
    *("report.html", "subsets.svg", "contributions.svg", "redundancy.svg"),
)


def _sections(selection: Selection) -> list[Section]:
    subsets = selection.subsets.sort_values("k", kind="stable")
    subsets = subsets.assign(
        strategy=subsets["strategy"].mask(subsets["optimistic"], subsets["strategy"] + " (optimistic)"),
        predictors=subsets["predictors"].str.replace(",", ", "),
    )
    exhaustive = (
        "The exhaustive best is picked by the very accuracy that it shows, so that accuracy is optimistic. Its loss is "
        "not: that comes from searching inside each training fold."
        if len(selection.exhaustive)
        else "Exhaustive search is left out, as this pool is more than it can finish."
    )
    return [
        Section(
            "Accuracy by number of predictors",
            f"{describe(selection.run)} Subsets are judged by the scheme `{selection.run['scheme']}`.\n\n"
            "Each strategy chooses on the training folds alone. The table shows the subset that it chose most often, "
            f"in how many folds, and the paired loss against all predictors with its 95% interval. {exhaustive}",
            subsets_figure(selection),
            "subsets",
            subsets[["k", "strategy", "predictors", "accuracy", "folds_chosen", "loss", "loss_low", "loss_high"]],
        ),
        Section(
            "What each predictor adds",
            "A predictor contributes by being right where most others are wrong. No call counts as wrong in accuracy, "
            "and as nothing in contribution. Relevance is how well its calls go with the truth, from 0 to 1.",
            contribution_figure(selection.contributions),
            "contributions",
            selection.contributions.dropna(axis=1, how="all"),
        ),
        Section(
            "Which predictors repeat one another",
            "Symmetric uncertainty between their calls: 0 is unrelated, and 1 is a copy.",
            redundancy_figure(selection.redundancy),
            "redundancy",
        ),
    ]


def save_selection(selection: Selection, folder: FilePath, source: FilePath | None = None) -> None:
    """Writes `FILES`. `source` is the table that was pruned, for the record."""
    tables = {
        "subsets.tsv": selection.subsets,
        "choices.tsv": selection.choices,
        "contributions.tsv": selection.contributions,
        "redundancy.tsv": selection.redundancy.rename(columns={"predictor": "predictor (column)"}).reset_index(),
        "exhaustive.tsv": selection.exhaustive,
    }
    recommendation = f"{selection.recommendation}\n\nFor `fuseloc annotate`: `{selection.answer.option}`"
    with output_folder(folder, FILES) as staging:
        write_results(staging, tables, {**selection.run, "answer": asdict(selection.answer)}, [source])
        write_page(staging, "Which predictors to keep", recommendation, _sections(selection))
