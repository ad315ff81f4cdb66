"""The readers of localizers' own files: on small made-up files, and on real ones where they are at hand."""

import csv
import gzip
import re
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.connectors.external import merge, read_predictions
from fuseloc.connectors.external.tool import all_tools
from fuseloc.data.location_names import CELL_MEMBRANE, ER, MITOCHONDRION, NUCLEUS, PLASTID, SECRETORY, VACUOLE
from fuseloc.data.locations import COMPARTMENTS, LOWRES
from fuseloc.data.ontology import CYTOPLASM, EXTRACELLULAR
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.storage.files import Content
from fuseloc.errors import FuselocError, InputError
from tests.localizers import CELLO_HEADER, cello_row
from tests.support import SHARED, needs_shared

GO = load_ontology()
DEEPLOC = f"Protein_ID,Localizations,Signals,{','.join(COMPARTMENTS.places)},Soluble\n"
MULOCDEEP = ">{}:\tNucleus:0.25\tMembrane:0.5\tEndoplasmic:1e-05\tprediction:Membrane|\n"
YLOC = (
    "=== Prediction for sequence: 1\t( {} ) === \nLocations:\tnucleus(75%)\nDetails:\n\tLocation\tProbability\n"
    "\tnucleus\t75.0%\t\n\tsecreted pathway\t25.0%\t\n\tcytoplasm\t1e-05%\t\n\tTrust value: 0.4\n"
)
# By tool and layout: the file's head, one protein's record, and some of the scores that it holds.
LAYOUTS = {
    "wolfpsort": ("# k used for kNN is: 14\n", "{} chlo 7, E.R. 3.5, cyto 3\n", {PLASTID: 0.5, ER: 0.25, NUCLEUS: 0}),
    "wolfpsort pasted": ("", "#Warning no M {} details extr: 24, lyso: 8\n", {EXTRACELLULAR: 0.75, VACUOLE: 0.25}),
    "wolfpsort galaxy": ("#ID\tCompartment\tScore\tRank\n", "{0}\tplas\t24\t1\n{0}\tE.R.\t8\t2\n", {ER: 0.25}),
    "cello": (CELLO_HEADER, cello_row("{}", 0.2), {NUCLEUS: 0.2, MITOCHONDRION: 0.8}),
    "yloc": ("YLoc\n", YLOC, {NUCLEUS: 0.75, SECRETORY: 0.25, CYTOPLASM: 1e-7}),
    "multiloc2": ("MultiLoc2 Prediction Result\n", "{}\tsecretory pathway: 0.9\tnuclear: 0.1\n", {SECRETORY: 0.9}),
    "sherloc2": ("SherLoc2 Prediction Result\norigin = animal\n", "{}\tER: 0.6\tlysosomal: 0.4\n", {VACUOLE: 0.4}),
    "bacello": (
        "##gff-version 3\n",
        "{}\tBaCelLo\tExtracellular\t1\t99\t0.8\t.\t.\tOntology_term=GO:0005615;evidence=ECO:0000256\n",
        {SECRETORY: 1, NUCLEUS: 0},
    ),
    "deeploc": (DEEPLOC, "{},Nucleus,,0.5,0.9,0,0,0,0,0.25,0,0,0,1\n", {CYTOPLASM: 0.5, NUCLEUS: 0.9, ER: 0.25}),
    "mulocdeep": ("", MULOCDEEP, {CELL_MEMBRANE: 0.5, ER: 1e-5}),
    "signalp": ("# ID\tPrediction\tOTHER\tSP(Sec/SPI)\tCS Position\n", "{}\tSP\t0\t1.00005\t\n", {SECRETORY: 1}),
    "targetp 2": (
        "# TargetP-2.0\n# ID\tPrediction\tnoTP\tSP\tmTP\tcTP\tluTP\tCS Position\n",
        "{}\tcTP\t0.1\t0.0\t0.2\t0.4\t0.3\t\n",
        {PLASTID: 0.7, MITOCHONDRION: 0.2},
    ),
    "targetp 1": (
        "### targetp v1.1\nName   Len   cTP  mTP   SP  other  Loc  RC\n------\n",
        "{}  118  0.2  0.9  0.1  0.8   M    5\n",
        {MITOCHONDRION: 0.45, PLASTID: 0.1},
    ),
    "deeploc 1": (
        "ID\tLocation\tMembrane\tNucleus\tCell_membrane\tLysosome/Vacuole\n",
        "{}\tNucleus\t0.9\t0.7\t0.2\t0.1\n",
        {NUCLEUS: 0.7, CELL_MEMBRANE: 0.2},
    ),
    "signalp 4": (
        "# SignalP-4.1 euk predictions\n# name  Cmax  pos  Smean   D   ?  Dmaxcut  Networks-used\n",
        "{}   0.7  22  0.9   0.85 Y  0.45   SignalP-noTM\n",
        {SECRETORY: 0.85},
    ),
    "phobius": ("SEQENCE ID   TM SP PREDICTION\n", "{}    1  Y n4-14c19/20o30-50i\n", {SECRETORY: 1}),
    "phobius long": ("", "ID   {}\nFT   SIGNAL        1     19\nFT   DOMAIN       20     70\n//\n", {SECRETORY: 1}),
    "deeptmhmm": (
        "##gff-version 3\n",
        "# {0} Number of predicted TMRs: 0\n{0}\tsignal\t1\t9\t\t\n{0}\toutside\t10\t70\t\t\n//\n",
        {SECRETORY: 1},
    ),
    "deeptmhmm 3line": ("", ">{} | TM\nMKV\nIMO\n", {SECRETORY: 0}),
    "localizer": (
        "Identifier\tChloroplast   \tMitochondria  \tNucleus\n",
        "{}  \tY (0.75 | 1-40)   \t-      \tY (KKRK,RKRR)\n",
        {PLASTID: 0.75, MITOCHONDRION: 0, NUCLEUS: 0.25},
    ),
    "mitofates": (
        "Sequence ID\tProbability of presequence\tPrediction\n",
        "{}\t0.5\tPossessing\n",
        {MITOCHONDRION: 0.5},
    ),
    "eggnogmapper": ("#query\tseed_ortholog\tGOs\n", "{}\t1.A\tGO:0005634,GO:0005737\n", {NUCLEUS: 1, CYTOPLASM: 1}),
    "interproscan": ("", "{}\t" + "0a" * 16 + "\t70\tPfam\tGO:0005634(InterPro)|GO:0003677(PANTHER)\n", {NUCLEUS: 1}),
    "cello2go": (
        "TA   Eukaryotes;\nSA   3;\nCC   nucleus:10%;\n//\n",
        "SN   1;\nSD   {};\nSQ   MKV;\nCC   cell;\nCC   cytoplasm;\nCC   mitochondrion;\n//\n",
        {MITOCHONDRION: 1},
    ),
}
IDS = ["NA", "001", "sp|P1|A_B"]


