"""The library at work: known proteins, their near copies, and input that is no whole eukaryotic protein."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuseloc import FuselocError, Localizer, annotate, collect, read_fasta
from fuseloc.connectors.builtin.sequence import FoldHeads
from fuseloc.data.library import load_library
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.ensemble.model.files import read_model
from fuseloc.ensemble.steps.homologues import Homologues
from tests.support import EXAMPLES, FIXTURES

PROTEINS, REPORTED = read_fasta(EXAMPLES / "proteins.fasta"), FIXTURES / "reported"
SEQUENCES = {protein.id.split("|")[2].removesuffix("_HUMAN"): protein.sequence for protein in PROTEINS}
TEXTBOOK = {
    "Nucleus": "P53 H4 PCNA NPM",
    "Cytoplasm": "ACTB G3P TBB5",
    "Extracellular": "ALBU INS TTHY",
    "Cell membrane": "EGFR ADRB2 AQP1",
    "Mitochondrion": "SODM CH60",
    "Endoplasmic reticulum": "BIP CALR",
    "Lysosome/Vacuole": "LAMP1 CATD",
    "Golgi apparatus": "B4GT1 SIAT1",
    "Peroxisome": "CATA ACOX1",
}
KEY = pd.Series({name: location for location, names in TEXTBOOK.items() for name in names.split()})


def rows(proteins, **options):
    return annotate(proteins, **options).locations.set_index("id")


def near_copy(sequence):
    middle = len(sequence) // 2
    return sequence[:middle] + "GA"[sequence[middle] == "G"] + sequence[middle + 1 :]


@pytest.fixture(scope="module")
def known():
    return annotate(SEQUENCES, organism="human")


@pytest.mark.parametrize("preset", ["default", "fast"])
@pytest.mark.parametrize(("change", "basis"), [(str, "known"), (near_copy, "homologue")], ids=["same", "near copy"])
def test_textbook_proteins_and_their_near_copies_are_right(preset, change, basis):
    table = rows({name: change(SEQUENCES[name]) for name in KEY.index}, organism="human", preset=preset)
    assert [name for name, location in KEY.items() if location not in table.loc[name, "locations"].split(";")] == []
    assert (table["location"] == KEY).sum() >= 22
    assert table.loc[["H4", "ACTB", "CATA", "LAMP1"], "location"].equals(table["location"][KEY.index[[1, 4, 21, 17]]])
    assert set(table["basis"]) == {basis}


def test_a_copy_that_loses_its_signal_changes_its_call():
    cut = {name: "M" + SEQUENCES[name][length:] for name, length in (("SODM", 24), ("CH60", 26), ("ALBU", 18))}
    table = rows(cut | {"CATA": SEQUENCES["CATA"][:-4], "ACOX1": SEQUENCES["ACOX1"][:-3]}, organism="human")
    assert [name for name, called in table["locations"].items() if KEY[name] in called] == []


def test_a_fragment_is_noted_and_its_homologues_speak():
    fragments = [Protein("marked", "M" + SEQUENCES["SODM"][60:], "ORF type:5prime_partial")]
    found = annotate(Proteins([*fragments, Protein("unmarked", SEQUENCES["ALBU"][60:])]))
    assert found.locations["location"].tolist() == ["Mitochondrion", "Extracellular"]
    assert all("partial" in note for note in found.locations["note"])
    assert not found.signals["signal"].str.contains("peptide").any()


def test_deep_terms_come_from_annotations_and_homologues(known):
    copy = annotate({"H4": near_copy(SEQUENCES["H4"])}, organism="human")
    for result in (known, copy):
        assert "nucleosome" in set(result.go_terms.query("id == 'H4' and called")["name"])
    assert "microbody" not in set(copy.go_terms.query("called")["name"])  # a screen of a plant's H4
    assert not known.go_terms["name"].str.contains("plastid|thylakoid|fungal").any()


def test_homologues_are_named_with_gene_species_identity_and_locations(known):
    mouse = known.support.query("id == 'P53' and species == 'Mus musculus'").iloc[0]
    assert (mouse["source"], mouse["other"], mouse["gene"]) == ("library", "P02340", "Tp53")
    assert 0.7 < mouse["identity"] < 0.85
    assert "Nucleus" in mouse["locations"]
    assert known.locations.set_index("id").loc["H4", "gene"] == "H4C1"


def test_blind_uses_no_family_and_forces_nothing(known):
    blind = annotate(SEQUENCES, organism="human", blind=True)
    assert set(blind.locations["basis"]) == {"predicted"}
    assert blind.locations["location"].tolist() == known.locations["blind_location"].tolist()
    assert blind.support["identity"].max() < 0.5
    assert "Mitochondrion" not in blind.locations.set_index("id").loc["P53", "locations"]


def test_the_familys_annotations_do_not_reach_a_blind_call():
    library, sample = load_library(), read_fasta(EXAMPLES / "proteome-sample.fasta.gz").take(range(0, 300, 10))
    hits = Homologues.find(sample.sequences, library, close_only=True).hits
    family = np.isin(np.arange(len(library)), hits["target"][hits["family"]])
    apart = ~np.isin(np.arange(len(sample)), hits["query"][family[hits["target"]] & ~hits["family"]])
    table = library.table.assign(compartments=library.table["compartments"].astype(str).mask(family, "Nucleus"))
    before, after = (
        Localizer(preset="fast", blind=True, library=own).predict_proba(sample)[list(COMPARTMENTS.places.values())]
        for own in (library, replace(library, table=table))
    )
    assert apart.sum() > 20
    assert before[apart].equals(after[apart])


def test_every_family_of_the_library_lies_in_one_fold():
    library = load_library()
    some = np.arange(0, len(library), 700)
    hits = Homologues.find([library.sequence(row) for row in some], library).hits.query("family")
    assert len(hits) > 3 * len(some)
    assert (library.families[some[hits["query"]]] == hits["library_family"]).all()


def test_exclude_and_predictors_hide_the_library():
    two = {name: SEQUENCES[name] for name in ("PCNA", "AQP1")}
    excluded = rows(two, exclude=pd.Series(["PCNA"]))
    assert excluded[["basis", "known"]].to_numpy().tolist() == [["homologue", ""], ["known", "Cell membrane"]]
    assert set(rows(two, predictors="sequence,library")["basis"]) == {"homologue"}
    assert set(rows(two, predictors="sequence")["basis"]) == {"predicted"}
    with pytest.raises(FuselocError, match="cannot use annotations"):
        collect(two, predictors="annotations")


def test_a_users_table_is_always_called_and_a_screen_is_only_weighed(tmp_path):
    row = "DB\tINS\tINS\tlocated_in\tGO:0005739\tPMID:1\tHDA\t\tC\t\t\tprotein\ttaxon:9606\t20200101\tDB\t\t\n"
    (tmp_path / "screen.gaf").write_text(f"!gaf-version: 2.2\n{row}")
    insulin, table = {"INS": SEQUENCES["INS"]}, pd.Series({"INS": "Mitochondrion"})
    assert rows(insulin, known=tmp_path / "screen.gaf")["locations"].tolist() == ["Extracellular"]
    assert "Mitochondrion" in rows(insulin, known=table)["locations"]["INS"]
    assert (
        "Secretory"
        in rows({"H4": SEQUENCES["H4"]}, known=pd.Series({"H4": "Secretory"}), locations="lowres")["locations"]["H4"]
    )
    assert rows(insulin, known=table, blind=True)["locations"].tolist() == ["Extracellular"]


def test_the_headers_set_the_organism_and_a_contradiction_is_an_error():
    assert annotate(EXAMPLES / "proteins.fasta", preset="fast").run["organism"] == "human"
    with pytest.raises(FuselocError, match="the FASTA headers say Homo sapiens"):
        annotate(EXAMPLES / "proteins.fasta", organism="yeast")


@pytest.mark.parametrize(("name", "uncalled"), [("junk.fa", 2), ("biomart.fasta", 1), ("decoys.fasta", 3)])
def test_what_is_no_sequence_gets_a_note_and_no_call(name, uncalled):
    found = annotate(REPORTED / name, preset="fast")
    without = found.locations[found.locations["location"] == ""]
    assert len(without) == uncalled
    assert without["note"].all() and not without["basis"].any()
    assert set(without["id"]).isdisjoint(found.most_specific["id"])


def test_a_partial_orf_gets_a_note_and_no_confident_call():
    table = rows(REPORTED / "partial_orfs.fasta").iloc[1]
    assert "partial" in table["note"]
    assert table[COMPARTMENTS.locations].max() < 0.8


def test_shuffled_and_bacterial_sequences_are_doubted_unless_they_are_known():
    shuffled = {
        name: "M" + "".join(random.Random(0).sample(own, len(own))) for name, own in list(SEQUENCES.items())[2:12]
    }
    lactose_repressor = (
        "MKPVTLYDVAEYAGVSYQTVSRVVNQASHVSAKTREKVEAAMAELNYIPNRVAQQLAGKQSLLIGVATSSLALHAPSQIVAAIKSRADQLGASVVVSMVERSGVEACKAAVHNLLAQ"
        "RVSGLIINYPLDDQDAIAVEAACTNVPALFLDVSDQTPINSIIFSHEDGTRLGVEHLVALGHQQIALLAGPLSSVSARLRLAGWHKYLTRNQIQPIAEREGDWSAMSGFQQTMQM"
    )
    found = annotate(shuffled | {"lacI": lactose_repressor}, known=pd.Series({"PCNA": "Nucleus"}))
    table = found.locations.set_index("id")
    doubted = table[table["note"].str.contains("looks like")]
    assert len(doubted) >= 9 and "bacterial" in table.loc["lacI", "note"]
    assert doubted[COMPARTMENTS.locations].to_numpy().max() < 0.8
    assert set(doubted.index).isdisjoint(found.most_specific["id"])
    assert table.loc["PCNA", ["location", "note"]].tolist() == ["Nucleus", ""]


def test_no_family_is_split_however_large():
    found = annotate(REPORTED / "families120.fa", known=REPORTED / "families120.csv", preset="fast", signals=False)
    assert found.run["validation"]["accuracy"] <= 0.5


def test_a_second_reading_changes_the_doubtful_proteins_alone():
    model = read_model(FIXTURES / "model-format-2-fused")
    heads = FoldHeads([head._replace(output_bias=head.output_bias + 1) for head in model.heads.heads])
    second = model.library.second._replace(heads=heads)

    def read(second):
        plain = replace(model, weights={}, library=model.library._replace(second=second, foreign_above=np.inf))
        return Localizer(plain).predict_proba(SEQUENCES, predictors="sequence")[list(COMPARTMENTS.places.values())]

    once = read(None)
    doubt = (once * (1 - once)).sum(axis=1)
    twice = read(second._replace(doubt=doubt.median() + 1e-6))
    assert (once != twice).any(axis=1).tolist() == (doubt > doubt.median()).tolist()
