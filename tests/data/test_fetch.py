import errno
import gzip
import hashlib
import io
import json
import random
import shlex
import time
import zipfile

import pytest
from typer.testing import CliRunner

from fuseloc import fetch, read_fasta
from fuseloc.cli import app
from fuseloc.data.download import http, publishers
from fuseloc.data.download import resume as download
from fuseloc.data.download.publishers import MODEL_ORGANISMS, address_setting, model_organism_files
from fuseloc.data.ontology.obo import SHIPPED_ONTOLOGY
from fuseloc.data.organisms import ORGANISMS
from fuseloc.data.storage import outputs
from fuseloc.errors import FuselocError
from tests.loopback import Clock, Reply, at_first, kill_when, serving
from tests.support import EXAMPLES, fuseloc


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
        if (content := server.files.get(request.path[1:])) is None:
            return Reply(status=404)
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
        for kind in (*FILES, "catalogue", "aliases"):
            monkeypatch.setenv(address_setting(kind), f"{server.url}/{kind}")
        yield server


def contents(folder):
    remotes = model_organism_files(ORGANISMS["yeast"])
    return {remote.kind: path.read_bytes() for remote in remotes if (path := folder / remote.name).exists()}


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
    with pytest.raises(FuselocError, match="one species"):
        fetch("plant", tmp_path)
    assert not server.requests


def test_a_second_fetch_is_refused_and_a_file_system_without_locks_is_not(server, tmp_path, monkeypatch):
    (unfinished := tmp_path / ".fuseloc-downloads").mkdir()
    with outputs.locked(unfinished), pytest.raises(FuselocError, match="another fetch"):
        fetch("yeast", tmp_path)

    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", no_locks)
    with outputs.locked(unfinished) as held:
        assert held is None
    fetch("yeast", tmp_path)
    assert contents(tmp_path) == FILES


@pytest.mark.parametrize("name", sorted(MODEL_ORGANISMS.keys() - {"yeast"}))
def test_a_model_organisms_proteome_is_of_its_taxon(name):
    address = model_organism_files(ORGANISMS[name])[0].default_address
    assert address.endswith(f"_{ORGANISMS[name].taxa[0]}.fasta.gz")


CATALOGUE = """Reference proteomes, and what their files hold.

Proteome_ID\tTax_ID\tOSCODE\tSUPERREGNUM\t#(1)\t#(2)\t#(3)\tSpecies Name
UP000000625\t83333\tECOLI\tbacteria\t4\t0\t4\tEscherichia coli (strain K12)
UP000001450\t36329\tPLAF7\teukaryota\t4\t0\t4\tPlasmodium falciparum (isolate 3D7)
UP000059680\t39947\tORYSJ\teukaryota\t4\t0\t4\tOryza sativa subsp. japonica (Rice)
UP000007015\t39946\tORYSI\teukaryota\t4\t0\t4\tOryza sativa subsp. indica (Rice)
"""
ACCESSIONS = [f"Q8I00{number}" for number in range(4)]


def uniprot_proteome(species, taxon):
    sequences = read_fasta(EXAMPLES / "proteins.fasta").sequences
    return gzip.compress(
        "".join(
            f">tr|{name}|{name}_X A protein OS={species} OX={taxon} GN=g{name} PE=4 SV=1\n{sequence[:70]}\n"
            for name, sequence in zip(ACCESSIONS, sequences, strict=False)
        ).encode()
    )


@pytest.fixture
def uniprot_and_string(server, monkeypatch):
    """Both publishers on the loopback server. UniProt's files are at their own paths."""
    monkeypatch.setattr(publishers, "_UNIPROT", server.url)
    monkeypatch.delenv(address_setting("proteome"))
    links = "protein1 protein2 combined_score\n" + "".join(f"36329.PF{n} 36329.PF{n + 1} 900\n" for n in range(3))
    aliases = "".join(f"36329.PF{number}\t{name}\tUniProt_AC\n" for number, name in enumerate(ACCESSIONS))
    server.files = {
        "catalogue": CATALOGUE.encode(),
        "Eukaryota/UP000001450/UP000001450_36329.fasta.gz": uniprot_proteome("Plasmodium falciparum", 36329),
        "network": gzip.compress(links.encode()),
        "aliases": gzip.compress(f"#string_protein_id\talias\tsource\n{aliases}".encode()),
    }
    return server


