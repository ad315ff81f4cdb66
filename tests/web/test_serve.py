"""The real `fuseloc serve`, with the shipped model."""

import gzip
import io
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect

import fuseloc
from benchmarks.serving import finished, serving
from fuseloc.web.jobs import CancelledError, Job
from fuseloc.web.limits import Limits
from fuseloc.web.worker import Worker
from tests.browser import browser_fixture, downloaded, fits_a_phone, watched  # noqa: F401
from tests.made_up_results import AWKWARD_IDS
from tests.support import EXAMPLES

PROTEINS = fuseloc.read_fasta(EXAMPLES / "proteins.fasta")


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("server-scratch")


@pytest.fixture(scope="module")
def address(scratch):
    with serving("--jobs", 1, "--preset", "fast", env=os.environ | {"TMPDIR": str(scratch)}) as started:
        yield started
        # It is stopped in the middle of a job.
        fasta = "".join(f">p{length}\n{'MKLDE' * length}\n" for length in range(60, 400))
        url = started + requests.post(f"{started}/api/jobs", json={"sequences": fasta}).json()["url"]
        while not any(map(requests.get(url).json().get, ("progress", "expires"))):
            time.sleep(0.05)
    assert os.name == "nt" or not list(scratch.glob("fuseloc-jobs-*"))


def test_the_example_from_the_form_to_the_report(browser, address):
    with watched(browser, address) as page:
        page.click("text=Load example")
        page.click("#submit")
        expect(page.locator("#state")).to_have_text("Done")
        page.reload()
        table = pd.read_csv(io.StringIO(downloaded(page, "#files >> text=locations.tsv")), sep="\t", index_col="id")
        assert table.loc["sp|P01308|INS_HUMAN", "location"] == "Extracellular"
        assert fits_a_phone(page)
        page.click("text=Open the report")
        page.click("nav >> text=Proteins")
        page.click("a[title$=SODM_HUMAN]")
        expect(page.locator("#facts b")).to_contain_text("Mitochondrion")
        expect(page.locator("#why thead")).to_contain_text("sequence")
        expect(page.locator("#subgraph")).to_contain_text("GO:0005739")
        page.click("header >> text=New job")
        expect(page.locator("#submit")).to_be_visible()


def test_uploads_with_awkward_ids_and_a_mistake(browser, address, scratch):
    def upload(field, name, text):
        content = gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()
        page.set_input_files(f"input[name={field}]", {"name": name, "mimeType": "text/plain", "buffer": content})

    with watched(browser, address, expected_errors=1) as page:
        upload("sequences", "genes.fasta", ">gene\n" + "ACGT" * 30)
        page.click("#submit")
        expect(page.locator("#error")).to_contain_text("Not done: genes.fasta, line 1: holds DNA")

        ids = [*AWKWARD_IDS[:3], "a", "b"]
        upload(
            "sequences",
            "mine.fa.gz",
            "".join(f">{n}\n{s[:80]}\n" for n, s in zip(ids, PROTEINS.sequences[:5], strict=True)),
        )
        upload("network", "pairs.tsv", f"a\tb\na\t{ids[0]}\n")
        upload("known", "known.csv", "id,location\na,Nucleus\nb,Cytoplasm\n")
        upload("predictions", "calls.tsv", "id\tcello\na\tNuclear\nb\tCytoplasmic\n")
        page.click("#submit")
        expect(page.locator("#state")).to_have_text("Done")
        assert scratch.name not in downloaded(page, "#files >> text=run.json")
        assert "'=HYPERLINK" in downloaded(page, "#files >> text=locations.tsv")
        page.click("text=Open the report")
        assert all(name in page.inner_text("#matches") for name in ("pairs.tsv", "known.csv", "calls.tsv"))
        page.click("nav >> text=Proteins")
        expect(page.locator("#table tbody a")).to_have_text(ids)


def test_twenty_at_once_get_what_annotate_gives(address):
    sequences = {protein.id: protein.sequence[:60] for protein in PROTEINS.records[:20]}

    def answer(name):
        body = {"sequences": f">{name}\n{sequences[name]}", "organism": "human"}
        status = finished(address, requests.post(f"{address}/api/jobs", json=body))
        return requests.get(f"{address}{status['url']}/locations").json()

    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(answer, sequences))
    expected = fuseloc.annotate(sequences, organism="human", preset="fast", jobs=1).locations
    for [record], (_, row) in zip(answers, expected.iterrows(), strict=True):
        assert (record["id"], record["location"]) == (row["id"], row["location"])
        assert record["probabilities"] == pytest.approx(row[list(record["probabilities"])].to_dict(), abs=1e-3)


def test_too_many_proteins_are_refused(address):
    fasta = "".join(f">p{number}\nMSKAV\n" for number in range(Limits.proteins + 1))
    reply = requests.post(f"{address}/api/jobs", json={"sequences": fasta})
    assert reply.status_code == 400
    assert reply.json()["error"] == "pasted-sequences.txt: has more than this server's limit of 50,000 proteins"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"predictions": "id\tcello\nP04179\tSomewhere\n", "columns": ["cello"]}, "the field “Class map”"),
        ({"known": "id,location\nYAL001C,Nucleus\n"}, "the field “Aliases of ids”"),
        ({"known": "id,a_location,b_location\nP04179,Nucleus,Cytoplasm\n"}, "the field “Use column”: location="),
        ({"organism": "mouse"}, "the field “Organism” is mouse, but the FASTA headers say Homo sapiens"),
    ],
)
def test_bad_input_is_refused_before_it_queues_in_the_forms_words(address, scratch, fields, reason):
    reply = requests.post(f"{address}/api/jobs", json={"sequences": "P04179"} | fields)
    assert reply.status_code == 400
    assert reason in reply.json()["error"] and scratch.name not in reply.text


def test_a_gene_name_with_the_new_options(address):
    body = {"sequences": "sod2", "organism": "Mus musculus", "locations": "detailed", "blind": True}
    body |= {"known": "id,a_location,b_location\nP09671,Nucleus,Golgi\n", "use_column": ["location=b_location"]}
    status = finished(address, requests.post(f"{address}/api/jobs", json=body))
    assert status["messages"][0] == "Looked up in the library: P09671 Sod2 (Mus musculus)."
    [record] = requests.get(f"{address}{status['url']}/locations").json()
    assert (record["id"], record["gene"], record["basis"]) == ("P09671", "Sod2", "predicted")
    assert record["location"] == record["blind_location"] and record["membrane"]
    assert "Golgi apparatus" in record["known"] and "Nucleus" not in record["known"]
    assert "Endosome" in record["probabilities"]


def test_cancelling_stops_the_real_work_at_its_next_report_of_progress(tmp_path):
    (fasta := tmp_path / "new.fasta").write_text(">new\n" + "MKLEW" * 12)
    job, worker = (
        Job("", tmp_path, {"sequences": fasta}),
        Worker({"preset": "fast", "jobs": 1}, 1, seconds_a_protein=60),
    )
    worker.check(job)
    assert (job.proteins, job.count) == (["new"], 1) and job.seconds >= 60
    job.cancelled = True
    with pytest.raises(CancelledError):
        worker.run(job)
    assert job.progress is None and not (job.results / "locations.tsv").exists()
