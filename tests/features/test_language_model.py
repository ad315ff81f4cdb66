"""The backbone, on the real 8M model: its numbers, where its weights come from, and its workers."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from distributed import Client
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from fuseloc import FuselocError, read_fasta
from fuseloc.data.proteins import digest
from fuseloc.ensemble.model.files import load_model
from fuseloc.features.language_model import workers
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.language_model.checkpoints import CHECKPOINTS, WEIGHTS_FILE, converted_graph
from fuseloc.features.signals.scoring import scores_cache
from fuseloc.runtime import Runtime
from tests.support import EXAMPLES, fuseloc

SMALL = "facebook/esm2_t6_8M_UR50D"
SAMPLE = EXAMPLES / "proteome-sample.fasta.gz"
SEQUENCES = read_fasta(SAMPLE).sequences


@pytest.fixture(scope="module")
def weights_file():
    return Path(hf_hub_download(SMALL, WEIGHTS_FILE, revision=CHECKPOINTS[SMALL].revision))


@pytest.fixture
def cold(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path / "cache"))
    return load_model(preset="fast").embedder


@pytest.fixture
def fresh_home(tmp_path, weights_file):
    """The environment of a new user, with nothing that would turn telemetry off for us."""
    (tmp_path / "home").mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "ORT_", "CI", "GITHUB_"))}
    folders = {"FUSELOC_MODEL_CACHE": tmp_path / "models", "FUSELOC_ESM_DIR": weights_file.parent}
    return kept | {name: str(folder) for name, folder in (folders | {"HOME": tmp_path / "home"}).items()}


def standardised(x):
    return (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)


def esm_in_floats(weights, tokens, layers):
    """ESM-2 as its paper has it, with nothing fused or rounded."""

    def apply(x, name):
        weight, bias = (weights[f"esm.encoder.layer.{layer}.{name}.{part}"] for part in ("weight", "bias"))
        return standardised(x) * weight + bias if "LayerNorm" in name else x @ weight.T + bias

    def rotated(x):
        angles = np.tile(np.outer(np.arange(len(tokens)), 10000 ** (-np.arange(8) / 8)), 2)
        return x * np.cos(angles) + np.concatenate([-x[..., 8:], x[..., :8]], axis=-1) * np.sin(angles)

    x = weights["esm.embeddings.word_embeddings.weight"][tokens] * 0.88
    for layer in range(layers):  # noqa: B007  (`apply` reads it)
        y = apply(x, "attention.LayerNorm")
        q, k, v = (
            apply(y, f"attention.self.{n}").reshape(-1, 20, 16).swapaxes(0, 1) for n in ("query", "key", "value")
        )
        attended = softmax(rotated(q) @ rotated(k).swapaxes(1, 2) / 4, axis=-1) @ v
        x = x + apply(attended.swapaxes(0, 1).reshape(-1, 320), "attention.output.dense")
        y = apply(apply(x, "LayerNorm"), "intermediate.dense")
        x = x + apply(y * (1 + erf(y / np.sqrt(2))) / 2, "output.dense")
    return standardised(x)[1:-1]


def test_the_int8_graph_agrees_with_floating_point(weights_file):
    sequence = SEQUENCES[0][:80]
    tokens = [0, *(4 + "LAGVSERTIDPKQNFYMHWC".index(letter) for letter in sequence), 2]
    [ours] = Backbone(SMALL, (4,), 64, 64).states(sequence)
    assert (ours * esm_in_floats(load_file(weights_file), tokens, 4)).mean(axis=1).min() > 0.99


def test_a_folder_serves_with_no_internet_and_without_one_the_error_says_so(weights_file, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        folders = {name: str(tmp_path / name) for name in ("HF_HOME", "FUSELOC_MODEL_CACHE", "FUSELOC_RESULT_CACHE")}
        offline = (
            os.environ | folders | {"HF_HUB_OFFLINE": "1", "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        )
        offline.pop("HF_HUB_CACHE", None)
        command = ("annotate", EXAMPLES / "proteins.fasta", "--preset", "fast", "-o", tmp_path / "results")
        refused = fuseloc(*command, "--quiet", env=offline)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert "--esm-dir" in refused.stderr
        assert not (tmp_path / "results/locations.tsv").exists()
        assert fuseloc(*command, "--esm-dir", weights_file.parent, env=offline).returncode == 0


def test_wrong_weights_are_refused_and_a_damaged_graph_is_made_again(weights_file, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_MODEL_CACHE", str(tmp_path / "models"))
    (tmp_path / WEIGHTS_FILE).write_bytes(b"something else")
    with pytest.raises(FuselocError, match="is not the weights of"):
        converted_graph(SMALL, [1], tmp_path)
    backbone, folder = Backbone(SMALL, (1,), 8, 8), str(weights_file.parent)
    before = backbone.pooled(SEQUENCES[0], folder)
    [kept] = (tmp_path / "models").glob("*.onnx")
    whole = kept.read_bytes()
    kept.write_bytes(whole[: len(whole) // 2])
    assert np.array_equal(backbone.pooled(SEQUENCES[0], folder + "/"), before)  # another name, so loaded anew
    assert kept.read_bytes() == whole


def test_a_run_queues_no_telemetry_in_the_home_folder(cold, fresh_home, tmp_path):
    run = fuseloc("annotate", EXAMPLES / "proteins.fasta", "--preset", "fast", "-o", tmp_path / "out", env=fresh_home)
    assert run.returncode == 0
    assert list((tmp_path / "home").rglob("*")) == []


def test_an_interrupted_run_resumes(cold, monkeypatch):
    monkeypatch.setattr(workers, "_SAVED_EVERY", 16)
    some, seen = SEQUENCES[:40], []

    def interrupt(task, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cold.embed(some, Runtime(2, interrupt))
    cold.embed(some, Runtime(progress=lambda task, done, total: seen.append(done)))
    assert seen == [16, 32, 40]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_the_workers_and_writes_nothing(cold, tmp_path):
    command = [sys.executable, "-m", "fuseloc", "annotate", SAMPLE, "--jobs", "2", "-o", tmp_path / "results"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        while run.poll() is None and not list(tmp_path.glob("cache/sequence-*")):
            time.sleep(0.05)
        time.sleep(1)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert not list(tmp_path.glob("results/*"))


def test_a_dask_cluster_gives_the_local_answer_though_a_worker_dies(cold, fresh_home, tmp_path, monkeypatch):
    local, address_file = cold.embed(SEQUENCES), tmp_path / "scheduler.json"
    digests = list(map(digest, SEQUENCES))
    local_signals = scores_cache("fast").get(digests)
    assert set(local_signals) == set(digests)
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path / "another"))
    monkeypatch.setattr(workers, "_SAVED_EVERY", 16)

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--scheduler-file", address_file, *options]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, env=fresh_home)

    cluster = [start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")]
    cluster += [start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path) for _ in range(2)]

    def kill_one(task, done, total):
        if 0 < done < total:
            cluster[1].kill()

    try:
        with Client(scheduler_file=str(address_file), set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            remote = cold.embed(SEQUENCES, Runtime(progress=kill_one, scheduler=client.scheduler.address))
            assert len(client.nthreads()) == 1
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    assert np.array_equal(remote, local)
    assert scores_cache("fast").get(digests) == local_signals
    assert list((tmp_path / "home").rglob("*")) == []  # the workers queued no telemetry


def test_a_scheduler_that_is_not_there_is_named(cold):
    with pytest.raises(FuselocError, match="no Dask scheduler answers at nonsense://"):
        cold.embed(SEQUENCES[:1], Runtime(scheduler="nonsense://127.0.0.1:1"))