def text_of(layout, ids=IDS):
    head, record, _ = LAYOUTS[layout]
    return head + "".join(map(record.format, ids))


def read(path):
    ((_, evidence),) = read_predictions([path], GO, COMPARTMENTS)
    return evidence


@pytest.fixture(scope="module")
def from_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "saved.txt"

    def from_text(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path)

    return from_text


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_recognised_and_read_however_it_was_saved(from_text, layout):
    text, expected = text_of(layout), LAYOUTS[layout][2]
    assert [name for name, tool in all_tools().items() if tool.wrote(text)] == layout.split()[:1]
    evidence = from_text(text)
    assert list(evidence.scores.index) == IDS
    assert evidence.scores.loc["001", list(expected)].to_dict() == pytest.approx(expected)
    from_windows = "\ufeffMy results\r\n\r\n" + text.replace("\n", " \r\n\r\n")
    for saved in (gzip.compress(from_windows.encode()), text + text):
        pd.testing.assert_frame_equal(from_text(saved).scores, evidence.scores)


def test_a_spreadsheets_copy_gives_the_same_scores(from_text, tmp_path):
    clean = from_text(text := text_of("deeploc")).scores
    pd.testing.assert_frame_equal(from_text(text.replace(",", ";").replace(".", ",")).scores, clean)
    pd.DataFrame(csv.reader(text.splitlines())).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    pd.testing.assert_frame_equal(read(tmp_path / "a.xlsx").scores, clean)


