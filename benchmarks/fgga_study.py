"""Repeats the three studies of Spetale et al. 2018 on yeast and human, with `fused`, for docs/fgga-study.md.

python -m benchmarks.fgga_study [yeast] [human] [--keep FOLDER] [--jobs N]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.datasets import DATA
from fuseloc import Localizer
from fuseloc.connectors.builtin import Material
from fuseloc.data.storage.outputs import atomic_file
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.published import PUBLISHED_METHODS, term_graph
from fuseloc.ensemble.sources import Sources
from fuseloc.evaluation.held_out import HeldOut, Scores
from fuseloc.evaluation.scoring import MethodMeasures, Scorer, metrics_table, stacked, tests_table
from fuseloc.evaluation.splits import UNTESTED, make_split
from fuseloc.features.published.characterization import DEFAULT_FEATURES, FEATURE_SETS, LANGUAGE_MODEL, characterize
from fuseloc.fgga.graph import MIN_POSITIVES
from fuseloc.report.evaluation import scatter_figure
from fuseloc.report.style import figure_svg
from fuseloc.runtime import Runtime, running

FIGURES = Path(__file__).resolve().parents[1] / "docs" / "figures"
SOURCES = {
    "yeast": Sources(known=DATA / "yeast/sgd.2025.gaf.gz", network=DATA / "yeast/biogrid_physical.tsv.gz"),
    "human": Sources(known=DATA / "human/go_annotations.tsv.gz", network=DATA / "human/biogrid_all_2024.tsv.gz"),
}
ROUNDS = {"yeast": 5, "human": 1}  # how many of the five folds are tested; each learns from all four others
FGGA = ["flat", "fgga-cc", "fgga-cc+"]
STUDIES = {
    "Feature sets, under fgga-cc": [f"fgga-cc ({features})" for features in FEATURE_SETS],
    "The graph": FGGA,
    "Other methods": ["fgga-cc+", "homology", "flat-propagated", "fused", "fused with network", "frequency"],
}
MEASURES = ["fmax", "mean_aupr", "mean_auc", "smin", "hierarchical_precision", "hierarchical_recall"]
MEASURES += ["hierarchical_f", "flat_precision", "flat_recall", "flat_f", "calibration_error"]
DEEP = 5


def prepare(organism: str, runtime: Runtime) -> HeldOut:
    inputs = load_inputs(DATA / organism / "proteome.fasta.gz", replace(SOURCES[organism], organism=organism))
    material = Material(inputs.proteins, inputs.network, None, runtime)
    split = make_split(inputs, material, 5, DATA / "clusters.tsv.gz")
    split = replace(split, rounds=np.where(split.rounds < ROUNDS[organism], split.rounds, UNTESTED))
    graph, _ = term_graph(split.truth, inputs.ontology, MIN_POSITIVES, boundary=False)
    wide, deleted = term_graph(split.truth, inputs.ontology, MIN_POSITIVES, boundary=True)
    print(f"\n## {organism}: {len(wide) - len(graph)} boundary terms; screening deleted {deleted}")
    return HeldOut(inputs, material, split, graph, wide)


def parts(held_out: HeldOut) -> dict[str, Callable[[], dict[str, Scores]]]:
    """The pieces of work, each of which gives some methods' predictions."""
    inputs, material = held_out.inputs, held_out.material

    @cache
    def embeddings() -> np.ndarray:
        return load_model().embedder.embed(inputs.proteins.sequences, material.runtime)

    def published(features: str) -> dict[str, Scores]:
        vectors = embeddings() if features == LANGUAGE_MODEL else None
        table = characterize(features, inputs.proteins, (), DATA / "prosite/patterns.tsv", vectors)
        scores = held_out.published(PUBLISHED_METHODS if features == DEFAULT_FEATURES else ["fgga-cc"], features, table)
        return {f"fgga-cc ({features})": scores["fgga-cc"], **(scores if features == DEFAULT_FEATURES else {})}

    def fused(name: str, with_network: bool) -> dict[str, Scores]:
        network = inputs.network if with_network else None
        localizer = Localizer(from_scratch=True, **vars(material.runtime))
        return {name: replace(held_out, inputs=replace(inputs, network=network)).fused(localizer)}

    return {
        "frequency": lambda: {"frequency": held_out.frequency()},
        **{features: partial(published, features) for features in FEATURE_SETS},
        "homology": lambda: {"homology": held_out.homology()},
        "fused": partial(fused, "fused", with_network=False),
        "network": partial(fused, "fused with network", with_network=True),
    }


def kept(path: Path, work: Callable[[], dict[str, Scores]]) -> dict[str, Scores]:
    if not path.exists():
        start = time.process_time()
        scores = work()
        with atomic_file(path) as partial_file:
            np.savez(partial_file, seconds=time.process_time() - start, **scores)
    scores = dict(np.load(path))
    print(f"{path.stem}: {scores.pop('seconds'):.0f} CPU seconds", flush=True)
    return scores


def show(title: str, table: pd.DataFrame) -> None:
    cells = table.map(lambda value: f"{value:.3f}" if isinstance(value, float) else str(value))
    print(f"\n{title}\n")
    for row in (cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()):
        print(f"| {' | '.join(row)} |")


def show_studies(organism: str, reports: dict[str, MethodMeasures]) -> None:
    print({name: reports["frequency"].metrics[name] for name in ("proteins", "terms")})
    for title, names in STUDIES.items():
        chosen = {name: reports[name] for name in names}
        show(title, metrics_table(chosen)[["method", *MEASURES]])
        tests = tests_table(chosen).drop(columns="p")
        show("Tests", tests.assign(p_adjusted=tests["p_adjusted"].map("{:.1e}".format)))
    terms = stacked({name: reports[name].terms for name in (*FGGA, "fused")}).dropna()
    deep = np.where(terms["depth"] >= DEEP, f"{DEEP} or more", f"under {DEEP}")
    show("Mean AUC by depth", terms.pivot_table("auc", "method", deep).reset_index())
    figure = scatter_figure(terms, [("flat", "fgga-cc"), ("fgga-cc", "fgga-cc+"), ("fgga-cc+", "fused")])
    with atomic_file(FIGURES / f"fgga-auc-{organism}.svg") as path:
        path.write_text(figure_svg(figure), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("organisms", nargs="*", default=list(SOURCES))
    parser.add_argument("--keep", type=Path, default=Path("build/fgga-study"), help="finished parts; delete to repeat")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for organism in arguments.organisms:
            held_out, reports = prepare(organism, runtime), {}
            scorer = Scorer.of(held_out, threshold=0.5)
            for part, work in parts(held_out).items():
                for name, scores in kept(arguments.keep / f"{organism}-{part}.npz", work).items():
                    reports[name] = scorer.score(scores)
            show_studies(organism, reports)


if __name__ == "__main__":
    main()
