"""Why one protein got its calls, from the folder that `annotate` wrote."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_file
from fuseloc.ensemble.result import Annotation
from fuseloc.errors import InputError, some
from fuseloc.report.annotate.reading import read_annotation
from fuseloc.report.annotate.subgraph import Subgraphs
from fuseloc.report.rendering import write_text


@dataclass(frozen=True)
class Explanation:
    """One protein's calls and their reasons. `print` shows them as text."""

    id: str
    note: str
    locations: pd.DataFrame  # location, probability, called, known; the likeliest first
    go_terms: pd.DataFrame  # go_id, name, probability, called
    reasons: pd.DataFrame  # by location or GO id: how far each source moved it, in log odds; NaN for no call
    support: pd.DataFrame  # source, other, weight: the partners and homologues that counted
    signals: pd.DataFrame  # signal, start, end
    subgraph: str = field(repr=False)  # SVG

    def save_subgraph(self, path: FilePath) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise InputError(path, "the subgraph is SVG; give a name that ends in .svg")
        with output_file(path, command="explain") as partial:
            write_text(partial, self.subgraph)

    def __str__(self) -> str:
        blocks = [self.id + (f" ({self.note})" if self.note else "")]
        if len(self.locations):
            blocks += [self._locations_text(), self._reasons_text(), self._support_text(), self._signals_text()]
        return "\n\n".join(filter(None, blocks))

    def _locations_text(self) -> str:
        width = self.locations["location"].str.len().max()
        rows = (
            f"  {name:{width}}  {probability:.2f}  {', '.join(['called'] * called + ['known'] * known)}".rstrip()
            for name, probability, called, known in self.locations.itertuples(index=False)
        )
        return "\n".join(["Locations", *rows])

    def _reasons_text(self) -> str:
        if self.reasons.empty:
            return "This model does not give reasons for its calls."
        headings = {row.location: f"{row.location}, {row.probability:.2f}" for row in self.locations.itertuples()}
        headings |= {
            row.go_id: f"{row.name} ({row.go_id}), {row.probability:.2f}" for row in self.go_terms.itertuples()
        }
        width = self.reasons.columns.str.len().max()
        lines = ["Why: how far each source moved each call, in log odds (+ towards, - away)"]
        for target, shifts in self.reasons.iterrows():
            lines.append(f"  {headings.get(target, target)}")
            strongest_first = shifts.dropna().sort_values(key=abs, ascending=False, kind="stable")
            lines += [f"    {source:{width}}  {round(shift, 2) + 0:+.2f}" for source, shift in strongest_first.items()]
        if silent := self.reasons.columns[self.reasons.isna().all()].tolist():
            lines.append(f"  No call from {', '.join(silent)}")
        return "\n".join(lines)

    def _support_text(self) -> str:
        lines = [
            f"  {source}: " + ", ".join(f"{row.other} ({row.weight:.3g})" for row in rows.itertuples())
            for source, rows in self.support.groupby("source", sort=False)
        ]
        return "\n".join(["Partners and homologues that counted, with their weights", *lines]) if lines else ""

    def _signals_text(self) -> str:
        lines = [f"  {name}, residues {start}-{end}" for name, start, end in self.signals.itertuples(index=False)]
        return "\n".join(["Sorting signals", *(lines or ["  none found"])])


def _locations(annotation: Annotation) -> pd.DataFrame:
    row = annotation.locations.iloc[0]
    table = pd.DataFrame({"location": annotation.run["locations"]})
    table["probability"] = row[table["location"]].to_numpy(dtype=float)
    table["called"] = table["location"].isin(row["locations"].split(";"))
    table["known"] = table["location"].isin(row["known"].split(";"))
    return table.dropna().sort_values("probability", ascending=False, kind="stable", ignore_index=True)


def _find_id(wanted: str, folder: FilePath) -> str:
    """The id that `wanted` is, or is one `|`-separated part of, in any letter case."""
    ids, folded = read_annotation(folder, tables=["locations"]).locations["id"].tolist(), wanted.strip().casefold()
    found = [wanted] if wanted in ids else [id for id in ids if folded in (id.casefold(), *id.casefold().split("|"))]
    if len(found) == 1:
        return found[0]
    missing = f"has no protein {wanted!r}; an id is the first word of its FASTA header"
    problem = f"{wanted!r} could be {some(found)}; give the whole id" if found else missing
    raise InputError(Path(folder, "locations.tsv"), problem)


def explain(protein_id: str, folder: FilePath) -> Explanation:
    """One protein's calls and the reasons for them.

    Args:
        protein_id: Its id, UniProt accession or entry name.
        folder: The folder that `annotate` wrote.
    """
    own = read_annotation(folder, only=_find_id(protein_id, folder))
    go_terms, support, signals = (table.drop(columns="id") for table in (own.go_terms, own.support, own.signals))
    name, note = own.locations.loc[0, ["id", "note"]]
    reasons, subgraph = own.reasons.drop(columns="id").set_index("target"), Subgraphs.of(own).svg(0)
    return Explanation(name, note, _locations(own), go_terms, reasons, support, signals, subgraph)
