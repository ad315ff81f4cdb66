import logging

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.organisms import ANY_EUKARYOTE, ORGANISMS, organism_named, settle_organism
from fuseloc.errors import FuselocError
from tests.support import SHARED, needs_shared

HUMAN = "Catalase OS=Homo sapiens OX=9606 GN=CAT PE=1 SV=3"
YEAST = "Actin OS=Saccharomyces cerevisiae (strain ATCC 204508 / S288c) OX=559292 GN=ACT1"
W303 = "Actin OS=Saccharomyces cerevisiae (strain W303) OX=580240"  # a strain that the library lacks
MALARIA = "Actin OS=Plasmodium falciparum (isolate 3D7) OX=36329"
WOMBAT = "Actin OS=Vombatus ursinus OX=29139"  # a species that it lacks


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("mouse", ["Mouse", "Mus musculus", "mus_musculus", "M. musculus", 10090, "taxon:10090", "10091"]),
        ("pombe", ["S. pombe", "s.pombe", "fission yeast", "Schizosaccharomyces pombe", "4896", " 284812 "]),
        ("worm", ["C. elegans", "celegans", "6239"]),
        ("plant", ["Viridiplantae", "33090"]),
        ("Zea mays", ["zea mays", "4577"]),
    ],
)
def test_names_and_taxon_ids(name, spellings):
    assert {organism_named(spelling).name for spelling in spellings} == {name}


def test_another_taxon_has_its_kingdom_if_the_library_knows_it():
    maize, malaria, wombat = map(organism_named, (4577, 36329, 29139))
    assert (maize.kingdom, maize.absent) == ("plant", ORGANISMS["plant"].absent)
    assert (malaria.kingdom, malaria.protist, malaria.taxa[0], malaria.absent) == (None, True, 36329, ())
    assert (wombat.kingdom, wombat.protist, wombat.taxa) == (None, False, (29139,))


@pytest.mark.parametrize("name", ["mose", "", "0", "96.06", "-9606", "9" * 30])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(FuselocError, match=r"mouse.*taxon id"):
        organism_named(name)


@pytest.mark.parametrize(
    ("named", "headers", "name", "kingdom"),
    [
        (None, [HUMAN] * 20 + [YEAST], "human", "animal"),
        (None, ["OS=Homo sapiens GN=CAT", "OX=9606"], "human", "animal"),
        (None, [YEAST, W303], "yeast", "fungi"),
        (None, [WOMBAT], "Vombatus ursinus", None),
        ("animal", [WOMBAT], "Vombatus ursinus", "animal"),
        ("29139", [WOMBAT], "Vombatus ursinus", None),
        ("fungi", [YEAST], "yeast", "fungi"),
        ("yeast", [W303], "yeast", "fungi"),
        ("307796", [YEAST], "yeast", "fungi"),
        ("5833", [MALARIA], "Plasmodium falciparum", None),
        (None, [HUMAN, YEAST], "eukaryote", None),
        (None, [HUMAN, "", "unnamed"], "eukaryote", None),
        ("plant", [HUMAN, YEAST], "plant", "plant"),
        ("mouse", [], "mouse", "animal"),
    ],
)
def test_headers_and_the_option_together(named, headers, name, kingdom, caplog):
    organism = settle_organism(named, iter(headers))
    assert (organism.name, organism.kingdom) == (name, kingdom)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize(
    ("named", "header"), [("mouse", HUMAN), ("plant", HUMAN), ("pombe", W303), ("animal", MALARIA), ("9606", WOMBAT)]
)
def test_a_contradiction_is_an_error(named, header):
    with pytest.raises(
        FuselocError, match=f"--organism is {named}, but the FASTA headers say {header.split('=')[1][:8]}"
    ):
        settle_organism(named, [header])


def test_it_says_what_it_took_and_what_it_could_not_check(caplog):
    caplog.set_level(logging.INFO, "fuseloc")
    settle_organism(None, [HUMAN])
    assert settle_organism("580240", [YEAST]).name == "yeast"
    assert [record.levelname for record in caplog.records] == ["INFO", "WARNING"]
    assert "Homo sapiens" in caplog.messages[0]


@given(st.lists(st.sampled_from([HUMAN, YEAST, W303, WOMBAT, ""]) | st.text("OSX= 09a", max_size=12), max_size=4))
def test_the_order_of_headers_changes_nothing(headers):
    organism = settle_organism(None, headers)
    assert organism == settle_organism(None, reversed(headers)) and organism.taxa


def test_what_each_organism_lacks():
    ontology = load_ontology()

    def lacks(organism, term):
        return not ontology.ancestors(ontology.components_by_name[term]).isdisjoint(organism.absent)

    for term, having in {
        "cellularbudneck": "yeast fungi",
        "spindlepolebody": "yeast pombe fungi",
        "chloroplaststroma": "arabidopsis plant",
        "motilecilium": "human mouse rat zebrafish fly animal fungi plant",
    }.items():
        assert {name for name, organism in ORGANISMS.items() if not lacks(organism, term)} == set(having.split())
    assert lacks(ORGANISMS["mouse"], "polytenechromosome") and not lacks(ORGANISMS["fly"], "polytenechromosome")
    assert not ANY_EUKARYOTE.absent


@needs_shared
def test_no_absent_term_has_experiments_behind_it():
    ontology, library = load_ontology(), SHARED / "data" / "library"
    taxa = pd.read_csv(library / "proteins.tsv.gz", sep="\t", usecols=["accession", "taxon"])
    seen = pd.read_csv(library / "components.tsv.gz", sep="\t").query("evidence == 'experiment'").merge(taxa)
    for organism in ORGANISMS.values():
        counts = seen.loc[seen["taxon"].isin(organism.taxa), "go_id"].value_counts()
        absent = [term for term in counts.index if term in ontology and ontology.ancestors(term) & {*organism.absent}]
        assert counts[absent].sum() <= 1, organism.name  # one stray row each in yeast and the worm
