"""Times the report of a result folder, `enrich` on it, and the server; and checks the report in Firefox.

python -m benchmarks.pages report RESULTS
python -m benchmarks.pages enrich RESULTS
python -m benchmarks.pages firefox RESULTS
python -m benchmarks.pages server
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import requests

import fuseloc
from benchmarks import timing
from benchmarks.chromium import chromium
from benchmarks.firefox import firefox
from benchmarks.serving import finished, serving
from fuseloc.ensemble.batches import batch_rows
from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.overview import ProteomeReport
from fuseloc.report.annotate.reading import COLUMNS, read_annotation

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "proteins.fasta"
_TYPE = """(text) => {
  const search = document.getElementById("search");
  search.value = text;
  search.dispatchEvent(new Event("input"));
  return new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
}"""
# Goes to a view once the report has loaded, and gives all of its text.
_VISIT = """async (view) => {
  const pause = () => new Promise((resume) => setTimeout(resume, 50));
  while (document.getElementById("count-new").textContent === "…") await pause();
  await new Promise((shown) => ((onhashchange = shown), (location.hash = view)));
  await pause();
  return document.querySelector("[id^=view-]:not([hidden])").textContent;
}"""


def _pieces(whole: Annotation) -> list[Annotation]:
    """As `annotate` hands them to the report."""
    tables = {name: getattr(whole, name) for name in COLUMNS}
    batches = (whole.locations["id"][rows] for rows in batch_rows(len(whole.locations)))
    return [replace(whole, **{name: rows[rows["id"].isin(ids)] for name, rows in tables.items()}) for ids in batches]


def _some_genes(results: Path, count: int) -> list[str]:
    locations = read_annotation(results, tables=["locations"]).locations
    drawn = locations.sample(min(count, len(locations)), random_state=0)
    return [gene or protein for gene, protein in zip(drawn["gene"], drawn["id"], strict=True)]


def report(results: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        annotation, folder = read_annotation(results), Path(scratch)
        pieces, written, start = _pieces(annotation), ProteomeReport(), time.process_time()
        for piece in pieces:
            written.add(piece)
        written.write(folder)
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
        before = page_seconds()
        page.evaluate(_VISIT, "#enrich=" + quote(",".join(_some_genes(results, 500))))
        print(f"a list of 500 is tested in {page_seconds() - before:.2f} CPU-seconds")


def enrich(results: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (genes := Path(scratch, "genes.txt")).write_text("\n".join(_some_genes(results, 500)))
        cost = timing.fuseloc("enrich", genes, results, "-o", Path(scratch, "enriched"))
    print(f"a list of 500, from a cold process: {cost.wall} s, {cost.cpu} CPU-seconds, {cost.megabytes} MB")


def in_firefox(results: Path) -> None:
    """Each kind of view must have the same text as in Chromium, where the tests run."""
    genes, address = _some_genes(results, 200), (results / "report.html").resolve().as_uri()
    views = ["#proteins", "#proteins=new&sort=protein&page=2", "#proteins=disagree", "#proteins&search=ER"]
    views += ["#proteins&search=heat+shock", "#overview", "#enrich=" + quote(",".join(genes))]
    views += [f"#protein={quote(gene.lower())}" for gene in genes[:5]]
    with chromium() as browser:
        page = browser.new_page()
        page.goto(address, timeout=0)
        expected = [page.evaluate(_VISIT, view) for view in views]
    with firefox() as send:
        send("Navigate", url=address)
        script = f"return ({_VISIT})(arguments[0])"
        found = [send("ExecuteScript", script=script, args=[view])["value"] for view in views]
        version = send("ExecuteScript", script="return navigator.userAgent")["value"].split()[-1]
    differing = [view[:40] for view, ours, theirs in zip(views, found, expected, strict=True) if ours != theirs]
    print(f"{version}: {len(views) - len(differing)} of {len(views)} views are as in Chromium", *differing, sep="\n")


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
    on_results = {"report": report, "enrich": enrich, "firefox": in_firefox}
    for part in on_results:
        parts.add_parser(part).add_argument("results", type=Path)
    parts.add_parser("server")
    arguments = parser.parse_args()
    server() if arguments.part == "server" else on_results[arguments.part](arguments.results)
