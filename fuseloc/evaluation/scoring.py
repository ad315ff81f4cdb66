"""Scores held-out predictions against the truth, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.known import Labels
from fuseloc.data.ontology import members
from fuseloc.evaluation.held_out import HeldOut, Scores
from fuseloc.evaluation.statistics import paired_tests
from fuseloc.fgga import measures
from fuseloc.fgga.fused.factors import at_places
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.published.training_sets import term_labels

_CURVE_POINTS = 200


class MethodMeasures(NamedTuple):
    """One method's results."""

    metrics: dict[str, float]
    terms: pd.DataFrame
    calibration: pd.DataFrame
    curves: pd.DataFrame
    hierarchical_f: NDArray[np.float64]  # for each protein


@dataclass(frozen=True)
class Scorer:
    """GO measures use real GO terms only, as cafaeval does. Nodes that fuseloc adds count only towards locations."""

    graph: TermGraph
    go_graph: TermGraph
    terms: pd.DataFrame  # go_id, name, depth, information
    labels: Labels  # tested protein by GO term
    places: Mapping[str, str]  # by location
    location_labels: Labels
    threshold: float

    @classmethod
    def of(cls, held_out: HeldOut, threshold: float) -> "Scorer":
        graph, split, ontology = held_out.graph, held_out.split, held_out.inputs.ontology
        parents = {node: above for node, above in graph.named_parents.items() if node.startswith("GO:")}
        go_graph = TermGraph.from_parents({node: filter(parents.__contains__, parents[node]) for node in parents})
        labels = term_labels(graph, split.truth, ontology)[:, [graph.column[node] for node in go_graph.nodes]]
        terms = {
            "go_id": go_graph.nodes,
            "name": list(map(ontology.name, go_graph.nodes)),
            "depth": go_graph.depths,
            "information": measures.information_accretion(go_graph, labels),
        }
        scheme = held_out.inputs.scheme.places
        learned = {name: "|".join(filter(graph.column.__contains__, members(place))) for name, place in scheme.items()}
        places = {name: place for name, place in learned.items() if place}
        location_labels = split.truth.labels([scheme[name] for name in places], ontology)[split.tested]
        location_labels[~(location_labels == 1).any(axis=1)] = np.nan  # known only as, say, part of a complex
        return cls(graph, go_graph, pd.DataFrame(terms), labels[split.tested], places, location_labels, threshold)

    def _on_go(self, scores: NDArray) -> NDArray:
        return scores[:, [self.graph.column[node] for node in self.go_graph.nodes]]

    def _on_locations(self, scores: NDArray) -> NDArray:
        return at_places(self.graph, scores, list(self.places.values())) if self.places else scores[:, :0]

    def shared_with(self, scores: Scores, called_only: bool) -> "Scorer":
        """A scorer for the terms that a predictor scores and, if `called_only`, the proteins that it calls."""
        silent = np.isnan(scores) if called_only else np.broadcast_to(np.isnan(scores).all(axis=0), scores.shape)
        no_location = self._on_locations(~silent * 1.0) == 0
        return replace(
            self,
            labels=np.where(self._on_go(silent), np.nan, self.labels),
            location_labels=np.where(no_location, np.nan, self.location_labels),
        )

    def score(self, scores: Scores) -> MethodMeasures:
        """No call counts as a score of 0, but for calibration, where it does not count."""
        rows = (self.labels == 1).any(axis=1)
        labels, given = self.labels[rows], self._on_go(scores)[rows]
        values = np.nan_to_num(given)
        called = values >= self.threshold
        terms = self.terms.join(measures.term_areas(labels, values))[~np.isnan(labels).all(axis=0)]
        best = measures.threshold_curve(labels, values).nlargest(1, "f").iloc[0]
        hierarchical = measures.hierarchical_measures(self.go_graph, labels, called)
        flat = measures.flat_measures(labels, called)
        located = self._on_locations(np.nan_to_num(scores)) >= self.threshold
        locations = measures.multilabel_measures(self.location_labels, located)._asdict()
        mcc = np.where((self.location_labels == 1).any(axis=0), locations.pop("mcc"), np.nan)
        # The root is always true, and would flatter the measures that pool all cells.
        pooled, pooled_scores = labels[:, 1:], given[:, 1:]
        metrics = {
            "fmax": best["f"],
            "mean_aupr": terms["aupr"].mean(),
            "mean_auc": terms["auc"].mean(),
            "smin": measures.smin(labels, values, self.terms["information"].to_numpy()),
            **{f"hierarchical_{name}": each.mean() for name, each in hierarchical._asdict().items()},
            **{f"flat_{name}": each.mean() for name, each in flat._asdict().items()},
            "calibration_error": measures.calibration_error(pooled, pooled_scores),
            "fmax_threshold": best["threshold"],
            "inconsistent": (self.go_graph.raised(called) & ~called & ~np.isnan(labels)).any(axis=1).mean(),
            "coverage": (~np.isnan(given)).any(axis=1).mean(),
            "proteins": len(labels),
            "terms": len(terms),
            **{f"location_{name}": value for name, value in locations.items()},
            **{f"mcc:{name}": value for name, value in zip(self.places, mcc, strict=True)},
        }
        calibration = measures.calibration_table(pooled, pooled_scores)
        return MethodMeasures(metrics, terms, calibration, _curves(pooled, pooled_scores), hierarchical.f)


def _curves(labels: Labels, scores: Scores) -> pd.DataFrame:
    """The ROC and PR curves over all cells, thinned to evenly spaced points along them."""
    recall, precision, false_rate = measures.ranking_curve(labels, scores)
    kept = np.unique(np.ceil((recall + false_rate) * _CURVE_POINTS / 2), return_index=True)[1]
    curves = pd.DataFrame({"recall": recall, "precision": precision, "false_positive_rate": false_rate})
    return curves.iloc[np.union1d(kept, np.arange(len(curves))[-1:])]


def stacked(tables: Mapping[str, pd.DataFrame], column: str = "method") -> pd.DataFrame:
    """The tables one below another, with their names in a first column."""
    return pd.concat(tables, names=[column]).reset_index(column).reset_index(drop=True)


def metrics_table(measured: Mapping[str, MethodMeasures]) -> pd.DataFrame:
    return pd.DataFrame([{"method": name, **each.metrics} for name, each in measured.items()])


def tests_table(measured: Mapping[str, MethodMeasures]) -> pd.DataFrame:
    """The paper's tests, between methods that were scored on the same proteins and terms."""
    by_protein = pd.DataFrame({name: each.hierarchical_f for name, each in measured.items()})
    by_term = pd.DataFrame({name: each.terms["auc"] for name, each in measured.items()})
    return stacked({"hierarchical_f": paired_tests(by_protein), "auc": paired_tests(by_term)}, "measure")
