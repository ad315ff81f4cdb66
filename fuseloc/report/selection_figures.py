"""The figures of `select`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fuseloc.api.select import Selection
from fuseloc.report.comparison_figures import draw_grid
from fuseloc.report.style import GREY, PALETTE, new_figure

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
