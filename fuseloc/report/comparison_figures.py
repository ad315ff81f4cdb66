"""The figures of `compare`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fuseloc.report.style import PALETTE, new_figure

_MOST_LABELLED_CELLS = 600
_KINDS = {"scheme": ("Ensemble scheme", "o", PALETTE[0]), "predictor": ("Single predictor", "s", PALETTE[1])}


def draw_grid(axes: Axes, shades: pd.DataFrame, texts: pd.DataFrame | None = None) -> None:
    """A table of values from 0 to 1, shaded, with each cell's value or its text."""
    rows, columns = shades.shape
    axes.pcolormesh(shades.to_numpy(), cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    axes.set_xticks(np.arange(columns) + 0.5, shades.columns, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(rows) + 0.5, shades.index)
    axes.set_ylim(rows, 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if shades.size <= _MOST_LABELLED_CELLS:
        for (row, column), shade in np.ndenumerate(shades.to_numpy()):
            text = f"{shade:z.2f}" if texts is None else texts.iat[row, column]
            colour = "white" if shade > 0.65 else "black"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=colour, in_layout=False)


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
