"""Every command and its Python function, on a small input, the yeast proteome and ten times that, with peak memory.

python -m benchmarks.breadth [--sizes small proteome tenfold] [--only NAME ...]
python -m benchmarks.breadth --streaming
python -m benchmarks.breadth --combined FOLDER

Each runs in a new process, and the functions write no files. The language model's results and the homology search
are cached first; `speed` and `builtin_predictors` time those. The large inputs are renamed copies of the proteome,
and copies count as one protein in the trainable predictors. `pages` times `serve`.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count

from benchmarks.corpus import GO_LABELS, NETWORKS, Corpus, go_labelled
from benchmarks.datasets import DATA
from benchmarks.timing import Cost, fuseloc, measured
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.data.storage.cache import results_folder
from fuseloc.ensemble.model.files import load_model
from fuseloc.features.homology.similarity import find_hits

SIZES = {"small": (20, 1), "proteome": (1, 1), "tenfold": (1, 10)}  # every nth protein, in so many copies
_FASTA, _KNOWN = "proteins.fasta", {"known": "known.tsv"}
_COMBINED = _KNOWN | {"network": "pairs.tsv"}
# The command, its arguments, its output and its options. Later jobs read what earlier ones wrote.
JOBS = {
    "annotate": ("annotate", [_FASTA], "results", {}),
    "explain": ("explain", ["YAL068C.0", "results"], None, {}),
    "annotate, combined": ("annotate", [_FASTA], "combined", _COMBINED),
    "train": ("train", [_FASTA], "model", _COMBINED),
    "collect": ("collect", [_FASTA], "calls.tsv", _COMBINED | {"predictors": "sequence,embedding,netloc,pair-svm"}),
    "compare": ("compare", ["calls.tsv"], "schemes", {}),
    "select": ("select", ["calls.tsv"], "pruned", {}),
    "evaluate": ("evaluate", [_FASTA], "scores", _KNOWN | {"methods": "fgga-cc,homology", "folds": 2}),
    "predictors": ("predictors", [], None, {}),
}


def write_fasta(proteins: Proteins, copies: int, path: Path) -> None:
    with path.open("w") as file:
        for copy in range(copies):
            file.writelines(f">{protein.id}.{copy}\n{protein.sequence}\n" for protein in proteins)


def write_inputs(corpus: Corpus, copies: int, folder: Path) -> None:
    inputs = corpus.inputs
    ids, (first, second) = np.array(inputs.proteins.ids, dtype=object), inputs.network.nonzero()
    known = pd.Series(map(sorted, inputs.known.places), ids).explode().dropna()
    known = known[known.map(inputs.ontology.is_component) & known.str.startswith("GO:")]
    pairs = pd.DataFrame({"a": ids[first], "b": ids[second]})[first < second]
    suffixes = [f".{copy}" for copy in range(copies)]
    write_fasta(inputs.proteins, copies, folder / _FASTA)
    pd.concat(map(known.add_suffix, suffixes)).rename("go_id").to_csv(folder / "known.tsv", sep="\t", index_label="id")
    pd.concat(pairs + suffix for suffix in suffixes).to_csv(folder / "pairs.tsv", sep="\t", index=False, header=False)
    load_model().embedder.embed(inputs.proteins.sequences)
    find_hits(inputs.proteins)


def both_ways(name: str, folder: Path) -> dict[str, Cost]:
    command, arguments, output, options = JOBS[name]
    flags = [part for key, value in options.items() for part in (f"--{key.replace('methods', 'method')}", value)]
    flags += ["-o", output, "--quiet"] if output else []
    call = f"import fuseloc; fuseloc.{command}(*{arguments}, **{options})"
    return {
        "command": fuseloc(command, *arguments, *flags, cwd=folder),
        "function": measured(sys.executable, "-c", call, cwd=folder),
    }


def streaming(folder: Path) -> None:
    """From one new protein to 200,000 cached ones."""
    proteins = go_labelled("yeast").inputs.proteins
    load_model().embedder.embed(proteins.sequences)
    print("--help", fuseloc("--help"), sep="\t")
    for copies, some, cache in ((1, 1, folder / "cache"), (4, 5000, None), (40, 5000, None)):
        write_fasta(proteins.take(range(some)), copies, folder / _FASTA)
        cost = fuseloc("annotate", _FASTA, "-o", "results", "--quiet", cwd=folder, cache=cache)
        print(f"{copies * some:,} proteins", cost, sep="\t", flush=True)


def combined(scratch: Path, results: Path) -> None:
    """Each proteome with all its sources, and with only the language model's results in the cache."""
    extra = {
        "yeast": ("--known", DATA / "yeast/allOrfData.txt", "--predictions", DATA / "yeast/wolfpsort.txt"),
        "human": ("--predictions", DATA / "human/subcons.csv.gz"),
    }
    for organism, options in extra.items():
        fasta = DATA / organism / "proteome.fasta.gz"
        load_model().embedder.embed(read_fasta(fasta).sequences, cpu_count())
        for path in results_folder().glob("sequence-*"):
            shutil.copy(path, scratch)
        options += ("--organism", organism, "--known", GO_LABELS[organism], "--network", NETWORKS[organism])
        print(organism, fuseloc("annotate", fasta, *options, "-o", results / organism, cache=scratch), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--streaming", action="store_true")
    parser.add_argument("--combined", type=Path, metavar="FOLDER", help="for the results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.combined:
            return combined(Path(scratch), arguments.combined)
        if arguments.streaming:
            return streaming(Path(scratch))
        for size in arguments.sizes:
            (step, copies), folder = SIZES[size], Path(scratch, size)
            folder.mkdir()
            write_inputs(go_labelled("yeast").take(slice(None, None, step)), copies, folder)
            for name in arguments.only:
                for way, cost in both_ways(name, folder).items():
                    print(size, name, way, cost, sep="\t", flush=True)


if __name__ == "__main__":
    main()
