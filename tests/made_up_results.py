"""A result folder in annotate's layout, with random values on the real ontology, for the tests of what reads one."""

import json

import numpy as np
import pandas as pd

from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.readers.tables import write_table
from fuseloc.ensemble.result import described_graph
from fuseloc.fgga.graph import TermGraph

AWKWARD_IDS = [
    "</script><script>window.hacked=1</script>",
    "<img/src=x/onerror=window.hacked=1>",
    '=HYPERLINK("x")',
    "it's&a+b=100%#{x}",
    "NA",
    "001",
    "1e5",
    "__proto__",
]
IDS = ["sp|P04637|P53_HUMAN", "YAL001C", *AWKWARD_IDS, *(f"p{number}" for number in range(110)), "empty"]
SOURCES = ["sequence", "netloc", "homology", "=<b>mine</b>"]
_DEEP_TERMS = ["GO:0005730", "GO:0005743", "GO:0005759", "GO:0005789", "GO:0005829", "GO:0022625", "GO:0000785"]


def write_results(folder, ids=IDS, scheme=COMPARTMENTS, validated=True):
    random, names, ontology = np.random.default_rng(1), scheme.locations, load_ontology()
    graph = TermGraph.from_ontology(ontology, [*COMPARTMENTS.places.values(), *_DEEP_TERMS])
    usable = [name for name in ids if name != "empty"]
    terms = graph.raised(random.random((len(usable), len(graph))) ** 25).round(3)
    chances = pd.DataFrame(random.dirichlet([0.15] * len(names), len(usable)).round(3), usable, names)
    top = chances.idxmax(axis=1)
    called = chances.apply(lambda row: ";".join(row.index[(row >= 0.3) | (row == row.max())]), axis=1)
    known = [[top[name], names[0], ""][row % 3] for row, name in enumerate(usable)]
    locations = pd.concat([top.rename("location"), called.rename("locations"), chances], axis=1).assign(known=known)
    locations = locations.reindex(ids).assign(note=["no sequence" * (name == "empty") for name in ids])

    real = np.array([node.startswith("GO:") for node in graph.nodes])
    go_terms = [
        (usable[row], graph.nodes[node], ontology.name(graph.nodes[node]), terms[row, node], terms[row, node] >= 0.5)
        for row, node in np.argwhere((terms >= 0.01) & real)
    ]
    targets = [(name, place) for name in usable for place in names if chances.loc[name, place] >= 0.05]
    targets += [(usable[row], graph.nodes[node]) for row, node in np.argwhere(graph.leaves((terms >= 0.5) & real))]
    shifts = pd.DataFrame(random.normal(0, 1.5, (len(targets), len(SOURCES))).round(2), columns=SOURCES)
    tables = {
        "locations": locations.rename_axis("id").reset_index(),
        "go_terms": pd.DataFrame(go_terms, columns=["id", "go_id", "name", "probability", "called"]),
        "reasons": pd.DataFrame(targets, columns=["id", "target"]).join(shifts.assign(homology=np.nan)),
        "support": pd.DataFrame(
            [(name, "netloc", other, 0.25) for name in usable for other in usable[1:5]],
            columns=["id", "source", "other", "weight"],
        ),
        "signals": pd.DataFrame([(usable[0], "signal peptide", 1, 22)], columns=["id", "signal", "start", "end"]),
    }
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_table(table, folder / f"{name}.tsv")

    bins = [{"predicted": step / 10, "observed": 0.095 * step, "count": 40 + step} for step in range(1, 10)]
    validation = {"proteins": 80, "folds": 5, "accuracy": 0.825, "calibration_error": 0.01, "calibration": bins}
    run = {
        "options": {"organism": "human", "preset": "default"},
        "inputs": [{"path": "/home/someone/proteins.fasta"}],
        "matches": [{"path": "/home/someone/<i>net.tsv", "kind": "network", "found": 130, "matched": 110}],
        "proteins": len(ids),
        "locations": names,
        "counts": {name: int((top == name).sum()) for name in names},
        "thresholds": dict.fromkeys(names, 0.3),
        "sources": [{"name": name, "calls": len(usable), "influence": shifts[name].abs().mean()} for name in SOURCES],
        "failures": {},
        "validation": validation if validated else None,
    }
    (folder / "run.json").write_text(json.dumps(run))
    (folder / "graph.json").write_text(json.dumps(described_graph(graph, ontology)))
    return folder
