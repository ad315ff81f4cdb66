"""How a `Prediction` becomes the tables of an `Annotation`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.evidence import MOST_SUPPORT
from fuseloc.data.known import Known
from fuseloc.data.location_names import NUCLEUS, PEROXISOME, PLASTID
from fuseloc.data.ontology import members
from fuseloc.data.sequence_checks import lacks_end, lacks_start
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble import batches
from fuseloc.ensemble.folds import FOLDS
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.prediction import KNOWN, MOST_IF_DOUBTED, PREDICTED, Prediction
from fuseloc.ensemble.result import Annotation
from fuseloc.ensemble.run_record import Tally, as_json, inputs_record, run_record
from fuseloc.ensemble.thresholds import Rule, called_locations
from fuseloc.features.signals.scoring import PEPTIDES
from fuseloc.features.signals.sorting import SortingSignals, read_signals
from fuseloc.fgga.fused.factors import at_places
from fuseloc.fgga.fused.revision import CURATED_PROBABILITY
from fuseloc.runtime import Runtime

LEAST_LISTED, LEAST_EXPLAINED = 0.01, 0.05
SUPPORT_COLUMNS = ["id", "source", "other", "weight", "gene", "species", "identity", "locations"]
_DECIMALS = 4
_SHORTEST_RELIABLE = 30  # residues; the training sets have almost none shorter
_PARTIAL = {
    (False, False): "",
    (True, False): "partial: its N terminus is missing",
    (False, True): "partial: its C terminus is missing",
    (True, True): "partial: either terminus may be missing",
}


class _Calls(NamedTuple):
    """Calls are made on the rounded probabilities, so that a reader can check them."""

    usable: NDArray[np.bool_]
    terms: NDArray[np.float64]
    terms_called: NDArray[np.bool_]
    locations: NDArray[np.float64]
    locations_called: NDArray[np.bool_]


class _Tables:
    def __init__(self, prediction: Prediction, rule: Rule) -> None:
        self.prediction, self.rule, self.inputs = prediction, rule, prediction.inputs
        self.ids, self.scheme = np.array(self.inputs.proteins.ids, dtype=object), self.inputs.scheme
        self.names = np.array(self.scheme.locations, dtype=object)
        doubted = np.zeros(len(self.ids), bool) if prediction.foreign is None else prediction.foreign.astype(bool)
        self.foreign = doubted & (prediction.basis != KNOWN)
        self.curated = self._in_scheme(prediction.curated)
        self.known = self._in_scheme(self.inputs.known) | self.curated

        # Of thousands of terms, a few hundred proteins reach few. The others are left out of all that follows.
        full, blind = prediction.graph, prediction.probabilities if prediction.blind is None else prediction.blind
        least = min(LEAST_LISTED, rule.terms) - 10.0**-_DECIMALS
        reached = (prediction.probabilities.max(axis=0) >= least) | (blind.max(axis=0) >= rule.terms / 2)
        reached[full.columns_among(node for place in self.scheme.places.values() for node in members(place))] = True
        self.graph, columns = full.subgraph(reached)
        self.nodes = np.array(self.graph.nodes, dtype=object)
        self.is_component = np.array(list(map(self.inputs.ontology.is_component, self.nodes)))
        self.in_go = self.is_component & np.array([node.startswith("GO:") for node in self.nodes])
        forced = self.curated & prediction.forces_curated
        self.calls = self.blind = self._calls(
            prediction.probabilities[:, columns], prediction.usable, forced, self.foreign
        )
        if prediction.blind_usable is not None:
            self.blind = self._calls(blind[:, columns], prediction.blind_usable, forced & False, doubted)

    def _in_scheme(self, known: Known | None) -> NDArray[np.bool_]:
        each = known.locations(self.scheme, self.inputs.ontology) if known else [()] * len(self.ids)
        return np.array([[name in own for name in self.names] for own in each], bool).reshape(-1, len(self.names))

    def _calls(self, probabilities: NDArray, usable: NDArray[np.bool_], forced: NDArray, foreign: NDArray) -> _Calls:
        places, graph, rule = list(self.scheme.places.values()), self.graph, self.rule
        terms, locations = probabilities.round(_DECIMALS) * usable[:, None], at_places(graph, probabilities, places)
        # A location that is a set of terms does not follow from what was done to each term.
        locations = np.maximum(locations, forced * CURATED_PROBABILITY)
        locations[foreign] = locations[foreign].clip(max=MOST_IF_DOUBTED)
        locations = locations.round(_DECIMALS)
        locations_called = called_locations(locations, rule.locations, rule.likeliest) & usable[:, None]
        terms_called = (terms >= rule.terms) & usable[:, None]
        for column, place in enumerate(places):
            if place in graph.column:  # a called location is called in GO too, whatever its probability
                terms_called[np.ix_(locations_called[:, column], graph.lineage[graph.column[place]])] = True
        return _Calls(usable, terms, terms_called, locations, locations_called)

    @cached_property
    def _leaves(self) -> NDArray[np.bool_]:
        leaves = self.graph.leaves(self.graph.raised(self.calls.terms_called & self.in_go)) & self.in_go
        leaves[:, 0] = False  # the root says nothing
        return leaves

    def _likeliest(self, calls: _Calls) -> NDArray[np.object_]:
        return np.where(calls.usable, self.names[calls.locations.argmax(axis=1)], "")

    def _notes(self) -> list[str]:
        prediction, notes = self.prediction, []
        for row, protein in enumerate(self.inputs.proteins):
            length = len(protein.sequence)
            remarks = (
                protein.note,
                f"only {length} residues: too short to trust" * (0 < length < _SHORTEST_RELIABLE),
                _PARTIAL[lacks_start(protein), lacks_end(protein)] * (length > 0),
                prediction.foreign[row] if prediction.foreign is not None and self.foreign[row] else "",
                "no source made a call" * (length > 0 and not prediction.usable[row]),
                "the graph did not converge" * bool(prediction.unsettled is not None and prediction.unsettled[row]),
            )
            notes.append("; ".join(filter(None, remarks)))
        return notes

    def locations(self, membrane: list[str] | str) -> pd.DataFrame:
        calls, names, prediction = self.calls, self.inputs.names, self.prediction
        genes = zip((own.gene for own in names), prediction.genes or [""] * len(names), strict=True)
        return pd.DataFrame(
            {
                "id": self.ids,
                "location": self._likeliest(calls),
                "locations": [";".join(self.names[called]) for called in calls.locations_called],
                **dict(zip(self.names, np.where(calls.usable[:, None], calls.locations, np.nan).T, strict=True)),
                "known": [";".join(self.names[known]) for known in self.known],
                "note": self._notes(),
                "gene": [own or in_library for own, in_library in genes],
                "description": [own.description for own in names],
                "basis": np.where(calls.usable, PREDICTED if prediction.basis is None else prediction.basis, ""),
                "blind_location": self._likeliest(self.blind),
                "blind_probability": np.where(self.blind.usable, self.blind.locations.max(axis=1), np.nan),
                "membrane": membrane,
            }
        )

    def terms(self, boundary: bool) -> pd.DataFrame:
        calls, shown = self.calls, ~self.is_component if boundary else self.in_go
        rows, columns = np.nonzero(((calls.terms >= LEAST_LISTED) | calls.terms_called) & shown)
        names = np.array(list(map(self.inputs.ontology.name, self.nodes)), dtype=object)
        table = pd.DataFrame({"id": self.ids[rows], "go_id": self.nodes[columns], "name": names[columns]}, dtype=object)
        return table.assign(probability=calls.terms[rows, columns], called=calls.terms_called[rows, columns])

    def most_specific(self) -> pd.DataFrame:
        rows, columns = np.nonzero(self._leaves & ~self.foreign[:, None])
        descriptions = np.array([protein.description for protein in self.inputs.proteins], dtype=object)
        return pd.DataFrame({"id": self.ids[rows], "description": descriptions[rows], "go_id": self.nodes[columns]})

    def blind_calls(self) -> pd.DataFrame:
        rows, columns = np.nonzero(np.hstack([self.blind.locations_called, self.blind.terms_called & self.in_go]))
        return pd.DataFrame({"id": self.ids[rows], "target": np.r_[self.names, self.nodes][columns]}, dtype=object)

    def reasons(self) -> pd.DataFrame:
        if self.prediction.odds is None:
            return pd.DataFrame(columns=["id", "target"])
        calls, terms = self.calls, np.flatnonzero(self._leaves.any(axis=0))
        explained = (calls.locations_called | (calls.locations >= LEAST_EXPLAINED) | self.known) & calls.usable[:, None]
        rows, columns = np.nonzero(np.hstack([explained, self._leaves[:, terms]]))
        shifts = self.prediction.shifts([*self.scheme.places.values(), *self.nodes[terms]])
        table = {"id": self.ids[rows], "target": np.r_[self.names, self.nodes[terms]][columns]}
        return pd.DataFrame(table | {source: shift[rows, columns].round(2) + 0.0 for source, shift in shifts})

    def support(self) -> pd.DataFrame:
        if not self.prediction.support:
            return pd.DataFrame(columns=SUPPORT_COLUMNS)
        support = pd.concat(self.prediction.support, ignore_index=True).reindex(columns=SUPPORT_COLUMNS)
        texts = {name: support[name].astype(object).fillna("") for name in ("gene", "species", "locations")}
        row, weight = pd.Index(self.ids).get_indexer(support["id"]), support["weight"].astype(float).round(3)
        support = support.assign(row=row, weight=weight, **texts)
        support = support.sort_values(["row", "source", "weight"], ascending=[True, True, False], kind="stable")
        return support.groupby(["row", "source"]).head(MOST_SUPPORT)[SUPPORT_COLUMNS]

    def signals(self, runtime: Runtime) -> SortingSignals:
        prediction, proteins = self.prediction, self.inputs.proteins
        nuclear, peroxisomal = (
            self.calls.terms_called[:, self.graph.columns_among([term])].sum(axis=1) > 0
            for term in (NUCLEUS, PEROXISOME)
        )
        return read_signals(
            proteins, prediction.embedder, runtime, partial=np.array(list(map(lacks_start, proteins))),
            has_plastids=PLASTID not in self.inputs.organism.absent, lacks_end=np.array(list(map(lacks_end, proteins))),
            nuclear=nuclear, peroxisomal=peroxisomal,
        )  # fmt: skip

    def precursors(self, signals: pd.DataFrame) -> pd.DataFrame:
        cleaved = set(signals["id"][signals["signal"].isin(PEPTIDES)])
        rows = [protein[:3] for protein in self.inputs.proteins if protein.id in cleaved]
        return pd.DataFrame(rows, columns=["id", "sequence", "description"])

    def proteins(self) -> pd.DataFrame:
        lengths = list(map(len, self.inputs.proteins.sequences))
        return pd.DataFrame(
            {"id": self.ids, "length": lengths, "aliases": [";".join(n.aliases) for n in self.inputs.names]}
        )

    def described_graph(self) -> dict[str, dict[str, Any]]:
        """The GO components that any of the tables can name."""
        graph = self.graph
        return {
            node: {
                "name": self.inputs.ontology.name(node),
                "parents": [graph.nodes[parent] for parent in graph.parents[term] if self.in_go[parent]],
                "depth": int(graph.depths[term]),
                "annotatable": self.inputs.ontology.terms[node].annotatable,
            }
            for term, node in enumerate(graph.nodes)
            if self.in_go[term]
        }


@dataclass
class Tabulator:
    """Makes the annotations of one run, with its record.

    Attributes:
        thresholds: The model's, by place.
        options: For the record, which also has the checksums of `files` and of those that were `read` already.
    """

    thresholds: Mapping[str, float]
    options: Mapping[str, Any]
    files: Sequence[FilePath | None]
    read: Mapping[str, str]
    runtime: Runtime
    finds_signals: bool

    def _record(self, inputs: Inputs, rule: Rule) -> dict[str, Any]:
        record = run_record(self.files, self.read) | inputs_record(inputs)
        record["versions"]["ontology"] = inputs.ontology.version
        return record | {
            "options": {name: as_json(value) for name, value in self.options.items()},
            "organism": inputs.organism.name,
            "taxon": inputs.organism.taxa[0],
            "locations": inputs.scheme.locations,
            "thresholds": dict(zip(inputs.scheme.locations, rule.locations.tolist(), strict=True)),
            "term_threshold": rule.terms,
        }

    def _annotation(self, prediction: Prediction, rule: Rule, tally: Tally) -> Annotation:
        tables, inputs = _Tables(prediction, rule), prediction.inputs
        found = tables.signals(self.runtime) if self.finds_signals else None
        signals = found.table if found else pd.DataFrame(columns=["id", "signal", "start", "end", "probability"])
        locations, reasons = tables.locations(found.membrane if found else ""), tables.reasons()
        tally.add(locations, reasons)
        if prediction.labels:
            rows = np.flatnonzero(prediction.labels.labelled & tables.blind.usable)
            labels = prediction.labels.take(rows).labels(list(inputs.scheme.places.values()), inputs.ontology)
            tally.check(labels, tables.blind.locations[rows])
        terms, boundary = tables.terms(boundary=False), tables.terms(boundary=True)
        return Annotation(
            locations, terms, boundary, tables.most_specific(), reasons, tables.support(), signals,
            tables.described_graph(), {}, tables.proteins(), tables.blind_calls(), tables.precursors(signals),
        )  # fmt: skip

    def annotations(self, predictions: Iterable[Prediction]) -> Iterator[Annotation]:
        """An annotation for each batch of proteins. Its `run` and `graph` cover all batches up to there."""
        predictions = iter(predictions)
        first = next(predictions)
        rule = Rule.of(first.inputs.scheme, self.thresholds, self.options["threshold"])
        record, tally = self._record(first.inputs, rule), Tally(first.inputs.scheme.locations)
        pieces, graph = [self._annotation(first, rule, tally)], dict[str, Any]()
        del first

        def batch() -> Annotation:
            whole = Annotation.joined(pieces)
            graph.update(whole.graph)
            pieces.clear()
            return replace(whole, graph=dict(graph), run=record | tally.so_far(FOLDS))

        while True:
            if sum(len(piece.locations) for piece in pieces) >= batches.BATCH:
                yield batch()
            if (prediction := next(predictions, None)) is None:
                break
            pieces.append(self._annotation(prediction, rule, tally))
        if pieces:
            yield batch()
