"""Writes examples/ from the data that may be excerpted: `python -m benchmarks.build_examples`."""

import gzip
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import fuseloc
from benchmarks.datasets import DATA
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.proteins import Protein, Proteins, accession, digest
from fuseloc.data.readers.call_table import write_call_table
from fuseloc.data.readers.known_facts import DEFAULT_CODES
from fuseloc.data.readers.tables import write_table
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.sources import Sources

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
WELL_KNOWN = (
    *("P53", "H4", "PCNA", "NPM"),  # nucleus
    *("ACTB", "G3P", "TBB5"),  # cytoplasm
    *("ALBU", "INS", "TTHY"),  # secreted
    *("EGFR", "ADRB2", "AQP1"),  # cell membrane
    *("SODM", "CH60"),  # mitochondrion
    *("BIP", "CALR"),  # endoplasmic reticulum
    *("LAMP1", "CATD"),  # lysosome
    *("B4GT1", "SIAT1"),  # Golgi apparatus
    *("CATA", "ACOX1"),  # peroxisome
)
SAMPLED, CALLED = 28, 110  # the most proteins from each compartment, in the sample and for the table of calls


def fasta(proteins: Iterable[Protein]) -> bytes:
    return "".join(f">{p.id} {p.description}\n{textwrap.fill(p.sequence, 60)}\n" for p in proteins).encode()


def known_table(proteins: Iterable[Protein], annotations: pd.DataFrame) -> pd.DataFrame:
    rows = annotations[annotations["uniprot"].isin([accession(protein.id) for protein in proteins])]
    return rows[["uniprot", "go_id", "evidence"]].rename(columns={"uniprot": "id"}).sort_values(["id", "go_id"])


def main() -> None:
    annotations = pd.read_csv(DATA / "human/go_annotations.tsv.gz", sep="\t")
    annotations = annotations[(annotations["aspect"] == "C") & annotations["evidence"].isin(DEFAULT_CODES)]
    annotations = annotations[annotations["go_id"].map(load_ontology().__contains__)]  # none that is obsolete
    proteome = fuseloc.read_fasta(DATA / "human/proteome.fasta.gz")
    inputs = load_inputs(proteome, Sources(known=known_table(proteome, annotations)))

    by_entry = {protein.id.split("|")[-1]: protein for protein in proteome}
    well_known = [by_entry[f"{name}_HUMAN"] for name in WELL_KNOWN]
    (EXAMPLES / "proteins.fasta").write_bytes(fasta(well_known))

    # The order of digests is a shuffle that needs no seed.
    groups = defaultdict(list)
    located = zip(proteome, inputs.known.locations(inputs.scheme, inputs.ontology), strict=True)
    for protein, locations in sorted(located, key=lambda pair: digest(pair[0].sequence)):
        if locations:
            groups[locations[0] if len(locations) == 1 else "several"].append(protein)

    sample = sorted({*well_known, *(protein for group in groups.values() for protein in group[:SAMPLED])})
    (EXAMPLES / "proteome-sample.fasta.gz").write_bytes(gzip.compress(fasta(sample), mtime=0))
    write_table(known_table(sample, annotations), EXAMPLES / "known.tsv")

    single = sorted(protein for name, group in groups.items() if name != "several" for protein in group[:CALLED])
    calls = fuseloc.collect(Proteins(single), known=known_table(single, annotations), nonredundant=True)
    write_call_table(calls, EXAMPLES / "calls.tsv")


if __name__ == "__main__":
    main()
