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
from fuseloc.ensemble.schemes.fitted import SCHEME_FILE
from fuseloc.evaluation.costs import SHARING_A_RUN
from fuseloc.evaluation.labelled_calls import describe
from fuseloc.report.page import Section, draw_grid, file_names, warning_sections, write_fit, write_page, write_results
from fuseloc.report.style import GREY, PALETTE, new_figure

_TABLES = ("subsets", "choices", "contributions", "redundancy", "exhaustive", "predictions")
FILES = (*file_names(_TABLES, ["subsets", "contributions", "redundancy"]), SCHEME_FILE)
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
    by_size = selection.subsets[selection.subsets["strategy"].isin(_LABELS)]
    for place, (strategy, rows) in enumerate(by_size.groupby("strategy", sort=False)):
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


def _candidates(selection: Selection) -> Section:
    """The answer, and then each of its rivals once."""
    run, costs = selection.run, selection.run["costs"]
    order = ["cost", "k"] if costs else ["k"]
    subsets = selection.subsets.sort_values([*order, "loss"], kind="stable")
    subsets = subsets.sort_values("answer", ascending=False, kind="stable").drop_duplicates("predictors")
    verdicts = np.where(subsets["loss"] <= run["tolerance"], "within the tolerance", "loses too much")
    subsets = subsets.assign(
        predictors=subsets["predictors"].str.replace(",", ", "),
        accuracy=subsets["held_out_accuracy"],
        verdict=np.where(subsets["answer"], "the answer", verdicts),
    )
    text = (
        f"The answer is the {'cheapest' if costs else 'smallest'} set that loses no more than {run['tolerance']:g} "
        "against all predictors. Its rivals follow in that order. Accuracy and the paired loss, with its 95% interval, "
        "are held out: each fold is called with the set that the strategy chose without it, which was this one in "
        "`folds_chosen` folds. A set that several strategies chose is shown with its best; `subsets.tsv` has all."
    )
    if costs:
        each = ", ".join(f"{name} {costs.get(name, 0):,.6g}" for name in run["predictors"])
        text += f"\n\nThe costs: {each}."
        if set(SHARING_A_RUN) <= set(costs):
            text += " `sequence` and `embedding` share a run, which counts once."
    columns = [*order, "predictors", "verdict", "accuracy", "loss", "loss_low", "loss_high", "strategy", "folds_chosen"]
    return Section("Why this set", text, table=subsets[columns])


def _sections(selection: Selection) -> list[Section]:
    exhaustive = " The exhaustive best is picked by the very accuracy that is drawn, so its line is optimistic."
    return [
        _candidates(selection),
        Section(
            "Accuracy by number of predictors",
            f"{describe(selection.run)} Subsets are judged by the scheme `{selection.run['scheme']}`."
            + exhaustive * (not selection.exhaustive.empty),
            subsets_figure(selection),
            "subsets",
        ),
        Section(
            "What each predictor adds",
            "A predictor contributes by being right where most others are wrong. Relevance is how well its calls go "
            "with the truth, from 0 to 1.\n\nAccuracy here is that of its bare calls, with no call counted as wrong. A "
            "set of one predictor, above, can score otherwise: the scheme learns what its calls and silences mean.",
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
    with output_folder(folder, FILES, command="select") as staging:
        write_results(staging, tables, {**selection.run, "answer": asdict(selection.answer)}, [source])
        sections = [*warning_sections(selection.run), write_fit(staging, selection.fit), *_sections(selection)]
        write_page(staging, "Which predictors to keep", selection.recommendation, sections)
