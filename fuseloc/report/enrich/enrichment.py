"""Which locations and GO terms a list of genes has more often than its background does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from fuseloc.data.ontology import COMPONENT_ROOT
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.result import Annotation
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.report.annotate.names import NameIndex
from fuseloc.report.annotate.reading import as_annotation
from fuseloc.report.enrich import SIGNIFICANT
from fuseloc.report.enrich.gene_list import GeneList, Genes, read_gene_list

_DATE = re.compile(r"\d{1,2}-(mar|sep|oct|dec)(-\d+)?|\d{4}-\d\d-\d\d", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Enrichment:
    """The results of `enrich`. Each table is the file of the same name, and `print` gives a summary."""

    locations: pd.DataFrame  # location, observed, expected, p_value, q_value, proteins; the least p-value first
    go_terms: pd.DataFrame  # go_id, name, and then as `locations`
    genes: pd.DataFrame  # name (as it was given), status, id, gene, description, locations
    graph: dict[str, dict[str, Any]]  # the GO terms, as in `Annotation`
    run: dict[str, Any]  # the options, how many proteins were counted, and remarks on the lists

    @property
    def conclusion(self) -> str:
        """The enriched locations, in a sentence."""
        enriched = [
            f"{row.location} ({row.observed:,} against {row.expected:.2f} expected, q = {row.q_value:.2g})"
            for row in self.locations[self.locations["q_value"] <= SIGNIFICANT].itertuples()
        ]
        found = f"enriched in {'; '.join(enriched)}" if enriched else f"enriched in no location at q <= {SIGNIFICANT}"
        count = self.run["listed"]
        return f"Against {self.run['background']:,} proteins, the list of {count:,} is {found}."

    @property
    def specific_terms(self) -> pd.DataFrame:
        """The enriched GO terms that have a smaller p-value than each of their children."""
        least: dict[str, float] = {}
        for go_id, p_value in zip(self.go_terms["go_id"], self.go_terms["p_value"], strict=True):
            for parent in self.graph[go_id]["parents"]:
                least.setdefault(parent, p_value)
        terms = self.go_terms
        return terms[(terms["q_value"] <= SIGNIFICANT) & ~(terms["go_id"].map(least) <= terms["p_value"])]

    def __repr__(self) -> str:
        table = self.locations.drop(columns="proteins").to_string(index=False, float_format="{:.3g}".format)
        terms = self.specific_terms["name"]
        lines = [table, "", self.conclusion, *[f"Enriched GO terms: {some(terms)}."] * (len(terms) > 0)]
        return "\n".join(lines)


def _tested(calls: pd.DataFrame, listed: pd.Index, size: int) -> pd.DataFrame:
    """A one-sided Fisher's exact test of each target in the background's `calls`, with Benjamini and Hochberg's q."""
    totals = calls["target"].value_counts().sort_index()
    hits = calls.assign(place=listed.get_indexer(calls["id"])).query("place >= 0").sort_values("place", kind="stable")
    members: dict[str, list[str]] = {target: [] for target in totals.index}
    for target, protein in zip(hits["target"].tolist(), hits["id"].tolist(), strict=True):
        members[target].append(protein)
    observed = np.array([len(proteins) for proteins in members.values()], dtype=int)
    p_values = hypergeom.sf(observed - 1, size, totals.to_numpy(), len(listed)).clip(0, 1)
    table = pd.DataFrame(
        {
            "target": totals.index,
            "observed": observed,
            "expected": totals.to_numpy() * len(listed) / size,
            "p_value": p_values,
            "q_value": false_discovery_control(p_values),
            "proteins": list(map(";".join, members.values())),
        }
    )
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def _calls(annotation: Annotation, blind: bool) -> pd.DataFrame:
    """`id` and `target` of each called location and GO term."""
    if blind:
        if annotation.blind_calls.empty:
            raise FuselocError("these results have no blind calls; run `fuseloc annotate` again, or leave out --blind")
        return annotation.blind_calls
    locations, terms = annotation.locations, annotation.go_terms[annotation.go_terms["called"]]
    places = locations[["id"]].assign(target=locations["locations"].str.split(";")).explode("target")
    return pd.concat([places, terms[["id"]].assign(target=terms["go_id"])], ignore_index=True)


