"""Writes examples/ from the data that may be excerpted: `python -m benchmarks.build_examples`."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

from benchmarks.datasets import DATA
from fuseloc.data.fasta import read_fasta
from fuseloc.data.proteins import Protein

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


def fasta(proteins: Iterable[Protein]) -> bytes:
    return "".join(f">{p.id} {p.description}\n{textwrap.fill(p.sequence, 60)}\n" for p in proteins).encode()


def main() -> None:
    proteome = read_fasta(DATA / "human/proteome.fasta.gz")
    by_entry = {protein.id.split("|")[-1]: protein for protein in proteome}
    (EXAMPLES / "proteins.fasta").write_bytes(fasta(by_entry[f"{name}_HUMAN"] for name in WELL_KNOWN))


if __name__ == "__main__":
    main()
