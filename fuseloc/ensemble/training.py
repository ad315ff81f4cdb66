"""Makes a model, the shipped one and a user's alike: first the heads, and then the weights."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.sequence import FoldHeads, Recipe
from fuseloc.data.evidence import SEQUENCE
from fuseloc.ensemble.folds import FOLDS, Folds, cluster_folds, each_fold, homology_clusters
from fuseloc.ensemble.fusion import Fusion, weights_name
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.files import Published, load_model
from fuseloc.ensemble.model.fused import FUSED, Model, TrainingProteins
from fuseloc.ensemble.model.published import PUBLISHED_METHODS, PublishedModel
from fuseloc.ensemble.result import Prediction
from fuseloc.ensemble.thresholds import EXACTNESS, best_thresholds
from fuseloc.errors import FuselocError
from fuseloc.features.homology.relatives import Relatives
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.features.published.characterization import LANGUAGE_MODEL
from fuseloc.fgga.fused.factors import Factors, Weights, at_places, products, with_sets
from fuseloc.fgga.fused.likelihood import Likelihood, base_odds
from fuseloc.fgga.graph import TermGraph, supported_terms
from fuseloc.runtime import Runtime

if TYPE_CHECKING:
    from fuseloc.ensemble.localizer import Localizer

HEADS = 5
_USUAL = Recipe()
_KEPT_SOURCES = (0.3, 1.2)  # the range of each protein's chance of keeping an optional source


def fit_heads(
    embedder: Embedder, inputs: Inputs, material: Material, graph: TermGraph, folds: Folds, recipe: Recipe = _USUAL
) -> Model:
    """A model whose heads are trained from nothing, and whose probabilities are the heads' own."""
    known, locations = inputs.usable_known(), list(inputs.scheme.places.values())
    places = with_sets(graph, locations)
    rows = np.array(sorted(np.flatnonzero(known.labelled), key=inputs.proteins.digests.__getitem__), np.int64)
    labels = known.take(rows).labels(places, inputs.ontology)
    head_of = np.unique(folds[rows], return_inverse=True)[1] % HEADS
    if head_of.max(initial=0) == 0:
        raise FuselocError("training needs known proteins from several families; give more with --known")
    start, loss = base_odds(graph, labels, places), Likelihood(graph, places, locations)
    vectors = np.zeros((len(known), embedder.width)) if material.embeddings is None else material.embeddings
    heads = FoldHeads.fit(vectors[rows], labels, head_of, loss, start, recipe, material.runtime)
    return Model(embedder, graph, heads, Relatives.of(inputs.proteins.take(rows).sequences, head_of), start)


def fit_weights(fusion: Fusion, folds: Folds, exactness: float = EXACTNESS) -> tuple[dict[str, Weights], dict]:
    """Weights for all sources, which hold whichever of them a later run has, and the locations' thresholds.

    The sequence is fitted first. The others are fitted as additions to it, while each is hidden from some proteins
    at random.
    """
    labels, graph = fusion.labels, fusion.graph
    sequence, *others = observations = [*fusion.given(), *fusion.observed(fusion.learned_evidence(labels, folds))]
    factors = fusion.fit(fusion.starting_factors(observations, labels), [sequence], labels)

    random, count = np.random.default_rng(0), len(labels)
    kept = random.uniform(*_KEPT_SOURCES, count)
    if others := [observed.silenced(random.random(count) > kept) for observed in others]:
        factors = fusion.fit(factors, [sequence, *others], labels, frozen=[SEQUENCE])
    weights = {weights_name(o): factors.weights[o.predictor] for o in observations if o.predictor in factors.weights}

    places = list(fusion.inputs.scheme.places.values())
    probabilities = at_places(graph, products(graph, Factors(graph, factors.weights).odds(observations)), places)
    truth = fusion.known.labels(places, fusion.inputs.ontology)
    placed = (truth == 1).any(axis=1)
    return weights, dict(zip(places, best_thresholds(truth[placed], probabilities[placed], exactness), strict=True))


