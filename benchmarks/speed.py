"""The whole `annotate` command on the yeast proteome, beside WoLF PSORT and a stand-in for DeepLoc 2.

python -m benchmarks.speed --wolfpsort PATH/runWolfPsortSummary --torch PATH/python [fast] [default] [accurate]

`--torch` is a Python that has torch and transformers. The stand-in is ESM-2 650M, the size of DeepLoc 2's smaller
backbone, in float32 and cut at 1,022 residues. It is timed on a sample and scaled by residues.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.datasets import DATA
from benchmarks.timing import fuseloc, measured
from fuseloc import read_fasta
from fuseloc.ensemble.model.files import PRESETS

PROTEOME = DATA / "yeast/proteome.fasta.gz"
SAMPLE = 6


def stand_in_seconds(python: Path, sequences: list[str]) -> float:
    cuts = sorted((sequence[:1022] for sequence in sequences), key=len)
    sample = cuts[len(cuts) // (2 * SAMPLE) :: len(cuts) // SAMPLE]  # evenly by length
    command = [python, Path(__file__).with_name("esm_650m.py")]
    done = subprocess.run(command, input="\n".join(sample), capture_output=True, text=True, check=True)
    return float(done.stdout) * sum(map(len, cuts)) / sum(map(len, sample))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--wolfpsort", type=Path, required=True)
    parser.add_argument("--torch", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, help="an empty folder, to keep the results and caches in")
    arguments, proteins, rows = parser.parse_args(), read_fasta(PROTEOME), {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = arguments.scratch or Path(temporary)
        for preset in arguments.presets:
            command = ("annotate", PROTEOME, "--organism", "yeast", "--predictions", DATA / "yeast/wolfpsort.txt")
            command += ("--preset", preset, "-o", scratch / preset, "--quiet")
            for state in ("cold", "warm"):
                rows[f"{preset}, {state}"] = cost = fuseloc(*command, cache=scratch / "cache")
                print(preset, state, cost, flush=True)
        fasta = scratch / "yeast.fasta"
        fasta.write_text("".join(f">{protein.id}\n{protein.sequence}\n" for protein in proteins))
        with fasta.open() as sequences:
            rows["WoLF PSORT"] = measured(arguments.wolfpsort, "fungi", stdin=sequences, stderr=subprocess.DEVNULL)
    table = pd.DataFrame(rows.values(), index=list(rows))
    table.loc["ESM-2 650M", "cpu"] = stand_in_seconds(arguments.torch, proteins.sequences)
    for peer in ("WoLF PSORT", "ESM-2 650M"):
        table[f"{peer} / this"] = table.loc[peer, "cpu"] / table["cpu"]
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
