"""How fast the public files are read, and how well their ids match.

python -m benchmarks.reading [CHECKOUT]

With the folder of another release, it times that too, in turn with this one.
"""

import json
import subprocess
import sys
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

YEAST, HUMAN = DATA / "yeast", DATA / "human"
ROUNDS = 3
RUNS = {
    "human, BioGRID by symbol": (HUMAN / "proteome.fasta.gz", {"network": HUMAN / "biogrid_all_2024.tsv.gz"}),
    "human, BioGRID by Entrez id": (
        HUMAN / "proteome.fasta.gz",
        {"network": HUMAN / "biogrid_physical_2015.tsv.gz", "ids": HUMAN / "ids.tsv"},
    ),
    "human, GO table": (HUMAN / "proteome.fasta.gz", {"known": HUMAN / "go_annotations.tsv.gz"}),
    "yeast, GAF": (YEAST / "uniprot_proteome.fasta.gz", {"known": YEAST / "sgd.2025.gaf.gz"}),
}
_READ = """
import json, sys, time
from fuseloc.ensemble.inputs import Sources, load_inputs
start = time.process_time()
inputs = load_inputs(sys.argv[1], Sources(**json.loads(sys.argv[2])))
print(json.dumps([time.process_time() - start, inputs.matches[-1].matched, inputs.matches[-1].found]))
"""


def read_with(checkout: Path, fasta: Path, options: dict[str, Path]) -> list[float]:
    """The CPU seconds in a fresh process, without its imports, and the ids matched and found."""
    command = [sys.executable, "-c", _READ, str(fasta), json.dumps(options, default=str)]
    return json.loads(subprocess.run(command, cwd=checkout, capture_output=True, check=True).stdout)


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
    checkouts = [Path(__file__).parents[1], *map(Path, sys.argv[1:])]
    for name, (fasta, options) in RUNS.items():
        rounds = [[read_with(checkout, fasta, options) for checkout in checkouts] for _ in range(ROUNDS)]
        for checkout, own in zip(checkouts, zip(*rounds, strict=True), strict=True):
            seconds, matched, found = min(own)
            print(f"{name}, {checkout.name}: {seconds:.2f} CPU seconds; {matched:,} of {found:,} ids matched")
    count_wrong_matches()


if __name__ == "__main__":
    main()
