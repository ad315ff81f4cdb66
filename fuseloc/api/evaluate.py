"""Cross-validates methods on the same folds, and scores imported predictors beside them."""

import datetime
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import TRAINABLE, choose_built_in
from fuseloc.data.evidence import Evidence
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.inputs import Sequences, load_inputs
from fuseloc.ensemble.localizer import Localizer
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.published import PUBLISHED_METHODS, WITH_BOUNDARY, term_graph
from fuseloc.ensemble.run_record import inputs_record
from fuseloc.ensemble.sources import Sources, Words, takes_sources, words
from fuseloc.errors import FuselocError
from fuseloc.evaluation.held_out import HeldOut, Scores
from fuseloc.evaluation.run_warnings import records_warnings
from fuseloc.evaluation.scoring import Scorer, metrics_table, stacked, tests_table
from fuseloc.evaluation.splits import make_split
from fuseloc.features.published.characterization import DEFAULT_FEATURES, LANGUAGE_MODEL, characterize, check_features
from fuseloc.fgga.graph import MIN_POSITIVES
from fuseloc.runtime import Progress, running, silent

log = logging.getLogger(__name__)
METHODS = (*PUBLISHED_METHODS, "fused", "homology", "frequency")
DEFAULT_METHODS = ("flat", WITH_BOUNDARY, "fused")
ALL_TERMS = "all"


@dataclass(frozen=True)
class Evaluation:
    """The tables of docs/evaluate.md. `scope` is `all`, or the imported predictor whose terms and proteins count."""

    metrics: pd.DataFrame  # a row for each method and imported predictor
    shared: pd.DataFrame  # the same measures, by scope
    tests: pd.DataFrame
    terms: pd.DataFrame  # by method and term
    depths: pd.DataFrame  # by method and depth
    calibration: pd.DataFrame
    curves: pd.DataFrame  # by scope and method
    folds: pd.DataFrame  # the tested proteins
    probabilities: dict[str, pd.DataFrame]  # by method: tested protein by term
    run: dict[str, Any]


def _score_methods(
    held_out: HeldOut, own: Mapping[str, Scores], imported: Mapping[str, Scores], threshold: float
) -> Evaluation:
    """Every measure and test, for the predictions of our `own` methods and of `imported` predictors."""
    scorer, split = Scorer.of(held_out, threshold), held_out.split
    scopes = {ALL_TERMS: {name: scorer.score(scores) for name, scores in own.items()}}
    measured = dict(scopes[ALL_TERMS])
    for predictor, theirs in imported.items():
        measured[predictor] = scorer.shared_with(theirs, called_only=False).score(theirs)
        narrowed = scorer.shared_with(theirs, called_only=True)
        scopes[predictor] = {name: narrowed.score(scores) for name, scores in {**own, predictor: theirs}.items()}
    terms = stacked({name: each.terms for name, each in measured.items()})
    by_depth = terms.dropna().groupby(["method", "depth"], as_index=False)
    curves = {scope: stacked({name: each[name].curves for name in each}) for scope, each in scopes.items()}
    ids = pd.Index(held_out.inputs.proteins.ids, name="id")[split.tested]
    return Evaluation(
        metrics=metrics_table(measured),
        shared=stacked({scope: metrics_table(each) for scope, each in scopes.items()}, "scope"),
        tests=stacked({scope: tests_table(each) for scope, each in scopes.items()}, "scope"),
        terms=terms,
        depths=by_depth.agg(terms=("auc", "size"), auc=("auc", "mean"), aupr=("aupr", "mean")),
        calibration=stacked({name: each.calibration for name, each in measured.items()}),
        curves=stacked(curves, "scope"),
        folds=pd.DataFrame({"id": ids, "cluster": split.clusters[split.tested], "fold": split.rounds[split.tested]}),
        probabilities={name: pd.DataFrame(p, ids, held_out.graph.nodes) for name, p in {**own, **imported}.items()},
        run={"split": split.description, "threshold": threshold, "methods": list(own), "imported": list(imported)},
    )


def _names(given: Words) -> list[str]:
    return list(dict.fromkeys(" ".join(words(given)).lower().replace(",", " ").split()))


def _check(
    methods: Sequence[str], folds: int | None, date: datetime.date | None, threshold: float, sources: Sources
) -> None:
    if unknown := [method for method in methods if method not in METHODS]:
        raise FuselocError(f"there is no method {unknown[0]!r}; choose from {', '.join(METHODS)}")
    if not sources.known:
        raise FuselocError("evaluate needs known locations to score against; give them with --known")
    if folds is not None and (folds < 2 or date):
        raise FuselocError("--folds must be 2 or more, and does not go with --split-date")
    if not 0 < threshold <= 1:
        raise FuselocError(f"--threshold must be above 0 and at most 1, not {threshold}")
    if sources.network and "fused" not in methods:
        log.warning("Only the method fused uses the network.")


def _as_date(date: datetime.date | str | None) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(date) if isinstance(date, str) else date
    except ValueError as error:
        raise FuselocError(f"--split-date takes a day such as 2017-12-31, not {date!r}") from error


