"""Each method's predictions for proteins that it did not learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import make_predictor
from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known
from fuseloc.ensemble.folds import out_of_fold
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.localizer import Localizer
from fuseloc.ensemble.model.published import WITH_BOUNDARY, Observers, infer, node_scores, term_scores
from fuseloc.evaluation.splits import Split
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.published.training_sets import term_labels

Scores = NDArray[np.float64]  # tested protein by component; NaN is no call


@dataclass(frozen=True)
class HeldOut:
    inputs: Inputs
    material: Material
    split: Split
    graph: TermGraph  # the components
    with_boundary: TermGraph

    def _rounds(self, task: str, predict: Callable[[Known, NDArray[np.bool_]], NDArray]) -> NDArray[np.float64]:
        """Runs `predict` on each round's proteins, with their labels hidden. No other method here reads a label."""
        training = self.split.training
        return out_of_fold(
            lambda test: predict(training.without(test), test), self.split.rounds, task, self.material.runtime
        )

    def published(self, methods: Sequence[str], features: str, table: pd.DataFrame) -> dict[str, Scores]:
        """One kernel and one set of SVMs a round serve all these methods. `table` has the features."""
        inputs, wide, runtime = self.inputs, self.with_boundary, self.material.runtime
        scores = node_scores(features, inputs.external, wide, inputs.proteins, inputs.ontology)

        def observe(training: Known, test: NDArray[np.bool_]) -> NDArray:
            observers = Observers.fit(wide, inputs, training, table, scores, runtime)
            return observers.odds(table[test], {name: values[test] for name, values in scores.items()}, runtime)

        odds = self._rounds(f"Folds of the SVMs on {features}", observe)
        components = [wide.column[node] for node in self.graph.nodes]
        return {
            method: infer(method, wide, odds, runtime).probabilities[:, components]
            if method == WITH_BOUNDARY
            else infer(method, self.graph, odds[:, components], runtime).probabilities
            for method in methods
        }

    def fused(self, localizer: Localizer) -> Scores:
        """`localizer` trains from scratch."""
        inputs, split = replace(self.inputs, known=self.split.training), self.split
        folds = localizer.held_out(inputs, split.rounds, split.clusters)
        table = pd.concat(pd.DataFrame(f.probabilities, f.inputs.proteins.ids, f.graph.nodes) for f in folds)
        tested = pd.Index(inputs.proteins.ids)[split.tested]
        return table.reindex(index=tested, columns=self.graph.nodes, fill_value=0).to_numpy()

    def homology(self) -> Scores:
        inputs, predictor = self.inputs, make_predictor("homology", self.material)

        def predict(training: Known, test: NDArray[np.bool_]) -> NDArray:
            labels = term_labels(self.graph, training, inputs.ontology)
            evidence = predictor.fit(labels, self.graph.nodes, test.astype(int)).predict()
            return self.graph.raised(evidence.scores.reindex(inputs.proteins.ids).to_numpy(float)[test])

        return self._rounds("Folds of homology", predict)

    def frequency(self) -> Scores:
        def predict(training: Known, test: NDArray[np.bool_]) -> NDArray:
            labels = term_labels(self.graph, training, self.inputs.ontology)
            shares = (labels == 1).sum(axis=0) / np.maximum((~np.isnan(labels)).sum(axis=0), 1)
            return self.graph.raised(np.tile(shares, (test.sum(), 1)))

        return self._rounds("Folds of frequency", predict)

    def imported(self, evidence: Evidence) -> Scores:
        """A predictor's own scores, propagated to the root."""
        scores = term_scores(evidence, self.graph, self.inputs.proteins, self.inputs.ontology)[self.split.tested]
        return np.where(np.isnan(scores), np.nan, self.graph.raised(np.nan_to_num(scores)))
