"""Repeats the studies of Spetale et al. 2018 on their five organisms, with `fused` added, for docs/fgga-study.md.

python -m benchmarks.fgga_study [yeast] [arabidopsis] [fly] [mouse] [zebrafish] [heat-shock] [--jobs N]

Every method learns from the organism's own training folds alone: no shipped weight, and no other species.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.datasets import DATA
from benchmarks.timing import timed
from fuseloc import Localizer
from fuseloc.connectors.builtin import Material
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.published import PUBLISHED_METHODS, term_graph
from fuseloc.ensemble.sources import Sources
from fuseloc.evaluation.held_out import HeldOut, Scores
from fuseloc.evaluation.scoring import MethodMeasures, Scorer, metrics_table, stacked, tests_table
from fuseloc.evaluation.splits import UNTESTED, Split
from fuseloc.features.published.characterization import DEFAULT_FEATURES, FEATURE_SETS, LANGUAGE_MODEL, characterize
from fuseloc.fgga.fused.factors import at_places
from fuseloc.fgga.graph import MIN_POSITIVES
from fuseloc.report.evaluation import scatter_figure
from fuseloc.report.rendering import write_text
from fuseloc.report.style import figure_svg
from fuseloc.runtime import Runtime, running

FIGURES = Path(__file__).resolve().parents[1] / "docs" / "figures"
LIBRARY = DATA / "library"
EVIDENCE = ("experiment", "screen", "unstated")  # the kinds that can rest on the paper's experimental codes


class Design(NamedTuple):
    taxon: int
    organism: str
    network: Path | None
    tested_folds: int  # of five; each is predicted from all four others
    min_count: int = MIN_POSITIVES


DESIGNS = {
    "yeast": Design(559292, "yeast", DATA / "yeast/biogrid_physical.tsv.gz", 2),
    "arabidopsis": Design(3702, "plant", LIBRARY / "networks/arabidopsis.tsv.gz", 2),
    "fly": Design(7227, "animal", LIBRARY / "networks/fly.tsv.gz", 5),
    "mouse": Design(10090, "animal", LIBRARY / "networks/mouse.tsv.gz", 1),
    "zebrafish": Design(7955, "animal", None, 5, min_count=10),  # it has some 200 proteins
}
HEAT_SHOCK = "heat-shock"
SMALL_HSPS = ("Q9ZW31", "Q9LNW0", "Q38806", "Q9FHQ3", "P31170")  # all of Arabidopsis's with an experimental location
THEIR_RELATIVES = ("O81822", "Q9M670", "Q8RWL4")  # HSP17.7, RTM2 and IDM2
FGGA = ["flat", "fgga-cc", "fgga-cc+"]
STUDIES = {
    "Feature sets, under fgga-cc": [f"fgga-cc ({features})" for features in FEATURE_SETS],
    "The graph": FGGA,
    "Other methods": ["fgga-cc+", "homology", "flat-propagated", "fused", "fused with network", "frequency"],
}
MEASURES = ["fmax", "mean_aupr", "mean_auc", "smin", "hierarchical_precision", "hierarchical_recall"]
MEASURES += ["hierarchical_f", "flat_precision", "flat_recall", "flat_f", "calibration_error"]
DEEP = 5
DRAWN = "arabidopsis"


@cache
def library_table(name: str) -> pd.DataFrame:
    return pd.read_csv(LIBRARY / f"{name}.tsv.gz", sep="\t", index_col="accession")


def proteins_of(organism: str) -> pd.DataFrame:
    return library_table("proteins").query(f"taxon == {DESIGNS[organism].taxon}")


def prepare(organism: str, runtime: Runtime) -> HeldOut:
    design, table = DESIGNS[organism], proteins_of(organism)
    components = library_table("components")
    terms = pd.concat([components[components["evidence"].isin(EVIDENCE)], library_table("processes")])
    sources = Sources(
        organism=design.organism,
        known=terms.loc[terms.index.isin(table.index), ["go_id"]],
        network=design.network,
        ids=DATA / "yeast/ids.tsv" if organism == "yeast" else None,
    )
    inputs = load_inputs(table["sequence"], sources)
    known, folds = inputs.usable_known(), table["fold"].to_numpy() % 5
    rounds = np.where(known.labelled & (folds < design.tested_folds), folds, UNTESTED)
    split = Split(rounds, table["cluster"].to_numpy(), known, known, "the library's folds")
    graph, _ = term_graph(known, inputs.ontology, design.min_count, boundary=False)
    wide, deleted = term_graph(known, inputs.ontology, design.min_count, boundary=True)
    print(f"\n## {organism}: {known.labelled.sum():,} labelled proteins, {len(wide) - len(graph)} boundary terms")
    print(f"Screening deleted {deleted}")
    return HeldOut(inputs, Material(inputs.proteins, inputs.network, None, runtime), split, graph, wide)


def published(held_out: HeldOut, features: str) -> dict[str, Scores]:
    """`fgga-cc` on these features and, on the paper's best, every published method."""
    proteins, runtime = held_out.inputs.proteins, held_out.material.runtime
    vectors = load_model().embedder.embed(proteins.sequences, runtime) if features == LANGUAGE_MODEL else None
    table = characterize(features, proteins, (), DATA / "prosite/patterns.tsv", vectors)
    scores = held_out.published(PUBLISHED_METHODS if features == DEFAULT_FEATURES else ["fgga-cc"], features, table)
    return {f"fgga-cc ({features})": scores["fgga-cc"], **(scores if features == DEFAULT_FEATURES else {})}


