"""Results in annotate's layout, with random values on the real ontology, for the tests of what reads them."""

import json

import numpy as np
import pandas as pd

from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.readers.tables import write_table
from fuseloc.ensemble.result import Annotation
from fuseloc.fgga.graph import TermGraph
from fuseloc.report.annotate.overview import ProteomeReport
from fuseloc.report.annotate.reading import COLUMNS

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
P53, KAR2 = "sp|P04637|P53_HUMAN", "YJL034W"
IDS = [P53, KAR2, *AWKWARD_IDS, *(f"p{number}" for number in range(110)), "empty"]
SOURCES = ["sequence", "netloc", "library", "=<b>mine</b>"]
LONG_TERM = "GO:0033179"  # proton-transporting V-type ATPase, V0 domain
_DEEP_TERMS = ["GO:0005730", "GO:0005743", "GO:0005759", "GO:0005789", "GO:0005829", "GO:0022625", "GO:0000220"]
_NAMES = {  # gene, description, aliases
    P53: ("TP53", "Cellular tumor antigen p53", "P04637;P53_HUMAN;7157"),
    KAR2: ("KAR2", "ATPase that acts as a chaperone, <i>BiP</i>", "GRP78;S000003571;TP53"),
    "p1": ("Dl", "Delta", "twin"),
    "p2": ("dl", "dorsal", "twin"),
    "p3": ("ESR1", "=Estrogen receptor", "ER"),
    "p4": ("PEX5", "Peroxisomal targeting signal 1 receptor", ""),
}
_NOTES = {"empty": "no sequence", "p7": "only 2 residues: too short to trust"}
# A protein's only probabilities, what is known of it, and its blind calls.
_CASES = {
    KAR2: ({"Endoplasmic reticulum": 0.97}, "Endoplasmic reticulum", {"Endoplasmic reticulum": 0.84}),
    "p5": ({"Cytoplasm": 0.12}, "", {"Cytoplasm": 0.12}),
    "p6": ({"Nucleus": 0.9, "Peroxisome": 0.2}, "Peroxisome", {"Nucleus": 0.9}),
    "p7": ({"Nucleus": 0.95}, "", {"Nucleus": 0.95}),
    "p8": ({"Nucleus": 0.9, "Cytoplasm": 0.8}, "Cytoplasm", {"Nucleus": 0.9, "Cytoplasm": 0.6}),
}


def _calls(chances):
    return [list(row.index[(row >= 0.3) | (row == row.max())]) for _, row in chances.iterrows()]


def _locations(ids, usable, names, random):
    chances = pd.DataFrame(random.dirichlet([0.15] * len(names), len(usable)).round(4), usable, names)
    blind = chances.copy()
    blind.iloc[1::3] = np.roll(blind.iloc[1::3], 1, axis=1)
    known = pd.Series([["", chances.loc[name].idxmax(), names[0]][row % 3] for row, name in enumerate(usable)], usable)
    for name in _CASES.keys() & usable if "Peroxisome" in names else ():
        own, known[name], hidden = _CASES[name]
        chances.loc[name], blind.loc[name] = ([case.get(place, 0) for place in names] for case in (own, hidden))
    called = [[p for p in names if p in calls or p == own] for calls, own in zip(_calls(chances), known, strict=True)]
    table = pd.DataFrame({"location": chances.idxmax(axis=1), "locations": list(map(";".join, called))}).join(chances)
    table = table.assign(known=known, note="", gene="", description="", basis=np.where(known, "known", "homologue"))
    table = table.assign(blind_location=blind.idxmax(axis=1), blind_probability=blind.max(axis=1), membrane="soluble")
    table = table.reindex(ids).fillna(dict.fromkeys(table.select_dtypes(exclude=float), ""))
    table["note"] = [_NOTES.get(name, "") for name in ids]
    table[["gene", "description"]] = [_NAMES.get(name, ("", ""))[:2] for name in ids]
    blind_calls = [(name, place) for name, calls in zip(usable, _calls(blind), strict=True) for place in calls]
    return table.rename_axis("id").reset_index(), blind_calls


