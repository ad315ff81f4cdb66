"""What `annotate` returns, and how probabilities become its tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.locations import COMPLEX, Scheme
from fuseloc.data.ontology import Ontology, members
from fuseloc.data.proteins import Protein
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.folds import FOLDS
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.run_record import Tally, as_json, inputs_record, run_record
from fuseloc.ensemble.thresholds import Rule, called_locations
from fuseloc.features.signals.descriptors import Signal, found_signals
from fuseloc.fgga.fused.factors import at_places
from fuseloc.fgga.fused.reasons import FactorOdds
from fuseloc.fgga.graph import TermGraph

LEAST_LISTED, LEAST_EXPLAINED = 0.01, 0.05
SUPPORT_COLUMNS = ["id", "source", "other", "weight"]
_DECIMALS = 4
_SHORTEST_RELIABLE = 30  # residues; the training sets have almost none shorter


@dataclass(frozen=True)
class Annotation:
    """The results of `annotate`. Each table is the file of the same name."""

    locations: pd.DataFrame
    go_terms: pd.DataFrame
    boundary_terms: pd.DataFrame  # as `go_terms`, for the processes that occur in a component
    most_specific: pd.DataFrame  # id, description, go_id, complex: the rows of annotations.gaf
    reasons: pd.DataFrame
    support: pd.DataFrame
    signals: pd.DataFrame
    graph: dict[str, dict[str, Any]]
    run: dict[str, Any]
    proteins: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "length", "aliases"]))
    blind_calls: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "target"]))

    @classmethod
    def joined(cls, pieces: Iterable["Annotation"]) -> "Annotation":
        pieces = list(pieces)
        names = [field.name for field in fields(cls) if field.type is pd.DataFrame]
        tables = {name: pd.concat([getattr(piece, name) for piece in pieces], ignore_index=True) for name in names}
        return cls(**tables, graph=pieces[-1].graph, run=pieces[-1].run)

    def in_order(self, ids: Sequence[str]) -> "Annotation":
        """With each table's rows in the order of these ids."""
        position = pd.Index(ids).get_indexer
        tables = {name: table for name, table in vars(self).items() if isinstance(table, pd.DataFrame)}
        order = {name: np.argsort(position(table["id"]), kind="stable") for name, table in tables.items()}
        return replace(self, **{name: tables[name].iloc[rows].reset_index(drop=True) for name, rows in order.items()})


@dataclass(frozen=True)
class Prediction:
    """The graph's probabilities for some proteins, protein by term, before they are made into tables."""

    inputs: Inputs
    graph: TermGraph
    probabilities: NDArray[np.float64]
    converged: NDArray[np.bool_]
    odds: FactorOdds | None = None  # the published methods give no reasons
    support: Sequence[pd.DataFrame] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)
    checksums: Mapping[str, str] = field(default_factory=dict)

    @property
    def usable(self) -> NDArray[np.bool_]:
        """Base rates alone are no prediction."""
        has_sequence = np.array([bool(sequence) for sequence in self.inputs.proteins.sequences])
        return has_sequence & self.odds.heard if self.odds else has_sequence

    def table(self) -> pd.DataFrame:
        values = np.where(self.usable[:, None], self.probabilities, np.nan)
        return pd.DataFrame(values, pd.Index(self.inputs.proteins.ids, name="id"), list(self.graph.nodes))


def location_probabilities(graph: TermGraph, probabilities: NDArray, scheme: Scheme) -> NDArray[np.float64]:
    """A location that a model has no term for gets 0."""
    places = ["|".join(node for node in members(place) if node in graph.column) for place in scheme.places.values()]
    table = np.zeros((len(probabilities), len(places)))
    if any(places):
        table[:, list(map(bool, places))] = at_places(graph, probabilities, list(filter(None, places)))
    return table


def _go_components(graph: TermGraph, ontology: Ontology) -> NDArray[np.bool_]:
    return np.array([node.startswith("GO:") and ontology.is_component(node) for node in graph.nodes])


def described_graph(graph: TermGraph, ontology: Ontology) -> dict[str, dict[str, Any]]:
    shown = _go_components(graph, ontology)
    return {
        node: {
            "name": ontology.name(node),
            "parents": [graph.nodes[parent] for parent in graph.parents[term] if shown[parent]],
            "depth": int(graph.depths[term]),
            "annotatable": ontology.terms[node].annotatable,
        }
        for term, node in enumerate(graph.nodes)
        if shown[term]
    }


def _notes(prediction: Prediction) -> list[str]:
    def note(protein: Protein, heard: bool, converged: bool) -> str:
        length = len(protein.sequence)
        remarks = (
            protein.note,
            f"only {length} residues: too short to trust" * (0 < length < _SHORTEST_RELIABLE),
            "no source made a call" * (length > 0 and not heard),
            "the graph did not converge" * (not converged),
        )
        return "; ".join(filter(None, remarks))

    return list(map(note, prediction.inputs.proteins, prediction.usable, prediction.converged))