def _imported(held_out: HeldOut, external: Sequence[Evidence], taken: Sequence[str]) -> dict[str, Scores]:
    found = {}
    for evidence in external:
        name, scores = evidence.predictor, held_out.imported(evidence)
        if np.isnan(scores[:, 1:]).all():
            log.warning("%s is not scored: it has no call for the tested proteins on any term of the graph.", name)
        else:
            found[f"{name} (imported)" if name in (*taken, ALL_TERMS) else name] = scores
    return found


@takes_sources
@records_warnings
def evaluate(
    proteins: Sequences,
    *,
    methods: Words = None,
    features: Words = None,
    min_count: int = MIN_POSITIVES,
    prosite: FilePath | None = None,
    folds: int | None = None,
    clusters: FilePath | None = None,
    split_date: datetime.date | str | None = None,
    threshold: float = 0.5,
    keep_apart: bool = False,
    preset: str = "default",
    esm_dir: FilePath | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **sources: Any,
) -> Evaluation:
    """Scores `methods` on proteins that they did not learn from, beside term frequency and any imported predictors.

    Everything is fitted again for each fold, from no shipped weights.

    Args:
        proteins: A FASTA file, or sequences by id.
        methods: `flat`, `flat-propagated`, `fgga-cc`, `fgga-cc+`, `fused` or `homology`; one or several.
        features: The feature sets. Each published method runs once with each.
        folds: How many folds of whole homology clusters to make. By default five, or those of `clusters`.
        clusters: A file with each protein's cluster or fold, in place of the computed clusters.
        split_date: In place of folds, train on the annotations up to this day and test on later ones.
        threshold: The probability at which a term is called.
        keep_apart: Score the imported predictors without giving their calls to the methods.
        min_count, prosite, preset, esm_dir, scheduler, jobs, progress: As for `Localizer`.

    Returns:
        `metrics` and the other tables, and each method's held-out `probabilities`. `save_evaluation` writes them.
    """
    given, date = Sources(**sources), _as_date(split_date)
    chosen = _names([*(_names(methods) or DEFAULT_METHODS), "frequency"])
    _check(chosen, folds, date, threshold, given)
    published = [method for method in chosen if method in PUBLISHED_METHODS]
    feature_sets = (_names(features) or [DEFAULT_FEATURES]) if published else []
    for name in feature_sets:
        check_features(name, prosite)

    with running(jobs, progress=progress, esm_dir=esm_dir, scheduler=scheduler) as runtime:
        embedder = load_model(preset=preset).embedder
        as_given = load_inputs(proteins, given, runtime)
        choose_built_in(as_given.predictors, as_given.network is not None, TRAINABLE)
        loaded = as_given.take(as_given.proteins.canonical_order)
        inputs = replace(loaded, external=[]) if keep_apart else loaded
        known = inputs.usable_known(date)
        if date and not known.labelled.any():
            raise FuselocError(f"no location is dated {date} or earlier; a split by date needs a GAF with --known")
        graph, _ = term_graph(known, inputs.ontology, min_count, boundary=False)
        wide, deleted = term_graph(known, inputs.ontology, min_count, WITH_BOUNDARY in chosen)
        plain_sets = [name for name in feature_sets if name != LANGUAGE_MODEL]
        tables = {name: characterize(name, inputs.proteins, inputs.external, prosite) for name in plain_sets}
        material = Material(inputs.proteins, inputs.network, None, runtime)
        split = make_split(inputs, material, folds, clusters, date)
        if LANGUAGE_MODEL in feature_sets:
            material.embeddings = embedder.embed(inputs.proteins.sequences, runtime)
            tables[LANGUAGE_MODEL] = characterize(LANGUAGE_MODEL, inputs.proteins, embeddings=material.embeddings)

        held_out, own = HeldOut(inputs, material, split, graph, wide), {}
        for name in feature_sets:
            for method, scores in held_out.published(published, name, tables[name]).items():
                own[f"{method} ({name})" if len(feature_sets) > 1 else method] = scores
        localizer = Localizer(preset=preset, from_scratch=True, min_count=min_count, **vars(runtime))
        others = {
            "fused": lambda: held_out.fused(localizer),
            "homology": held_out.homology,
            "frequency": held_out.frequency,
        }
        own |= {method: predict() for method, predict in others.items() if method in chosen}
        evaluation = _score_methods(held_out, own, _imported(held_out, loaded.external, list(own)), threshold)

    evaluation.run.update(
        features=feature_sets,
        min_count=min_count,
        preset=preset,
        keep_apart=keep_apart,
        ontology=inputs.ontology.version,
        boundary_terms=[node for node in wide.nodes if node not in graph.column],
        deleted_links=[link._asdict() for link in deleted],
        **inputs_record(inputs),
    )
    tested = pd.Index(as_given.proteins.ids, name="id").intersection(evaluation.folds["id"], sort=False)
    return replace(
        evaluation,
        folds=evaluation.folds.set_index("id").loc[tested].reset_index(),
        probabilities={name: table.loc[tested] for name, table in evaluation.probabilities.items()},
    )
