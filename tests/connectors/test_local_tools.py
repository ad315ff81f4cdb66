"""The local connectors, on scripts that imitate each program's options, output and ways of failing."""

import os
import sys
from dataclasses import replace

import pytest

from fuseloc import predictors
from fuseloc.connectors.external import check_tools, run_tools
from fuseloc.connectors.external.tool import all_tools
from fuseloc.data.organisms import ANY_EUKARYOTE, ORGANISMS
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.errors import FuselocError
from fuseloc.runtime import Runtime
from tests.localizers import is_right, made_up_proteins
from tests.support import fuseloc

YEAST, FEW = ORGANISMS["yeast"], made_up_proteins(4)
COMMON = """
import os, sys, time
def shares(file):
    records = dict(record.split() for record in file.read().split(">")[1:])
    open(sys.argv[0] + ".seen", "a").write("".join(s + "\\n" for s in records.values()))
    if any("WWWWW" in sequence for sequence in records.values()):
        sys.exit(0)
    if any("YYYYY" in sequence for sequence in records.values()):
        time.sleep(600)
    return [(name, sequence.count("K") / 25) for name, sequence in records.items()]
"""
SCRIPTS = {
    "wolfpsort": """
assert sys.argv[1] in ("fungi", "plant") and not os.path.islink(sys.argv[0])
print("# k used for kNN is: 27")
for name, share in shares(sys.stdin):
    print(f"{name} mito {27 - 27 * share:g}, nucl {27 * share:g}, mito_nucl 13.5")
""",
    "yloc": """
assert sys.argv[2] == "YLoc-HighRes* Fungi"
print("YLoc banner")
for name, share in shares(open(sys.argv[1])):
    print(f"=== Prediction for sequence: 1\\t( {name} ) === \\nLocations:\\tnucleus(9%)\\nDetails:\\n\\tClass\\tP")
    print(f"\\tnucleus\\t{100 * share}%\\t\\n\\tmitochondrion\\t{100 - 100 * share}%\\t\\n\\tER\\t1e-05%\\t")
    print("\\tTrust value: 0.5\\n\\tnucleus\\t3%")
""",
    "multiloc2": """
options = dict(option.split("=") for option in sys.argv[1:])
assert sorted(options) == ["-fasta", "-origin", "-predictor", "-result"] and options["-origin"] == "fungal"
assert os.environ["BLAST_USAGE_REPORT"] == "false"
open("busy", "x")
time.sleep(0.05)
os.remove("busy")
lines = [f"{name}\\tnuclear: {s:.2f}\\tmitochondrial: {1 - s:.2f}\\n" for name, s in shares(open(options["-fasta"]))]
open(options["-result"], "w").write("MultiLoc2 Prediction Result\\n\\norigin = fungal\\n\\n" + "".join(lines))
""",
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FUSELOC_PYTHON2", sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path / "on-path"))

    def install(name, folder="tool/bin", script=None, **settings):
        tool = all_tools()[name]
        monkeypatch.setitem(all_tools(), name, replace(tool, local=replace(tool.local, **settings)))
        program = tmp_path / folder / tool.local.program
        program.parent.mkdir(parents=True)
        program.write_text(f"#!{sys.executable} -S\n{COMMON}{script or SCRIPTS[name]}")
        program.chmod(0o755)
        return program

    return install


def seen(program):
    return program.with_name(f"{program.name}.seen").read_text().split()


@pytest.mark.parametrize("name", SCRIPTS)
def test_batches_give_the_right_scores_once(install, name):
    program = install(name, batch_size=1)
    proteins = Proteins([*FEW, Protein("short", "MKV")])
    for jobs in (4, 1):
        (evidence,), failures = run_tools([f"{name}={program}"], proteins, YEAST, Runtime(jobs))
        assert is_right(evidence, FEW) and not failures and "shorter than" in evidence.reason("short")
    assert sorted(seen(program)) == sorted(FEW.sequences)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_sequence_that_ends_the_program_with_status_0_is_singled_out(install, name):
    program = install(name)
    (evidence,), failures = run_tools([f"{name}={program}"], Proteins([*FEW, Protein("bad", "MW" + "W" * 40)]), YEAST)
    assert is_right(evidence, FEW) and "1 of 5" in failures[name] and "no results" in evidence.reason("bad")


def test_the_kingdom_is_part_of_the_cache_key(install):
    program = install("wolfpsort")
    for organism in ("yeast", "fungi", "plant"):
        run_tools([f"wolfpsort={program}"], FEW, ORGANISMS[organism])
    assert len(seen(program)) == 2 * len(FEW)


def test_a_program_is_found_through_a_link_on_path_a_setting_or_its_folder(install, tmp_path, monkeypatch):
    def local_row():
        return predictors().set_index("option").loc["--run wolfpsort"]

    program = install("wolfpsort")
    assert not local_row()["ready"]
    check_tools([f"WoLF PSORT={tmp_path / 'tool'}"], YEAST)
    with monkeypatch.context() as patch:
        patch.setenv("FUSELOC_WOLFPSORT_PATH", str(program))
        assert local_row()["ready"]
    (tmp_path / "on-path").mkdir()
    os.symlink(program, tmp_path / "on-path" / program.name)  # noqa: PTH211
    assert local_row()["note"] == f"runs {program.resolve()}"
    assert is_right(run_tools(["wolfpsort"], FEW, YEAST)[0][0], FEW)


def test_a_broken_program_is_reported_in_its_own_words(install):
    program = install("wolfpsort", script="print('could not open ../data/animal.wolff')")
    found, failures = run_tools([f"wolfpsort={program}"], FEW.take([0]), YEAST)
    assert not found and "animal.wolff" in failures["wolfpsort"]


def test_a_program_that_hangs_is_ended(install):
    program = install("wolfpsort", seconds_per_protein=0.05)
    found, failures = run_tools([f"wolfpsort={program}"], Proteins([Protein("slow", "M" + "Y" * 40)]), YEAST)
    assert not found and "still running" in failures["wolfpsort"]


def test_ctrl_c_ends_the_programs_that_still_run(install):
    def interrupt(task, done, total):
        if done:
            raise KeyboardInterrupt

    slow = [Protein(f"slow{n}", "MY" + "Y" * (40 + n)) for n in range(40)]
    proteins = Proteins([FEW.records[0], *slow])
    last = max(range(1, 41), key=proteins.digests.__getitem__)  # so that the quick one's batch comes first
    program = install("wolfpsort", batch_size=1, seconds_per_protein=600)
    with pytest.raises(KeyboardInterrupt):
        run_tools([f"wolfpsort={program}"], proteins.take([0, last]), YEAST, Runtime(2, interrupt))
    assert is_right(run_tools([f"wolfpsort={program}"], FEW.take([0]), YEAST)[0][0], FEW.take([0]))
    assert seen(program).count(FEW.sequences[0]) == 1


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["wolfpsort"], "not on PATH.*--run wolfpsort-web"),
        (["yloc=/no/such/place"], "not at /no/such/place"),
        (["deeploc"], "give the results of DeepLoc to --predictions"),
        (["psort9"], "--run takes cello, multiloc2, wolfpsort, wolfpsort-web"),
        (["multiloc2-web"], "no web service"),
        (["cello=/opt/cello"], "needs an http"),
        (["yloc=http://127.0.0.1:port/"], "needs an http"),
        (["wolfpsort="], "needs a path or an address"),
        (["yloc-web", "yloc=http://127.0.0.1:1/"], "twice"),
    ],
)
def test_what_cannot_work_is_refused_before_the_work(install, names, said):
    with pytest.raises(FuselocError, match=said):
        check_tools(names, YEAST)


def test_more_refusals(install, monkeypatch):
    check_tools(["cello"], ANY_EUKARYOTE)
    with pytest.raises(FuselocError, match="--organism"):
        check_tools(["wolfpsort-web"], ANY_EUKARYOTE)
    with pytest.raises(FuselocError, match="has a space"):
        check_tools([f"wolfpsort={install('wolfpsort', 'my tools')}"], YEAST)
    monkeypatch.delenv("FUSELOC_PYTHON2")
    with pytest.raises(FuselocError, match="needs Python 2"):
        check_tools([f"yloc={install('yloc')}"], YEAST)


def test_the_command_lists_every_predictor():
    lines = [line.split() for line in fuseloc("predictors").stdout.splitlines()]
    assert {line[0] for line in lines} >= {"sequence", "netloc", "homology", *all_tools()}
    assert ["yloc", "web", "yes", "--run", "yloc-web"] in [line[:5] for line in lines]