def made_up(ids=IDS, scheme=COMPARTMENTS, validated=True):
    random, names, ontology = np.random.default_rng(1), scheme.locations, load_ontology()
    graph = TermGraph.from_ontology(ontology, [*COMPARTMENTS.places.values(), *_DEEP_TERMS])
    real = np.array([node.startswith("GO:") for node in graph.nodes])
    usable = [name for name in ids if name != "empty"]
    locations, blind_calls = _locations(ids, usable, names, random)
    terms = random.random((len(usable), len(graph))) ** 14
    terms[0, graph.column[LONG_TERM]] = 0.9
    terms = graph.raised(terms).round(4)

    go_terms = [
        (usable[row], graph.nodes[node], ontology.name(graph.nodes[node]), terms[row, node], terms[row, node] >= 0.5)
        for row, node in np.argwhere((terms >= 0.01) & real)
    ]
    blind_calls += [(usable[row], graph.nodes[node]) for row, node in np.argwhere((terms >= 0.7) & real)]
    chances = locations.set_index("id")
    targets = [(name, place) for name in usable for place in names if chances.loc[name, place] >= 0.05]
    targets += [(usable[row], graph.nodes[node]) for row, node in np.argwhere(graph.leaves((terms >= 0.5) & real))]
    shifts = pd.DataFrame(random.normal(0, 1.5, (len(targets), len(SOURCES))).round(2), columns=SOURCES)
    supporters = [("library", "P20029", 0.61, "Hspa5", "Mus musculus", 0.67, "Endoplasmic reticulum;Cytoplasm")]
    supporters += [("netloc", other, 0.25, "KAR2" * (other == KAR2), "", np.nan, "") for other in usable[1:5]]
    signals = [("signal peptide", 1, 42, 0.98), ("transmembrane segment", 301, 320, 0.9), ("KDEL", 397, 400, np.nan)]
    rows = {
        "go_terms": go_terms,
        "support": [(name, *supporter) for name in usable for supporter in supporters],
        "signals": [(usable[0], *signal) for signal in signals],
        "proteins": [(name, 400, _NAMES.get(name, [""])[-1]) for name in ids],
        "blind_calls": blind_calls,
    }

    bins = [{"predicted": step / 10, "observed": 0.095 * step, "count": 40 + step} for step in range(1, 10)]
    validation = {"proteins": 80, "accuracy": 0.825, "baseline": 0.312, "calibration_error": 0.01, "calibration": bins}
    match = {"path": "/home/someone/<i>net.tsv", "kind": "network", "found": 130, "matched": 110, "unmatched": ["Q1"]}
    run = {
        "options": {"preset": "default"},
        "organism": "human",
        "inputs": [{"path": "/home/someone/proteins.fasta"}],
        "matches": [match],
        "proteins": len(ids),
        "locations": names,
        "counts": {name: int((locations["location"] == name).sum()) for name in names},
        "thresholds": dict.fromkeys(names, 0.3),
        "sources": [{"name": name, "calls": len(usable), "influence": shifts[name].abs().mean()} for name in SOURCES],
        "failures": {},
        "validation": validation if validated else None,
    }
    return Annotation(
        **{name: pd.DataFrame(table, columns=COLUMNS[name].split()) for name, table in rows.items()},
        **dict.fromkeys(("boundary_terms", "most_specific"), pd.DataFrame({"id": []})),
        locations=locations,
        reasons=pd.DataFrame(targets, columns=["id", "target"]).join(shifts.assign(library=np.nan)),
        graph={
            node: {"name": ontology.name(node), "parents": [parent for parent in above if parent.startswith("GO:")]}
            for node, above in graph.named_parents.items()
            if node.startswith("GO:")
        },
        run=run,
    )


def write_results(folder, annotation):
    """The tables and the report."""
    folder.mkdir(exist_ok=True)
    for name in COLUMNS:
        write_table(getattr(annotation, name), folder / f"{name}.tsv")
    (folder / "run.json").write_text(json.dumps(annotation.run))
    (folder / "graph.json").write_text(json.dumps(annotation.graph))
    ProteomeReport().add(annotation).write(folder)
    return folder
