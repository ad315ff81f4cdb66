"""`annotate` from sequence, with the real models."""

import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from Bio.UniProt.GOA import gafiterator
from pandas.testing import assert_frame_equal

from benchmarks.build_ontology import format_obo
from fuseloc import FuselocError, annotate, read_fasta, save_annotation
from fuseloc.api.annotate import annotate_in_pieces
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.ensemble import batches
from tests.support import EXAMPLES, FIXTURES, SHARED, fuseloc, needs_shared

EXAMPLE = EXAMPLES / "proteins.fasta"
AWKWARD = FIXTURES / "awkward"
PROTEINS = read_fasta(EXAMPLE)
SEQUENCES = dict(zip(PROTEINS.ids, PROTEINS.sequences, strict=True))
INSULIN, P53 = "sp|P01308|INS_HUMAN", "sp|P04637|P53_HUMAN"


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False, dtype={"id": str})


def probabilities(annotation):
    return annotation.locations.set_index("id")[COMPARTMENTS.locations]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotate") / "results"
    done = fuseloc("annotate", EXAMPLE, "-o", folder)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "23 proteins, by likeliest location:"), done.stderr
    return folder


@pytest.fixture(scope="module")
def example():
    return annotate(EXAMPLE)


def test_the_table_has_its_columns_and_a_row_for_each_protein(folder):
    table = read(folder / "locations.tsv")
    assert list(table) == [
        "id", "location", "locations", *COMPARTMENTS.locations, "known", "note",
        "gene", "description", "basis", "blind_location", "blind_probability", "membrane",
    ]  # fmt: skip
    assert table["id"].tolist() == PROTEINS.ids
    assert all(best in called.split(";") for best, called in zip(table["location"], table["locations"], strict=True))
    insulin = table.set_index("id").loc[INSULIN]
    assert insulin[["gene", "description", "basis", "membrane"]].tolist() == ["INS", "Insulin", "known", "soluble"]


def test_the_signals_are_written_as_gff3_and_cut_from_the_mature_sequences(folder):
    assert f"{INSULIN}\tfuseloc\tsignal_peptide\t1\t24\t" in (folder / "signals.gff3").read_text()
    mature = read_fasta(folder / "mature.fasta")
    assert mature.sequences[mature.ids.index(INSULIN)] == SEQUENCES[INSULIN][24:]
    assert P53 not in mature.ids


def test_a_result_prints_as_a_summary(example):
    assert repr(example).startswith("<Annotation of 23 proteins: Nucleus 4,")
    assert len(repr(example)) < 200


def test_the_function_gives_what_the_command_writes(folder, example):
    for name in ("locations", "go_terms"):
        assert_frame_equal(getattr(example, name), read(folder / f"{name}.tsv"), check_dtype=False)
    run = json.loads((folder / "run.json").read_text())
    assert run["proteins"] == sum(run["counts"].values()) == 23
    assert len(run["inputs"][0]["sha256"]) == 64


def assert_consistent(go_terms, ontology):
    rows = {(row.id, row.go_id): row for row in go_terms.itertuples()}
    for (name, go_id), row in rows.items():
        for parent in (node for node in ontology.parents(go_id) if node.startswith("GO:")):
            assert rows[name, parent].probability >= row.probability
            assert rows[name, parent].called >= row.called


def test_terms_are_consistent_and_agree_with_the_compartments(example):
    assert_consistent(example.go_terms, load_ontology())
    nucleus = example.go_terms[example.go_terms["go_id"] == "GO:0005634"].set_index("id")
    table = example.locations.set_index("id").loc[nucleus.index]
    assert nucleus["probability"].tolist() == table["Nucleus"].tolist()
    assert nucleus["called"].tolist() == table["locations"].str.contains("Nucleus").tolist()


def test_another_ontology_keeps_the_compartments(example, tmp_path):
    shipped, gone = load_ontology(), "GO:0005730"
    path = tmp_path / "no-nucleolus.obo"
    path.write_text(format_obo(shipped, (node for node in shipped.terms if gone not in shipped.ancestors(node))))
    other = annotate(EXAMPLE, ontology=path)
    assert gone in set(example.go_terms["go_id"]) - set(other.go_terms["go_id"])
    # The homologues' annotations to the nucleolus are lost too.
    assert probabilities(other).to_numpy() == pytest.approx(probabilities(example).to_numpy(), abs=0.03)


