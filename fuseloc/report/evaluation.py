"""The files and the page that `evaluate` writes."""

from collections.abc import Iterable
from itertools import pairwise

import pandas as pd

from fuseloc.api.evaluate import ALL_TERMS, Evaluation
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.evaluation.significance import ALPHA
from fuseloc.report import evaluation_figures as figures
from fuseloc.report.page import Section, write_page
from fuseloc.report.records import write_results

_TABLES = ("metrics", "shared", "tests", "terms", "depths", "calibration", "curves", "folds")
_FIGURES = ("measures", "curves", "shared_curves", "term_auc", "depths", "calibration")
FILES = (*(f"{name}.tsv" for name in _TABLES), *(f"{name}.svg" for name in _FIGURES), "run.json", "report.html")
HEADLINES = ["method", "fmax", "mean_aupr", "mean_auc", "smin", "hierarchical_f", "calibration_error", "terms"]
_MOST_SCATTERS = 6


def _scope(table: pd.DataFrame, scope: str) -> pd.DataFrame:
    return table[table["scope"] == scope].drop(columns="scope")


def recommendation(evaluation: Evaluation) -> str:
    """Which method did best, among those that were scored on all terms."""
    ranked = _scope(evaluation.shared, ALL_TERMS).sort_values("fmax", ascending=False, kind="stable")
    best, *rest = ranked.itertuples()
    text = f"{best.method} has the highest Fmax, {best.fmax:.3f}, with a mean AUPR of {best.mean_aupr:.3f}."
    caution = " Imported predictors speak for fewer terms: compare with them on those alone (shared.tsv)."
    caution *= bool(evaluation.run["imported"])
    if not rest:
        return text + caution
    tests = _scope(evaluation.tests, ALL_TERMS)
    pair = tests[["first", "second"]].isin([best.method, rest[0].method]).all(axis=1)
    test = tests[pair & (tests["measure"] == "hierarchical_f")].iloc[0]
    leader = test["first" if test["difference"] > 0 else "second"]
    verdict = f"{leader} is significantly better" if test["significant"] else "the two do not differ significantly"
    return (
        f"{text} Next is {rest[0].method}, with {rest[0].fmax:.3f} and {rest[0].mean_aupr:.3f}. "
        f"In hierarchical F at a threshold of {evaluation.run['threshold']:g}, {verdict}.{caution}"
    )


def _overview(evaluation: Evaluation) -> list[Section]:
    run, metrics = evaluation.run, _scope(evaluation.shared, ALL_TERMS)
    setting = (
        f"{metrics['proteins'][0]:,} proteins and {metrics['terms'][0]:,} GO terms; {run['split']}. `frequency` gives "
        "every protein each term's share of the training proteins: a method must beat it to be of use. "
        "Lower is better for `smin` and `calibration_error`, and higher for the rest."
    )
    return [
        Section("The methods", setting, figures.headline_figure(metrics), "measures", metrics[HEADLINES[:-1]]),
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
        sections.append(Section(title, "", figures.curves_figure(curves, methods), "shared_curves"))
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
            figures.curves_figure({"": _scope(evaluation.curves, ALL_TERMS)}, methods),
            "curves",
        ),
        Section(
            "Term by term",
            "A point above the diagonal is a term on which the method of the vertical axis does better. "
            "`terms.tsv` has every value.",
            figures.scatter_figure(evaluation.terms, pairs) if pairs else None,
            "term_auc",
        ),
        Section(
            "By depth", "Depth is the longest path from the root.", figures.depth_figure(depths, methods), "depths"
        ),
        Section(
            "Do the probabilities mean what they say?",
            "On the diagonal they do. Below it, a method is too sure.",
            figures.calibration_figure(calibration, methods),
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
    tables = {f"{name}.tsv": getattr(evaluation, name) for name in _TABLES}
    sections = _overview(evaluation) + _imported(evaluation, methods) + _details(evaluation, methods)
    with output_folder(folder, FILES) as staging:
        write_results(staging, tables, evaluation.run, inputs)
        write_page(staging, "Evaluation", recommendation(evaluation), sections + _screening(evaluation))
