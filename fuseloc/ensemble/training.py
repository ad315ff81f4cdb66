"""The two steps that make a model, the shipped one and a user's alike: the heads, and then the weights."""

import numpy as np
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.sequence import FoldHeads, Recipe
from fuseloc.data.known import Known, Labels
from fuseloc.ensemble.annotator import Annotator, Folds, wanted_learners, weights_name
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.thresholds import EXACTNESS, best_thresholds
from fuseloc.errors import FuselocError
from fuseloc.features.homology.relatives import Relatives
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.fused.factors import Factors, Weights, at_places, products, with_sets
from fuseloc.fgga.fused.likelihood import Likelihood, base_odds
from fuseloc.fgga.fused.observed import SEQUENCE, Observed
from fuseloc.fgga.graph import TermGraph

HEADS = 5
_USUAL = Recipe()
_KEPT_SOURCES = (0.3, 1.2)  # the range of each protein's chance of keeping an optional source


def fit_heads(
    embedder: Embedder,
    inputs: Inputs,
    material: Material,
    graph: TermGraph,
    known: Known,
    folds: Folds,
    recipe: Recipe = _USUAL,
) -> Model:
    """A model with heads trained from nothing, which takes them at their word and has no other weights."""
    locations = list(inputs.scheme.places.values())
    places = with_sets(graph, locations)
    rows = np.array(sorted(np.flatnonzero(known.labelled), key=inputs.proteins.digests.__getitem__), np.int64)
    labels = known.take(rows).labels(places, inputs.ontology)
    head_of = np.unique(folds[rows], return_inverse=True)[1] % HEADS
    if head_of.max(initial=0) == 0:
        raise FuselocError("training needs known proteins from several families; give more with --known")
    start = base_odds(graph, labels, places)
    vectors = np.zeros((len(known), embedder.width)) if material.embeddings is None else material.embeddings
    loss = Likelihood(graph, places, locations)
    heads = FoldHeads.fit(vectors[rows], labels, head_of, loss, start, recipe, material.jobs, material.progress)
    return Model(embedder, graph, heads, Relatives.of(inputs.proteins.take(rows).sequences, head_of), start)


def _observations(annotator: Annotator, labels: Labels, folds: Folds) -> list[Observed]:
    return [*annotator.given(known_too=True), *annotator.observed(annotator.learned_evidence(labels, folds))]


def fit_weights(annotator: Annotator, known: Known, folds: Folds) -> dict[str, Weights]:
    """Weights for all of an annotator's sources, which hold whichever of them a later run has.

    The sequence is fitted first. The others are fitted as additions to it, while each is hidden from some proteins
    at random.
    """
    labels = annotator.labels(known)
    sequence, *others = observations = _observations(annotator, labels, folds)
    factors = annotator.fit(annotator.starting_factors(observations, labels), [sequence], labels)

    random, count = np.random.default_rng(0), len(labels)
    kept = random.uniform(*_KEPT_SOURCES, count)
    if others := [observed.silenced(random.random(count) > kept) for observed in others]:
        factors = annotator.fit(factors, [sequence, *others], labels, frozen=[SEQUENCE])
    return {weights_name(o): factors.weights[o.predictor] for o in observations if o.predictor in factors.weights}


def fit_thresholds(
    annotator: Annotator, weights: dict[str, Weights], known: Known, folds: Folds, exactness: float = EXACTNESS
) -> dict[str, float]:
    """The default thresholds, from out-of-fold calls of the locations."""
    observations, graph = _observations(annotator, annotator.labels(known), folds), annotator.graph
    fitted = {o.predictor: weights[weights_name(o)] for o in observations if weights_name(o) in weights}
    places = list(annotator.inputs.scheme.places.values())
    probabilities = at_places(graph, products(graph, Factors(graph, fitted).odds(observations)), places)
    labels = known.labels(places, annotator.inputs.ontology)
    placed = (labels == 1).any(axis=1)
    return dict(zip(places, best_thresholds(labels[placed], probabilities[placed], exactness), strict=True))


def fused_from_scratch(
    inputs: Inputs, material: Material, graph: TermGraph, training: Known, folds: Folds
) -> NDArray[np.float64]:
    """Probabilities, protein by term, from heads and weights that know only `training`."""
    # The embedder is only carried along: the vectors are in `material`.
    model = fit_heads(load_model(preset="fast").embedder, inputs, material, graph, training, folds)
    annotator = Annotator(model, inputs, material, graph, wanted_learners(inputs))
    verdict, _ = annotator.learn(annotator.given(known_too=True), annotator.labels(training), folds, slice(None))
    return annotator.beliefs(verdict).probabilities
