"""How fast the public files are read, and how well their ids match.

python -m benchmarks.reading
"""

import time
from pathlib import Path

from benchmarks.datasets import DATA
from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Identifiers, Names
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.proteins import accession
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.data.readers.known_tables import read_known
from fuseloc.data.readers.tables import read_table
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.sources import Sources

YEAST, HUMAN = DATA / "yeast", DATA / "human"
RUNS = [
    (HUMAN / "proteome.fasta.gz", Sources(network=HUMAN / "biogrid_all_2024.tsv.gz")),
    (HUMAN / "proteome.fasta.gz", Sources(network=HUMAN / "biogrid_physical_2015.tsv.gz", ids=HUMAN / "ids.tsv")),
    (YEAST / "uniprot_proteome.fasta.gz", Sources(known=YEAST / "sgd.2025.gaf.gz")),
]


def count_wrong_matches() -> None:
    """ORF names onto UniProt's headers. A match is wrong if it has another sequence and another accession."""
    uniprot, sgd = read_fasta(YEAST / "uniprot_proteome.fasta.gz"), read_fasta(YEAST / "proteome.fasta.gz")
    accessions = read_table(YEAST / "ids.tsv").set_index("orf")["uniprot"]
    for names in (["sgd.2025.gaf.gz"], ["allOrfData.txt"], ["sgd.2025.gaf.gz", "allOrfData.txt"]):
        files = [read_known(YEAST / name, load_ontology(), COMPARTMENTS, Species()).facts for name in names]
        rows = Identifiers(uniprot, files).rows(Names((orf,)) for orf in sgd.ids)
        found = [(orf, uniprot.records[row]) for orf, row in zip(sgd, rows, strict=True) if row >= 0]
        wrong = sum(a.sequence != b.sequence and accessions.get(a.id) != accession(b.id) for a, b in found)
        print(f"through {' and '.join(names)}: {len(found):,} of {len(sgd):,} ORFs matched, {wrong} wrongly")


def main() -> None:
    for fasta, sources in RUNS:
        start = time.process_time()
        inputs = load_inputs(fasta, sources)
        print(f"{fasta.relative_to(DATA)}: {time.process_time() - start:.1f} CPU seconds, with")
        for match in inputs.matches:
            print(f"  {Path(match.path).name}: {match.matched:,} of {match.found:,} ids matched")
    count_wrong_matches()


if __name__ == "__main__":
    main()