def annotated_by(command, folder, monkeypatch):
    """Runs the printed command, and gives how many ids of each kind of file matched."""
    monkeypatch.chdir(folder)
    done = CliRunner().invoke(
        app, [*shlex.split(command)[1:], "--preset", "fast", "--jobs", "1"], catch_exceptions=False
    )
    assert done.exit_code == 0
    run = json.loads((folder / "results" / "run.json").read_text())
    return run["taxon"], {match["kind"]: match["matched"] for match in run["matches"]}


def test_another_eukaryote_gets_its_strains_proteome_and_network(uniprot_and_string, tmp_path, monkeypatch):
    command = fetch(5833, tmp_path).command
    taxon, matched = annotated_by(command, tmp_path, monkeypatch)
    assert (taxon, matched["network"]) == (36329, 4)
    uniprot_and_string.requests.clear()
    assert fetch("5833", tmp_path).command == command and not uniprot_and_string.requests


def test_a_eukaryote_that_string_lacks_goes_without_a_network(uniprot_and_string, tmp_path, caplog):
    del uniprot_and_string.files["network"]
    assert "--network" not in fetch(36329, tmp_path).command
    assert "STRING has no network" in caplog.text


@pytest.mark.parametrize(
    ("taxon", "cause"), [(83333, "for eukaryotes"), (4530, "39947 for Oryza.*39946"), (99999, "no reference proteome")]
)
def test_a_taxon_without_one_eukaryotic_proteome_is_told_why(uniprot_and_string, tmp_path, taxon, cause):
    with pytest.raises(FuselocError, match=cause):
        fetch(taxon, tmp_path)
    assert fetch(36329, tmp_path).files.index.tolist() == ["proteome", "network", "aliases"]


def test_a_model_organisms_command_works_on_what_was_fetched(server, tmp_path, monkeypatch):
    titles = [f"{title} Interactor {side}" for title in ("Official Symbol", "Organism ID") for side in "AB"]
    pairs = [[*titles, "Experimental System", "Experimental System Type"]]
    pairs += [[f"g{ACCESSIONS[0]}", f"g{other}", "284812", "284812", "Two-hybrid", "physical"] for other in ACCESSIONS]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("BIOGRID-ORGANISM-Homo_sapiens-4.4.1.tab3.txt", "#BioGRID Interaction ID\n")
        member = "BIOGRID-ORGANISM-Schizosaccharomyces_pombe_972h-4.4.1.tab3.txt"
        archive.writestr(member, "".join("\t".join(row) + "\n" for row in pairs))
    gaf = "!gaf-version: 2.2\n" + "".join(
        f"UniProtKB\t{name}\tg{name}\tlocated_in\t{term}\tPMID:1\tIDA\t\tC\t\t\tprotein\ttaxon:284812\t20200101\tX\t\t\n"
        for name, term in zip(ACCESSIONS, ("GO:0005634", "GO:0005739", "GO:0005829"), strict=False)
    )
    server.files = {
        "proteome": uniprot_proteome("Schizosaccharomyces pombe (strain 972 / ATCC 24843)", 284812),
        "annotations": gzip.compress(gaf.encode()),
        "network": packed.getvalue(),
        "ontology": gzip.decompress(SHIPPED_ONTOLOGY.read_bytes()),
    }
    command = fetch("S. pombe", tmp_path).command
    assert annotated_by(command, tmp_path, monkeypatch) == (284812, {"known": 3, "network": 4})
