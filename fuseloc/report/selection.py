"""The files and the page that `select` writes."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fuseloc.api.select import Selection
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.evaluation.labelled_calls import describe
from fuseloc.report.page import Section, draw_grid, file_names, write_page, write_results
from fuseloc.report.style import GREY, PALETTE, new_figure

_TABLES = ("subsets", "choices", "contributions", "redundancy", "exhaustive")
FILES = file_names(_TABLES, ["subsets", "contributions", "redundancy"])
MARKERS = "os^vDP"
_LABELS = {
    "minimalist": "Minimalist",
    "contribution": "By contribution",
    "top-k": "Top K by accuracy",
    "exhaustive": "Exhaustive best (optimistic)",
}


def label_sizes(axes: Axes) -> None:
    axes.set(xlabel="Number of predictors, K", ylabel="Cross-validated accuracy")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def draw_subsets(axes: Axes, selection: Selection) -> None:
    """Each strategy's accuracy by size, over that of every subset."""
    if len(selection.exhaustive):
        # Subsets that would overlap share a mark, which keeps the file small.
        points = selection.exhaustive[["k", "accuracy"]]
        points = points[~points.assign(accuracy=(points["accuracy"] * 250).round()).duplicated()]
        axes.plot(points["k"], points["accuracy"], "_", color=GREY, alpha=0.6, markersize=8, label="Every subset")
    for place, (strategy, rows) in enumerate(selection.subsets.groupby("strategy", sort=False)):
        line = MARKERS[place] + ("--" if rows["optimistic"].any() else "-")
        colour, label = PALETTE[place], _LABELS[strategy]
        axes.plot(rows["k"], rows["accuracy"], line, color=colour, ms=4, lw=1.2, zorder=6 - place, label=label)
    label_sizes(axes)


def subsets_figure(selection: Selection) -> Figure:
    figure, answer = new_figure(6.8, 4.6), selection.answer
    axes = figure.subplots()
    draw_subsets(axes, selection)
    floor = answer.accuracy_of_all - selection.run["tolerance"]
    axes.axhline(floor, color="black", linestyle=":", linewidth=1, label="All predictors, less the tolerance")
    axes.plot(len(answer.predictors), answer.accuracy, "ko", fillstyle="none", markersize=13, label="The answer")
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=8.5)
    return figure


def draw_contributions(left: Axes, right: Axes, contributions: pd.DataFrame) -> None:
    """Contribution beside accuracy, a row for each predictor."""
    rows = np.arange(len(contributions))
    left.barh(rows, contributions["contribution"], color=PALETTE[0])
    left.axvline(0, color="black", linewidth=0.8)
    left.set_yticks(rows, contributions["predictor"])
    left.set(xlabel="Contribution (z-score)", ylim=(len(rows) - 0.4, -0.6))
    right.barh(rows, contributions["coverage"], color="0.88", label="Coverage")
    right.barh(rows, contributions["accuracy"], color=PALETTE[1], label="Accuracy")
    right.set(xlabel="Accuracy, and coverage in grey", xlim=(0, 1), ylim=left.get_ylim(), yticks=[])
    right.set_xticks([0.2, 0.4, 0.6, 0.8, 1])


def contribution_figure(contributions: pd.DataFrame) -> Figure:
    figure = new_figure(6.8, 1 + 0.26 * len(contributions))
    left, right = figure.subplots(1, 2)
    draw_contributions(left, right, contributions)
    return figure


def redundancy_figure(redundancy: pd.DataFrame) -> Figure:
    side = min(0.45 * len(redundancy), max(10, 0.18 * len(redundancy)))
    figure = new_figure(2 + side, 1.4 + max(0.65 * side, 0.18 * len(redundancy)))
    draw_grid(figure.subplots(), redundancy)
    return figure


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
    tables = {name: getattr(selection, name) for name in _TABLES}
    tables["redundancy"] = selection.redundancy.rename(columns={"predictor": "predictor (column)"}).reset_index()
    recommendation = f"{selection.recommendation}\n\nFor `fuseloc annotate`: `{selection.answer.option}`"
    with output_folder(folder, FILES, command="select") as staging:
        write_results(staging, tables, {**selection.run, "answer": asdict(selection.answer)}, [source])
        write_page(staging, "Which predictors to keep", recommendation, _sections(selection))