@needs_shared
def test_an_older_ontology_gets_terms_that_are_consistent_in_it():
    path = SHARED / "data/ontology/go-basic.2021-12-15.obo.gz"
    assert_consistent(annotate(EXAMPLE, ontology=path).go_terms, load_ontology(path))


def test_the_gaf_is_read_by_biopython_and_holds_the_most_specific_calls(folder, example):
    with (folder / "annotations.gaf").open() as file:
        records = list(gafiterator(file))
    assert {record["DB_Object_ID"] for record in records} == {name.split("|")[1] for name in PROTEINS.ids}
    assert {(r["DB"], r["Evidence"], r["Aspect"], *r["Taxon_ID"]) for r in records} == {
        ("UniProtKB", "IEA", "C", "taxon:9606")
    }
    called = set(example.go_terms.query("id == @P53 and called")["go_id"])
    inner = {node for term in called for node in load_ontology().ancestors(term) - {term}}
    assert {record["GO_ID"] for record in records if record["DB_Object_Symbol"] == "TP53"} == called - inner


def test_a_protein_does_not_depend_on_the_others_the_jobs_or_the_cache(example, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path))
    some = annotate({name: SEQUENCES[name] for name in (INSULIN, P53)}, organism="human", jobs=1)
    assert list(tmp_path.glob("*.sqlite"))
    assert_frame_equal(probabilities(some), probabilities(example).loc[[INSULIN, P53]], check_exact=True)


def test_pieces_are_written_as_one_run_would_be(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 10)
    pieces = list(annotate_in_pieces(EXAMPLE))
    assert [len(piece.locations) for piece in pieces] == [10, 10, 3]
    save_annotation(pieces, tmp_path)
    for name in (
        "locations.tsv",
        "go_terms.tsv",
        "reasons.tsv",
        "signals.tsv",
        "support.tsv",
        "mature.fasta",
        "run.json",
    ):
        assert (tmp_path / name).read_text() == (folder / name).read_text()


def test_rare_letters_stops_and_long_proteins():
    assert annotate(AWKWARD / "rare_letters.fasta").locations["location"].all()
    stops = annotate(AWKWARD / "stops.fasta")
    notes, scores = stops.locations.set_index("id")["note"], probabilities(stops)
    assert scores.loc["no_stop"].tolist() == scores.loc["end_stop"].tolist()
    assert (notes["end_stop"], "inner stop" in notes["inner_stop"], notes["only_stop"]) == ("", True, "no sequence")
    assert scores.loc["only_stop"].isna().all()
    assert "only_stop" not in set(stops.go_terms["id"])

    long = read_fasta(AWKWARD / "long.fasta").sequences[1]
    ends = {"alone": long, "new_end": long[:-4] + "KDEL", "new_start": SEQUENCES[INSULIN][:24] + long[24:]}
    changed = probabilities(annotate(ends))
    assert changed.loc["alone"].tolist() == probabilities(annotate(AWKWARD / "long.fasta")).loc["len1023"].tolist()
    assert not changed.duplicated().any()


def test_titin_a_peptide_twins_and_ids_that_look_like_numbers(tmp_path):
    sequences = {"NA": SEQUENCES[P53], "001": SEQUENCES[P53], "1e5": "MKVLA", "None": SEQUENCES[P53] * 90}
    save_annotation(annotate(sequences), tmp_path)
    table = read(tmp_path / "locations.tsv").set_index("id")
    assert table.index.tolist() == list(sequences)
    assert table.loc["NA"].tolist() == table.loc["001"].tolist()
    assert "too short" in table.loc["1e5", "note"]


def test_the_organism_rules_out_what_cannot_be():
    rubisco_leader = (
        "MASSMLSSATMVASPAQATMVAPFNGLKSSAAFPATRKANNDITSITSNGGRVNCMQVWPPIGKKKFETLSYLPDLTDSELAKEVDYLIRNKWIPCVEFEL"
    )
    plant, yeast = (annotate({"leader": rubisco_leader}, organism=name) for name in ("plant", "Yeast"))
    assert plant.locations["location"][0] == "Plastid"
    assert yeast.locations["Plastid"][0] == 0
    assert "GO:0009536" not in set(yeast.go_terms["go_id"])


