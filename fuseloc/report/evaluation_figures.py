"""The figures of `evaluate`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fuseloc.report.style import GREY, PALETTE, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = PALETTE[:-1]  # yellow lines are lost on white
_DASHES = ("-", "--", "-.", ":")
_HEADLINES = {"fmax": "Fmax", "mean_aupr": "Mean AUPR of terms", "hierarchical_f": "Hierarchical F"}


def _line(method: str, methods: Sequence[str]) -> dict[str, Any]:
    """A method looks the same in every figure."""
    if method == "frequency":
        return {"color": GREY, "linestyle": ":", "label": method}
    turn, colour = divmod([name for name in methods if name != "frequency"].index(method), len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "label": method}


def _with_legend(figure: "Figure") -> "Figure":
    lines = {label: line for axes in figure.axes for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(lines.values(), lines, loc="outside right upper", frameon=False, fontsize=9)
    return figure


def _diagonal(axes: "Axes", low: float = 0) -> None:
    axes.plot([low, 1], [low, 1], color=GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=(low, 1.01), ylim=(low, 1.01), aspect="equal")


def headline_figure(metrics: pd.DataFrame) -> "Figure":
    figure = new_figure(9, 1 + 0.32 * len(metrics))
    colours = [GREY if method == "frequency" else PALETTE[0] for method in metrics["method"]]
    for axes, (measure, title) in zip(figure.subplots(1, 3, sharey=True), _HEADLINES.items(), strict=True):
        axes.bar_label(axes.barh(metrics["method"], metrics[measure], color=colours), fmt="%.3f", padding=3, fontsize=9)
        axes.set(xlabel=title, xlim=(0, 1.2), xticks=[0, 0.5, 1], ylim=(len(metrics) - 0.4, -0.6))
    return figure


def curves_figure(scopes: Mapping[str, pd.DataFrame], methods: Sequence[str]) -> "Figure":
    """A row of two plots for each title in `scopes`."""
    figure = new_figure(9, max(3.6 * len(scopes), 0.24 * len(methods)))
    for (title, curves), (roc, pr) in zip(scopes.items(), figure.subplots(len(scopes), 2, squeeze=False), strict=True):
        for method, curve in curves.groupby("method", sort=False):
            recall, line = np.r_[0, curve["recall"]], _line(str(method), methods)
            roc.plot(np.r_[0, curve["false_positive_rate"]], recall, **line)
            pr.plot(recall, np.r_[curve["precision"].iloc[0], curve["precision"]], drawstyle="steps-pre", **line)
        _diagonal(roc)
        roc.set(xlabel="False-positive rate", ylabel="Recall", title=title)
        pr.set(xlabel="Recall", ylabel="Precision", title=title, xlim=(0, 1.01), ylim=(0, 1.01), aspect="equal")
    return _with_legend(figure)


def calibration_figure(calibration: pd.DataFrame, methods: Sequence[str]) -> "Figure":
    figure = new_figure(6.4, max(4, 0.24 * len(methods)))
    axes = figure.subplots()
    for method, bins in calibration.groupby("method", sort=False):
        axes.plot(bins["predicted"], bins["observed"], marker="o", markersize=4, **_line(str(method), methods))
    _diagonal(axes)
    axes.set(xlabel="Predicted probability", ylabel="Share that is true")
    return _with_legend(figure)


def depth_figure(depths: pd.DataFrame, methods: Sequence[str]) -> "Figure":
    figure = new_figure(9, max(3.4, 0.24 * len(methods)))
    for axes, measure in zip(figure.subplots(1, 2), ("auc", "aupr"), strict=True):
        for method in filter(set(depths["method"]).__contains__, methods):
            rows = depths[depths["method"] == method]
            axes.plot(rows["depth"], rows[measure], marker="o", markersize=4, **_line(method, methods))
        axes.set(xlabel="Depth of the term", ylabel=f"Mean {measure.upper()}", xticks=depths["depth"].unique())
    return _with_legend(figure)


def scatter_figure(terms: pd.DataFrame, pairs: Sequence[tuple[str, str]]) -> "Figure":
    """Each term's AUC under one method against another, shaded by depth: the paper's figures 2 and 3."""
    auc = terms.pivot(index=["go_id", "depth"], columns="method", values="auc").sort_index(level="depth")
    low = np.floor(10 * auc[[name for pair in pairs for name in pair]].min(axis=None)) / 10
    columns = min(len(pairs), 3)
    rows = -(-len(pairs) // columns)
    figure = new_figure(0.9 + 3 * columns, 3.1 * rows)
    for place, (first, second) in enumerate(pairs, 1):
        axes = figure.add_subplot(rows, columns, place)
        points = axes.scatter(auc[first], auc[second], c=auc.index.get_level_values("depth"), cmap="viridis_r", s=16)
        _diagonal(axes, low if low < 0.5 else 0.5)
        axes.set(xlabel=f"AUC, {first}", ylabel=f"AUC, {second}")
    figure.colorbar(points, ax=figure.axes, label="Depth of the term", shrink=0.8, ticks=terms["depth"].unique())
    return figure
