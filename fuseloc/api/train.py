"""`fuseloc.train`: a model from the user's own annotations, for a related species or a new assembly."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from fuseloc.api.annotate import Sequences
from fuseloc.connectors.builtin import Material
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.annotator import Annotator, term_graph, wanted_learners
from fuseloc.ensemble.answers import check_predictors, known_folds
from fuseloc.ensemble.arranged import in_canonical_order, usable_known
from fuseloc.ensemble.inputs import Inputs, SourceOptions, Sources, load_inputs
from fuseloc.ensemble.model.files import Published, load_model
from fuseloc.ensemble.model.fused import Model, References
from fuseloc.ensemble.model.published import PUBLISHED_METHODS, PublishedModel
from fuseloc.ensemble.training import fit_heads, fit_thresholds, fit_weights
from fuseloc.errors import FuselocError
from fuseloc.features.published.characterization import DEFAULT_FEATURES, LANGUAGE_MODEL
from fuseloc.fgga.graph import MIN_POSITIVES, TermGraph, supported_terms
from fuseloc.runtime import Progress, limited_threads, silent

FUSED = "fused"


def train_fused(base: Model, inputs: Inputs, material: Material, from_scratch: bool, min_count: int) -> Model:
    """`from_scratch` keeps nothing of `base` but its embedder, which never saw a label."""
    known, ontology = usable_known(inputs), inputs.ontology
    folds = known_folds(material, known)
    if from_scratch:
        terms = supported_terms(known, ontology, min_count)
        graph = TermGraph.from_ontology(ontology, [*terms, *inputs.scheme.places.values()])
        base = fit_heads(base.embedder, inputs, material, graph, known, folds)
    graph, learners = term_graph(base, inputs, known, min_count), wanted_learners(inputs)
    annotator = Annotator(base, inputs, material, graph, learners)
    fitted = fit_weights(annotator, known, folds)

    # One set of weights, whatever organism the model is later used on: they were fitted to go together.
    sources = sorted({source for own in base.weights.values() for source in own if annotator.has_sequence})
    inherited = {
        source: table for source in sources if (table := base.weights_for(inputs.organism, source)) is not None
    }
    rows = np.flatnonzero(known.labelled)
    vectors = None if material.embeddings is None else material.embeddings[rows]
    return replace(
        base,
        weights={inputs.organism.name: inherited | fitted},
        thresholds=fit_thresholds(annotator, fitted, known, folds) if from_scratch else base.thresholds,
        added_terms=tuple(node for node in graph.nodes if node not in base.graph.column),
        reads_sequence=annotator.has_sequence,
        references=References(inputs.proteins.take(rows), known.take(rows), folds[rows], vectors, tuple(learners))
        if learners
        else None,
        about={"proteins": len(rows), "terms": len(graph), "sources": sorted(fitted), "from_scratch": from_scratch},
    )


def train(
    proteins: Sequences,
    *,
    method: str = FUSED,
    from_scratch: bool = False,
    features: str = DEFAULT_FEATURES,
    min_count: int = MIN_POSITIVES,
    prosite: FilePath | None = None,
    preset: str = "default",
    esm_dir: FilePath | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **options: Unpack[SourceOptions],
) -> Model | Published:
    """A model for `annotate(model=...)` and `save_model`. The options are those of `fuseloc train`."""
    method, features, sources = method.lower(), features.lower(), Sources(**options)
    if method not in (FUSED, *PUBLISHED_METHODS):
        raise FuselocError(f"there is no method {method!r}; choose from {FUSED}, {', '.join(PUBLISHED_METHODS)}")
    if not sources.known:
        raise FuselocError("train needs known locations to learn from; give them with --known")
    with limited_threads(jobs) as jobs:
        base, inputs = load_model(preset=preset), load_inputs(proteins, sources, jobs, progress)
        inputs, _ = in_canonical_order(inputs)
        if not usable_known(inputs).labelled.any():
            raise FuselocError("no protein with a known location is left to learn from")
        for tool, why in inputs.failures.items():  # a model that lacks a source would be wrong for a long time
            raise FuselocError(f"{tool} failed, so no model was trained: {why}")
        check_predictors(inputs)
        embeds = method == FUSED or features == LANGUAGE_MODEL
        vectors = base.embedder.embed(inputs.proteins.sequences, jobs, progress, esm_dir, scheduler) if embeds else None
        if method == FUSED:
            material = Material(inputs.proteins, inputs.network, vectors, jobs, progress)
            return train_fused(base, inputs, material, from_scratch, min_count)
        published = PublishedModel.fit(
            inputs, method=method, features=features, min_count=min_count, prosite=prosite, embeddings=vectors,
            jobs=jobs, progress=progress,
        )  # fmt: skip
        return Published(published, base.embedder if embeds else None)