@dataclass
class Trainer:
    """Trains as a `Localizer`'s settings say."""

    settings: "Localizer"
    runtime: Runtime

    def __post_init__(self) -> None:
        if (method := self.settings.method) not in (FUSED, *PUBLISHED_METHODS):
            raise FuselocError(f"there is no method {method!r}; choose from {FUSED}, {', '.join(PUBLISHED_METHODS)}")
        self.base = load_model(self.settings.model, self.settings.preset)

    def fit(self, inputs: Inputs) -> Model | Published:
        for tool, why in inputs.failures.items():  # a model that lacks a source would be wrong for a long time
            raise FuselocError(f"{tool} failed, so no model was trained: {why}")
        inputs = inputs.take(inputs.proteins.canonical_order)
        return self._fused(inputs) if self.settings.method == FUSED else self._published(inputs)

    def _material(self, inputs: Inputs) -> Material:
        vectors = self.base.embedder.embed(inputs.proteins.sequences, self.runtime)
        return Material(inputs.proteins, inputs.network, vectors, self.runtime)

    def _published(self, inputs: Inputs) -> Published:
        own = self.settings
        embedder = self.base.embedder if own.features == LANGUAGE_MODEL else None
        vectors = embedder.embed(inputs.proteins.sequences, self.runtime) if embedder else None
        model = PublishedModel.fit(inputs, own.method, own.features, own.min_count, own.prosite, vectors, self.runtime)
        return Published(model, embedder)

    def _fused(self, inputs: Inputs) -> Model:
        """From scratch, nothing of the base model is kept but its embedder, which never saw a label."""
        base, known, material = self.base, inputs.usable_known(), self._material(inputs)
        from_scratch, min_count = self.settings.from_scratch, self.settings.min_count
        folds = cluster_folds(homology_clusters(material.hits, inputs.proteins), inputs.proteins, FOLDS, known.labelled)
        if from_scratch:
            terms = [*supported_terms(known, inputs.ontology, min_count), *inputs.scheme.places.values()]
            base = fit_heads(base.embedder, inputs, material, TermGraph.from_ontology(inputs.ontology, terms), folds)
        fusion = Fusion(base, inputs, material, known, min_count=min_count)
        fitted, thresholds = fit_weights(fusion, folds)

        # One set of weights, whatever organism the model is later used on: they were fitted to go together.
        sources = sorted({source for own in base.weights.values() for source in own if fusion.has_sequence})
        inherited = {source: base.weights_for(inputs.organism, source) for source in sources}
        rows = np.flatnonzero(known.labelled)
        vectors = None if material.embeddings is None else material.embeddings[rows]
        kept = TrainingProteins(inputs.proteins.take(rows), known.take(rows), folds[rows], vectors, fusion.learners)
        return replace(
            base,
            weights={inputs.organism.name: {s: table for s, table in inherited.items() if table is not None} | fitted},
            thresholds=thresholds if from_scratch else base.thresholds,
            added_terms=tuple(node for node in fusion.graph.nodes if node not in base.graph.column),
            reads_sequence=fusion.has_sequence,
            training_proteins=kept if fusion.learners else None,
            about={"proteins": len(rows), "terms": len(fusion.graph), "sources": sorted(fitted)}
            | {"from_scratch": from_scratch},
        )

    def cross_validate(self, inputs: Inputs, folds: int | ArrayLike, clusters: ArrayLike | None) -> list[Prediction]:
        """A prediction for each fold's proteins, from a fit to the other folds."""
        order = inputs.proteins.canonical_order
        inputs, ontology = inputs.take(order), inputs.ontology
        proteins, known, material = inputs.proteins, inputs.usable_known(), self._material(inputs)
        groups = homology_clusters(material.hits, proteins) if clusters is None else np.asarray(clusters)[order]
        if isinstance(folds, int):
            outer = cluster_folds(groups, proteins, folds, known.labelled)
        elif np.shape(folds) != order.shape:
            raise FuselocError(f"folds must be a number, or have one entry for each of the {len(order):,} proteins")
        else:
            outer = np.asarray(folds)[order]
        components = filter(ontology.is_component, supported_terms(known, ontology, max(self.settings.min_count, 1)))
        graph = TermGraph.from_ontology(ontology, components) if self.settings.from_scratch else None

        def predict(test: np.ndarray) -> Prediction:
            rows, shown = np.flatnonzero(test), known.without(test)
            training = replace(inputs, known=shown)
            if self.settings.method != FUSED:
                return self._published(training).predict(inputs.take(rows), self.settings.prosite, self.runtime)
            inner = cluster_folds(groups, proteins, FOLDS, shown.labelled)
            model = fit_heads(self.base.embedder, training, material, graph, inner) if graph else self.base
            fusion = Fusion(model, inputs, material, shown, graph)
            odds, support = fusion.learn(fusion.labels, inner, rows)
            return fusion.propagate(odds, rows, support)

        return [prediction for _, prediction in each_fold(predict, outer, "Folds", self.runtime)]