class _TableMaker:
    """The tables for one `Prediction`. Calls are made on the rounded probabilities, so that a reader can check them."""

    def __init__(self, prediction: Prediction, rule: Rule) -> None:
        ontology, scheme = prediction.inputs.ontology, prediction.inputs.scheme
        self.known = prediction.inputs.known.locations(scheme, ontology)
        self.prediction, self.ontology, self.scheme, graph = prediction, ontology, scheme, prediction.graph
        self.ids = np.array(prediction.inputs.proteins.ids, dtype=object)
        self.usable = prediction.usable[:, None]
        self.terms = prediction.probabilities.round(_DECIMALS) * self.usable
        self.places = location_probabilities(graph, prediction.probabilities, scheme).round(_DECIMALS)
        self.places_called = called_locations(self.places, rule.locations, rule.likeliest) & self.usable
        self.terms_called = (self.terms >= rule.terms) & self.usable
        for column, place in enumerate(scheme.places.values()):
            if place in graph.column:  # a called location is called in GO too, whatever its probability
                self.terms_called |= self.places_called[:, [column]] & graph.lineage[graph.column[place]]
        self.components = _go_components(graph, ontology)
        self.leaves = graph.leaves(graph.raised(self.terms_called & self.components)) & self.components
        self.leaves[:, 0] = False  # the root says nothing

    def locations(self) -> pd.DataFrame:
        names, known = np.array(self.scheme.locations, dtype=object), self.known
        return pd.DataFrame(
            {
                "id": self.ids,
                "location": np.where(self.usable[:, 0], names[self.places.argmax(axis=1)], ""),
                "locations": [";".join(names[called]) for called in self.places_called],
                **dict(zip(names, np.where(self.usable, self.places, np.nan).T, strict=True)),
                "known": [";".join(own) for own in known],
                "note": _notes(self.prediction),
            }
        )

    def term_table(self, boundary: bool) -> pd.DataFrame:
        nodes = np.array(self.prediction.graph.nodes, dtype=object)
        shown = np.array([not self.ontology.is_component(node) for node in nodes]) if boundary else self.components
        rows, columns = np.nonzero(((self.terms >= LEAST_LISTED) | self.terms_called) & shown)
        names = np.array([self.ontology.name(node) for node in nodes], dtype=object)
        texts = {"id": self.ids[rows], "go_id": nodes[columns], "name": names[columns]}
        table = pd.DataFrame(texts, dtype=object)
        return table.assign(probability=self.terms[rows, columns], called=self.terms_called[rows, columns])

    def most_specific(self) -> pd.DataFrame:
        nodes, (rows, columns) = np.array(self.prediction.graph.nodes, dtype=object), np.nonzero(self.leaves)
        descriptions = np.array([protein.description for protein in self.prediction.inputs.proteins], dtype=object)
        complexes = np.array([COMPLEX in self.ontology.ancestors(node) for node in nodes])
        return pd.DataFrame(
            {
                "id": self.ids[rows],
                "description": descriptions[rows],
                "go_id": nodes[columns],
                "complex": complexes[columns],
            }
        )

    def reasons(self) -> pd.DataFrame:
        odds, graph, names = self.prediction.odds, self.prediction.graph, self.scheme.locations
        if odds is None:
            return pd.DataFrame(columns=["id", "target"])
        explained = self.places_called | (self.places >= LEAST_EXPLAINED) & self.usable
        for row, known in enumerate(self.known):
            explained[row, [names.index(name) for name in known]] = self.usable[row]
        terms = np.flatnonzero(self.leaves.any(axis=0))
        nodes = [graph.nodes[term] for term in terms.tolist()]
        rows, columns = np.nonzero(np.hstack([explained, self.leaves[:, terms]]))
        shifts = odds.shifts(graph, [*self.scheme.places.values(), *nodes])
        table = {"id": self.ids[rows], "target": np.array([*names, *nodes], dtype=object)[columns]}
        return pd.DataFrame(table | {source: shift[rows, columns].round(2) + 0.0 for source, shift in shifts})

    def support(self) -> pd.DataFrame:
        if not self.prediction.support:
            return pd.DataFrame(columns=SUPPORT_COLUMNS)
        support = pd.concat(self.prediction.support, ignore_index=True)
        support = support.assign(
            row=pd.Index(self.ids).get_indexer(support["id"]), weight=support["weight"].astype(float).round(3)
        )
        return support[support["row"] >= 0].sort_values(["row", "source"], kind="stable")[SUPPORT_COLUMNS]

    def signals(self) -> pd.DataFrame:
        rows = [
            (p.id, *signal)
            for p in self.prediction.inputs.proteins
            if p.sequence
            for signal in found_signals(p.sequence)
        ]
        return pd.DataFrame(rows, columns=["id", "signal", *Signal._fields[1:]])


def annotations(
    predictions: Iterable[Prediction], threshold: float | None, options: Mapping[str, Any], files: Sequence[FilePath]
) -> Iterator[Annotation]:
    """Each prediction's tables, with the record of the run up to there."""
    for number, prediction in enumerate(predictions):
        inputs, scheme = prediction.inputs, prediction.inputs.scheme
        if not number:
            rule, tally = Rule.of(scheme, prediction.thresholds, threshold), Tally(scheme.locations)
            record = run_record(files, prediction.checksums) | inputs_record(inputs)
            record["versions"]["ontology"] = inputs.ontology.version
            record |= {
                "options": {name: as_json(value) for name, value in options.items()},
                "taxon": inputs.organism.taxa[0],
                "locations": scheme.locations,
                "thresholds": dict(zip(scheme.locations, rule.locations.tolist(), strict=True)),
                "term_threshold": rule.terms,
            }
        tables, known = _TableMaker(prediction, rule), inputs.usable_known()
        locations, reasons = tables.locations(), tables.reasons()
        tally.add(locations, reasons)
        rows = np.flatnonzero(known.labelled & prediction.usable)
        labels = known.take(rows).labels(list(scheme.places.values()), inputs.ontology)
        tally.check(labels, location_probabilities(prediction.graph, prediction.probabilities[rows], scheme))
        yield Annotation(
            locations,
            tables.term_table(boundary=False),
            tables.term_table(boundary=True),
            tables.most_specific(),
            reasons,
            tables.support(),
            tables.signals(),
            described_graph(prediction.graph, inputs.ontology),
            record | tally.so_far(FOLDS),
        )
