"""The inner engines on one core: sum-product on the R package's graph, the backbones, and the signal models.

python -m benchmarks.engines
"""

import json
import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from scipy.special import logit

from benchmarks.datasets import DATA, SHARED
from benchmarks.training.presets import LARGE
from fuseloc import read_fasta
from fuseloc.features.language_model.backbone import pool
from fuseloc.features.language_model.checkpoints import CHECKPOINTS
from fuseloc.features.signals.descriptors import signal_features
from fuseloc.features.signals.motifs import Context
from fuseloc.features.signals.scoring import BACKBONES, shipped_model
from fuseloc.features.signals.sorting import call_signals
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.sum_product import sum_product
from fuseloc.runtime import running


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
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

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
    for preset, backbone in (BACKBONES | {"accurate": LARGE.backbone}).items():
        residues = sum(len(backbone.cut(sequence)) for sequence in sample)
        rate = residues / seconds(lambda backbone=backbone: list(map(backbone.pooled, sample)))
        dense = 12 * CHECKPOINTS[backbone.name].width ** 2 * max(backbone.layers)
        print(f"{preset}: {rate:,.0f} residues a second, {rate * dense / peak:.0%} of the peak")


def time_signals(name: str, every: int) -> None:
    """What the signals add to a pass: their scores and the calls, on a sample of yeast."""
    yeast, model = read_fasta(DATA / "yeast/proteome.fasta.gz"), shipped_model(name)
    proteins, states, scores = yeast.take(range(0, len(yeast), every)), {}, {}
    described = dict(zip(proteins.sequences, signal_features(proteins.sequences), strict=True))
    backbone = seconds(lambda: states.update({s: model.backbone.states(s) for s in described}))
    inputs = [(s, states[s][-1], pool(states[s]), descriptors) for s, descriptors in described.items()]
    scoring = seconds(lambda: scores.update({given[0]: model.scores(*given) for given in inputs}), 3)
    added = scoring + seconds(lambda: call_signals(proteins, scores, [Context()] * len(proteins)), 3)
    print(
        f"{name}: signals add {1000 * added / len(proteins):.2f} ms a protein, {added / backbone:.1%} of the backbone"
    )


if __name__ == "__main__":
    time_sum_product()
    time_backbones()
    with running(1):
        time_signals("fast", 10)
        time_signals("default", 100)