@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        ("cyto_nucl 10, nucl 9.5, cyto 7.5, pero 5, mito 4", (7.5, 9.5, 26)),
        ("cyto 23.5, cyto_nucl 14", (23.5, 3.5, 27)),
        ("mito 25, cyto_nucl 1", (0.5, 0.5, 26)),
    ],
)
def test_wolf_psorts_pairs_count_no_vote_twice(from_text, votes, expected):
    row = 27 * from_text(f"# k used for kNN is: 27\np {votes}\n").scores.iloc[0]
    assert (row[CYTOPLASM], row[NUCLEUS], row.sum()) == pytest.approx(expected)


def test_wolf_psorts_line_is_read_whole_or_not_at_all(from_text):
    text = text_of("wolfpsort", "abc")
    assert from_text(text.replace(", ", " ,\t")).scores.equals(from_text(text).scores)
    assert list(from_text(text.replace("b chlo 7", "b chlo ?")).scores.index) == ["a", "c"]


def test_an_organelle_is_no_call_of_cytoplasm_in_cello2go(from_text):
    assert list(from_text(text_of("cello2go")).scores) == [MITOCHONDRION]


def test_a_bad_line_is_skipped_and_a_file_that_is_cut_short_is_refused(from_text):
    text = text_of("deeploc", "abcd").replace("b,Nucleus,,0.5", "b,Nucleus,,7")
    ((account, evidence),) = read_predictions([Content("saved", text.encode())], GO, COMPARTMENTS)
    assert list(evidence.scores.index) == ["a", "c", "d"] and list(account.first_lines.values()) == [3]
    for layout in ("deeploc", "multiloc2", "mulocdeep", "yloc", "cello2go", "wolfpsort"):
        with pytest.raises(InputError, match="cut short"):
            from_text(text_of(layout, "abcd")[: -{"wolfpsort": 5, "yloc": 30}.get(layout, 22)])


def test_an_id_with_two_results_gets_no_call(from_text):
    evidence = from_text(text_of("wolfpsort", "ab") + "a nucl 14\n")
    assert list(evidence.scores.index) == ["b"] and "twice" in evidence.reason("a")


@pytest.mark.parametrize("text", ["", "# k used for kNN is: 27\n", DEEPLOC, "id\tlocation\n"])
def test_a_file_with_no_results_casts_no_votes(from_text, text):
    with pytest.raises(InputError, match="holds no predictions"):
        from_text(text)


@given(
    st.sampled_from(list(LAYOUTS)), st.integers(0, 999), st.integers(0, 30), st.text('\t\n,:;."-<#09ex ', max_size=4)
)
def test_mangled_files_give_scores_or_our_own_error(from_text, layout, start, length, noise):
    text = text_of(layout)
    start %= len(text)
    with suppress(FuselocError):
        scores = from_text(text[:start] + noise + text[start + length :]).scores
        assert scores.index.is_unique and ((scores >= 0) & (scores <= 1)).all(axis=None)


# By file: a pattern for each protein's id and one score, that score's place, and what it is a share of.
REAL = {
    "results/cello/eukaryote_result_save.txt": (r"\t(?P<score>[\d.]+)\t[A-Za-z]+\t+(?P<id>.+len=\d+)", NUCLEUS, 5),
    "results/cello/*.html": (r"(?s)SeqID: (?P<id>[^\n]+).*?\t{5}ER\t+(?P<score>[\d.]+)", ER, 5),
    "results/deeploc2/*": (r"^(?P<id>sp[^,]+),(?:[^,]*,){3}(?P<score>[^,]+)", NUCLEUS, 1),
    "../data/*/deeploc2.1/*": (r"^(?P<id>[EYQ][^,]+),(?:[^,]*,){4}(?P<score>[^,]+)", NUCLEUS, 1),
    "awkward/deeploc*": (r"^(?P<id>p1).*?0\.71.(?P<score>[\d.]+)", NUCLEUS, 1),
    "results/mulocdeep/*": (r"^>(?P<id>\S+):\t.*\tMembrane:(?P<score>\S+)", CELL_MEMBRANE, 1),
    "results/*loc2/subcons*": (r"^(?P<id>sp\S+).*\tER: (?P<score>\S+)", ER, 1),
    "results/signalp6/eukarya*": (r"^(?P<id>[^#\t][^\t]*)\t\w+\t\S+\t(?P<score>\S+)", SECRETORY, 1),
    "awkward/signalp6*": (r"^(?P<id>p\d)\t\w+\t\S+\t(?P<score>\S+)", SECRETORY, 1),
    "awkward/signalp5*": (r"^(?P<id>p\d)\t\S+\t(?P<score>\S+)", SECRETORY, 1),
    "results/targetp2/*": (r"^(?P<id>g\S+)\t\w+\t\S+\t\S+\t(?P<score>\S+)", MITOCHONDRION, 1),
    "results/wolfpsort/galaxy*": (r"^(?P<id>\S+)\tplas\t(?P<score>\S+)", CELL_MEMBRANE, 32),
    "results/wolfpsort/web*": (r"(?P<id>\S+) details(?: .*)? extr: (?P<score>[\d.]+)", EXTRACELLULAR, 32),
    "results/wolfpsort/stand*": (r"^(?P<id>\S+)(?: .*)? mito (?P<score>[\d.]+)", MITOCHONDRION, 27),
    "wolfpsort_runs/[!d]*.stdout": (r"^(?P<id>\S+)(?: .*)? cyto (?P<score>[\d.]+)", CYTOPLASM, 27),
}


