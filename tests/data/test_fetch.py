import gzip
import hashlib
import io
import json
import random
import shlex
import time
import zipfile

import pytest

from fuseloc import fetch
from fuseloc.data.download import http
from fuseloc.data.download import resume as download
from fuseloc.data.download.fetch import SOURCES
from fuseloc.errors import FuselocError
from tests.loopback import Clock, Reply, at_first, kill_when, serving
from tests.support import fuseloc


def biogrid():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for species in ("Homo_sapiens", "Saccharomyces_cerevisiae_S288c"):
            archive.writestr(f"BIOGRID-ORGANISM-{species}-4.4.1.tab3.txt", "#BioGRID Interaction ID\n")
    return packed.getvalue()


def proteome(seed):
    padding = random.Random(seed).randbytes(150_000).hex()  # so that it comes in several blocks
    return gzip.compress(f">YAL001C TFC3, Genome Release 64-{seed}-1, {padding}\nMVLTIYPDELVQ*\n".encode(), 1)


FILES = {
    "proteome": proteome(3),
    "annotations": gzip.compress(b"!gaf-version: 2.2\n!date-generated: 2025-01-02\n"),
    "network": biogrid(),
    "ontology": b"format-version: 1.2\ndata-version: releases/2025-01-01\n\n"
    b"[Term]\nid: GO:0005575\nname: cellular_component\nnamespace: cellular_component\n",
}


def tag(content):
    return f'"{hashlib.sha256(content).hexdigest()}"'


def cut(at, **more):
    return Reply(FILES["proteome"], headers={"ETag": tag(FILES["proteome"])}, cut_at=at, **more)


@pytest.fixture
def server(monkeypatch):
    def answer(request):
        content = server.files[request.path[1:]]
        headers = {"ETag": tag(content), "Last-Modified": "Wed, 01 Jan 2025 00:00:00 GMT"}
        if request.headers.get("If-Range") != tag(content):
            return Reply(content, headers=headers)
        start = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        if start >= len(content):
            return Reply(status=416)
        headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        return Reply(content[start:], 206, headers)

    with serving(answer) as server:
        server.files, server.clock = dict(FILES), Clock()
        monkeypatch.setattr(http, "time", server.clock)
        for source in SOURCES["yeast"]:
            monkeypatch.setenv(source.setting, f"{server.url}/{source.kind}")
        yield server


def contents(folder):
    return {source.kind: path.read_bytes() for source in SOURCES["yeast"] if (path := folder / source.name).exists()}


def test_files_releases_and_checksums_are_recorded_and_fetched_once(server, tmp_path):
    files = fetch("yeast", tmp_path).files
    assert contents(tmp_path) == FILES
    assert files["release"].tolist() == ["64-3-1", "2025-01-02", "4.4.1", "releases/2025-01-01"]
    assert files["sha256"].to_dict() == {kind: hashlib.sha256(content).hexdigest() for kind, content in FILES.items()}
    assert json.loads((tmp_path / "sources.json").read_text())["files"] == files.to_dict("index")
    (tmp_path / "go.obo").unlink()
    fetch("yeast", tmp_path)
    assert [request.path for request in server.requests[4:]] == ["/ontology"] and contents(tmp_path) == FILES
    with pytest.raises(FuselocError, match="holds the files for yeast"):
        fetch("human", tmp_path)


def test_the_command_prints_what_to_run_next(server, tmp_path):
    folder = tmp_path / "my inputs"
    words = shlex.split(fuseloc("fetch", "Human", "-o", folder).stdout)
    assert words[:5] == ["fuseloc", "annotate", str(folder / "proteome.fasta.gz"), "--organism", "human"]
    assert words[words.index("--network") + 1] == str(folder / "biogrid.tab3.zip")
    assert contents(folder) == FILES


def test_passing_faults_are_overcome_from_where_they_struck(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.5)
    busy = Reply(status=429, headers={"Retry-After": "33"})
    server.fault = at_first(busy, Reply(status=500), cut(10, stall=True), cut(100_000))
    fetch("yeast", tmp_path)
    assert contents(tmp_path) == FILES and server.clock.waits[0] == 33
    assert server.requests[4].headers["Range"] not in ("", "bytes=0-")


@pytest.mark.parametrize(
    "fault",
    [Reply("<html>Sorry</html>"), Reply(status=404), Reply(status=503), None],
    ids=["error page", "404", "503", "cut, with no length"],
)
@pytest.mark.parametrize("kind", FILES)
def test_a_bad_file_is_never_kept_and_the_others_are(server, tmp_path, kind, fault):
    fault = fault or Reply(FILES[kind], cut_at=len(FILES[kind]) // 3, sized=False)
    server.fault = lambda request: fault if request.path == f"/{kind}" else None
    with pytest.raises(FuselocError, match=f"/{kind} .*FUSELOC_{kind.upper()}_URL"):
        fetch("yeast", tmp_path)
    assert contents(tmp_path).keys() == FILES.keys() - {kind}
    server.fault = at_first()
    server.requests.clear()
    fetch("yeast", tmp_path)
    assert contents(tmp_path) == FILES and len(server.requests) == 1


def test_a_killed_fetch_resumes(server, tmp_path):
    def has_bytes(seconds):
        for _ in range(seconds * 50):
            if any(part.stat().st_size for part in tmp_path.glob(".*/proteome.fasta.gz")):
                return True
            time.sleep(0.02)

    server.fault = at_first(cut(140_000, stall=True))
    kill_when(has_bytes, f"import fuseloc; fuseloc.fetch('yeast', {str(tmp_path)!r})")
    assert not contents(tmp_path)
    fetch("yeast", tmp_path)
    assert contents(tmp_path) == FILES and "Range" in server.requests[1].headers


def test_two_releases_are_never_joined(server, tmp_path):
    server.fault, server.files["proteome"] = at_first(cut(100_000)), proteome(4)
    assert fetch("yeast", tmp_path).files.at["proteome", "release"] == "64-4-1"
    assert contents(tmp_path) == server.files


def test_refusals_come_before_any_download(server, tmp_path):
    (tmp_path / "go.obo").write_text("mine")
    with pytest.raises(FuselocError, match="did not write"):
        fetch("yeast", tmp_path)
    with pytest.raises(FuselocError, match="yeast and human"):
        fetch("fly", tmp_path)
    assert not server.requests
