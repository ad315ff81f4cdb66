"""Observes every source that has weights on the factors, and learns from the user's labels how far to trust each."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.registry import BUILT_IN, NETLOC_PREDICTED, TRAINABLE, make_predictor
from fuseloc.data.evidence import SEQUENCE, Evidence
from fuseloc.data.known import Known, Labels
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology import members
from fuseloc.ensemble.folds import FOLDS, Folds, cluster_folds, each_fold, fold_masks
from fuseloc.ensemble.model.fused import WITHOUT_SEQUENCE
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.reading import sequence_odds
from fuseloc.ensemble.steps.seeds import NetworkEvidence, Partners
from fuseloc.ensemble.steps.terms import factor_graph, is_broad, lacks_negatives
from fuseloc.fgga.fused.factors import (
    Factors,
    Weights,
    carried_over,
    plain_weights,
    products,
    replacing_weights,
    with_sets,
)
from fuseloc.fgga.fused.likelihood import base_odds
from fuseloc.fgga.fused.observed import CALLED, Observed, observe, observe_sequence
from fuseloc.fgga.fused.reasons import FactorOdds
from fuseloc.fgga.graph import MIN_POSITIVES, TermGraph, supported_terms

log = logging.getLogger(__name__)
_CAUTIOUS_WEIGHT = 0.2  # shared among the predictors that the model has no weights for
_TWO_FOLDS_AT_ONCE = 12_000  # up to so many proteins; each fold holds its own evidence in memory
_MOST_TERMS = 320  # that are refitted: about what human's GO annotations support
_TASK = "Weighing the evidence"
_MOST_FITTED = 12_000  # known proteins in one fit of the weights; more change nothing, and take memory
Rows = NDArray[np.int64]


def weights_name(observed: Observed) -> str:
    """Weights that suit a tool's scores would overrate its bare calls, so each has its own."""
    return observed.predictor if observed.scored else f"{observed.predictor} calls"


def share_without_sequence(tools: NDArray | int) -> NDArray:
    """How much each of so many tools counts when they are all there is. They repeat one another in part."""
    return 1 / np.sqrt(np.maximum(tools, 1))


class Weighed(NamedTuple):
    """Some rows, with the factors for them and what those see besides the sequence."""

    rows: Rows
    factors: Factors
    observations: list[Observed]
    support: list[pd.DataFrame]


class Weighings(NamedTuple):
    """Every row weighed blind. Without the library, which adds the family's annotations later, some also with those."""

    blind: list[Weighed]
    informed: Weighed | None = None


