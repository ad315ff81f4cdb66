"""The files and the page that `evaluate` writes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fuseloc.api.evaluate import ALL_TERMS, Evaluation
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.evaluation.statistics import ALPHA
from fuseloc.report.page import Section, file_names, warning_sections, write_page, write_results
from fuseloc.report.style import GREY, PALETTE, new_figure

_TABLES = ("metrics", "shared", "tests", "terms", "depths", "calibration", "curves", "folds")
FILES = file_names(_TABLES, ["measures", "curves", "shared_curves", "term_auc", "depths", "calibration"])
HEADLINES = ["method", "fmax", "mean_aupr", "mean_auc", "smin", "hierarchical_f", "calibration_error", "terms"]
_MOST_SCATTERS = 6
_COLOURS = PALETTE[:-1]  # yellow lines are lost on white
_DASHES = ("-", "--", "-.", ":")
_BAR_TITLES = {"fmax": "Fmax", "mean_aupr": "Mean AUPR of terms", "hierarchical_f": "Hierarchical F"}


def _line(method: str, methods: Sequence[str]) -> dict[str, Any]:
    """A method looks the same in every figure."""
    if method == "frequency":
        return {"color": GREY, "linestyle": ":", "label": method}
    turn, colour = divmod([name for name in methods if name != "frequency"].index(method), len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "label": method}


def _with_legend(figure: Figure) -> Figure:
    lines = {label: line for axes in figure.axes for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(lines.values(), lines, loc="outside upper left", ncols=2, frameon=False, fontsize=9)
    figure.set_figheight(figure.get_figheight() + 0.1 * (len(lines) + 1))
    return figure


def _diagonal(axes: Axes, low: float = 0) -> None:
    axes.plot([low, 1], [low, 1], color=GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=(low, 1.01), ylim=(low, 1.01), aspect="equal")


def headline_figure(metrics: pd.DataFrame) -> Figure:
    figure = new_figure(9, 1 + 0.32 * len(metrics))
    colours = [GREY if method == "frequency" else PALETTE[0] for method in metrics["method"]]
    for axes, (measure, title) in zip(figure.subplots(1, 3, sharey=True), _BAR_TITLES.items(), strict=True):
        axes.bar_label(axes.barh(metrics["method"], metrics[measure], color=colours), fmt="%.3f", padding=3, fontsize=9)
        axes.set(xlabel=title, xlim=(0, 1.2), xticks=[0, 0.5, 1], ylim=(len(metrics) - 0.4, -0.6))
    return figure


def curves_figure(scopes: Mapping[str, pd.DataFrame], methods: Sequence[str]) -> Figure:
    """A row of two plots for each title in `scopes`."""
    figure = new_figure(7.6, 3.6 * len(scopes))
    for (title, curves), (roc, pr) in zip(scopes.items(), figure.subplots(len(scopes), 2, squeeze=False), strict=True):
        for method, curve in curves.groupby("method", sort=False):
            recall, line = np.r_[0, curve["recall"]], _line(str(method), methods)
            roc.plot(np.r_[0, curve["false_positive_rate"]], recall, **line)
            pr.plot(recall, np.r_[curve["precision"].iloc[0], curve["precision"]], drawstyle="steps-pre", **line)
        _diagonal(roc)
        roc.set(xlabel="False-positive rate", ylabel="Recall", title=title)
        pr.set(xlabel="Recall", ylabel="Precision", title=title, xlim=(0, 1.01), ylim=(0, 1.01), aspect="equal")
    return _with_legend(figure)


def calibration_figure(calibration: pd.DataFrame, methods: Sequence[str]) -> Figure:
    figure = new_figure(5, 4)
    axes = figure.subplots()
    for method, bins in calibration.groupby("method", sort=False):
        axes.plot(bins["predicted"], bins["observed"], marker="o", markersize=4, **_line(str(method), methods))
    _diagonal(axes)
    axes.set(xlabel="Predicted probability", ylabel="Share that is true")
    return _with_legend(figure)


def depth_figure(depths: pd.DataFrame, methods: Sequence[str]) -> Figure:
    figure = new_figure(9, 3.4)
    for axes, measure in zip(figure.subplots(1, 2), ("auc", "aupr"), strict=True):
        for method in filter(set(depths["method"]).__contains__, methods):
            rows = depths[depths["method"] == method]
            axes.plot(rows["depth"], rows[measure], marker="o", markersize=4, **_line(method, methods))
        axes.set(xlabel="Depth of the term", ylabel=f"Mean {measure.upper()}", xticks=depths["depth"].unique())
    return _with_legend(figure)


def scatter_figure(terms: pd.DataFrame, pairs: Sequence[tuple[str, str]]) -> Figure:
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


def _scope(table: pd.DataFrame, scope: str) -> pd.DataFrame:
    return table[table["scope"] == scope].drop(columns="scope")


def _compared(evaluation: Evaluation, ranked: pd.DataFrame) -> str:
    figures = [f"{name} (Fmax {row.fmax:.3f}, mean AUPR {row.mean_aupr:.3f})" for name, row in ranked.iterrows()]
    if len(ranked) == 1:
        return f"One method was scored: {figures[0]}."
    (best, second), tests = ranked.index[:2], _scope(evaluation.tests, ALL_TERMS)
    pair = tests[["first", "second"]].isin([best, second]).all(axis=1)
    test = tests[pair & (tests["measure"] == "hierarchical_f")].iloc[0]
    leader, other = test[["first", "second"] if test["difference"] > 0 else ["second", "first"]]
    verdict = f"{leader} is significantly better than {other}"
    if not test["significant"]:
        verdict = f"{best} and {second} do not differ significantly"
    return (
        f"By Fmax, {figures[0]} comes first, then {', '.join(figures[1:])}. "
        f"In hierarchical F at a threshold of {evaluation.run['threshold']:g}, {verdict}."
    )


def _against_baseline(ranked: pd.DataFrame, baseline: pd.Series) -> str:
    words = {
        (True, True): "in both",
        (True, False): "in Fmax alone",
        (False, True): "in mean AUPR alone",
        (False, False): "in neither",
    }
    above = ranked[["fmax", "mean_aupr"]].round(3) > baseline[["fmax", "mean_aupr"]].astype(float).round(3)
    each = [f"{name} beats it {words[fmax, aupr]}" for name, fmax, aupr in above.itertuples()]
    return (
        f"The baseline, which gives every protein each term's frequency, has Fmax {baseline['fmax']:.3f} and mean AUPR "
        f"{baseline['mean_aupr']:.3f}: {'; '.join(each)}."
    )


def recommendation(evaluation: Evaluation) -> str:
    """Compares the methods that were asked for, and then each with the baseline."""
    metrics = _scope(evaluation.shared, ALL_TERMS).set_index("method")
    ranked = metrics.drop("frequency").sort_values("fmax", ascending=False, kind="stable")
    if ranked.empty:
        parts = [_compared(evaluation, metrics)]
    else:
        parts = [_compared(evaluation, ranked), _against_baseline(ranked, metrics.loc["frequency"])]
    if evaluation.run["imported"]:
        parts.append("Imported predictors speak for fewer terms: compare with them on those alone (shared.tsv).")
    return " ".join(parts)


def _overview(evaluation: Evaluation) -> list[Section]:
    run, metrics = evaluation.run, _scope(evaluation.shared, ALL_TERMS)
    setting = (
        f"{metrics['proteins'][0]:,} proteins and {metrics['terms'][0]:,} GO terms; {run['split']}. `frequency` gives "
        "every protein each term's share of the training proteins: a method must beat it to be of use. "
        "Lower is better for `smin` and `calibration_error`, and higher for the rest."
    )
    return [
        Section("The methods", setting, headline_figure(metrics), "measures", metrics[HEADLINES[:-1]]),
        Section(
            f"Calls at a threshold of {run['threshold']:g}",
            "Means over proteins. Hierarchical measures give credit for a near miss in the graph, and flat ones do "
            "not. `inconsistent` is the share of proteins with a called term whose parent is not called.",
            table=metrics.filter(regex="^(method|hierarchical_|flat_|inconsistent)"),
        ),
        Section(
            "Which differences are real",
            "Friedman's test, then Wilcoxon's signed-rank tests with Bonferroni's correction, at "
            f"{ALPHA}: on each protein's hierarchical F, and on each term's AUC. `difference` is first minus second. "
            "Terms share proteins with their parents, so the tests on AUC overstate the evidence.",
            table=_scope(evaluation.tests, ALL_TERMS),
        ),
    ]


def _imported(evaluation: Evaluation, methods: list[str]) -> list[Section]:
    sections = []
    for predictor in evaluation.run["imported"]:
        use = "did not see its calls" if evaluation.run.get("keep_apart") else "took its calls as evidence"
        text = (
            f"Scored on the terms that {predictor} speaks for and the proteins that it calls. The other methods {use}. "
            "It may have been trained on these proteins: `--exclude` leaves them out."
        )
        table = _scope(evaluation.shared, predictor)[[*HEADLINES, "proteins"]]
        sections.append(Section(f"Beside {predictor}", text, table=table))
    if sections:
        curves = {predictor: _scope(evaluation.curves, predictor) for predictor in evaluation.run["imported"]}
        title = "ROC and precision-recall curves beside the imported predictors"
        sections.append(Section(title, "", curves_figure(curves, methods), "shared_curves"))
    return sections


def _details(evaluation: Evaluation, methods: list[str]) -> list[Section]:
    own = evaluation.run["methods"]
    depths, calibration = (table[table["method"].isin(own)] for table in (evaluation.depths, evaluation.calibration))
    pairs = list(pairwise(method for method in own if method != "frequency"))[:_MOST_SCATTERS]
    locations = evaluation.metrics.filter(regex="^(method|location_|mcc:)").set_index("method")
    return [
        Section(
            "ROC and precision-recall curves",
            "Over all pairs of protein and term, without the root.",
            curves_figure({"": _scope(evaluation.curves, ALL_TERMS)}, methods),
            "curves",
        ),
        Section(
            "Term by term",
            "A point above the diagonal is a term on which the method of the vertical axis does better. "
            "`terms.tsv` has every value.",
            scatter_figure(evaluation.terms, pairs) if pairs else None,
            "term_auc",
        ),
        Section("By depth", "Depth is the longest path from the root.", depth_figure(depths, methods), "depths"),
        Section(
            "Do the probabilities mean what they say?",
            "On the diagonal they do. Below it, a method is too sure.",
            calibration_figure(calibration, methods),
            "calibration",
        ),
        Section(
            "Locations",
            "DeepLoc's measures, over the locations that are in the graph. Accuracy is the share of proteins whose "
            "whole set of locations is right. An imported predictor is scored on its own locations.",
            table=locations.T.reset_index(names="measure"),
        ),
    ]


def _screening(evaluation: Evaluation) -> list[Section]:
    boundary, deleted = evaluation.run.get("boundary_terms"), evaluation.run.get("deleted_links", [])
    if not boundary:
        return []
    text = f"Boundary terms in fgga-cc+: {', '.join(boundary)}. Links that screening deleted: {len(deleted)}."
    return [Section("The graph", text, table=pd.DataFrame(deleted) if deleted else None)]


def save_evaluation(evaluation: Evaluation, folder: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Writes the tables, figures and report. run.json gets the checksums of `inputs`."""
    methods = list(evaluation.metrics["method"])
    tables = {name: getattr(evaluation, name) for name in _TABLES}
    sections = [*warning_sections(evaluation.run), *_overview(evaluation), *_imported(evaluation, methods)]
    sections += [*_details(evaluation, methods), *_screening(evaluation)]
    with output_folder(folder, FILES, command="evaluate") as staging:
        write_results(staging, tables, evaluation.run, inputs)
        write_page(staging, "Evaluation", recommendation(evaluation), sections)
