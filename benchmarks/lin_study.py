"""Repeats the study of Lin et al. 2012 on yeast and human: prints its tables and draws its four figures.

python -m benchmarks.lin_study
"""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from fuseloc import compare, select
from fuseloc.api.select import Selection
from fuseloc.connectors.registry import BUILT_IN
from fuseloc.data.readers.call_table import score_owners
from fuseloc.report.rendering import write_text
from fuseloc.report.selection import MARKERS, draw_contributions, draw_subsets, label_sizes
from fuseloc.report.style import PALETTE, figure_svg, new_figure

FIGURES = Path(__file__).resolve().parents[1] / "docs" / "figures"
SETS = {"lowres": "Yeast, low resolution", "highres": "Yeast, high resolution", "human": "Human"}
THEIR_SCHEMES = ("weighted-vote", "lda", "naive-bayes", "decision-tree", "logistic")
NEED_NETWORK = {name for name, entry in BUILT_IN.items() if entry.needs_network}
Selections = Mapping[str, Selection]


def pool_of(table: pd.DataFrame) -> list[str]:
    """The tools, the trainable predictors and `library`. `sequence` has no counterpart in the paper."""
    return [name for name in table if name not in ("id", "truth", "fold", "sequence", *score_owners(table.columns))]


def best_by_size(selection: Selection, with_network: bool) -> pd.Series:
    subsets = selection.exhaustive
    if not with_network:
        subsets = subsets[subsets["predictors"].str.split(",").map(NEED_NETWORK.isdisjoint)]
    return subsets.groupby("k")["accuracy"].max()


def by_strategy(selection: Selection, column: str) -> pd.DataFrame:
    return selection.subsets.pivot(index="strategy", columns="k", values=column)


def subsets_figure(selections: Selections) -> Figure:
    figure = new_figure(10, 3.8)
    for axes, (title, selection) in zip(figure.subplots(1, len(selections)), selections.items(), strict=True):
        draw_subsets(axes, selection)
        axes.set_title(title)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def contributions_figure(selections: Selections) -> Figure:
    heights = [len(selection.contributions) for selection in selections.values()]
    figure = new_figure(7, 2.4 + 0.2 * sum(heights))
    rows = figure.subplots(len(selections), 2, height_ratios=heights)
    for (left, right), (title, selection) in zip(rows, selections.items(), strict=True):
        draw_contributions(left, right, selection.contributions)
        left.set_title(title, loc="left")
    return figure


def schemes_figure(by_scheme: Selections) -> Figure:
    figure = new_figure(8.5, 3.8)
    for axes, with_network in zip(figure.subplots(1, 2, sharey=True), (True, False), strict=True):
        for marker, (name, selection) in zip(MARKERS, by_scheme.items(), strict=False):
            axes.plot(best_by_size(selection, with_network), marker=marker, markersize=4, linewidth=1.2, label=name)
        label_sizes(axes)
        axes.set(title="With NetLoc" if with_network else "Without NetLoc", ylabel="Best accuracy (optimistic)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def strategies_figure(selections: Selections) -> Figure:
    figure = new_figure(10, 3.8)
    for axes, (title, selection) in zip(figure.subplots(1, len(selections)), selections.items(), strict=True):
        for place, strategy, label in ((0, "minimalist", "Minimalist"), (2, "top-k", "Top K by accuracy")):
            rows, colour = selection.subsets[selection.subsets["strategy"] == strategy], PALETTE[place]
            axes.plot(rows["k"], rows["accuracy"], marker=MARKERS[place], markersize=4, color=colour, label=label)
            axes.fill_between(rows["k"], rows["accuracy_low"], rows["accuracy_high"], color=colour, alpha=0.12, lw=0)
        label_sizes(axes)
        axes.set_title(title)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(float_format='%.3f', na_rep='')}")


def study(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """The schemes are compared by size on the first table, as the paper does on low-resolution yeast."""
    selections = {}
    for title, table in tables.items():
        selections[title] = selection = select(table, columns=pool_of(table), scheme="logistic")
        comparison = compare(table, columns=pool_of(table))
        print(f"\n== {title}: {selection.run['proteins']:,} proteins\n{selection.recommendation}")
        show("Methods", comparison.schemes.set_index("method").loc[:, :"coverage"])
        show("Contributions", selection.contributions.set_index("predictor"))
        show("Accuracy by size, chosen inside the folds", by_strategy(selection, "held_out_accuracy"))
        show("Loss against all, its lower bound", by_strategy(selection, "loss_low"))
        if len(selection.exhaustive):
            by_network = pd.DataFrame({n: best_by_size(selection, n) for n in (True, False)})
            show("Best subset by size", by_network.T.rename_axis("NetLoc"))
        others = [name for name in pool_of(table) if name != "library"]
        without = compare(table, columns=others, schemes=["logistic", "logistic-scores"]).schemes
        show("Without the library", without.query("kind == 'scheme'").set_index("method").loc[:, :"coverage"])
        show("Chosen most often", selection.subsets.query("k <= 4")[["strategy", "predictors", "folds_chosen"]])

    first = next(iter(tables.values()))
    by_scheme = {name: select(first, columns=pool_of(first), scheme=name) for name in THEIR_SCHEMES}
    for with_network in (True, False):
        best = {name: best_by_size(selection, with_network) for name, selection in by_scheme.items()}
        show(f"Best subset by scheme and size, {'with' if with_network else 'without'} NetLoc", pd.DataFrame(best).T)

    folder.mkdir(exist_ok=True)
    for name, figure in {
        "subsets": subsets_figure(selections),
        "contributions": contributions_figure(selections),
        "schemes": schemes_figure(by_scheme),
        "strategies": strategies_figure(selections),
    }.items():
        write_text(folder / f"lin-{name}.svg", figure_svg(figure))


def main() -> None:
    from benchmarks.combined import call_table

    study({title: call_table(name) for name, title in SETS.items()}, FIGURES)


if __name__ == "__main__":
    main()
