"""The two inner engines, on one core: sum-product on the R package's graph, and the backbones against the int8 peak.

python -m benchmarks.engines
"""

import json
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from scipy.special import logit

from benchmarks.datasets import DATA, SHARED
from benchmarks.presets import DESIGNS
from fuseloc import read_fasta
from fuseloc.features.language_model.checkpoints import CHECKPOINTS
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.sum_product import sum_product


def seconds(work: Callable[[], object], times: int = 1) -> float:
    work()
    started = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - started) / times


def time_sum_product() -> None:
    reference = json.loads((SHARED / "reference/fgga/d_gocc300.json").read_text())
    nodes, edges, cases = reference["nodes"], reference["edges_parent_child"], reference["cases"]
    graph = TermGraph.from_parents({node: [parent for parent, child in edges if child == node] for node in nodes})
    odds = logit(np.array([case["input"] for case in cases] * 300))[:, [nodes.index(node) for node in graph.nodes]]
    each = seconds(partial(sum_product, graph, odds)) / len(odds)
    recorded = np.mean([case["r_default"]["cpu_s"] for case in cases])
    print(f"sum-product on d_gocc300: {1000 * each:.2f} ms a protein; R's recorded time is {recorded:.0f} s")


def int8_peak(size: int = 1024) -> float:
    """Multiply-adds a second in one large integer product: the most that ONNX Runtime gets from this core."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "peak",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("c", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.ones((size, size), np.int8), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return size**3 / seconds(partial(session.run, None, {"a": np.ones((size, size), np.uint8)}), 200)


def time_backbones() -> None:
    peak, sample = int8_peak(), read_fasta(DATA / "yeast/proteome.fasta.gz").sequences[::400]
    print(f"int8 peak: {peak / 1e9:.0f} billion multiply-adds a second")
    for preset, (backbone, *_) in DESIGNS.items():
        residues = sum(len(backbone.cut(sequence)) for sequence in sample)
        rate = residues / seconds(lambda backbone=backbone: list(map(backbone.pooled, sample)))
        dense = 12 * CHECKPOINTS[backbone.name].width ** 2 * max(backbone.layers)
        print(f"{preset}: {rate:,.0f} residues a second, {rate * dense / peak:.0%} of the peak")


if __name__ == "__main__":
    time_sum_product()
    time_backbones()
