"""Small made-up files in the layouts that people have, each with the result that it must give."""

import re

import pytest

from fuseloc.data.ids.headers import is_decoy
from fuseloc.data.location_names import ER, GOLGI, SECRETORY
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology import MITOCHONDRION, NUCLEUS, PLASTID, VACUOLE
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.errors import InputError
from fuseloc.evaluation.labelled_calls import load_labelled_calls
from tests.input_files import labels, load, locations, pairs
from tests.support import FIXTURES

FILES = FIXTURES / "reported"
EXAMPLES = FIXTURES.parents[1] / "examples"
FOUR = dict.fromkeys(("P04637", "P60709", "P02768", "P04179", "P62805", "P04406"), "MKV")
CYTO, NUC, MITO, OUT, RETICULUM = "Cytoplasm", "Nucleus", "Mitochondrion", "Extracellular", "Endoplasmic reticulum"


def read(proteins="toy.fasta", **options):
    """The inputs, once it is checked that each file's rows are all accounted for."""
    files = {option: FILES / name if "." in name else name for option, name in options.items()}
    inputs = load(None, FILES / proteins if isinstance(proteins, str) else proteins, **files)
    for match in inputs.matches:
        assert match.rows_used > 0 and match.rows_skipped >= match.skipped and match.format
    return inputs


def counts(inputs):
    match = inputs.matches[-1]
    return match.rows_used, match.rows_skipped, match.rows_unmatched


@pytest.mark.parametrize(
    ("proteins", "file", "expected", "rows"),
    [
        (FOUR, "k-second.csv", {1: [CYTO, NUC], 2: [CYTO, "Cell membrane"], 3: [OUT], 4: [MITO]}, (4, 0, 0)),
        (FOUR, "k-go-blank.csv", {1: [NUC], 2: [CYTO], 3: [OUT], 4: [MITO]}, (4, 0, 0)),
        (FOUR, "k-present.csv", {1: [NUC], 2: [CYTO], 3: [OUT]}, (3, 3, 0)),
        (FOUR, "k-hidden.xlsx", {1: [NUC], 2: [CYTO], 3: [OUT]}, (3, 0, 0)),
        (FOUR, "k-dimA1.xlsx", {1: [NUC], 2: [CYTO], 3: [OUT]}, (3, 0, 0)),
        ("toy.fasta", "atlas_reliability_if.tsv", {1: [NUC], 3: [CYTO]}, (2, 1, 0)),
        ("toy.fasta", "proloc_export.csv", {1: [MITO], 2: [CYTO]}, (2, 4, 0)),
        ("toy.fasta", "chromatin_markers.csv", {1: [NUC], 2: [NUC], 3: [NUC], 4: [CYTO], 5: [MITO]}, (5, 0, 0)),
        ("toy.fasta", "uniprot_cc.tsv", {1: [CYTO, NUC], 2: [MITO]}, (2, 1, 0)),
        ("toy.fasta", "opencell.csv", {1: [CYTO], 2: [NUC], 3: [RETICULUM], 4: [NUC]}, (4, 0, 0)),
        ("toy.fasta", "mitocarta.csv", {1: [MITO], 2: [MITO], 3: [MITO]}, (3, 0, 0)),
        ("flybase.fasta", "flybase.gaf", {1: [NUC], 2: [MITO]}, (2, 0, 0)),
        ("gene_models.fasta", "gene_models.tsv", {n: [NUC] for n in range(1, 6)}, (5, 0, 0)),
    ],
)
def test_known_locations(proteins, file, expected, rows):
    inputs = read(proteins, known=file)
    assert (locations(inputs), counts(inputs)) == (expected, rows)


@pytest.mark.parametrize(
    ("file", "kinds"),
    [
        ("uniprot_cc.tsv", ["curated", "uniprot"]),
        ("opencell.csv", ["screen", "screen"]),
        ("atlas_reliability_if.tsv", ["screen"]),
        ("mitocarta.csv", ["curated", "curated"]),
        ("proloc_export.csv", ["curated", "curated"]),
    ],
)
def test_kinds_of_evidence(file, kinds):
    assert [kind for facts in read(known=file).facts[:2] for kind in {fact.evidence for fact in facts}] == kinds


