"""Times the report of a result folder, and the server.

python -m benchmarks.pages report RESULTS
python -m benchmarks.pages server
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

import fuseloc
from benchmarks.chromium import chromium
from benchmarks.serving import finished, serving
from fuseloc.report.annotate.overview import ProteomeReport
from fuseloc.report.annotate.reading import read_annotation

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "proteins.fasta"
_TYPE = """(text) => {
  const search = document.getElementById("search");
  search.value = text;
  search.dispatchEvent(new Event("input"));
  return new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
}"""


def report(results: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        annotation, folder = read_annotation(results), Path(scratch)
        start = time.process_time()
        ProteomeReport().add(annotation).write(folder)
        seconds, path = time.process_time() - start, folder / "report.html"
        print(f"{annotation.run['proteins']:,} proteins: {path.stat().st_size / 1e6:.1f} MB")
        print(f"written in {seconds:.2f} CPU-seconds")

        page = browser.new_page()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable")

        def page_seconds() -> float:
            """The CPU time of the page's process, in all its threads."""
            return next(
                m["value"] for m in devtools.send("Performance.getMetrics")["metrics"] if m["name"] == "ProcessTime"
            )

        start = time.perf_counter()
        page.goto(f"{path.as_uri()}#proteins", timeout=0)
        page.wait_for_selector("#table tbody tr")
        opened = page_seconds()
        print(f"table shown in {time.perf_counter() - start:.2f} s, and {opened:.2f} CPU-seconds")
        texts = [word[:end] for word in ("mitochondrion", page.inner_text("#table tbody a")) for end in range(1, 9)]
        for text in texts:
            page.evaluate(_TYPE, text)
        print(f"a keystroke filters and paints in {1000 * (page_seconds() - opened) / len(texts):.0f} CPU-ms")


def server() -> None:
    proteins = fuseloc.read_fasta(EXAMPLES).records[:20]
    with tempfile.TemporaryDirectory() as cache, serving(env=os.environ | {"FUSELOC_RESULT_CACHE": cache}) as address:

        def ask(name: str, sequence: str) -> tuple[float, dict | None]:
            start = time.perf_counter()
            reply = requests.post(f"{address}/api/jobs", json={"sequences": f">{name}\n{sequence}"})
            if reply.status_code == 503:
                return 0, None
            status = finished(address, reply)
            [record] = requests.get(f"{address}{status['url']}/locations").json()
            return time.perf_counter() - start, record

        # No sequence is in the cache: the second round drops each one's first residue.
        alone = [ask(protein.id, protein.sequence)[0] for protein in proteins[:10]]
        print(f"one new protein: {statistics.median(alone):.2f} s (median of 10), {max(alone):.2f} s at most")
        sequences = {protein.id: protein.sequence[1:] for protein in proteins}
        with ThreadPoolExecutor(len(sequences)) as pool:
            seconds, records = zip(*pool.map(ask, sequences, sequences.values()), strict=True)

    expected = fuseloc.annotate(sequences).locations.to_dict("records")
    right = sum(
        record["id"] == row["id"] and all(abs(p - row[name]) < 1e-3 for name, p in record["probabilities"].items())
        for record, row in zip(records, expected, strict=True)
        if record
    )
    print(f"{len(records)} at once: {right} right, {records.count(None)} busy, the last after {max(seconds):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("report").add_argument("results", type=Path)
    parts.add_parser("server")
    arguments = parser.parse_args()
    report(arguments.results) if arguments.part == "report" else server()
