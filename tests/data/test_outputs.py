import errno
import os
import subprocess
import sys
from functools import partial

import pytest

from fuseloc.data.storage.files import checksum
from fuseloc.data.storage.manifest import MANIFEST
from fuseloc.data.storage.outputs import (
    atomic_file,
    check_output,
    check_output_file,
    output_file,
    output_folder,
)
from fuseloc.errors import FuselocError

HALF_WAY = """
import sys
from fuseloc.data.storage.outputs import output_folder
with output_folder(sys.argv[1], command="annotate") as staging:
    (staging / "a.tsv").write_text("half")
    print(flush=True)
    input()
"""


def write(folder, text, names=("a.tsv", "model/b.json"), command="annotate"):
    with output_folder(folder, command=command) as staging:
        for name in names:
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_rerun_replaces_its_own_files_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, "old")
    check_output(tmp_path, ["a.tsv", "model"], command="annotate")
    write(tmp_path, "new")
    assert contents(tmp_path) == {"a.tsv": "new", "model/b.json": "new", "notes.txt": "mine"}


@pytest.mark.parametrize("written_before", [False, True])
def test_a_users_file_or_edit_is_never_replaced(tmp_path, written_before):
    if written_before:
        write(tmp_path, "old")
    (tmp_path / "a.tsv").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(FuselocError, match=r"already has a\.tsv"):
        write(tmp_path, "new")
    assert contents(tmp_path) == before


def as_release_0_1_left_it(folder):
    """Its manifest names no command."""
    (folder / MANIFEST).write_text("".join(f"\n{checksum(folder / name)} {name!a}" for name in contents(folder)))


@pytest.mark.parametrize("old_release", [False, True])
def test_one_command_never_replaces_anothers_results(tmp_path, old_release):
    write(tmp_path, "first", ["graph.json", "locations.tsv", "run.json", "sources.svg"])
    write(tmp_path, "first", ["calls.tsv"], "collect")
    if old_release:
        as_release_0_1_left_it(tmp_path)
    before = contents(tmp_path)
    for command, name in (("compare", "run.json"), ("collect", "locations.tsv"), ("explain", "sources.svg")):
        with pytest.raises(FuselocError, match=f"results of fuseloc annotate, and this would replace its {name}"):
            write(tmp_path, "second", ["schemes.tsv", name], command)
    with pytest.raises(FuselocError, match=r"replace its calls\.tsv"):
        check_output(tmp_path, ["calls.tsv"], command="annotate")
    with output_folder(tmp_path, ["sources.svg"], command="evaluate"):
        pass
    assert contents(tmp_path) == before
    write(tmp_path, "second", ["graph.json", "locations.tsv", "run.json", "sources.svg"])
    write(tmp_path, "second", ["calls.tsv"], "collect")
    assert set(contents(tmp_path).values()) == {"second"}


def test_single_files(tmp_path):
    path = tmp_path / "new" / "calls.tsv"
    for text in ("old", "new"):
        with output_file(path, command="collect") as staged:
            staged.write_text(text)
    assert contents(tmp_path) == {"new/calls.tsv": "new"}
    with pytest.raises(FuselocError, match="is an input"):
        check_output_file(path, [tmp_path / "new" / ".." / "new" / "calls.tsv"], command="collect")
    with pytest.raises(FuselocError, match="is a folder"):
        check_output_file(path.parent, command="collect")
    with pytest.raises(FuselocError, match="cannot write"):
        check_output_file(path / "below.tsv", command="collect")


@pytest.mark.parametrize("writer", [partial(output_file, command="annotate"), atomic_file], ids=["result", "cache"])
def test_a_full_disk_leaves_the_old_result(tmp_path, writer):
    write(tmp_path, "old", ["a.tsv"])
    with pytest.raises(FuselocError, match=r"cannot write to .*No space"), writer(tmp_path / "a.tsv") as staged:
        staged.write_text("ha")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert contents(tmp_path) == {"a.tsv": "old"}


def test_a_killed_runs_leftovers_are_removed_and_a_live_ones_are_not(tmp_path):
    write(tmp_path, "old", ["a.tsv"])
    command = [sys.executable, "-c", HALF_WAY, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        write(tmp_path, "other", ["b.tsv"])
        run.kill()
    assert "half" in contents(tmp_path).values()
    assert (tmp_path / "a.tsv").read_text() == "old"
    write(tmp_path, "new", ["a.tsv"])
    assert contents(tmp_path) == {"a.tsv": "new", "b.tsv": "other"}


@pytest.mark.parametrize("moves", [0, 1])
def test_a_stop_between_moves_never_mixes_two_runs(tmp_path, monkeypatch, moves):
    write(tmp_path, "old")
    allowed, replace = iter(range(moves)), type(tmp_path).replace

    def interrupted(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(tmp_path), "replace", interrupted)
        write(tmp_path, "new")
    assert len(set(contents(tmp_path).values())) == 1
    write(tmp_path, "next")
    assert list(contents(tmp_path).values()) == ["next", "next"]