class Fusion:
    """A cohort on the factor graph.

    Args:
        cohort: The proteins.
        graph: In place of the model's terms and those that the labels support.
        min_count: The fewest known proteins with which a term is learned.
        trusts_labels: Whether to learn base rates even from a lopsided list, as heads that were trained on it have.
        for_reuse: Whether the weights are fitted to be saved.
    """

    def __init__(
        self,
        cohort: Cohort,
        graph: TermGraph | None = None,
        min_count: int = MIN_POSITIVES,
        trusts_labels: bool = False,
        for_reuse: bool = False,
    ) -> None:
        self.cohort, self.model, self.inputs = cohort, cohort.model, cohort.inputs
        self.has_labels, self._trusts_labels, ontology = cohort.has_labels, trusts_labels, self.inputs.ontology
        min_count = min_count if self.has_labels else self.model.about.get("min_count", min_count)
        self.supported = supported_terms(cohort.known, ontology, min_count) if cohort.known.labelled.any() else []
        own, added = (cohort.known, self.supported) if self.has_labels else (Known.nothing(0), [])
        self.graph = graph or factor_graph(self.model, self.inputs, own, added, cohort.library)
        locations = dict.fromkeys([*COMPARTMENTS.places.values(), *self.inputs.scheme.places.values()])
        self.places = with_sets(self.graph, list(locations))
        self.locations = [place for place in locations if place in self.places]
        self.learners = tuple(name for name in cohort.sources if name in TRAINABLE)
        has_vectors = cohort.material.embeddings is not None
        self.has_sequence = self.model.reads_sequence and SEQUENCE in cohort.sources and has_vectors
        self.uninformed = self._observe_heads(self.model.base_odds[:, None])
        self._for_reuse = for_reuse
        self.partners: Partners | None = None

    def _observe_heads(self, odds: NDArray) -> Observed:
        return observe_sequence(self.graph, carried_over(self.model.graph, odds, self.graph), self.locations)

    @cached_property
    def sequence(self) -> Observed:
        if not self.has_sequence:
            return self.uninformed.take(np.zeros(len(self.cohort), dtype=np.int64))
        return self._observe_heads(sequence_odds(self.cohort))

    @cached_property
    def _is_new(self) -> NDArray[np.bool_]:
        """Which of the places the model has no head for."""
        return np.array([not self.model.graph.column.keys() >= set(members(place)) for place in self.places])

    @cached_property
    def _labelled_columns(self) -> Rows:
        """The places that labels are kept for. Of the library's many terms, only those that enough proteins have."""
        if not self.model.library:
            return np.arange(len(self.places))
        # `supported` has the commonest first. The rarer of the model's own terms follow their parents' refit.
        common = [term for term in self.supported if term in self.model.graph.column][:_MOST_TERMS]
        wanted = {*common, *set(self.supported).difference(self.model.graph.nodes), *self.locations}
        return np.flatnonzero([place in wanted for place in self.places])

    def _labels_of(self, known: Known) -> Labels:
        return known.labels([self.places[column] for column in self._labelled_columns], self.inputs.ontology)

    @cached_property
    def labels(self) -> Labels:
        """Protein by labelled column: what the weights and the trainable predictors may learn from.

        A lopsided list says nothing of how common a place is. It teaches only the terms that the model lacks, and
        for those the proteins that it leaves out stand in for negatives.
        """
        known, ontology, columns = self.cohort.known, self.inputs.ontology, self._labelled_columns
        labels = self._labels_of(known)
        if self._trusts_labels or not self.has_labels:
            return labels
        compartments = self.graph.columns_among(COMPARTMENTS.places.values())
        predicted = products(self.graph, self.sequence.own[:, 0], compartments) if self.has_sequence else None
        broad = is_broad(known.labels(list(self.inputs.scheme.places.values()), ontology), predicted, self._for_reuse)
        new = self._is_new[columns]
        unopposed = new & (labels == 1).any(axis=0) & (lacks_negatives(labels) | (not broad))
        labels[:, unopposed] = labels[:, unopposed] == 1
        if not (broad or self.has_sequence):
            log.warning(
                "The known proteins are few or lopsided, and without the sequence the calls will be as lopsided."
            )
        elif not broad:
            log.info("The known proteins are too few or too alike to refit the weights; they count as annotations.")
            labels[:, ~new] = np.nan
        return labels

    @cached_property
    def refits(self) -> bool:
        return self.has_labels and bool(((self.labels == 1).any(axis=0) & (self.labels == 0).any(axis=0)).any())

    def on_all_places(self, labels: Labels) -> Labels:
        wide = np.full((len(labels), len(self.places)), np.nan, np.float32)
        wide[:, self._labelled_columns] = labels
        return wide

    def given(self, network: NetworkEvidence | None) -> list[Evidence]:
        """The sources that need no labels. Scores count as bare calls where only those have weights to go by."""
        evidence = []
        for tool in self.inputs.external:
            by_calls = self._stored(tool.predictor) is None and self._stored(f"{tool.predictor} calls") is not None
            evidence.append(tool.hardened() if by_calls and not self.refits else tool)
        return evidence + ([network.evidence] if network else [])

    def learned(self, labels: Labels, folds: Folds, support: NDArray[np.bool_] | bool = False) -> list[Evidence]:
        """What the trainable predictors say. No protein's row depends on its own label."""
        taught = np.flatnonzero((labels == 1).any(axis=0) & (labels == 0).any(axis=0))
        places = [self.places[column] for column in self._labelled_columns[taught]]
        predictors = (make_predictor(name, self.cohort.material) for name in self.learners if places)
        return [predictor.fit(labels[:, taught], places, folds).predict(support) for predictor in predictors]

    def observe(
        self, evidence: Iterable[Evidence], network: NetworkEvidence | None, rows: Rows, sequence: Observed
    ) -> list[Observed]:
        """The observed nodes of some rows. `sequence` is theirs."""
        ids, found = np.array(self.inputs.proteins.ids, dtype=object)[rows].tolist(), []
        for part in evidence:
            own = BUILT_IN.get(part.predictor)
            external = own is None and part.predictor != NETLOC_PREDICTED
            observed = observe(part, ids, self.graph, self.inputs.ontology, self.locations, sequence, external)
            if network and self.model.library and (part.predictor == NETLOC_PREDICTED or (own and own.needs_network)):
                observed = observed.scaled(network.trust(self.model.library.trust)[rows])
            found.append(observed)
        return found

    def _stored(self, name: str) -> Weights | None:
        """Weights that were fitted as additions to the sequence are far too weak without it."""
        if self.has_sequence == self.model.reads_sequence:
            return self.model.weights_for(self.inputs.organism, name)
        return self.model.weights.get(WITHOUT_SEQUENCE, {}).get(name)

    def starting_factors(self, observations: Sequence[Observed], labels: Labels | None = None) -> Factors:
        """The model's weights, with cautious ones for a tool that it does not know, and base rates for new terms."""
        stored = {observed.predictor: self._stored(weights_name(observed)) for observed in observations}
        weights = {name: table for name, table in stored.items() if table is not None}
        sources, tools = [name for name in stored if name != SEQUENCE], [e.predictor for e in self.inputs.external]
        if not self.has_sequence and self.model.reads_sequence and weights.keys() == stored.keys() and len(sources) > 1:
            weights |= {name: weights[name] * share_without_sequence(len(sources)) for name in sources}
        elif self.has_sequence or (weights and not self.model.reads_sequence):
            strangers = [name for name in tools if name not in weights]
            weights |= {name: plain_weights(self.graph, _CAUTIOUS_WEIGHT / len(strangers)) for name in strangers}
        else:  # the mean of the sources takes the place of the base rates
            weights = {name: replacing_weights(self.graph, 1 / len(sources)) for name in sources}

        sequence = plain_weights(self.graph, 1.0)
        if labels is not None:
            unset = self._is_new[: len(self.graph)] & (self.uninformed.own[:, 0, 0] == 0)
            sequence[CALLED] = base_odds(self.graph, labels, self.places) * unset
        weights[SEQUENCE] = weights.get(SEQUENCE, pd.DataFrame()).combine_first(sequence)
        return Factors(self.graph, weights)

    def fit(
        self, start: Factors, observations: Sequence[Observed], labels: Labels, frozen: Collection[str] = ()
    ) -> Factors:
        from fuseloc.fgga.fused.fitting import fit_factors  # its optimiser is slow to import, and most runs fit nothing

        return fit_factors(start, observations, labels, self.places, self.inputs.scheme.places.values(), frozen)

    def _weighed(
        self, rows: Rows, evidence: list[Evidence], network: NetworkEvidence | None, factors: Factors | None = None
    ) -> Weighed:
        """By these factors, or else by the model's own."""
        whole = len(rows) == len(self.cohort)
        sequence, ids = self.sequence if whole else self.sequence.take(rows), pd.Index(self.inputs.proteins.ids)[rows]
        observations = self.observe(evidence, network, rows, sequence)
        support = [table[table["id"].isin(ids)] for table in _support(evidence)]
        return Weighed(rows, factors or self.starting_factors([sequence, *observations]), observations, support)

    def apply(self) -> Weighings:
        """With the model's own weights. A trained model's predictors go by the labels that it stores."""
        cohort, network = self.cohort, self.partners.out_of_fold() if self.partners else None
        given, everyone = self.given(network), np.arange(len(cohort))
        if not cohort.stored:
            return Weighings([self._weighed(everyone, given, network)])
        labels, stored_folds = self._labels_of(cohort.stored), cohort.stored_folds

        def without(test: NDArray[np.bool_]) -> Weighed:
            learned = self.learned(np.where(test[:, None], np.float32("nan"), labels), stored_folds, test)
            return self._weighed(np.flatnonzero(test), [*given, *learned], network)

        # A new protein goes into its family's stored fold. One with no family there keeps a fold of its own.
        folds = pd.Series(stored_folds).groupby(cohort.families).transform("min").to_numpy()
        blind = [weighed for _, weighed in each_fold(without, folds)]
        if self.model.library:
            return Weighings(blind)
        return Weighings(blind, self._weighed(everyone, [*given, *self.learned(labels, stored_folds, True)], network))

    def learn(
        self, test: NDArray[np.bool_], hidden: NDArray[np.bool_] | None = None, inner: Folds | None = None
    ) -> Weighed:
        """Weighs the `test` rows, by a fit to no label of the `hidden` ones: by default, of their whole families.

        `inner` are the folds within which the trainable predictors score the other rows.
        """
        families, proteins = self.cohort.families, self.inputs.proteins
        hidden = np.isin(families, families[test]) if hidden is None else hidden
        labels = np.where(hidden[:, None], np.float32("nan"), self.labels)
        network = self.partners.without(hidden) if self.partners else None
        shown = np.isfinite(labels).sum(axis=1) > 0
        inner = cluster_folds(families, proteins, FOLDS, shown) if inner is None else inner
        evidence = [*self.given(network), *self.learned(labels, inner, test)]
        rows = fitted_rows(labels)
        sequence, wide = self.sequence.take(rows), self.on_all_places(labels[rows])
        observations = [sequence, *self.observe(evidence, network, rows, sequence)]
        factors = self.fit(self.starting_factors(observations, wide), observations, wide)
        return self._weighed(np.flatnonzero(test), evidence, network, factors)

    def weigh(self, folds: Folds | None = None) -> Weighings:
        """The model's weights or, where labels can teach better ones, a fit for each fold without that fold.

        `folds` take the place of five folds of whole families.
        """
        if not self.refits:
            return self.apply()
        cohort, labelled = self.cohort, self.cohort.known.labelled
        for name in self.learners:
            make_predictor(name, cohort.material)  # their set-up, once, before the folds' threads all want it
        at_once = 2 if len(cohort) <= _TWO_FOLDS_AT_ONCE else 1
        runtime = replace(cohort.material.runtime, jobs=min(cohort.material.runtime.jobs, at_once))
        informs = folds is None and not self.model.library
        if folds is None:  # with the library, no label may so much as move a protein to another fold
            folds = cluster_folds(cohort.families, self.inputs.proteins, FOLDS, labelled if informs else None)
        learn = partial(self.learn, inner=folds if informs else None)
        blind = list(runtime.map(learn, fold_masks(folds), _TASK))
        return Weighings(blind, learn(~labelled, np.zeros(len(cohort), bool)) if informs else None)

    def odds(self, weighed: Sequence[Weighed], rows: Rows) -> FactorOdds:
        """The factors' log odds for some rows, each from the first part that has it."""
        parts, left = [], np.ones(len(rows), bool)
        for part in weighed:
            if len(here := np.flatnonzero(left & np.isin(rows, part.rows))):
                at, left[here] = np.searchsorted(part.rows, rows[here]), False
                observations = [self.sequence.take(rows[here]), *(observed.take(at) for observed in part.observations)]
                parts.append((here, FactorOdds.of(part.factors, observations, self.uninformed)))
        odds = FactorOdds.joined(parts)
        if not self.has_sequence:
            del odds.falls[SEQUENCE], odds.called[SEQUENCE]
        return odds


def fitted_rows(labels: Labels) -> Rows:
    """The labelled rows or, of very many, an even sample."""
    rows = np.flatnonzero(np.isfinite(labels).any(axis=1))
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_FITTED)).astype(int)]


def _support(evidence: Iterable[Evidence]) -> list[pd.DataFrame]:
    return [part.support.assign(source=part.predictor) for part in evidence if part.support is not None]