@needs_shared
@pytest.mark.parametrize("files", REAL)
def test_real_files_give_the_values_that_they_hold(files):
    pattern, place, whole = REAL[files]
    paths = list((SHARED / "formats").glob(files))
    assert paths
    for path in paths:
        found = re.finditer(pattern, path.read_text(encoding="utf-8"), re.MULTILINE)
        expected = pd.Series({match["id"]: min(1, float(match["score"]) / whole) for match in found})
        evidence = read(path)
        assert len(expected) and (evidence.scores.loc[expected.index, place] - expected).abs().max() < 1e-9
        assert not evidence.reasons
        if evidence.predictor != "wolfpsort":  # which lists only the classes that got votes
            assert len(evidence.scores) == len(expected)


@needs_shared
@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("results/cello/feet_gramneg_A-1.tsv", "bacteria"),
        ("results/targetp1/standalone_v1.1.txt", "names cut short"),
        ("wolfpsort_runs/duplicate.stdout", "different results under one id"),
        ("awkward/empty_result.txt", "holds no predictions"),
        ("awkward/stops.fasta", "no localizer's result"),
        ("networks/biogrid_sample.tab3.txt", "could have its ids"),
    ],
)
def test_real_files_that_must_be_refused(file, said):
    with pytest.raises(InputError, match=said):
        read(SHARED / "formats" / file)


@needs_shared
def test_real_signalp_for_any_organism_gives_one_minus_other():
    path = SHARED / "formats/results/signalp6/organism_other_ids_with_spaces.txt"
    other = pd.read_csv(path, sep="\t", skiprows=1, index_col=0)["OTHER"]
    assert (read(path).scores[SECRETORY] + other - 1).abs().max(skipna=False) < 0.001


@needs_shared
def test_real_targetp_1_with_distinct_names_gives_its_own_calls(from_text):
    lines = (SHARED / "formats/results/targetp1/standalone_v1.1.txt").read_text().splitlines()
    rows = {f"p{n}{line[3:20]}": line[20:] for n, line in enumerate(lines[8:18])}
    evidence = from_text("\n".join([*lines[:8], *map("".join, rows.items()), *lines[18:]]))
    calls = {name: {"S": "Secretory", "_": None}[rest.split()[-2]] for name, rest in rows.items()}
    assert evidence.calls(LOWRES, GO).to_dict() == calls


@needs_shared
def test_real_cello2go_has_62_proteins_and_no_summary(caplog):
    path = SHARED / "formats/results/cello2go/gramneg_AD45_EV_out.txt"
    evidence = read(path)
    assert len(evidence.scores) + len(evidence.reasons) == 62 and "Bacteria" in caplog.text
    assert evidence.scores[CELL_MEMBRANE].sum() == path.read_text().count("CC   plasma membrane;")


@needs_shared
def test_published_accuracies_and_files_in_parts():
    truth = pd.read_csv(SHARED / "data/yeast/lowres.tsv", sep="\t", index_col=0)["location"]
    calls = read(SHARED / "data/yeast/wolfpsort.txt").calls(LOWRES, GO)
    assert len(calls) == 6018 and (calls.reindex(truth.index) == truth).mean() == pytest.approx(0.542, abs=0.003)
    assert len(merge([read(path) for path in (SHARED / "data/yeast/deeploc2.1").iterdir()]).scores) == 1143
