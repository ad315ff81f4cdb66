"""Makes a model, the shipped one and a user's alike: first the heads, and then the weights."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuseloc.connectors.builtin.sequence import FoldHeads, Recipe
from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.known import Known
from fuseloc.ensemble.folds import FOLDS, Folds, cluster_folds, each_fold
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.files import Published, load_model
from fuseloc.ensemble.model.fused import FUSED, HEADS, Model, TrainingProteins
from fuseloc.ensemble.model.published import PUBLISHED_METHODS, PublishedModel
from fuseloc.ensemble.prediction import Prediction
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.fusion import Fusion, Weighings, fitted_rows, weights_name
from fuseloc.ensemble.steps.method import FusedMethod
from fuseloc.ensemble.thresholds import EXACTNESS, best_thresholds
from fuseloc.errors import FuselocError
from fuseloc.features.homology.relatives import Relatives
from fuseloc.features.published.characterization import LANGUAGE_MODEL
from fuseloc.fgga.fused.factors import Weights, at_places, products, with_sets
from fuseloc.fgga.fused.likelihood import LOCATION_IMPORTANCE, Likelihood, base_odds
from fuseloc.fgga.fused.observed import Observed
from fuseloc.fgga.graph import TermGraph, supported_terms
from fuseloc.runtime import Runtime

if TYPE_CHECKING:
    from fuseloc.ensemble.localizer import Localizer

log = logging.getLogger(__name__)
_KEPT_SOURCES = (0.3, 1.2)  # the range of each protein's chance of keeping an optional source


def fit_heads(cohort: Cohort, known: Known, graph: TermGraph) -> Model:
    """A model whose heads are trained from nothing on a cohort's known proteins, and that has no other weights."""
    inputs, material, rows = cohort.inputs, cohort.material, np.flatnonzero(known.labelled)
    locations = list(inputs.scheme.places.values())
    places = with_sets(graph, locations)
    labels = known.take(rows).labels(places, inputs.ontology)
    folds = cluster_folds(cohort.families, inputs.proteins, HEADS, known.labelled)[rows]
    if folds.max(initial=0) == 0:
        raise FuselocError("training needs known proteins from several families; give more with --known")
    start, loss = (
        base_odds(graph, labels, places),
        Likelihood(graph, places, dict.fromkeys(locations, LOCATION_IMPORTANCE)),
    )
    embedder = cohort.model.embedder
    vectors = np.zeros((len(known), embedder.width)) if material.embeddings is None else material.embeddings
    heads = FoldHeads.fit(vectors[rows], labels, folds, loss.gradient, start, Recipe(), material.runtime)
    return Model(embedder, graph, heads, Relatives.of(inputs.proteins.take(rows).sequences, folds), start)


def randomly_hidden(observations: Sequence[Observed]) -> list[Observed]:
    """Each source hidden from some proteins, so that its weights hold whichever others a later run has."""
    random, count = np.random.default_rng(0), observations[0].context.shape[1]
    kept = random.uniform(*_KEPT_SOURCES, count)
    return [observed.scaled(np.less_equal(random.random(count), kept)) for observed in observations]


def fit_weights(fusion: Fusion, folds: Folds) -> tuple[dict[str, Weights], dict[str, float]]:
    """Weights for all sources, and the locations' thresholds. The sequence is fitted first; the others add to it."""
    network, rows, graph = (
        fusion.partners.out_of_fold() if fusion.partners else None,
        fitted_rows(fusion.labels),
        fusion.graph,
    )
    sequence, labels = fusion.sequence.take(rows), fusion.on_all_places(fusion.labels[rows])
    others = fusion.observe([*fusion.given(network), *fusion.learned(fusion.labels, folds)], network, rows, sequence)
    observations = [sequence, *others]
    factors = fusion.fit(fusion.starting_factors(observations, labels), [sequence], labels)
    if others:
        factors = fusion.fit(factors, [sequence, *randomly_hidden(others)], labels, frozen=[SEQUENCE])
    weights = {weights_name(o): factors.weights[o.predictor] for o in observations if o.predictor in factors.weights}

    places = list(fusion.inputs.scheme.places.values())
    probabilities = at_places(graph, products(graph, factors.odds(observations)), places)
    truth = fusion.cohort.known.take(rows).labels(places, fusion.inputs.ontology)
    placed = (truth == 1).any(axis=1)
    return weights, dict(zip(places, best_thresholds(truth[placed], probabilities[placed], EXACTNESS), strict=True))


