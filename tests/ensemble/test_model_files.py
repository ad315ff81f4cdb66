import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fuseloc import FuselocError, annotate, read_fasta, save_model
from fuseloc.data.library import load_library
from fuseloc.ensemble.model.files import FORMAT_VERSION, PRESETS, SHIPPED, _own_checksum, load_model, read_model
from fuseloc.features.homology.relatives import Relatives
from tests.support import EXAMPLES, FIXTURES

PROTEINS = read_fasta(EXAMPLES / "proteins.fasta")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / f"model-format-{FORMAT_VERSION}-fused", tmp_path / "their-model")


def rewrite(folder, **changes):
    path = folder / "model.json"
    checksum = hashlib.sha256((folder / "arrays.npz").read_bytes()).hexdigest()
    content = json.loads(path.read_text()) | {"sha256": checksum} | changes
    path.write_text(json.dumps(content | {"description_sha256": _own_checksum(content)}))


@pytest.mark.parametrize("method", ["fused", "published"])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_each_format_gives_what_it_gave(version, method):
    stored = FIXTURES / f"model-format-{version}-{method}"
    expected = pd.read_csv(stored / "expected.tsv", sep="\t", index_col="id")
    found = annotate(PROTEINS, model=stored).locations.set_index("id")[expected.columns]
    # The language model's last bits differ between processors.
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.02)


def test_a_newer_format_is_refused_by_name(folder):
    rewrite(folder, format=FORMAT_VERSION + 1)
    with pytest.raises(FuselocError, match=r"their-model: has format \d+.*upgrade"):
        read_model(folder)


@pytest.mark.parametrize("name", ["model.json", "arrays.npz"])
def test_a_file_cut_short_is_refused_by_name(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-100])
    with pytest.raises(FuselocError, match="their-model: is a damaged model"):
        read_model(folder)


@pytest.mark.parametrize(
    "changes",
    [{"parents": [[1], [0]]}, {"parents": [[], [0]]}, {"weights": [{}]}, {"backbone": {"name": "someone/else"}}],
)
def test_a_description_that_does_not_fit_is_refused(folder, changes):
    rewrite(folder, **changes)
    with pytest.raises(FuselocError, match="is a damaged model"):
        read_model(folder)


def test_a_changed_description_is_refused_but_other_line_ends_are_not(folder):
    path = folder / "model.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    read_model(folder)
    path.write_text(path.read_text().replace('"reads_sequence": true', '"reads_sequence": false'))
    with pytest.raises(FuselocError, match=r"model\.json does not match its checksum"):
        read_model(folder)


def test_a_model_of_format_1_keeps_its_meaning_when_it_is_saved_again(tmp_path):
    stored = FIXTURES / "model-format-1-fused"
    save_model(read_model(stored), tmp_path)
    old, again = (annotate(PROTEINS, model=folder) for folder in (stored, tmp_path))
    assert again.locations.equals(old.locations)
    assert (old.run["organism"], set(old.locations["basis"])) == ("eukaryote", {"predicted"})


def test_a_pickle_is_never_opened(folder, tmp_path):
    class LeavesAMark:
        def __reduce__(self):
            return Path.touch, (tmp_path / "mark",)

    np.savez(folder / "arrays.npz", base_odds=np.array([LeavesAMark()]))
    rewrite(folder)
    with pytest.raises(FuselocError, match="is a damaged model"):
        read_model(folder)
    assert not (tmp_path / "mark").exists()


def test_the_shipped_models_are_small_and_built_on_the_shipped_library():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*")) <= 30e6
    assert {load_model(preset=preset).library.name for preset in PRESETS} == {load_library().name}


def test_near_copies_take_their_relatives_fold():
    random, sequences = np.random.default_rng(0), read_fasta(EXAMPLES / "proteome-sample.fasta.gz").sequences
    folds = np.arange(len(sequences)) % 5
    relatives = Relatives.of(sequences, folds)
    mutated = ["".join("W" if random.random() < 0.05 else letter for letter in sequence) for sequence in sequences]
    assert (relatives.folds(sequences) == folds).all()
    assert (relatives.folds(mutated) == folds).mean() > 0.95
    assert (relatives.folds([sequence[::-1] for sequence in sequences]) == -1).all()