def fused(held_out: HeldOut, min_count: int, with_network: bool) -> Scores:
    inputs = held_out.inputs if with_network else replace(held_out.inputs, network=None)
    localizer = Localizer(from_scratch=True, min_count=min_count, **vars(held_out.material.runtime))
    return replace(held_out, inputs=inputs).fused(localizer)


def methods(held_out: HeldOut, design: Design) -> dict[str, Callable[[], dict[str, Scores]]]:
    """The pieces of work, each of which gives some methods' predictions."""
    work = {
        "frequency": lambda: {"frequency": held_out.frequency()},
        **{features: partial(published, held_out, features) for features in FEATURE_SETS},
        "homology": lambda: {"homology": held_out.homology()},
        "fused": lambda: {"fused": fused(held_out, design.min_count, with_network=False)},
    }
    if design.network:
        work["network"] = lambda: {"fused with network": fused(held_out, design.min_count, with_network=True)}
    return work


def show(title: str, table: pd.DataFrame) -> None:
    cells = table.map(lambda value: f"{value:.3f}" if isinstance(value, float) else str(value))
    print(f"\n{title}\n")
    for row in (cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()):
        print(f"| {' | '.join(row)} |")


def show_studies(measured: dict[str, MethodMeasures]) -> None:
    print({name: measured["frequency"].metrics[name] for name in ("proteins", "terms")})
    for title, names in STUDIES.items():
        chosen = {name: measured[name] for name in names if name in measured}
        show(title, metrics_table(chosen)[["method", *MEASURES]])
        tests = tests_table(chosen).drop(columns="p")
        show("Tests", tests.assign(p_adjusted=tests["p_adjusted"].map("{:.1e}".format)))
    terms = stacked({name: measured[name].terms for name in (*FGGA, "fused")}).dropna()
    deep = np.where(terms["depth"] >= DEEP, f"{DEEP} or more", f"under {DEEP}")
    show("Mean AUC by depth", terms.pivot_table("auc", "method", deep).reset_index())


def study(organism: str, runtime: Runtime) -> None:
    held_out, measured = prepare(organism, runtime), {}
    scorer = Scorer.of(held_out, threshold=0.5)
    for part, work in methods(held_out, DESIGNS[organism]).items():
        predictions, seconds = timed(work)
        print(f"{part}: {seconds:.0f} CPU seconds", flush=True)
        measured |= {name: scorer.score(scores) for name, scores in predictions.items()}
    show_studies(measured)
    if organism == DRAWN:
        terms = stacked({name: each.terms for name, each in measured.items()}).dropna()
        figure = scatter_figure(terms, list(pairwise([*FGGA, "fused"])))
        write_text(FIGURES / f"fgga-auc-{organism}.svg", figure_svg(figure))


def heat_shock(runtime: Runtime) -> None:
    """Locates Arabidopsis's small heat-shock proteins, with every label of their family hidden."""
    held_out, table = prepare("arabidopsis", runtime), proteins_of("arabidopsis")
    tested = table.index.isin(SMALL_HSPS)
    family = table["cluster"].isin(table["cluster"][[*SMALL_HSPS, *THEIR_RELATIVES]]).to_numpy()
    split = replace(held_out.split, rounds=np.where(tested, 0, UNTESTED), training=held_out.split.truth.without(family))
    held_out = replace(held_out, split=split)
    scorer = Scorer.of(held_out, threshold=0.5)
    names, known = np.array(list(scorer.places)), scorer.location_labels == 1
    predictions = {"fgga-cc+": published(held_out, DEFAULT_FEATURES)["fgga-cc+"]}
    predictions["fused"] = fused(held_out, MIN_POSITIVES, with_network=False)
    for method, scores in predictions.items():
        located = at_places(held_out.graph, scores, list(scorer.places.values()))
        columns = {
            "gene": table["gene"][tested],
            "known": [", ".join(names[row]) for row in known],
            "its probability": (located * known).max(axis=1),
            "likeliest": names[located.argmax(axis=1)],
            "called at 0.5": [", ".join(names[row]) for row in located >= 0.5],
        }
        show(method, pd.DataFrame(columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=[*DESIGNS, HEAT_SHOCK])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for name in arguments.studies:
            if name == HEAT_SHOCK:
                heat_shock(runtime)
            else:
                study(name, runtime)


if __name__ == "__main__":
    main()
