"""The queue, limits and refusals, over real HTTP. The jobs only copy their input."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from benchmarks.serving import finished
from fuseloc.errors import FuselocError
from fuseloc.web import server
from fuseloc.web.limits import Limits


def submit(address, text=">a\nMSKAV", **options):
    return requests.post(f"{address}/api/jobs", json={"sequences": text}, **options)


def test_twenty_at_once_get_their_own_answer_or_busy(start, work):
    address = start(waiting=8)
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda number: submit(address, f">wait{number}"), range(20)))
    assert sorted(reply.status_code for reply in replies) == [202] * 8 + [503] * 12
    taken = [reply.json()["url"] for reply in replies if reply.ok]
    assert requests.get(f"{address}{taken[0]}/files/copy.txt").status_code == 409
    assert max(requests.get(address + url).json().get("ahead", 0) for url in taken) == 7
    work.gate.set()
    for number, reply in enumerate(replies):
        if reply.ok:
            assert requests.get(address + finished(address, reply)["files"]["copy.txt"]).text == f">wait{number}"
        else:
            assert "busy" in reply.json()["error"]
            assert reply.headers["Retry-After"]
    assert submit(address).ok


def until(condition):
    assert any(condition() or time.sleep(0.05) for _ in range(1200))


def test_a_few_proteins_do_not_wait_behind_a_proteome_which_can_be_cancelled(start, tmp_path):
    address = start(small_proteins=2)
    running, cancelled, last = (submit(address, f">a\n>b\n>{name}") for name in ("wait", "wait", "c"))
    assert last.json()["ahead"] == 2 and 2 * 180 < last.json()["seconds_left"] <= 3 * 180
    few = finished(address, submit(address, ">a\n>b"))
    assert few["state"] == "done"
    assert requests.delete(address + cancelled.json()["url"]).status_code == 204
    assert requests.get(address + last.json()["url"]).json()["ahead"] == 1
    until(lambda: requests.get(address + running.json()["url"]).json()["state"] == "running")
    assert requests.delete(address + running.json()["url"]).status_code == 204
    assert finished(address, last)["state"] == "done"
    assert requests.get(address + running.json()["url"]).status_code == 404
    assert len(list(tmp_path.iterdir())) == 2


def test_json_takes_lists_numbers_and_booleans(start, work):
    body = {"sequences": ">a", "columns": ["cello", "yloc,mine"], "organism": 10090, "blind": False}
    assert requests.post(f"{start()}/api/jobs", json=body).ok
    assert work.requests[0].items() >= {"columns": "cello,yloc,mine", "organism": "10090", "blind": False}.items()


def test_other_sites_are_refused(start, tmp_path):
    address = start()
    for headers in (
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "localhost.other.example"},
    ):
        assert submit(address, headers=headers).status_code == 403
        assert requests.get(address, headers=headers).status_code == 403
    assert not list(tmp_path.iterdir())
    for headers in ({"Origin": address}, {"Host": "LAB.example:80"}, {"Host": "[::1]:8000"}):
        assert submit(address, headers=headers).status_code == 202


def test_a_request_names_no_path_or_tool(start, work, tmp_path):
    address, private = start(), tmp_path / "private.txt"
    private.write_text(">private\nMSKAV")
    for field in ("run", "model", "ontology", "esm_dir", "locations", "organism"):
        reply = requests.post(f"{address}/api/jobs", json={"sequences": "MSKAV", field: str(private)})
        assert reply.status_code == 400
        assert field in reply.json()["error"]
    assert list(tmp_path.iterdir()) == [private]

    names = ("../../private.txt", "/data/sgd.gaf.gz", "\u6570\u636e.xlsx", "x" * 300 + ".zip")
    assert submit(address, str(private)).status_code == 400
    reply = requests.post(f"{address}/api/jobs", {"sequences": ">a"}, files=[("known", (n, "x")) for n in names])
    status = finished(address, reply)
    saved = [path.name for path in work.requests[0]["known"]]
    assert saved == ["private.txt", "sgd.gaf.gz", "upload.xlsx", "x" * 80 + ".zip"]
    assert requests.get(f"{address}{status['url']}/files/..%2F..%2Fprivate.txt").status_code == 404
    assert private.read_text() == ">private\nMSKAV"
    assert not list(tmp_path.glob("*/uploads"))


@pytest.mark.parametrize(
    ("request_options", "code", "cause"),
    [
        ({"json": {}}, 400, "give some sequences"),
        ({"json": ["MSKAV"]}, 400, "JSON object"),
        ({"json": {"sequences": 7}}, 400, "must be text"),
        ({"data": {"sequences": "MSKAV"}, "files": {"sequences": ("a.fa", ">a")}}, 400, "once"),
        ({"json": {"sequences": ">a", "organism": ["rat", "fly"]}}, 400, "one value"),
        ({"json": {"sequences": ">a", "blind": "perhaps"}}, 400, "true or false"),
        ({"json": {"sequences": "SOD2"}}, 400, "with the field “Organism”"),
        ({"json": {"sequences": "M", "known": ["a"] * 3}}, 400, "at most 3 files"),
        ({"json": {"sequences": "M" * 150_000}}, 413, "0.1 MB"),
        ({"files": {"sequences": ("a.fa", "M" * 250_000)}}, 413, "0.2 MB"),
    ],
)
def test_a_bad_request_is_told_why_and_keeps_no_place(start, request_options, code, cause):
    address = start(upload_bytes=200_000, pasted_bytes=100_000, files=3, waiting=1)
    reply = requests.post(f"{address}/api/jobs", **request_options)
    assert reply.status_code == code
    assert cause in reply.json()["error"]
    assert submit(address).ok


def test_results_expire(start, tmp_path):
    address = start(hours=0.2 / 3600)
    url = address + submit(address).json()["url"]
    until(lambda: requests.get(url).status_code == 404)
    assert requests.get(f"{url}/files/report.html").headers["Content-Type"].startswith("text/html")
    assert "expired" in requests.get(url).json()["error"]
    assert not list(tmp_path.iterdir())


def test_kept_results_are_bounded_and_can_be_deleted(start):
    address = start(kept_bytes=1)
    status = finished(address, submit(address))
    assert submit(address).status_code == 503
    assert requests.delete(address + status["url"]).status_code == 204
    assert submit(address).ok


def test_a_crash_tells_nothing_and_the_queue_goes_on(start):
    address = start()
    status = finished(address, submit(address, ">crash"))
    assert status["state"] == "failed"
    assert "secret" not in status["error"]
    assert finished(address, submit(address))["state"] == "done"


def test_a_taken_port_and_a_missing_extra_are_named(start, monkeypatch):
    port = int(start().rpartition(":")[2])
    with (
        pytest.raises(FuselocError, match="another --host or --port"),
        server.listening(id, "127.0.0.1", port, Limits()),
    ):
        pass
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(FuselocError, match=r"pip install '\.\[web\]'"):
        server.serve()
