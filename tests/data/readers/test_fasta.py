import gzip
import subprocess
import sys
import textwrap
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.data.limits import MAX_LINE_LENGTH, MAX_SEQUENCE_LENGTH
from fuseloc.data.readers.fasta import as_proteins, read_fasta
from fuseloc.errors import FuselocError, InputError
from tests.input_files import DATA

CLEAN = b">NA first\nMKVLAEF\n>001\nMKVLAEF\n"


def read(folder, data, name="proteins.fasta"):
    (folder / name).write_bytes(data)
    return read_fasta(folder / name)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        gzip.compress(CLEAN, mtime=0),
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
        b"My proteins\n\n> NA first \nmkv-l\n\n a.ef*\n;note\n>001\n1 MKVL AEF",
        CLEAN + b"\xef\xbb\xbf" + CLEAN,
    ],
)
def test_ordinary_variants(tmp_path, data):
    assert [protein[:3] for protein in read(tmp_path, data)] == [("NA", "MKVLAEF", "first"), ("001", "MKVLAEF", "")]


def test_a_files_name_does_not_matter(tmp_path):
    assert read(tmp_path, CLEAN, "plain.fasta.gz").ids == read(tmp_path, CLEAN, "plain.zip").ids == ["NA", "001"]


def test_a_dot_is_a_stop_unless_the_record_is_aligned():
    stop, end, gap = as_proteins({"stop": "MKV.LAEF.", "end": "MKVLAEF.", "gap": "MKV.LA-EF"})
    assert stop.sequence == "MKVXLAEF" and "inner stop" in stop.note
    assert end[1:] == gap[1:] == ("MKVLAEF", "", "")


@pytest.mark.parametrize("text", ["Sequence unavailable", "No coding sequence available.", "N/A", "None", "not found!"])
def test_text_in_place_of_a_sequence(tmp_path, text):
    *_, last = read(tmp_path, CLEAN + f">c\n{text}\n".encode())
    assert (last.sequence, last.note) == ("", "no sequence, but text in its place")


def test_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p.fasta", CLEAN)
        archive.writestr("__MACOSX/._p.fasta", b"\0")
    assert read_fasta(tmp_path / "p.zip").ids == ["NA", "001"]


def test_stops():
    no_stop, end_stop, inner_stop, only_stop = read_fasta(DATA / "stops.fasta")
    assert end_stop[1:] == no_stop[1:]
    assert "inner stop" in inner_stop.note
    assert (only_stop.sequence, only_stop.note) == ("", "no sequence")


@pytest.mark.parametrize("name", ["rare_letters.fasta", "long.fasta"])
def test_every_awkward_protein_is_kept_whole(name):
    records = [record.partition("\n") for record in (DATA / name).read_text().split(">")[1:]]
    assert read_fasta(DATA / name).sequences == [letters.replace("\n", "").upper() for _, _, letters in records]


def test_titin_peptides_and_repeats_are_proteins():
    sequences = {"titin": "MKVLE" * 7000, "peptide": "GATCA", "repeat": "GA" * 30}
    assert as_proteins(sequences).sequences == list(sequences.values())
    with pytest.raises(FuselocError, match="the sequence of p has '>'"):
        as_proteins({"p": ">q"})


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b">a\nMKV\n>b\nMKV\n>a\nMKL\n", "line 5: a has another sequence on line 1"),
        (b">a\n" + b"ACGT" * 9, "DNA"),
        (b"", "is empty"),
        (b">a\n>b\n", "no sequences"),
        (b">\nMKV\n", "no id"),
        (b"MKVLE" * 9 + b"\n" + CLEAN, "line 1: is not FASTA"),
        (b">a\nMK=V\n", "line 2: '=' is not an amino acid"),
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN, mtime=0)[:-6], "damaged or cut short"),
        (b">a\n" + b"M" * (MAX_SEQUENCE_LENGTH + 1), "limit of 100,000 residues"),
        (gzip.compress(b"M" * (MAX_LINE_LENGTH + 1), 1, mtime=0), "the line is over the limit"),
    ],
    ids=range(11),
)
def test_refusals(tmp_path, data, problem):
    with pytest.raises(InputError, match=problem):
        read(tmp_path, data)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.fasta: cannot be read"):
        read_fasta(tmp_path / "absent.fasta")


def test_standard_input_can_be_read_twice_and_is_named_in_errors():
    script = """
        from fuseloc.errors import InputError
        from fuseloc.data.storage.files import read_lines, spooled
        try:
            with spooled("-") as path:
                print(len(list(read_lines(path))), len(list(read_lines(path))))
                raise InputError(path, "bad", 3)
        except InputError as error:
            print(error, path.exists())
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)], input=gzip.compress(CLEAN), capture_output=True, check=True
    )
    assert done.stdout.decode().splitlines() == ["4 4", "standard input, line 3: bad False"]


_IDS = st.text(st.characters(min_codepoint=33, max_codepoint=126), min_size=1, max_size=8)


@given(st.dictionaries(_IDS, st.text("DEFHIKLMPQRSVWY", min_size=1), min_size=1), st.integers(1, 70))
def test_round_trip(tmp_path_factory, sequences, width):
    text = "".join(f">{name}\n{textwrap.fill(letters, width)}\n" for name, letters in sequences.items())
    assert [protein[:2] for protein in read(tmp_path_factory.getbasetemp(), text.encode())] == list(sequences.items())