def _remarks(kind: str, genes: GeneList, uncalled: list[str]) -> list[str]:
    dates = [name for name in genes.missing if _DATE.fullmatch(name)]
    lists = {
        "not found": genes.missing,
        "perhaps turned into dates by a spreadsheet": dates,
        "left out, as each fits several proteins": genes.ambiguous,
        "left out, with no prediction": uncalled,
    }
    remarks = [f"{kind}: {len(names):,} {what}: {some(names, 20)}" for what, names in lists.items() if names]
    return [f"{kind}: read from {genes.origin}"] * bool(genes.origin) + remarks


def _counted(kind: str, source: Genes, genes: GeneList, locations: pd.DataFrame) -> tuple[pd.Index, list[str]]:
    """The ids of a list's proteins that have a prediction, and remarks on the rest."""
    found = locations.iloc[genes.found]
    has_call = found["location"] != ""
    remarks = _remarks(kind, genes, found["id"][~has_call].tolist())
    if not has_call.any():
        problem = "; ".join(remark.removeprefix(f"{kind}: ") for remark in remarks) or "it is empty"
        problem = f"names none of the results' proteins, such as {some(locations['id'][:2])} ({problem})"
        raise InputError(source if isinstance(source, str | PathLike) else kind, problem)
    return pd.Index(found["id"][has_call]), remarks


def _gene_table(genes: GeneList, locations: pd.DataFrame, called: pd.DataFrame) -> pd.DataFrame:
    rows = [found[0] if len(found) == 1 else -1 for found in genes.rows.values()]
    table = locations.reindex(rows)[["id", "gene", "description", "location"]].fillna("").reset_index(drop=True)
    counts = np.array(list(map(len, genes.rows.values())))
    reasons = [counts == 0, counts > 1, table.pop("location") == ""]
    table.insert(0, "name", list(genes.rows))
    table.insert(1, "status", np.select(reasons, ["not found", "ambiguous", "no prediction"], "counted"))
    places = called[called["id"].isin(table["id"])].groupby("id")["target"].agg(";".join)
    return table.assign(locations=[places.get(protein, "") for protein in table["id"]])


def enrich(
    genes: Genes,
    results: Annotation | FilePath,
    *,
    background: Genes | None = None,
    blind: bool = False,
    use_column: str | Sequence[str] = (),
) -> Enrichment:
    """Tests which locations and GO terms are called more often in a list of genes than in its background.

    Args:
        genes: A file, a data frame, or the names themselves. Any name of a protein will do, in any letter case.
        results: What `annotate` returned, or the folder that it wrote.
        background: The genes that could have been on the list, given in the same way. By default, all of the results'.
        blind: Whether to count the blind calls, for a list that comes from the same experiments as the annotations.
        use_column: If `genes` is a table, the title or number of the list's column; also `sheet=NAME`.

    Returns:
        The tables that `fuseloc enrich` writes. `save_enrichment` writes them.
    """
    annotation = as_annotation(results, ["locations", "proteins", "blind_calls" if blind else "go_terms"])
    locations, names = annotation.locations.reset_index(drop=True), NameIndex(annotation)
    choices = [use_column] if isinstance(use_column, str) else list(use_column or ())
    gene_list = read_gene_list(genes, names, choices)
    listed, remarks = _counted("The list", genes, gene_list, locations)
    everyone = pd.Index(locations["id"][locations["location"] != ""])
    if background is not None:
        everyone, more = _counted("The background", background, read_gene_list(background, names), locations)
        added = listed.difference(everyone, sort=False)
        remarks += more + [f"The background: {len(added):,} added from the list: {some(added)}"] * (len(added) > 0)
        everyone = everyone.union(added)

    calls = _calls(annotation, blind)
    calls = calls[everyone.get_indexer(calls["id"]) >= 0]
    places = calls[calls["target"].isin(annotation.run["locations"])]
    components = calls[calls["target"].isin(annotation.graph.keys() - {COMPONENT_ROOT})]
    terms = _tested(components, listed, len(everyone)).rename(columns={"target": "go_id"})
    terms.insert(1, "name", [annotation.graph[go_id]["name"] for go_id in terms["go_id"]])
    return Enrichment(
        _tested(places, listed, len(everyone)).rename(columns={"target": "location"}),
        terms,
        _gene_table(gene_list, locations, places),
        annotation.graph,
        {"options": {"blind": blind, "use_column": choices}, "listed": len(listed), "background": len(everyone)}
        | {"remarks": remarks},
    )
