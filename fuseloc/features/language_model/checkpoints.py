"""Finds ESM-2's weights, on the Hugging Face Hub or in the user's folder, and converts them."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fuseloc.data.storage.files import FilePath, checksum
from fuseloc.errors import FuselocError, InputError

log = logging.getLogger(__name__)
WEIGHTS_FILE = "model.safetensors"
GRAPH_VERSION = 1  # raise it when the graph's arithmetic changes, so that caches start again


class Checkpoint(NamedTuple):
    revision: str
    sha256: str
    depth: int
    width: int


CHECKPOINTS = {
    "facebook/esm2_t6_8M_UR50D": Checkpoint(
        "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189",
        6,
        320,
    ),
    "facebook/esm2_t12_35M_UR50D": Checkpoint(
        "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
        12,
        480,
    ),
    "facebook/esm2_t30_150M_UR50D": Checkpoint(
        "a695f6045e2e32885fa60af20c13cb35398ce30c",
        "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
        30,
        640,
    ),
}


def _download(name: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    log.info("Fetching %s from the Hugging Face Hub; this happens once.", name)
    disable_progress_bars()
    try:
        return Path(hf_hub_download(name, WEIGHTS_FILE, revision=CHECKPOINTS[name].revision))
    except Exception as error:  # the Hub's client lets its HTTP library's errors through
        raise FuselocError(
            f"the language model could not be downloaded ({type(error).__name__}). Where there is internet, save "
            f"https://huggingface.co/{name}/resolve/{CHECKPOINTS[name].revision}/{WEIGHTS_FILE} in a folder, "
            "and name that folder with --esm-dir or FUSELOC_ESM_DIR"
        ) from error


def _in_folder(name: str, folder: Path) -> Path:
    for path in (folder / name.split("/")[1] / WEIGHTS_FILE, folder / WEIGHTS_FILE):
        if path.is_file():
            return path
    raise InputError(folder, f"has no {WEIGHTS_FILE}; put that of https://huggingface.co/{name} there")


def converted_graph(name: str, layers: Sequence[int], folder: FilePath | None = None) -> bytes:
    """The ONNX graph for some layers of a checkpoint. With `folder`, nothing is downloaded."""
    from safetensors.numpy import load_file

    from fuseloc.features.language_model.esm_graph import build_graph

    folder = folder or os.environ.get("FUSELOC_ESM_DIR")
    weights = _in_folder(name, Path(folder)) if folder else _download(name)
    if checksum(weights) != CHECKPOINTS[name].sha256:
        raise InputError(weights, f"is damaged, or is not the weights of {name}, which this model needs")
    return build_graph(load_file(weights), layers)