def test_marker_names():
    inputs = read(known="marker_names.csv")
    assert list(locations(inputs).values()) == [[RETICULUM]] * 2 + [["Golgi apparatus"]] * 2 + [[NUC], []]
    assert inputs.known.places[5] == {f"{ER}|{GOLGI}"} and labels(inputs)[6] == {NUC: 0}


@pytest.mark.parametrize("file", ["ev-first.csv", "ev-last.csv"])
def test_an_evidence_column_is_found_wherever_its_codes_are(file):
    inputs = read(EXAMPLES / "proteome-sample.fasta.gz", known=file)
    assert (inputs.known.labelled.sum(), counts(inputs)) == (220, (220, 80, 0))


def test_vague_and_unread_names_make_no_negatives():
    found = labels(read(known="uniprot_membrane_only.tsv"))
    assert {"Cell membrane", RETICULUM}.isdisjoint(found[1]) and found[4][RETICULUM] == 0
    inputs = read(known="half_read_row.tsv")
    assert labels(inputs)[1] == {CYTO: 1} and counts(inputs) == (4, 0, 0)
    assert "partly read (line 2: 'Inner mitochondria'" in str(inputs.matches[0])


def test_other_sheets_are_named_and_can_be_chosen():
    assert "sheet 'Nuclear' (not 'Cyto', 'Secreted')" in str(read(FOUR, known="k-sheets.xlsx").matches[0])
    assert locations(read(FOUR, known="k-sheets.xlsx", use_column="sheet=cyto")) == {2: [CYTO]}


@pytest.mark.parametrize("file", ["eggnog_ancestors.emapper.annotations", "eggnog_v2.emapper.annotations"])
def test_eggnog_mappers_ancestors_are_no_calls(file):
    inputs = read(predictions=file)
    (evidence,) = inputs.external
    scores = evidence.by_location(COMPARTMENTS, inputs.ontology)
    assert scores.idxmax(axis=1).to_dict() == {"p1": MITO, "p2": "Peroxisome", "p3": RETICULUM}
    assert CYTO not in scores and counts(inputs) == (3, 1, 0)


@pytest.mark.parametrize(
    ("file", "predictor", "expected"),
    [
        ("interproscan.tsv", "interproscan", {NUCLEUS: {"p1": 1, "p4": 0}, MITOCHONDRION: {"p1": 0, "p4": 1}}),
        ("output.txt", "deeploc", {MITOCHONDRION: {"p1": 0.9, "p2": 0.01}, VACUOLE: {"p1": 0.01, "p2": 0.01}}),
        (
            "cafa_submission.txt",
            "cafa_submission",
            {NUCLEUS: {"p1": 0.9, "p2": 0}, MITOCHONDRION: {"p1": 0.02, "p2": 0.03}},
        ),
        ("signalp6_other.txt", "signalp", {SECRETORY: {"p1": 0.99, "p2": 0.99, "p3": 0.07}}),
        ("signalp4.txt", "signalp", {SECRETORY: {"p1": 0.85, "p2": 0.105}}),
        ("signalp5_spaces.txt", "signalp", {SECRETORY: {"p1": 0.03, "p2": 0.96}}),
        ("deeptmhmm.gff3", "deeptmhmm", {SECRETORY: {"p1": 1, "p2": 0}}),
        ("phobius.txt", "phobius", {SECRETORY: {"p1": 1, "p2": 0}}),
        ("localizer.txt", "localizer", {PLASTID: {"p1": 0.95, "p2": 0}, NUCLEUS: {"p1": 0, "p2": 1}}),
        ("mitofates.txt", "mitofates", {MITOCHONDRION: {"p1": 0.98, "p2": 0.01}}),
    ],
)
def test_predictions(file, predictor, expected):
    (evidence,) = read(predictions=file).external
    assert (evidence.predictor, evidence.scores[list(expected)].round(6).to_dict()) == (predictor, expected)


def test_a_cell_that_is_shown_as_a_percentage():
    assert read(FOUR, predictions="p-pct.xlsx").external[0].scores.at["P04637", NUCLEUS] == pytest.approx(0.95)


