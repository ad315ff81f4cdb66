"""Builds the first layers of ESM-2 (Lin et al. 2023) as an int8 ONNX graph, straight from its weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_CONTRIB = "com.microsoft"
_HEADS = 20  # in every ESM-2 up to 650M
_POSITIONS = 1026
_TOKEN_DROPOUT_SCALE = 1 - 0.15 * 0.8  # ESM-2 scales embeddings by the share left unmasked in training
# Seven bits: with eight, sums saturate on x86 processors without VNNI, and results would differ by machine.
_LARGEST_WEIGHT = 63


class _Builder:
    def __init__(self, weights: Mapping[str, NDArray]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, array: NDArray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def apply(self, operator: str, *inputs: str | NDArray, domain: str = "", **attributes: float) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        node = helper.make_node(operator, names, [f"value{len(self.nodes)}"], None, None, domain)
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return node.output[0]

    def dense(self, x: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scales = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        integers = np.round(matrix / scales).astype(np.int8)
        bias = self.weights[f"{name}.bias"]
        return self.apply("DynamicQuantizeMatMul", x, integers, scales, "", bias, domain=_CONTRIB)

    def normalised(self, x: str, name: str) -> str:
        return self.apply("LayerNormalization", x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def layer(self, x: str, name: str, rotation: Sequence[str]) -> str:
        normalised = self.normalised(x, f"{name}.attention.LayerNorm")
        query, key, value = (self.dense(normalised, f"{name}.attention.self.{n}") for n in ("query", "key", "value"))
        query, key = (
            self.apply("RotaryEmbedding", y, *rotation, domain=_CONTRIB, num_heads=_HEADS) for y in (query, key)
        )
        attended = self.apply("MultiHeadAttention", query, key, value, domain=_CONTRIB, num_heads=_HEADS)
        x = self.apply("Add", x, self.dense(attended, f"{name}.attention.output.dense"))
        hidden = self.dense(self.normalised(x, f"{name}.LayerNorm"), f"{name}.intermediate.dense")
        return self.apply("Add", x, self.dense(self.apply("Gelu", hidden, domain=_CONTRIB), f"{name}.output.dense"))


def build_graph(weights: Mapping[str, NDArray], layers: Sequence[int]) -> bytes:
    """A graph from one protein's `tokens` to its standardised states after each of `layers`, counted from 1."""
    builder = _Builder(weights)
    embeddings = weights["esm.embeddings.word_embeddings.weight"] * np.float32(_TOKEN_DROPOUT_SCALE)
    frequencies = weights["esm.encoder.layer.0.attention.self.rotary_embeddings.inv_freq"]
    angles = np.outer(np.arange(_POSITIONS), frequencies).astype(np.float32)
    rotation = [builder.constant(array) for array in (np.zeros(1, np.int64), np.cos(angles), np.sin(angles))]

    x, outputs = builder.apply("Gather", embeddings, "tokens"), []
    for index in range(max(layers)):
        x = builder.layer(x, f"esm.encoder.layer.{index}", rotation)
        if index + 1 in layers:
            outputs.append(builder.apply("LayerNormalization", x, np.ones(embeddings.shape[1], np.float32)))

    graph = helper.make_graph(
        builder.nodes,
        "esm2",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "length"])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
