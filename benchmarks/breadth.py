"""Every command on 600 yeast proteins and on all 6,034, with its Python function; and runs of growing size.

python -m benchmarks.breadth [--only NAME ...]
python -m benchmarks.breadth --streaming
python -m benchmarks.breadth --growth
python -m benchmarks.breadth --combined [--earlier CHECKOUT]

Each runs in a new process with the preset `fast`, whose results on sequences are cached first; `speed` times those.
The functions write no files. `pages` times `serve`, and `fetch` is bound by the network.
"""

import argparse
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import block_diag

from benchmarks.datasets import DATA
from benchmarks.timing import Cost, fuseloc, measured
from benchmarks.training.proteomes import GO_LABELS, NETWORKS, go_labelled, library_proteins, with_network
from fuseloc import Localizer, read_fasta
from fuseloc.data.known import Known
from fuseloc.data.library import load_library
from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.cache import results_folder
from fuseloc.ensemble.inputs import Inputs

_FASTA, _FAST = "proteins.fasta", {"preset": "fast"}
_KNOWN = _FAST | {"known": "known.tsv"}
_COMBINED = _KNOWN | {"network": "pairs.tsv"}
# The command, its arguments, its output and its options. Later jobs read what earlier ones wrote.
JOBS = {
    "annotate": ("annotate", [_FASTA], "results", _FAST),
    "explain": ("explain", ["YAL068C", "results"], None, {}),
    "enrich": ("enrich", ["list.txt", "results"], "enriched", {}),
    "annotate, combined": ("annotate", [_FASTA], "combined", _COMBINED),
    "train": ("train", [_FASTA], "model", _COMBINED),
    "collect": ("collect", [_FASTA], "calls.tsv", _COMBINED | {"predictors": "sequence,embedding,netloc,pair-svm"}),
    "compare": ("compare", ["calls.tsv"], "schemes", {}),
    "select": ("select", ["calls.tsv"], "pruned", {}),
    "apply": ("apply", ["pruned", "calls.tsv"], "applied.tsv", {}),
    "evaluate": ("evaluate", [_FASTA], "scores", _KNOWN | {"methods": "fgga-cc,homology", "folds": 2}),
    "predictors": ("predictors", [], None, {}),
}


def write_fasta(proteins: Proteins, path: Path, copies: int = 1) -> None:
    names = [f".{copy}" * (copy > 0) for copy in range(copies)]
    path.write_text("".join(f">{protein.id}{name}\n{protein.sequence}\n" for name in names for protein in proteins))


def fill_caches(proteins: Proteins) -> None:
    for _ in Localizer(preset="fast").predict_in_pieces(proteins):
        pass


def write_inputs(inputs: Inputs, folder: Path) -> None:
    folder.mkdir()
    ids, (first, second) = np.array(inputs.proteins.ids, dtype=object), inputs.network.nonzero()
    known = pd.Series(map(sorted, inputs.known.places), ids).explode().dropna()
    known = known[known.map(inputs.ontology.is_component) & known.str.startswith("GO:")]
    write_fasta(inputs.proteins, folder / _FASTA)
    known.rename("go_id").to_csv(folder / "known.tsv", sep="\t", index_label="id")
    pd.DataFrame({"a": ids[first], "b": ids[second]})[first < second].to_csv(
        folder / "pairs.tsv", sep="\t", index=False, header=False
    )
    (folder / "list.txt").write_text("\n".join(ids[::20]))
    fill_caches(inputs.proteins)


def command_cost(name: str, folder: Path) -> Cost:
    command, arguments, output, options = JOBS[name]
    flags = [part for key, value in options.items() for part in (f"--{key.replace('methods', 'method')}", value)]
    return fuseloc(command, *arguments, *flags, *(["-o", output, "--quiet"] if output else []), cwd=folder)


def every_command(folder: Path, names: list[str]) -> None:
    yeast = go_labelled("yeast")
    for step in (10, 1):
        write_inputs(yeast.take(np.arange(0, len(yeast.proteins), step)), folder / str(step))
        for name in names:
            command, arguments, _, options = JOBS[name]
            cost, call = (
                command_cost(name, folder / str(step)),
                f"import fuseloc; fuseloc.{command}(*{arguments}, **{options})",
            )
            print(
                f"1/{step}",
                name,
                cost,
                measured(sys.executable, "-c", call, cwd=folder / str(step)),
                sep="\t",
                flush=True,
            )


def streaming(folder: Path) -> None:
    """From one new protein, with the default preset, to 60,000 cached ones."""
    proteins = with_network("yeast").proteins
    fill_caches(proteins)
    print("--help", fuseloc("--help"), sep="\t")
    for copies, some, preset, cache in (
        (1, 1, "default", folder / "cache"),
        (1, 6000, "fast", None),
        (10, 6000, "fast", None),
    ):
        write_fasta(proteins.take(range(some)), folder / _FASTA, copies)
        cost = fuseloc("annotate", _FASTA, "--preset", preset, "-o", "results", "--quiet", cwd=folder, cache=cache)
        print(f"{copies * some:,} proteins", cost, sep="\t", flush=True)


def growth(folder: Path) -> None:
    """6,000 and 60,000 distinct library proteins, with their GO annotations and copies of the yeast network."""
    library, yeast = load_library(), with_network("yeast")
    distinct = np.flatnonzero(~pd.Series(library.sequences).duplicated())[:60_000]
    places = library.components.query("evidence == 'experiment'").astype(str).groupby("row")["go_id"].agg(frozenset)
    for step in (10, 1):
        rows = distinct[::step]
        own = [frozenset(filter(yeast.ontology.__contains__, places.get(str(row), ()))) for row in rows]
        network = block_diag([yeast.network[:6000][:, :6000]] * (10 // step), format="csr")
        inputs = replace(yeast, proteins=library_proteins(rows), known=Known(own, own), network=network)
        write_inputs(inputs, folder / str(step))
        print(f"{len(rows):,} proteins", command_cost("annotate, combined", folder / str(step)), sep="\t", flush=True)


def combined(scratch: Path, earlier: Path | None) -> None:
    """Human with all its sources, and with only the language model's results in the cache."""
    fasta = DATA / "human/proteome.fasta.gz"
    fill_caches(read_fasta(fasta))
    options = ("--organism", "human", "--known", GO_LABELS["human"], "--network", NETWORKS["human"], "--preset", "fast")
    for name, checkout in {"this": None, **({"earlier": earlier} if earlier else {})}.items():
        (cache := scratch / f"{name}-cache").mkdir()
        for path in [*results_folder().glob("sequence-*"), *results_folder().glob("signals-*")]:
            shutil.copy(path, cache)
        tools = ("--predictions", DATA / "human/subcons.csv.gz", "-o", scratch / name)
        print(name, fuseloc("annotate", fasta, *options, *tools, cache=cache, cwd=checkout), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    for flag in ("--streaming", "--growth", "--combined"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--earlier", type=Path, help="a checkout of an earlier release")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.combined:
            combined(Path(scratch), arguments.earlier)
        elif arguments.streaming or arguments.growth:
            (streaming if arguments.streaming else growth)(Path(scratch))
        else:
            every_command(Path(scratch), arguments.only)


if __name__ == "__main__":
    main()
