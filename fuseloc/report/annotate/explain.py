"""Why one protein got its calls."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_file
from fuseloc.ensemble.result import Annotation
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.report.annotate import wording
from fuseloc.report.annotate.names import NameIndex, display_name
from fuseloc.report.annotate.reading import COLUMNS, as_annotation, read_annotation
from fuseloc.report.annotate.subgraph import subgraph_svg
from fuseloc.report.rendering import write_text

_FACTS = ("id", "gene", "description", "note", "basis", "blind_location", "blind_probability", "membrane")


def _aligned(rows: list[list[str]], indent: int = 2) -> list[str]:
    """Lines of columns, without the columns that are empty."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = ([cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width] for row in rows)
    return [(" " * indent + "  ".join(cells)).rstrip() for cells in padded]


def _supporter(row: Any) -> list[str]:
    identity = f"{row.identity:.0%} identical" if pd.notna(row.identity) else ""
    places = row.locations.replace(";", ", ")
    return [display_name(row.other, row.gene), row.species, identity, f"weight {row.weight:.3g}", places]


@dataclass(frozen=True)
class Explanation:
    """One protein's calls and their reasons. `print` shows them as text.

    The fields from `id` to `membrane` are the protein's cells in locations.tsv.
    """

    id: str
    gene: str
    description: str
    note: str
    basis: str
    blind_location: str
    blind_probability: float
    membrane: str
    locations: pd.DataFrame  # location, probability, called, known, threshold; the likeliest first
    go_terms: pd.DataFrame  # go_id, name, probability, called
    reasons: pd.DataFrame  # by location or GO id: how far each source moved it, in log odds; NaN for no call
    support: pd.DataFrame  # the partners and homologues that counted, as in support.tsv
    signals: pd.DataFrame  # signal, start, end, probability
    subgraph: str = field(repr=False)  # SVG

    def save_subgraph(self, path: FilePath) -> None:
        """Writes the GO subgraph to `path`, which must end in .svg."""
        if Path(path).suffix.lower() != ".svg":
            raise InputError(path, "the subgraph is SVG; give a name that ends in .svg")
        with output_file(path, command="explain") as partial:
            write_text(partial, self.subgraph)

    def __str__(self) -> str:
        heading = display_name(self.id, self.gene) + (f" ({self.note})" if self.note else "")
        blocks = [[heading, self.description]]
        if len(self.locations):
            blocks += [self._locations(), self._facts(), self._reasons(), self._support(), self._signals()]
        return "\n\n".join("\n".join(filter(None, lines)) for lines in blocks if any(lines))

    def _locations(self) -> list[str]:
        rows = []
        for name, probability, called, known, threshold in self.locations.itertuples(index=False):
            call = "called" if probability >= threshold else f"called only as {'known' if known else 'the likeliest'}"
            marks = ", ".join([call] * called + ["known"] * (known and not (called and probability < threshold)))
            rows.append([name, f"{probability:.2f}", f"(threshold {threshold:.2f})", marks])
        return ["Locations", *_aligned(rows)]

    def _facts(self) -> list[str]:
        blind = f"{self.blind_location}, {self.blind_probability:.2f}"
        return [
            self.basis and f"Basis: {self.basis} ({wording.BASES[self.basis]})",
            self.blind_location and f"Blind call, without its own or its family's annotations: {blind}",
            self.membrane and f"Membrane: {self.membrane}",
        ]

    def _reasons(self) -> list[str]:
        if self.reasons.empty:
            return ["This model does not give reasons for its calls."]
        headings = {row.location: f"{row.location}, {row.probability:.2f}" for row in self.locations.itertuples()}
        headings |= {
            row.go_id: f"{row.name} ({row.go_id}), {row.probability:.2f}" for row in self.go_terms.itertuples()
        }
        width = self.reasons.columns.str.len().max()
        lines = ["Why: how far each source moved each call, in log odds (+ towards, - away)"]
        for target, shifts in self.reasons.iterrows():
            lines.append(f"  {headings.get(target, target)}")
            strongest_first = shifts.dropna().sort_values(key=abs, ascending=False, kind="stable")
            lines += [f"    {source:{width}}  {shift:+z.2f}" for source, shift in strongest_first.items()]
        silent = self.reasons.isna().all()
        if silent.any():
            lines.append(f"  No call from {', '.join(silent.index[silent])}")
        described = [[name, wording.SOURCES.get(name, wording.OTHER_SOURCE)] for name in silent.index[~silent]]
        return [*lines, "  The sources", *_aligned(described, 4)]

    def _support(self) -> list[str]:
        lines = []
        for source, rows in self.support.groupby("source", sort=False):
            lines += [f"  {source}", *_aligned(list(map(_supporter, rows.itertuples())), 4)]
        return ["Homologues and partners that counted", *lines] if lines else []

    def _signals(self) -> list[str]:
        rows = [
            [row.signal, f"residues {row.start}-{row.end}", f"{row.probability:.2f}" * pd.notna(row.probability)]
            for row in self.signals.itertuples()
        ]
        return ["Sorting signals", *(_aligned(rows) or ["  none found"])]


def _locations(protein: Annotation) -> pd.DataFrame:
    row = protein.locations.iloc[0]
    table = pd.DataFrame({"location": protein.run["locations"]})
    table["probability"] = row[table["location"]].to_numpy(dtype=float)
    table["called"] = table["location"].isin(row["locations"].split(";"))
    table["known"] = table["location"].isin(row["known"].split(";"))
    table["threshold"] = table["location"].map(protein.run["thresholds"])
    return table.dropna().sort_values("probability", ascending=False, kind="stable", ignore_index=True)


def _one_protein(name: str, results: Annotation | FilePath) -> Annotation:
    whole = as_annotation(results, tables=["locations", "proteins"])
    names = NameIndex(whole)
    rows = names.find(str(name))
    if len(rows) != 1:
        candidates = some(names.ids[row] for row in rows)
        problem = f"{name!r} could be {candidates}; give the whole id" if rows else f"no protein is named {name!r}"
        raise FuselocError(problem) if isinstance(results, Annotation) else InputError(results, problem)
    found = names.ids[rows[0]]
    if not isinstance(results, Annotation):
        return read_annotation(results, only=found)
    tables = {table: getattr(whole, table) for table in COLUMNS}
    return replace(whole, **{table: rows[rows["id"] == found].reset_index(drop=True) for table, rows in tables.items()})


def explain(protein: str, results: Annotation | FilePath) -> Explanation:
    """One protein's calls and the reasons for them.

    Args:
        protein: Any of its names, in any letter case: its id, gene, UniProt accession or entry name, or an alias.
        results: What `annotate` returned, or the folder that it wrote.

    Returns:
        The protein's rows of each table, and its GO subgraph.
    """
    own = _one_protein(protein, results)
    # In the first release, a user's location could have the name of one of these columns.
    row = own.locations.iloc[0].drop(own.run["locations"])
    facts = {name: row.get(name, "") for name in _FACTS}
    tables = {name: getattr(own, name).drop(columns="id") for name in ("go_terms", "support", "signals")}
    return Explanation(
        **facts,
        **tables,
        locations=_locations(own),
        reasons=own.reasons.drop(columns="id").set_index("target"),
        subgraph=subgraph_svg(own, display_name(facts["id"], facts["gene"])),
    )
