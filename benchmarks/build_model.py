"""Trains the shipped models from the library.

python -m benchmarks.build_model [fast] [default] [accurate]

The heads, the weights of annotations and the thresholds need only a clone. The detector and the weights of the network
and the tools need the reference data; without it, they are kept from the model that is there.
"""

import argparse
import shutil

from benchmarks.datasets import DATA
from benchmarks.training.models import sequence_model, with_detector, with_shipped_weights
from benchmarks.training.network import examples, with_network_weights
from benchmarks.training.presets import DESIGNS
from benchmarks.training.proteomes import NETWORKS, with_network
from benchmarks.training.tools import with_tool_weights
from benchmarks.training.vectors import take_ready_made
from fuseloc.data.library import load_library
from fuseloc.ensemble.model import files
from fuseloc.ensemble.model.fused import Model
from fuseloc.runtime import Runtime, running


def build(preset: str, runtime: Runtime) -> Model:
    library, design = load_library(), DESIGNS[preset]
    model = sequence_model(preset, library, runtime)
    if design.second or not DATA.is_dir():  # a second reading changes too little to need weights of its own
        return with_shipped_weights(model, design.first.name if design.second else preset)
    for organism in NETWORKS:
        take_ready_made(design.first, with_network(organism).proteins.sequences)
    model = with_network_weights(model, [examples(model, library, organism, runtime) for organism in NETWORKS])
    return with_detector(with_tool_weights(model, library, runtime), library, runtime)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(DESIGNS))
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for preset in arguments.presets:
            model, folder = build(preset, runtime), files.SHIPPED / preset
            shutil.rmtree(folder)
            files.save_model(model, folder)
            files._shipped.cache_clear()
            (folder / ".fuseloc-files").unlink()
            size = sum(path.stat().st_size for path in folder.iterdir())
            print(
                f"{preset}: {model.about}, thresholds {list(model.thresholds.values())}, {size / 1e6:.1f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