def test_a_threshold_trades_recall_for_precision(example):
    strict, loose = (annotate(EXAMPLE, threshold=threshold) for threshold in (0.9, 0.1))
    assert strict.go_terms["called"].sum() < example.go_terms["called"].sum() < loose.go_terms["called"].sum()
    assert (strict.go_terms["called"] == (strict.go_terms["probability"] >= 0.9)).all()
    assert (strict.locations["locations"] == "").any()
    with pytest.raises(FuselocError, match="--threshold"):
        annotate(EXAMPLE, threshold=50)


def test_a_scheme_gives_its_own_columns(example):
    table = annotate(EXAMPLE, locations="lowres").locations.set_index("id")
    assert list(table)[2:7] == ["Cytosol", "Mitochondrion", "Nucleus", "Secretory", "Others"]
    assert table.loc[INSULIN, "location"] == "Secretory"
    assert (table["Secretory"] >= probabilities(example)["Golgi apparatus"]).all()


def test_a_scheme_for_a_part_of_the_cell_forces_no_call(tmp_path):
    (tmp_path / "mine.csv").write_text("Nucleolus,GO:0005730\nMito,GO:0005739\n")
    found = annotate(EXAMPLE, locations=tmp_path / "mine.csv")
    calls = found.locations.set_index("id")["locations"]
    assert (calls[INSULIN], calls["sp|P04179|SODM_HUMAN"]) == ("", "Mito")
    assert found.go_terms.query("called")["probability"].min() >= 0.2


def test_without_the_sequence_a_tool_is_taken_at_its_word_and_no_call_is_no_prediction(tmp_path):
    said = pd.Series(["Golgi apparatus", "Peroxisome", "Nucleus"], PROTEINS.ids[:3], name="My Tool")
    table = annotate(EXAMPLE, predictions=said, predictors="My Tool").locations
    assert table["location"].tolist() == [*said, *[""] * 20]
    assert set(table["note"][3:]) == {"no source made a call"}


def test_tables_that_name_no_tool_are_predictors_of_their_own(tmp_path):
    said = pd.Series(["Nucleus", "Peroxisome"], PROTEINS.ids[:2], name="location")
    said.to_csv(tmp_path / "location.csv", index_label="id")
    sources = annotate(EXAMPLE, predictions=[said, said, tmp_path / "location.csv"]).run["sources"]
    assert [source["calls"] for source in sources] == [23, 2, 2, 2, 23, 23]


def test_wolf_psort_moves_its_own_proteins_and_no_others(example, tmp_path):
    path = tmp_path / "wolf.txt"
    path.write_text(f"# k used for kNN is: 32\n{P53} mito 32\n")
    both = annotate(EXAMPLE, predictions=path)
    moved = probabilities(both) - probabilities(example)
    assert moved.loc[P53, "Mitochondrion"] > 0
    assert not moved.drop(index=P53).to_numpy().any()
    reasons = both.reasons.set_index(["id", "target"])["wolfpsort"]
    assert reasons[P53, "Nucleus"] < 0
    assert np.isnan(reasons[INSULIN, "Extracellular"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "is empty"), (">gene\n" + "ACGT" * 30, "DNA"), ("id\tlocation\np1\tNucleus\n", "not FASTA")],
)
def test_what_is_not_protein_gets_one_line_and_leaves_results_alone(folder, tmp_path, content, cause):
    results = shutil.copytree(folder, tmp_path / "results")
    (tmp_path / "in.fasta").write_text(content)
    done = fuseloc("annotate", tmp_path / "in.fasta", "-o", results)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr
    assert {p.name: p.read_bytes() for p in results.iterdir()} == {p.name: p.read_bytes() for p in folder.iterdir()}


def test_standard_input_and_a_second_file_get_a_folder_each(folder, tmp_path):
    (tmp_path / "second.fa.gz").write_bytes(gzip.compress(f">insulin\n{SEQUENCES[INSULIN]}\n".encode()))
    done = fuseloc("annotate", "-", tmp_path / "second.fa.gz", "-o", tmp_path, "--quiet", input=EXAMPLE.read_text())
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (tmp_path / "stdin/locations.tsv").read_text() == (folder / "locations.tsv").read_text()
    assert read(tmp_path / "second/locations.tsv")["location"].tolist() == ["Extracellular"]