@dataclass
class Trainer:
    """Trains as a `Localizer`'s settings say."""

    settings: "Localizer"
    runtime: Runtime

    def __post_init__(self) -> None:
        if (method := self.settings.method) not in (FUSED, *PUBLISHED_METHODS):
            raise FuselocError(f"there is no method {method!r}; choose from {FUSED}, {', '.join(PUBLISHED_METHODS)}")
        base = load_model(self.settings.model, self.settings.preset)
        self.base = replace(base, training_proteins=None, predictors=(), literal=False)
        if self.settings.from_scratch or method != FUSED:  # only the embedder is used, which never saw a label
            self.base = replace(self.base, library=None, reads_sequence=method == FUSED)

    def gather(self, inputs: Inputs, clusters: ArrayLike | None = None) -> Cohort:
        if self.settings.method != FUSED:
            inputs = replace(inputs, predictors=frozenset([SEQUENCE]))
        cohort = Cohort.gather(self.base, inputs, self.runtime, self.settings.library)
        if clusters is not None:
            cohort.families = np.asarray(clusters)[np.argsort(cohort.row_of)]
        return cohort

    def fit(self, inputs: Inputs) -> Model | Published:
        for tool, why in inputs.failures.items():  # a model that lacks a source would be wrong for a long time
            raise FuselocError(f"{tool} failed, so no model was trained: {why}")
        cohort = self.gather(inputs)
        return self._fused(cohort) if self.settings.method == FUSED else self._published(cohort.inputs)

    def _published(self, inputs: Inputs) -> Published:
        own = self.settings
        embedder = self.base.embedder if own.features == LANGUAGE_MODEL else None
        vectors = embedder.embed(inputs.proteins.sequences, self.runtime) if embedder else None
        model = PublishedModel.fit(inputs, own.method, own.features, own.min_count, own.prosite, vectors, self.runtime)
        return Published(model, embedder)

    def _fused(self, cohort: Cohort) -> Model:
        inputs, known, from_scratch, min_count = (
            cohort.inputs,
            cohort.known,
            self.settings.from_scratch,
            self.settings.min_count,
        )
        if from_scratch:
            terms = [*supported_terms(known, inputs.ontology, min_count), *inputs.scheme.places.values()]
            cohort.model = fit_heads(cohort, known, TermGraph.from_ontology(inputs.ontology, terms))
        base, fusion = cohort.model, Fusion(cohort, min_count=min_count, trusts_labels=from_scratch, for_reuse=True)
        folds = cluster_folds(cohort.families, inputs.proteins, FOLDS, known.labelled)
        if fusion.refits or from_scratch:
            FusedMethod(fusion).ask_partners()
            fitted, thresholds = fit_weights(fusion, folds)
        else:
            log.warning("These labels are too few or too lopsided to learn weights from; the model only keeps them.")
            fitted, thresholds = {}, {}

        # One set of weights, whatever organism the model is later used on: they were fitted to go together.
        sources = sorted({source for own in base.weights.values() for source in own if fusion.has_sequence})
        inherited = {source: base.weights_for(inputs.organism, source) for source in sources}
        rows = np.flatnonzero(known.labelled)
        vectors = None if cohort.material.embeddings is None else cohort.material.embeddings[rows]
        kept = TrainingProteins(inputs.proteins.take(rows), known.take(rows), folds[rows], vectors, fusion.learners)
        about = {
            "proteins": len(rows),
            "terms": len(fusion.graph),
            "sources": sorted(fitted),
            "from_scratch": from_scratch,
        }
        return replace(
            base,
            weights={inputs.organism.name: {s: table for s, table in inherited.items() if table is not None} | fitted},
            thresholds=thresholds if from_scratch else base.thresholds,
            added_terms=tuple(node for node in fusion.graph.nodes if node not in base.graph.column),
            reads_sequence=fusion.has_sequence,
            training_proteins=kept if fusion.learners else None,
            predictors=tuple(sorted(inputs.predictors or ())),
            about=about | {"tools": [evidence.predictor for evidence in inputs.external], "min_count": min_count},
        )

    def cross_validate(self, cohort: Cohort, folds: Folds) -> Iterator[Prediction]:
        """Each fold's prediction from a model that is trained from nothing on the other folds."""
        inputs, ontology, known, least = (
            cohort.inputs,
            cohort.inputs.ontology,
            cohort.known,
            max(self.settings.min_count, 1),
        )
        graph = TermGraph.from_ontology(
            ontology, filter(ontology.is_component, supported_terms(known, ontology, least))
        )

        def predict(test: NDArray[np.bool_]) -> Prediction:
            rows, shown = np.flatnonzero(test), known.without(test)
            if self.settings.method != FUSED:
                model = self._published(replace(inputs, known=shown))
                return replace(
                    model.predict(inputs.take(rows), self.settings.prosite, self.runtime), labels=known.take(rows)
                )
            cohort.model = fit_heads(cohort, shown, graph)
            method = FusedMethod(Fusion(cohort, graph, trusts_labels=True))
            method.ask_partners()
            method.weighings = Weighings([method.fusion.learn(test, hidden=test)])
            return method.propagate(rows, blind=True)

        return (prediction for _, prediction in each_fold(predict, folds, "Folds", self.runtime))
