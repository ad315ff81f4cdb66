"""`Annotation`: what `annotate` returns, and what the files and the report are made from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, repr=False)
class Annotation:
    """The results of `annotate`. docs/outputs.md describes the tables, most of which are files of the same name.

    Attributes:
        locations: A row for each protein: its calls, their probabilities, and what they rest on.
        go_terms: The probabilities of GO components.
        boundary_terms: The same, for the processes that occur in a component.
        most_specific: `id`, `description` and `go_id`: the rows of annotations.gaf.
        reasons: How far each source moved each call.
        support: The partners and homologues that counted.
        signals: Sorting signals and membrane segments.
        graph: The terms, by GO id, with their names, parents and depths.
        run: The content of run.json.
        proteins: Each protein's length and other names.
        blind_calls: The locations and terms that `--blind` calls.
        precursors: `id`, `sequence` and `description` of the proteins that have a signal or transit peptide.
    """

    locations: pd.DataFrame
    go_terms: pd.DataFrame
    boundary_terms: pd.DataFrame
    most_specific: pd.DataFrame
    reasons: pd.DataFrame
    support: pd.DataFrame
    signals: pd.DataFrame
    graph: dict[str, dict[str, Any]]
    run: dict[str, Any]
    proteins: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "length", "aliases"]))
    blind_calls: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "target"]))
    precursors: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "sequence", "description"]))

    def __repr__(self) -> str:
        counts = self.locations["location"].replace("", "no call").value_counts()
        listed = ", ".join(f"{name} {count:,}" for name, count in counts.head(4).items()) + ", ..." * (len(counts) > 4)
        return f"<Annotation of {len(self.locations):,} proteins: {listed}; see .locations and .go_terms>"

    @classmethod
    def joined(cls, pieces: Iterable["Annotation"]) -> "Annotation":
        """One annotation from the pieces of a run."""
        pieces = list(pieces)
        names = [field.name for field in fields(cls) if field.type is pd.DataFrame]
        tables = {name: _stacked([getattr(piece, name) for piece in pieces]) for name in names}
        graph = {term: entry for piece in pieces for term, entry in piece.graph.items()}
        return cls(**tables, graph=graph, run=pieces[-1].run)

    def in_order(self, ids: Sequence[str]) -> "Annotation":
        """With each table's rows in the order of these ids."""
        position = pd.Index(ids).get_indexer
        tables = {name: table for name, table in vars(self).items() if isinstance(table, pd.DataFrame)}
        order = {name: np.argsort(position(table["id"]), kind="stable") for name, table in tables.items()}
        return replace(self, **{name: tables[name].iloc[rows].reset_index(drop=True) for name, rows in order.items()})


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
