"""eggNOG-mapper (Cantalapiedra et al. 2021) and InterProScan (Jones et al. 2014), which assign GO terms."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import GO_ID
from fuseloc.data.ontology import PROPAGATED
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.readers.tables import Table, plain
from fuseloc.errors import InputError


def read(path: Path) -> Iterator[Answer]:
    """Each protein's components. The column of GO ids moves between versions, so the whole row is searched."""
    table, ontology = Table(path), load_ontology()
    table.find_header(lambda cells: "seedortholog" in plain("".join(cells)).replace("eggnog", ""))
    id_at = table.column("query", "queryname") or 0
    listed: dict[str, set[str | None]] = defaultdict(set)
    rows = []
    for line, cells in table.rows(max(id_at + 1, 2), "the result of eggNOG-mapper or InterProScan"):
        rows.append((line, name := cells[id_at]))
        listed[name] |= {ontology.resolve(f"GO:{digits}") for digits in GO_ID.findall(" ".join(cells))}
    calls = {}
    for name, nodes in listed.items():
        components = {node: 1.0 for node in nodes if node and ontology.is_component(node)}
        calls[name] = dict.fromkeys(components.keys() - ontology.inherited(components) - PROPAGATED, 1.0)
    if not any(calls.values()):
        raise InputError(path, "holds no predictions: it has no GO component, which InterProScan gives with --goterms")
    return (Answer(line, name, calls[name]) for line, name in rows)


EGGNOG_MAPPER = Tool(
    title="eggNOG-mapper", classes={}, signature=r"\bseed_(eggNOG_)?ortholog\b|@1\|root\b", read=read, scored=False
)
INTERPROSCAN = Tool(
    title="InterProScan", classes={}, signature=r"^\S+?\W+[0-9a-f]{32}\W+\d+\W", read=read, scored=False
)