def test_ids_that_differ_in_punctuation_are_two():
    inputs = read("near_ids.fasta", predictions="near_ids_signalp.txt")
    assert list(inputs.external[0].scores.index) == ["evm.model.ctg3.4"] and counts(inputs) == (1, 0, 1)


@pytest.mark.parametrize(
    ("proteins", "file", "expected"),
    [
        ("numbered.fa", "net-R.txt", {(3, 4): 1, (5, 6): 1}),
        (FOUR, "n-saint.csv", {(1, 5): 0.99}),
        ("toy.fasta", "bait_prey_pint.csv", {(1, 2): 0.99, (2, 3): 0.76}),
        ("isoforms.fasta", "intact_isoforms.txt", {(1, 2): 1, (1, 3): 1, (2, 3): 1}),
        ("decoys.fasta", "symbol_pairs.tsv", {(1, 2): 1, (2, 3): 1}),
        ("toy.fasta", "network.sif", {(1, 2): 1, (2, 3): 1, (4, 5): 1}),
        ("toy.fasta", "graded_pairs.csv", {(1, 2): 1, (2, 3): 1}),
        ("toy.fasta", "string_web.tsv", {(1, 2): 0.9, (2, 3): 0.45}),
    ],
)
def test_networks(proteins, file, expected):
    inputs = read(proteins, network=file)
    assert pairs(inputs) == expected and counts(inputs)[0] == len(expected)
    assert ("the pairs have no weights" in str(inputs.matches[0])) == (file == "graded_pairs.csv")


def test_a_length_is_no_entrez_id():
    inputs = read(FOUR, ids="ids-length.tsv", network="net-entrez.tsv")
    assert pairs(inputs) == {(2, 6): 1} and inputs.matches[0].unused_columns == ["'Length'"]


def test_no_id_of_a_list_is_dropped_as_a_title():
    assert read(FOUR, exclude="x-desc2.txt").excluded.tolist() == [True] * 4 + [False] * 2


def test_every_id_in_a_schemes_cell_counts():
    places = read(locations="s-and.csv").scheme.places
    assert [len(place.split("|")) for place in places.values()] == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("option", "file", "problem"),
    [
        ("locations", "s-typo1.csv", "line 1: Nuclear compartment covers 'nucleous'"),
        ("locations", "s-1252.csv", "line 2: is not UTF-8 text; save it as UTF-8"),
        ("known", "toy.gpad", "is GPAD; give the GAF"),
        (
            "known",
            "eggnog_ancestors.emapper.annotations",
            "of eggNOG-mapper, not known locations; give it to --predictions",
        ),
        ("known", "interproscan.tsv", "give it to --predictions"),
        ("known", "output.txt", "give it to --predictions"),
        ("known", "cafa_submission.txt", "give it to --predictions"),
        ("predictions", "psortb.tsv", "PSORTb, a predictor for bacteria"),
        ("predictions", "deeplocpro.csv", "DeepLocPro, a predictor for bacteria"),
        ("proteins", "species_first.fasta", "an id is the header's first word"),
    ],
)
def test_refusals(option, file, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        read(**{option: file})


def test_odd_records_come_through():
    assert [(bool(p.sequence), bool(p.note)) for p in read_fasta(FILES / "biomart.fasta")] == [(1, 0), (0, 1)]
    assert [len(p.sequence) for p in read_fasta(FILES / "junk.fa")] == [200, 0, 120]
    assert [len(p.sequence) for p in read_fasta(FILES / "partial_orfs.fasta")] == [116, 86]
    assert list(map(is_decoy, read_fasta(FILES / "decoys.fasta"))) == [False] * 3 + [True] * 3
    assert read("families120.fa", known="families120.csv").known.labelled.all()


def test_unknown_is_no_class():
    calls = load_labelled_calls(FILES / "unknown_truth.csv", "markers")
    assert calls.facts["without_truth"] == 45 and calls.calls.accuracies(calls.truth)[0] == 1


def test_a_repeated_row_is_one_protein():
    assert load_labelled_calls(FILES / "c-dup.csv", "truth").facts["proteins"] == 36
