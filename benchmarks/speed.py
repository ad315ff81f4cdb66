"""The whole `annotate` command on yeast proteins, beside WoLF PSORT, a stand-in for DeepLoc 2 and an earlier release.

python -m benchmarks.speed [--wolfpsort PATH/runWolfPsortSummary] [--torch PATH/python] [--earlier CHECKOUT]
    [--every N] [fast] [default] [accurate]

`--torch` is a Python that has torch and transformers. The stand-in is ESM-2 650M, the size of DeepLoc 2's smaller
backbone, in float32 and cut at 1,022 residues. It is timed on a sample and scaled by residues. `--earlier` is a
checkout whose `default` runs in this environment. `--every` takes every Nth protein of the proteome.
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
    for option in ("--wolfpsort", "--torch", "--earlier"):
        parser.add_argument(option, type=Path)
    parser.add_argument("--every", type=int, default=1)
    arguments, rows = parser.parse_args(), {}
    proteins = read_fasta(DATA / "yeast/proteome.fasta.gz").records[:: arguments.every]
    with tempfile.TemporaryDirectory() as temporary:
        scratch, fasta = Path(temporary), Path(temporary, "yeast.fasta")
        fasta.write_text("".join(f">{p.id} {p.description}\n{p.sequence}\n" for p in proteins))
        runs = {preset: (preset, None) for preset in arguments.presets}
        for name, (preset, checkout) in (
            runs | ({"earlier": ("default", arguments.earlier)} if arguments.earlier else {})
        ).items():
            command = ("annotate", fasta, "--organism", "yeast", "--preset", preset, "-o", scratch / name, "--quiet")
            for state in ("cold", "warm"):
                rows[f"{name}, {state}"] = fuseloc(*command, cache=scratch / f"{name}-cache", cwd=checkout)
                print(name, state, rows[f"{name}, {state}"], flush=True)
        if arguments.wolfpsort:
            with fasta.open() as sequences:
                rows["WoLF PSORT"] = measured(arguments.wolfpsort, "fungi", stdin=sequences, stderr=subprocess.DEVNULL)
    table = pd.DataFrame(rows.values(), index=list(rows))
    if arguments.torch:
        table.loc["ESM-2 650M", "cpu"] = stand_in_seconds(arguments.torch, [protein.sequence for protein in proteins])
    for peer in table.index.intersection(["WoLF PSORT", "ESM-2 650M", "earlier, cold"]):
        table[f"speed-up over {peer}"] = table.loc[peer, "cpu"] / table["cpu"]
    print(f"{len(proteins):,} proteins\n{table.round(2).to_string()}")


if __name__ == "__main__":
    main()
