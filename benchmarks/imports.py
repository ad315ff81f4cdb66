"""Times the import of 20,000-protein result files, or checks the connector against the real WoLF PSORT.

python -m benchmarks.imports
python -m benchmarks.imports --wolfpsort PATH
"""

import argparse
import logging
import os
import re
import tempfile
import time
from pathlib import Path

from benchmarks.datasets import DATA, SHARED
from fuseloc.connectors.external import read_predictions, run_tools
from fuseloc.data.evidence import Evidence
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.organisms import ORGANISMS
from fuseloc.data.readers.fasta import read_fasta

PROTEINS = 20_000
RESULTS = SHARED / "formats" / "results"
# Each real file is repeated under new ids. The pattern ends where an id starts.
SAMPLES = {
    "WoLF PSORT, program": (DATA / "yeast/wolfpsort.txt", r"^(?=[YQR])"),
    "WoLF PSORT, pasted page": (RESULTS / "wolfpsort/web_pasted_animal_tardigrade.txt", r"\b(?=g\S+ details)"),
    "WoLF PSORT, Galaxy": (RESULTS / "wolfpsort/galaxy_wrapper_four_human.tabular", r"^(?=sp)"),
    "CELLO, table": (RESULTS / "cello/eukaryote_result_save.txt", r"\t(?=[^\t]+len=)"),
    "CELLO, HTML": (RESULTS / "cello/subcons_2016_four_pages_concatenated.html", r"SeqID: "),
    "CELLO2GO": (RESULTS / "cello2go/gramneg_AD45_EV_out.txt", r"^SD +"),
    "MultiLoc2": (RESULTS / "multiloc2/subcons_highres_animal_concatenated.txt", r"^(?=sp)"),
    "DeepLoc 2.1": (DATA / "human/deeploc2.1/part1.csv", r"^(?=ENSG)"),
    "MULocDeep": (RESULTS / "mulocdeep/web_sub_cellular_prediction.txt", r"^>"),
    "SignalP 6": (RESULTS / "signalp6/eukarya_accessions.txt", r"^(?=\w)"),
    "TargetP 2": (RESULTS / "targetp2/web_nonplant_tardigrade.txt", r"^(?=g)"),
}


def read(path: Path) -> list[Evidence]:
    return [evidence for _, evidence in read_predictions([path], load_ontology(), COMPARTMENTS)]


def count(evidence: Evidence) -> int:
    return len(evidence.scores) + len(evidence.reasons)


def enlarged(sample: Path, before_id: str) -> str:
    """One record for each new id, also where the sample lists a protein several times."""
    lines = sample.read_text(encoding="utf-8").splitlines(keepends=True)
    text = "".join(dict.fromkeys(lines) if "tardigrade" in sample.name else lines) + "\n"
    pattern, copies = re.compile(before_id, re.MULTILINE), -(-PROTEINS // count(read(sample)[0]))
    return "".join(pattern.sub(rf"\g<0>c{copy}_", text) for copy in range(copies))


def report(name: str, path: Path) -> None:
    start = time.process_time()
    found = read(path)
    print(f"{name}\t{count(found[0])}\t{time.process_time() - start:.2f}", flush=True)


def time_imports() -> None:
    print("file\tproteins\tcpu_seconds")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.txt")
        for name, (sample, before_id) in SAMPLES.items():
            path.write_text(enlarged(sample, before_id), encoding="utf-8")
            report(name, path)
    report("plain table, six tools", DATA / "human/subcons.csv.gz")


def check_wolfpsort(program: str) -> None:
    proteins = read_fasta(DATA / "yeast/proteome.fasta.gz")
    (ran,), _ = run_tools([f"wolfpsort={program}"], proteins, ORGANISMS["yeast"])
    (saved,) = read(DATA / "yeast/wolfpsort.txt")
    same = ((ran.scores - saved.scores).abs() < 1e-9).all(axis=1)
    print(f"{len(ran.scores)} answers, {len(saved.scores)} in the saved file, {same.sum()} with the same scores")
    calls = [evidence.calls(COMPARTMENTS, load_ontology()).fillna("") for evidence in (ran, saved)]
    print(f"{calls[0].eq(calls[1]).sum()} with the same call")
    for protein in proteins:
        if not same.get(protein.id, True):
            print(f"differs: {protein.id} ({protein.note})")
    spent = os.times()
    print(f"{spent.children_user + spent.children_system:.1f} CPU seconds in the program, for what was not cached")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wolfpsort", metavar="PATH", help="an installed WoLF PSORT")
    program = parser.parse_args().wolfpsort
    logging.disable(logging.WARNING)
    check_wolfpsort(program) if program else time_imports()
