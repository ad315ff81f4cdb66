import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.data.proteins import Protein, Proteins
from fuseloc.errors import InputError
from fuseloc.features.published.patterns import PatternSearch, parse_pattern
from fuseloc.features.published.prosite import prosite_features
from tests.support import SHARED, needs_shared

PROTEINS = Proteins([Protein("sp|P00001|A_YEAST", "MCAAWKDEL"), Protein("NA", "MWWG"), Protein("c", "")])
EXPECTED = {"PS90001": [True, False, False], "PS90002": [False, True, False]}
DATABASE = """CC   Made-up entries in the layout of prosite.dat
//
ID   FIRST; PATTERN.
AC   PS90001;
PA   <M-C-x(1,3)-
PA   {P}-K.
//
ID   SECOND; PATTERN.
AC   PS90002;
PA   W(2)-G-[A>].
//
ID   THIRD; MATRIX.
AC   PS90003;
MA   /GENERAL_SPEC: ALPHABET='ABC';
//
"""
LAYOUTS = {
    "prosite.dat": DATABASE,
    "regular expressions": "PS90001\t^MC.{1,3}[AW]K\nPS90002\tW{2}GA\t&\tW{2}G$\n",
    "ps_scan": ">sp|P00001|A_YEAST : PS90001 FIRST A motif.\n  1 - 6  MCAAWK\n>NA : PS90002 SECOND\n  2 - 4  WWG\n",
    "ps_scan fasta": ">P00001/1-6 : PS90001 FIRST\nMCAAWK\n>NA/2-4 : PS90002 SECOND\nWWG\n",
    "ps_scan pff": "P00001\t1\t6\tPS90001\nNA\t2\t4\tPS90002\nNA\t3\t4\tPS90002\nother\t1\t2\tPS90003\n",
    "InterProScan": "P00001\tmd5\t9\tProSitePatterns\tPS90001\tx\nNA\tmd5\t4\tPfam\tPF00001\tx\n"
    "NA\tmd5\t4\tProSiteProfiles\tPS90002\tx\n",
    "GFF3": "##gff-version 3\nP00001\tProSitePatterns\tprotein_match\t1\t6\t.\t+\t.\tName=PS90001;status=T\n"
    "NA\tProSiteProfiles\tprotein_match\t2\t4\t.\t+\t.\tName=PS90002\n##FASTA\n>NA\nMWWG\n",
    "saved by a spreadsheet": 'My scan\r\n\r\n"P00001";1;6;"PS90001"\r\n"NA";2;4;"PS90002"\r\n',
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("prosite") / "file"

    def read(text, entries=None):
        path.write_text(text)
        return prosite_features(path, PROTEINS, entries).to_dict("list")

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_presence(read, layout):
    assert read(LAYOUTS[layout]) == EXPECTED
    assert read(LAYOUTS[layout], ["PS90002", "PS90009"]) == {"PS90002": EXPECTED["PS90002"], "PS90009": [False] * 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no PROSITE hits"),
        (">p1\nMKV\n", "no PROSITE hits"),
        (DATABASE[: DATABASE.index("PA   W") + 9], "cut short in PS90002"),
        ("other\t1\t2\tPS90003\n", "none of the proteins"),
        (DATABASE[DATABASE.index("ID   THIRD") :], "for profiles"),
    ],
)
def test_what_is_of_no_use_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(
    st.sampled_from(sorted(LAYOUTS.values())),
    st.integers(0, 150),
    st.integers(0, 9),
    st.text('PS0([<x-\n\t"', max_size=4),
)
def test_a_mangled_file_gives_a_row_for_each_protein_or_our_own_error(read, text, start, lost, added):
    with suppress(InputError):
        assert all(len(column) == 3 for column in read(text[:start] + added + text[start + lost :]).values())


ELEMENTS = {
    "A": "A",
    "x": ".",
    "[AC]": "[AC]",
    "{C}": "[^C]",
    "x(0,2)": ".{0,2}",
    "D(2)": "DD",
    "[CD](1,2)": "[CD]{1,2}",
}


@given(st.lists(st.sampled_from(sorted(ELEMENTS)), min_size=1, max_size=4), st.booleans(), st.booleans(), st.data())
def test_the_search_agrees_with_regular_expressions(elements, at_start, at_end, data):
    sequences = data.draw(st.lists(st.text("ACD", max_size=7), min_size=1, max_size=6))
    pattern = parse_pattern("<" * at_start + "-".join(elements) + ">" * at_end + ".")
    regex = "^" * at_start + "".join(map(ELEMENTS.get, elements)) + "$" * at_end
    assert PatternSearch(sequences).matches([pattern]).tolist() == [bool(re.search(regex, s)) for s in sequences]


@needs_shared
def test_a_real_database():
    table = prosite_features(SHARED / "formats/prosite/excerpt.dat", PROTEINS)
    assert list(table.columns) == ["PS00014", "PS00398", "PS00803", "PS00804", "PS00805", "PS01325"]
    assert table.stack().loc[lambda present: present].index.tolist() == [(0, "PS00014")]
